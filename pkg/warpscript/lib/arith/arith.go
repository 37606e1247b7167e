// Package arith is WarpScript's functions on numbers and booleans.
package arith

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "arith", Help: "Numbers, logic and comparisons"}
}
