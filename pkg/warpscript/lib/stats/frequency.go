package stats

import (
	"math"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func frequencies() []ws.Function {
	return []ws.Function{
		{Name: "VALUEHISTOGRAM", Signature: "GTS|GTSENCODER|LIST → MAP|LIST", Help: "Gives how often each value occurs. Empty buckets are counted under NULL.",
			Example: of("'a' 'b' 'a'") + "VALUEHISTOGRAM", Gives: `[{"a":2,"b":1}]`, Run: histogram},
		{Name: "MODE", Scratch: 2, Signature: "GTS|LIST → LIST", Help: "Gives the most frequent values, in order.",
			Example: of("3 1 3 2 1") + "MODE", Gives: "[[1,3]]", Run: func(s *ws.Stack) {
				s.EachSeries(func(g *ws.Series) any {
					modes, most := ws.NewList(), 0
					series.ValueRuns(s, g, func(from, to int) {
						if to-from > most {
							modes.Items, most = modes.Items[:0], to-from
						}
						if to-from == most {
							modes.Items = append(modes.Items, g.Value(from).Any())
						}
					})
					return modes
				})
			}},
		{Name: "PROB", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Replaces each value by the share of the points that have it.",
			Example: of("7 7 2 7") + "PROB VALUES", Gives: "[[0.75,0.75,0.25,0.75]]", Run: shares},
		{Name: "CPROB", Scratch: 3, Signature: "GTS|LIST separator:STRING|NULL → GTS|LIST",
			Help:    "Replaces each string by the probability of what follows its last separator, given what comes before, in the order of the strings. With NULL it is PROB.",
			Example: of("'a,x' 'a,y' 'b,x'") + "',' CPROB VALUES", Gives: "[[0.5,0.5,1.0]]", Run: conditionalShares},
	}
}

// keyOf returns the same for every NaN.
func keyOf(v ws.Scalar) ws.Scalar {
	if v.Kind == ws.Double && math.IsNaN(v.Float()) {
		return ws.DoubleScalar(math.NaN())
	}
	return v
}

// tally counts n values, and returns the distinct ones too, in the order in which they first occur.
func tally(s *ws.Stack, n int, value func(i int) ws.Scalar) (counts map[ws.Scalar]int64, distinct []ws.Scalar) {
	counts = map[ws.Scalar]int64{}
	for i := range n {
		s.Fit(256 * len(distinct))
		v := keyOf(value(i))
		if counts[v]++; len(counts) > len(distinct) {
			distinct = append(distinct, v)
		}
	}
	return counts, distinct
}

func histogram(s *ws.Stack) {
	const what = "a GTS, a GTSENCODER or a list of them"
	count := func(m *ws.Map, n int, value func(i int) ws.Scalar) *ws.Map {
		counts, distinct := tally(s, n, value)
		for _, v := range distinct {
			m.Put(v.Any(), counts[v])
		}
		return m
	}
	ws.Each(s, what, func(v any) any {
		if e, ok := v.(*ws.Encoder); ok {
			var p gts.Point
			return count(ws.NewHashMap(), e.Points.Len(), func(i int) ws.Scalar { e.Points.Get(i, &p); return ws.PointOf(&p).Value })
		}
		g := ws.As[*ws.Series](s, v, what)
		m := count(ws.NewMap(), g.Len(), g.Value)
		if empty := g.Buckets.Count - int64(g.Len()); g.Bucketized() && empty != 0 {
			m.Put(nil, empty)
		}
		return m
	})
}

func shares(s *ws.Stack) {
	s.EachSeries(func(g *ws.Series) any {
		counts, _ := tally(s, g.Len(), g.Value)
		numbers := make([]float64, g.Len())
		for i := range numbers {
			numbers[i] = float64(counts[keyOf(g.Value(i))]) / float64(g.Len())
		}
		return series.WithNumbers(g, numbers)
	})
}

func conditionalShares(s *ws.Stack) {
	top := s.Pop()
	if top == nil {
		shares(s)
		return
	}
	separator := ws.As[string](s, top, "a separator or NULL")
	s.EachSeries(func(g *ws.Series) any {
		given := func(i int) ws.Scalar {
			v := g.Value(i)
			at := strings.LastIndex(v.Text, separator)
			if v.Kind != ws.String || at < 0 {
				s.Expect("strings that have the separator", v.Any())
			}
			return ws.TextScalar(v.Text[:at])
		}
		totals, _ := tally(s, g.Len(), given)
		numbers := make([]float64, g.Len())
		series.ValueRuns(s, g, func(from, to int) {
			share := float64(to-from) / float64(totals[given(from)])
			for i := from; i < to; i++ {
				numbers[i] = share
			}
		})
		return series.WithNumbers(g, numbers)
	})
}
