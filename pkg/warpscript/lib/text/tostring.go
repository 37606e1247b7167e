package text

import (
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
)

func conversions() []ws.Function {
	return []ws.Function{
		{Name: "TOSTRING", Signature: "NUMBER → STRING | BOOLEAN → STRING | STRING → STRING | GTS → STRING", Help: "Writes a value as text. A series gives a line of the input format for each point.",
			Example: "1e7 TOSTRING true TOSTRING", Gives: `["true","1.0E7"]`, Run: func(s *ws.Stack) {
				switch v := s.Pop().(type) {
				case int64, float64, bool, string, *arith.Decimal, *stack.Counter:
					s.Push(s.ToText(v))
				case *ws.Series:
					s.Push(seriesText(s, v))
				default:
					s.Expect("a number, a BOOLEAN, a STRING or a GTS", v)
				}
			}},
	}
}

func seriesText(s *ws.Stack, g *ws.Series) string {
	name := gts.AppendEscaped(nil, g.Class)
	for _, labels := range []gts.Labels{g.Labels, g.Attributes} {
		var ordered gts.Labels
		for _, e := range ws.MapOfLabels(labels).Entries() {
			ordered = append(ordered, gts.Label{Key: s.ToText(e.Key), Value: s.ToText(e.Value)})
		}
		name = append(ordered.AppendText(append(name, '{')), '}')
	}
	var out []byte
	for i := range g.Len() {
		p := g.At(i).Stored()
		s.FitGrowing(len(out) + 3*len(p.Bytes))
		out, name = p.AppendLine(out, name), nil
		out = append(out[:len(out)-1], "\r\n"...)
	}
	return string(out)
}
