package agg

import (
	"net/url"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// escape is Java's URL encoding, with %20 for a space.
func escape(text string) string {
	text = url.QueryEscape(text)
	for _, swap := range [...][2]string{{"+", "%20"}, {"~", "%7E"}, {"%2A", "*"}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	return text
}

// Join puts the values together as text, URL-encoded if asked.
func Join(separator string, encode bool) Func {
	return func(w *Window) ws.Point {
		var b strings.Builder
		for n := range w.Size() {
			i := w.From + n
			if w.Backward {
				i = w.To - 1 - n
			}
			text := Text(w.Value(i))
			if w.Stack.FitGrowing(b.Len() + len(separator) + 3*len(text)); n > 0 {
				b.WriteString(separator)
			}
			if encode {
				text = escape(text)
			}
			b.WriteString(text)
		}
		return w.Placed(w.latest(), 0, ws.TextScalar(b.String()))
	}
}

// ArgExtreme lists a label of the series that have the Less or the Greater value: at most that many, if most is above 0.
func ArgExtreme(wanted Relation, label string, most int64) Func {
	return func(w *Window) ws.Point {
		w.needNumbers()
		winner := best(w, func(later, earlier int) bool { return wanted.Holds(w.compare(later, earlier)) })
		var b strings.Builder
		for i, listed := w.From, int64(0); i < w.To; i++ {
			labels := w.Labels
			if w.Row != nil {
				labels = w.Row.Members[w.Row.Sources[i]].Labels
			}
			value, ok := labels.Get(label)
			if !ok {
				w.Stack.Failf("is given a series without the label '%.80s'", label)
			} else if w.compare(i, winner) != 0 || (most > 0 && listed == most) {
				continue
			}
			if listed++; listed > 1 {
				b.WriteByte(',')
			}
			w.Stack.FitGrowing(b.Len() + 3*len(value))
			b.WriteString(escape(value))
		}
		return ws.NewPoint(w.Tick, ws.TextScalar(b.String()))
	}
}
