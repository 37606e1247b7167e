package frameworks

import (
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/internal/selector"
)

// selecting returns the test that keeps the series which a selector matches.
func selecting(sel selector.Selector) test {
	return func(s *ws.Stack, g *ws.Series) bool { return sel.Matches(s, &g.Metadata) }
}

// cutAtFirstSign is the selector.Cutter of filter.byselector, in whose patterns an equals sign needs no escape.
func cutAtFirstSign(condition string) (key, test string, ok bool) {
	sign := strings.IndexAny(condition, "=~")
	if sign < 0 {
		return "", "", false
	}
	return condition[:sign], condition[sign:], true
}
