// Package series is WarpScript's functions on series.
package series

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "series", Help: "Series"}
}
