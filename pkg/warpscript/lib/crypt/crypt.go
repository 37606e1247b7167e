// Package crypt is WarpScript's functions that hash, encrypt and sign.
package crypt

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "crypt", Help: "Hashes and cryptography"}
}
