// Package dates is WarpScript's functions on dates and durations.
package dates

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "dates", Help: "Time"}
}
