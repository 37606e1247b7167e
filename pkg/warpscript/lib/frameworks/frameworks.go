// Package frameworks is WarpScript's functions that bucketize, map, reduce, apply and filter.
package frameworks

import "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "frameworks", Help: "BUCKETIZE, MAP, REDUCE, APPLY and FILTER"}
}
