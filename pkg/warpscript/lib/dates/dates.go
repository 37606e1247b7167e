// Package dates is WarpScript's functions on timestamps, durations and the calendar. Time is in microseconds.
package dates

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "dates", Help: "Dates and durations", Functions: slices.Concat(units(), clock(), deadlines(), calendar(), isoDates(), additions(), durations())}
}
