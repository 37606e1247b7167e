// Package introspect is WarpScript's functions about the script itself.
package introspect

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "introspect", Help: "Limits, capabilities and the script itself"}
}
