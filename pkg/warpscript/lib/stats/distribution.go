package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

func distributions() []ws.Function {
	return []ws.Function{
		{Name: "NPDF", Signature: "mean:NUMBER deviation:NUMBER → FUNCTION", Help: "Gives a function from a number to the density of a normal distribution there.",
			Example: "0 0 1 NPDF EVAL", Gives: "[0.3989422804014327]", Run: func(s *ws.Stack) {
				deviation, mean := s.Double("a deviation"), s.Double("a mean")
				if deviation <= 0 {
					s.Expect("a positive deviation", deviation)
				}
				s.Push(ws.Bind("NPDF", &ws.Binding{Arguments: []any{mean, deviation}}, func(s *ws.Stack) {
					z := (s.Double("a number") - mean) / deviation
					s.PushDouble(math.Exp(-z*z/2) / (deviation * math.Sqrt(2*math.Pi)))
				}))
			}},
		{Name: "PROBABILITY", Scratch: 1, Signature: "histogram:MAP → FUNCTION", Help: "Gives a function from a value to its share of a histogram.",
			Example: "'a' { 'a' 1 'b' 3 } PROBABILITY EVAL", Gives: "[0.25]", Run: func(s *ws.Stack) {
				shares := popShares(s)
				s.Push(ws.Bind("PROBABILITY", &ws.Binding{Arguments: []any{shares}}, func(s *ws.Stack) {
					share, _ := shares.Value(s.Pop()).(float64)
					s.PushDouble(share)
				}))
			}},
		{Name: "RANDPDF", Scratch: 1, Signature: "histogram:MAP → FUNCTION", Help: "Gives a function that draws a key of a histogram at random, as often as its count says.",
			Example: "{ 'a' 0 'b' 3 } RANDPDF EVAL", Gives: `["b"]`, Run: func(s *ws.Stack) { drawing(s, "RANDPDF", func(*ws.Stack) float64 { return rand.Float64() }) }},
		{Name: "SRANDPDF", Scratch: 1, Signature: "histogram:MAP → FUNCTION", Help: "Is RANDPDF with the generator that PRNG has seeded.",
			Example: "42 PRNG { 'a' 1 'b' 1 } SRANDPDF EVAL", Gives: `["b"]`, Run: func(s *ws.Stack) {
				drawing(s, "SRANDPDF", func(s *ws.Stack) float64 { return arith.Seeded(s).Float64() })
			}},
	}
}

func popShares(s *ws.Stack) *ws.Map {
	entries, sum, shares := s.Map("a histogram").Entries(), 0.0, ws.NewHashMap()
	for _, e := range entries {
		sum += s.AsDouble(e.Value, "a count")
	}
	for _, e := range entries {
		s.Tick()
		shares.Put(e.Key, s.AsDouble(e.Value, "a count")/sum)
	}
	return shares
}

func drawing(s *ws.Stack, name string, uniform func(*ws.Stack) float64) {
	shares := popShares(s)
	entries, cumulative, sum := shares.Entries(), make([]float64, shares.Len()), 0.0
	for _, e := range entries {
		if v, _ := ws.ScalarOf(e.Key); v.Kind == ws.Undefined || ws.TypeOf(e.Key) != ws.TypeOf(entries[0].Key) {
			s.Expect("keys that are all longs, doubles, booleans or strings", e.Key)
		}
	}
	// A seeded draw depends on this order.
	slices.SortFunc(entries, func(a, b ws.Entry) int {
		s.Tick()
		x, _ := ws.ScalarOf(a.Key)
		y, _ := ws.ScalarOf(b.Key)
		return cmp.Or(ws.CompareText(x.Text, y.Text), cmp.Compare(x.Int(), y.Int()), cmp.Compare(x.Float(), y.Float()))
	})
	for i, e := range entries {
		sum += e.Value.(float64)
		cumulative[i] = sum
	}
	s.Push(ws.Bind(name, &ws.Binding{Arguments: []any{shares}, Bytes: 40 * len(entries)}, func(s *ws.Stack) {
		if len(entries) == 0 {
			s.Failf("cannot draw from an empty histogram")
		}
		at, _ := slices.BinarySearch(cumulative, uniform(s))
		s.Push(entries[min(at, len(entries)-1)].Key)
	}))
}
