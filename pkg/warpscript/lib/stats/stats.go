// Package stats is WarpScript's functions of statistics.
package stats

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "stats", Help: "Statistics and outliers"}
}
