// Package frameworks is WarpScript's functions that bucketize, map, reduce, apply, filter and fill.
//
// A function such as mapper.mean pushes a value, which a framework such as MAP then runs. The arithmetic is in package agg.
package frameworks

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "frameworks", Help: "BUCKETIZE, MAP, REDUCE, APPLY, FILTER and FILL", Functions: slices.Concat(
		bucketizeFunctions(), calendarFunctions(), mapFunctions(), reduceFunctions(), applyFunctions(), fillFunctions(), wrapperFunctions(),
		summaryFunctions(), valueMappers(), textMappers(), placeMappers(), comparingMappers(), weightingMappers(), retiredMappers(),
		operators(), filters(), fillers(),
	)}
}
