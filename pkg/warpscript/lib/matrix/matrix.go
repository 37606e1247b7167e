// Package matrix is WarpScript's functions on matrices, vectors and quaternions.
package matrix

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "matrix", Help: "Matrices and quaternions"}
}
