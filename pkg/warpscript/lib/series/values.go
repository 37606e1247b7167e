package series

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func values() []ws.Function {
	return []ws.Function{
		{Name: "INTEGRATE", Scratch: 1, Signature: "GTS|LIST start:NUMBER → GTS|LIST", Help: "Gives the running total of a series of rates per second, each of which holds until the next point.",
			Example: sample + "100000 TIMESCALE 1 INTEGRATE VALUES", Gives: "[[1.0,6.0,20.0]]", Run: integrate},
		{Name: "MONOTONIC", Scratch: 1, Signature: "GTS|LIST decreasing:BOOLEAN → GTS|LIST", Help: "Gives a sorted copy in which each value is the greatest so far, or with true the least.",
			Example: sample + "false MONOTONIC VALUES", Gives: "[[5,7,7]]", Run: monotonic},
		{Name: "RESETS", Scratch: 1, Signature: "GTS|LIST decreasing:BOOLEAN → GTS|LIST",
			Help:    "Undoes the resets of a counter: whenever it falls, or with true rises, the value before is added to all that follow.",
			Example: sample + "false RESETS VALUES", Gives: "[[5,7,13]]", Run: resets},
		{Name: "QUANTIZE", Scratch: 3, Signature: "GTS|LIST bounds:LIST values:LIST → GTS|LIST",
			Help:    "Replaces each number by the value for its interval, which includes its upper bound. There is one value more than bounds; with none, intervals are numbered from 0.",
			Example: sample + "[ 6 ] [ 'low' 'high' ] QUANTIZE VALUES", Gives: `[["low","high","low"]]`, Run: quantize},
	}
}

func integrate(s *ws.Stack) {
	start := s.Double("a starting value")
	s.EachSeries(func(g *ws.Series) any {
		if g.Sort(); g.Len() == 0 {
			return g.Empty()
		}
		rates, totals := Numbers(s, g), make([]float64, g.Len())
		totals[0] = start
		for i := 1; i < len(totals); i++ {
			totals[i] = totals[i-1] + rates[i-1]*(float64(uint64(g.Ticks[i]-g.Ticks[i-1]))/1e6)
		}
		return WithNumbers(g, totals)
	})
}

func monotonic(s *ws.Stack) {
	sign := 1
	if s.Bool("whether it decreases") {
		sign = -1
	}
	s.EachSeries(func(g *ws.Series) any {
		g.Sort()
		out, extreme := g.Clone(), ws.Scalar{}
		if g.Kind == ws.Double {
			extreme = ws.DoubleScalar(math.Inf(-sign))
		}
		for i := range g.Len() {
			p := g.At(i)
			if lost := g.Kind == ws.Double && math.IsNaN(p.Value.Float()); extreme.Kind == ws.Undefined || (!lost && sign*compareScalars(p.Value, extreme) > 0) {
				extreme = p.Value
			}
			p.Value = extreme
			out.Set(i, p)
		}
		return out
	})
}

func resets(s *ws.Stack) {
	decreasing := s.Bool("whether the counter decreases")
	eachFlat(func(_ *ws.Stack, g *ws.Series) any {
		out := g.Clone()
		if Numeric(g) {
			out.Sort()
		}
		switch g.Kind {
		case ws.Long:
			undoResets(out.Bits, decreasing, func(bits uint64) int64 { return int64(bits) }, func(v int64) uint64 { return uint64(v) })
		case ws.Double:
			undoResets(out.Bits, decreasing, math.Float64frombits, math.Float64bits)
		}
		return out
	})(s)
}

func undoResets[T int64 | float64](column []uint64, decreasing bool, decode func(uint64) T, encode func(T) uint64) {
	var before, offset T
	for i, bits := range column {
		v := decode(bits)
		if i > 0 && ((decreasing && v > before) || (!decreasing && v < before)) {
			offset += before
		}
		column[i], before = encode(v+offset), v
	}
}

func quantize(s *ws.Stack) {
	names, items := s.List("values").Items, s.List("bounds").Items
	if len(names) > 0 && len(names) != len(items)+1 {
		s.Failf("expects %d values or none, and got %d", len(items)+1, len(names))
	}
	bounds, levels := make([]float64, len(items)), make([]ws.Scalar, len(items)+1)
	for i, item := range items {
		if bounds[i] = s.AsDouble(item, "a bound"); math.IsNaN(bounds[i]-bounds[i]) || (i > 0 && bounds[i] <= bounds[i-1]) {
			s.Failf("expects bounds that are finite and increase")
		}
	}
	for i := range levels {
		if levels[i] = ws.LongScalar(int64(i)); len(names) > 0 {
			levels[i], _ = ws.ScalarOf(names[i])
			s.Alloc(1, len(levels[i].Text))
		}
	}
	s.EachSeries(func(g *ws.Series) any {
		out := g.Empty()
		for i, v := range Numbers(s, g) {
			level, _ := slices.BinarySearch(bounds, v)
			if math.IsNaN(v) {
				level = len(bounds)
			}
			p := g.At(i)
			p.Value = levels[level]
			out.Append(p)
		}
		return out
	})
}
