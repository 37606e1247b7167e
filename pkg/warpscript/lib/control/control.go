// Package control is WarpScript's functions that branch, loop and call.
package control

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "control", Help: "Control flow"}
}
