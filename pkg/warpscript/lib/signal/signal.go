// Package signal is WarpScript's functions that process signals.
package signal

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "signal", Help: "Smoothing, transforms and patterns"}
}
