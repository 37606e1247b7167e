package series

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func splits() []ws.Function {
	return []ws.Function{
		{Name: "TIMESPLIT", Scratch: 1, Signature: "GTS|LIST quiet:LONG least:LONG label:STRING → LIST",
			Help:    "Cuts a series at each gap of at least that time, numbers the parts from 1 in a label, and keeps those with enough points. A series that has the label stays whole.",
			Example: sample + "15 1 'part' TIMESPLIT TICKLIST", Gives: "[[[10,20],[40]]]", Run: timeSplit},
		{Name: "TIMEMODULO", Scratch: 1, Signature: "GTS|LIST period:LONG label:STRING → LIST",
			Help:    "Folds a series into one for each period. Ticks become the remainder of their division by it, and the quotient goes in a label.",
			Example: sample + "25 'q' TIMEMODULO TICKLIST", Gives: "[[[10,20],[15]]]", Run: timeModulo},
		{Name: "VALUESPLIT", Scratch: 2, Signature: "GTS|LIST label:STRING → LIST", Help: "Gives a series for each distinct value, which goes in a label.",
			Example: sample + "'v' VALUESPLIT TOSELECTOR", Gives: `[["{v=5}","{v=6}","{v=7}"]]`, Run: valueSplit},
	}
}

// addPart adds a series to a list, with a label that tells it from the others.
func addPart(s *ws.Stack, parts *ws.List, part *ws.Series, label, value string) {
	s.Alloc(1, partBytes(&part.Metadata))
	parts.Items = append(parts.Items, Labelled(part, label, value))
}

func timeSplit(s *ws.Stack) {
	label, least, quiet := s.Text("a label"), s.Long("a number of points"), s.Long("a duration")
	s.EachSeries(func(g *ws.Series) any {
		if _, taken := g.Labels.Get(label); taken || g.Len() == 0 {
			return ws.NewList(g.Clone())
		}
		g.Sort()
		parts, number := ws.NewList(), 0
		if quiet <= 0 { // then there is a gap before the first point too
			number++
		}
		Runs(g.Len(), func(i, j int) bool { return quiet > 0 && uint64(g.Ticks[j]-g.Ticks[i]) < uint64(quiet) }, func(from, to int) {
			if number++; int64(to-from) >= least {
				addPart(s, parts, g.View(from, to).Clone(), label, strconv.Itoa(number))
			}
		})
		return parts
	})
}

func timeModulo(s *ws.Stack) {
	label, period := s.Text("a label"), s.Long("a period")
	if period == 0 {
		s.Failf("expects a period other than 0")
	}
	s.EachSeries(func(g *ws.Series) any {
		folds, parts := map[int64]*ws.Series{}, ws.NewList()
		for i, tick := range g.Ticks {
			fold := folds[tick/period]
			if fold == nil {
				s.Alloc(1, partBytes(&g.Metadata))
				fold = &ws.Series{Metadata: g.Metadata}
				folds[tick/period] = fold
			}
			p := g.At(i)
			p.Tick %= period
			fold.Append(p)
		}
		for _, quotient := range slices.Sorted(maps.Keys(folds)) {
			parts.Items = append(parts.Items, Labelled(folds[quotient], label, strconv.FormatInt(quotient, 10)))
		}
		return parts
	})
}

func valueSplit(s *ws.Stack) {
	label := s.Text("a label")
	s.EachSeries(func(g *ws.Series) any {
		parts := ws.NewList()
		add := func(from, to int) { addPart(s, parts, g.View(from, to).Clone(), label, s.ToText(g.Value(from).Any())) }
		if g.Kind != ws.Boolean {
			ValueRuns(s, g, add)
			return parts
		}
		g = g.Clone() // booleans keep their order
		g.SortBy(func(i, j int) int { return cmp.Compare(g.Bits[i], g.Bits[j]) })
		Runs(g.Len(), func(i, j int) bool { return g.Bits[i] == g.Bits[j] }, add)
		return parts
	})
}
