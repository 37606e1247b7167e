// Package lists is WarpScript's functions on lists, maps and sets.
package lists

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "lists", Help: "Lists, maps and sets"}
}
