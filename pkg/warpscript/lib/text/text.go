// Package text is WarpScript's functions on strings. As in Java, a position in one counts UTF-16 units.
package text

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "text", Help: "Strings and regular expressions", Functions: slices.Concat(conversions(), pieces(), recodings(), regexps(), []ws.Function{template(), stringFormat(), alternation()})}
}
