package series

import (
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/internal/selector"
)

func selectors() []ws.Function {
	const named = "NEWGTS 'a' RENAME { 'k' 'v w' } RELABEL "
	return []ws.Function{
		{Name: "TOSELECTOR", Signature: "GTS|GTSENCODER|LIST → STRING|LIST", Help: "Gives the selector of a series' class and labels.",
			Example: named + "TOSELECTOR", Gives: `["a{k=v%20w}"]`, Run: toSelector},
		{Name: "PARSESELECTOR", Signature: "selector:STRING → class:STRING labels:MAP",
			Help:    "Takes a selector apart, into the arguments that FETCH and FIND want.",
			Example: "'~a.*{k=v,j~w}' PARSESELECTOR", Gives: `[{"k":"=v","j":"~w"},"~a.*"]`, Run: parseSelector},
		{Name: "METAMATCH", Signature: "GTS|GTSENCODER|LIST selector:STRING → BOOLEAN|LIST",
			Help: "Tells whether a series matches class{labels}{attributes}. " +
				"Without the second braces, the first look at attributes too.",
			Example: named + "'a{k~v.*}' METAMATCH", Gives: "[true]", Run: metaMatch},
	}
}

func appendName(dst []byte, md *ws.Metadata) []byte {
	return gts.AppendName(dst, md.Class, md.Labels)
}

func toSelector(s *ws.Stack) {
	ws.Each(s, seriesOrEncoder, func(v any) any {
		md := metadataOf(s, v)
		var text []byte
		if strings.IndexAny(md.Class, "=~") == 0 {
			text = append(text, '=')
		}
		return string(appendName(text, md))
	})
}

func parseSelector(s *ws.Stack) {
	class, conditions := selector.Cut(s, s.Text("a selector"))
	tests := ws.NewMap()
	for _, test := range selector.Tests(s, conditions, gts.CutCondition) {
		tests.Put(test.Key, test.Value)
	}
	s.Push(class, tests)
}

func metaMatch(s *ws.Stack) {
	sel := selector.Parse(s, s.Text("a selector"), gts.CutCondition)
	ws.Each(s, seriesOrEncoder, func(v any) any { return sel.Matches(s, metadataOf(s, v)) })
}
