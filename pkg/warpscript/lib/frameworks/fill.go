package frameworks

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// gap is a tick to fill.
type gap struct {
	tick int64
	// next is the first point of the series that is not before it.
	next int
	// other, if two series are filled from each other, is the one that has a point there, at otherAt.
	other   *ws.Series
	otherAt int
}

// filling makes the point for a gap. One without a value leaves the gap.
type filling func(gap) ws.Point

// filler makes the filling of a sorted series.
type filler struct {
	recipe
	prepare func(s *ws.Stack, g *ws.Series) filling
}

// TypeName implements Object.
func (*filler) TypeName() string { return "FILLER" }

func fillFunctions() []ws.Function {
	return []ws.Function{{
		Name: "FILL", Signature: "[ series:GTS|LIST filler:FILLER|MACRO ticks:LIST ] → LIST | series:GTS|LIST parameters:MAP → LIST | a:GTS b:GTS filler:FILLER|MACRO → GTS GTS",
		Help: "Copies series, and adds the points that a filler makes: at some ticks, or without them in the empty buckets, or at the ticks that the other of two series has. " +
			"A map has filler and ticks, invalid.value for where the filler gives none, and verify, which if false fills ticks that have a point too. " +
			"A macro gets the series and a tick, and leaves a value or NULL.",
		Example: "[ " + gapped + " filler.previous [ 2 ] ] FILL 0 GET SORT VALUES", Gives: "[[2.0,2.0,6.0,4.0]]", Run: runFill,
	}}
}

// gapped is a script that makes a series without ticks 2 and 4.
const gapped = "[ 1 3 5 ] [] [] [] [ 2.0 6.0 4.0 ] MAKEGTS"

func fillerOf(s *ws.Stack, v any) *filler {
	macro, ok := v.(*ws.Macro)
	if !ok {
		return ws.As[*filler](s, resolve(s, v), "a filler or a macro")
	}
	return &filler{prepare: func(s *ws.Stack, g *ws.Series) filling {
		s.Alloc(g.Len(), ws.PointBytes)
		copied := g.Clone()
		return func(at gap) ws.Point {
			s.Push(copied, at.tick)
			s.Call(macro)
			return ws.NewPoint(at.tick, scalarOf(s, s.Pop()))
		}
	}}
}

// fillPlan is the parameters of FILL for one series at a time.
type fillPlan struct {
	filler  *filler
	ticks   []int64
	verify  bool
	invalid ws.Scalar
}

func runFill(s *ws.Stack) {
	plan := fillPlan{verify: true}
	var series, ticks any
	switch {
	case ws.Is[*ws.Map](s):
		params := s.Map("parameters")
		series, ticks, plan.filler, plan.invalid = s.Pop(), params.Value("ticks"), fillerOf(s, params.Value("filler")), scalarOf(s, params.Value("invalid.value"))
		plan.verify = params.Value("verify") == nil || option(s, params.Get, "verify", true)
	case ws.Is[*ws.List](s):
		params := append(parameters(s, 2, "series, a filler and ticks"), nil)
		if series, plan.filler, ticks = params[0], fillerOf(s, params[1]), params[2]; len(params) > 4 {
			s.Failf("expects a list of series, a filler and ticks, and got one of %d items", len(params)-1)
		}
	default:
		f, b, a := fillerOf(s, s.Pop()), s.Series("a series"), s.Series("a series")
		crossFill(s, f, [2]*ws.Series{sorted(s, a), sorted(s, b)})
		return
	}
	if ticks != nil {
		if plan.ticks = ticksOf(s, ticks); plan.verify {
			slices.Sort(plan.ticks)
			plan.ticks = slices.Compact(plan.ticks)
		}
	}
	all := s.AsSeries(series)
	for i, g := range all {
		all[i] = plan.fill(s, sorted(s, g))
	}
	s.Push(ws.ListOf(all))
}

func copyOf(s *ws.Stack, g *ws.Series) *ws.Series {
	s.Alloc(1, seriesBytes+g.Len()*ws.PointBytes)
	return g.Clone()
}

func (plan *fillPlan) fill(s *ws.Stack, g *ws.Series) *ws.Series {
	out := copyOf(s, g)
	if len(plan.ticks) == 0 && !g.Bucketized() {
		return out
	}
	point := plan.filler.prepare(s, g)
	fill := func(tick int64, verify bool) {
		next, taken := slices.BinarySearch(g.Ticks, tick)
		if s.Tick(); !taken || !verify {
			p := point(gap{tick: tick, next: next})
			if p.Value.Kind == ws.Undefined {
				p.Value = plan.invalid
			}
			emit(s, out, p)
		}
	}
	if len(plan.ticks) == 0 {
		for i := g.Buckets.Count - 1; i >= 0; i-- {
			fill(g.Buckets.Last-i*g.Buckets.Span, true)
		}
		return out
	}
	for _, tick := range plan.ticks {
		fill(tick, plan.verify)
	}
	out.Buckets = ws.Buckets{}
	return out
}

// crossFill pushes each series, filled at the ticks that only the other has.
func crossFill(s *ws.Stack, f *filler, pair [2]*ws.Series) {
	out, point := [2]*ws.Series{copyOf(s, pair[0]), copyOf(s, pair[1])}, [2]filling{f.prepare(s, pair[0]), f.prepare(s, pair[1])}
	var next [2]int
	at := func(k int, tick int64) bool { return next[k] < pair[k].Len() && pair[k].Ticks[next[k]] == tick }
	for next[0] < pair[0].Len() || next[1] < pair[1].Len() {
		has := 0
		if s.Tick(); next[0] == pair[0].Len() || (next[1] < pair[1].Len() && pair[1].Ticks[next[1]] < pair[0].Ticks[next[0]]) {
			has = 1
		}
		tick, lacks := pair[has].Ticks[next[has]], 1-has
		if next[has]++; !at(lacks, tick) {
			emit(s, out[lacks], point[lacks](gap{tick, next[lacks], pair[has], next[has] - 1}))
		} else if next[lacks]++; at(0, tick) || at(1, tick) {
			s.Failf("is given a series that repeats tick %d", tick)
		}
	}
	s.Push(out[0], out[1])
}
