// Package text is WarpScript's functions on strings.
package text

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "text", Help: "Strings"}
}
