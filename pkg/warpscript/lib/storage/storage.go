// Package storage is WarpScript's functions on stored series.
package storage

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "storage", Help: "Reading and writing stored series"}
}
