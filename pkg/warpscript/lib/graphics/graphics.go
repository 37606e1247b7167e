// Package graphics is WarpScript's functions that draw.
package graphics

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "graphics", Help: "Processing graphics"}
}
