// Package codecs is WarpScript's functions that encode and decode.
package codecs

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "codecs", Help: "Encodings, wrappers and snapshots"}
}
