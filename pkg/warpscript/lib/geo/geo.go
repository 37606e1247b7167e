// Package geo is WarpScript's functions on positions and shapes.
package geo

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "geo", Help: "Geography"}
}
