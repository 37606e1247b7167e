package series

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func orders() []ws.Function {
	return []ws.Function{
		{Name: "SORT", Signature: "GTS|LIST → GTS|LIST", Help: "Orders the points from the oldest, in place.",
			Example: "[ 2 1 ] [] [] [] [ 5 7 ] MAKEGTS SORT VALUES", Gives: "[[7,5]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { g.Sort(); return g })},
		{Name: "RSORT", Signature: "GTS|LIST → GTS|LIST", Help: "Orders the points from the newest, in place.",
			Example: sample + "RSORT TICKLIST", Gives: "[[40,20,10]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { g.Sort(); g.Reverse(); return g })},
	}
}
