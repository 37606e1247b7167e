package series

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func fills() []ws.Function {
	return []ws.Function{
		{Name: "FILLPREVIOUS", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Gives a copy in which each empty bucket has the value and place of the last full one before it.",
			Example: gappy + "FILLPREVIOUS SORT VALUES", Gives: "[[5,7,7,6,6]]", Run: eachFlat(func(s *ws.Stack, g *ws.Series) any { return carry(s, g, 1) })},
		{Name: "FILLNEXT", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Gives a copy in which each empty bucket has the value and place of the next full one.",
			Example: gappy + "FILLNEXT SORT VALUES", Gives: "[[5,7,6,6]]", Run: eachFlat(func(s *ws.Stack, g *ws.Series) any { return carry(s, g, -1) })},
		{Name: "FILLVALUE", Scratch: 1, Signature: "GTS|LIST filler:LIST → GTS|LIST", Help: "Gives a copy in which each empty bucket has the point [ lat lon elevation value ].",
			Example: gappy + "[ NaN NaN NaN 0 ] FILLVALUE SORT VALUES", Gives: "[[5,7,0,6,0]]", Run: fillValue},
		{Name: "FILLTICKS", Scratch: 1, Signature: "GTS|LIST filler:LIST → GTS|LIST",
			Help:    "Takes [ lat lon elevation value ticks ], and gives a copy with that point at each of the ticks that had none. It adds nothing to a bucketized series.",
			Example: sample + "[ NaN NaN NaN 0 [ 30 ] ] FILLTICKS SORT VALUES", Gives: "[[5,7,0,6]]", Run: fillTicks},
		{Name: "INTERPOLATE", Scratch: 1, Signature: "GTS|LIST → GTS|LIST",
			Help:    "Gives a copy in which the empty buckets between two points lie on the line that joins them, as do lacking positions and elevations.",
			Example: gappy + "[ 50 9 ] ADDVALUE INTERPOLATE SORT VALUES", Gives: "[[5.0,7.0,6.5,6.0,9.0]]", Run: each(interpolate)},
	}
}

// fillGaps returns a copy of a series. If it has buckets, that is sorted forward (1) or backward (-1), and fill is called for
// each empty bucket in that order, with the points so far, of which the first passed lie before the bucket.
func fillGaps(s *ws.Stack, g *ws.Series, direction int, fill func(out *ws.Series, passed int, tick int64)) *ws.Series {
	out := g.Clone()
	if !g.Bucketized() {
		return out
	}
	count, bucket := int(g.Buckets.Count), 0
	s.Alloc(count, ws.PointBytes)
	if direction > 0 {
		out.Sort()
	} else {
		sortDown(out)
		bucket = count - 1
	}
	for passed := 0; bucket >= 0 && bucket < count; bucket += direction {
		s.Tick()
		tick := BucketEnd(g.Buckets, bucket)
		for passed < g.Len() && out.Ticks[passed] != tick && (out.Ticks[passed] < tick) == (direction > 0) {
			passed++
		}
		if passed == g.Len() || out.Ticks[passed] != tick {
			fill(out, passed, tick)
		}
	}
	return out
}

func carry(s *ws.Stack, g *ws.Series, direction int) *ws.Series {
	source, seen := -1, 0
	return fillGaps(s, g, direction, func(out *ws.Series, passed int, tick int64) {
		for ; seen < passed; seen++ {
			if (g.Buckets.Last-out.Ticks[seen])%g.Buckets.Span == 0 {
				source = seen
			}
		}
		if source >= 0 {
			p := out.At(source)
			p.Tick = tick
			out.Append(p)
		}
	})
}

func popFiller(s *ws.Stack, what string, n int) (ws.Point, []any) {
	fields := s.List(what).Items
	if len(fields) != n {
		s.Failf("expects %s, and got a list of %d", what, len(fields))
	}
	const degrees = "a latitude and a longitude that are doubles"
	p := ws.Point{Position: s.PositionAt(ws.As[float64](s, fields[0], degrees), ws.As[float64](s, fields[1], degrees)), Elevation: elevationOf(s, fields[2])}
	p.Value, _ = ws.ScalarOf(fields[3])
	return p, fields
}

func fillValue(s *ws.Stack) {
	p, _ := popFiller(s, "[ lat lon elevation value ]", 4)
	eachFlat(func(s *ws.Stack, g *ws.Series) any {
		if p.Value.Kind == ws.Undefined {
			return g.Clone()
		}
		return fillGaps(s, g, 1, func(out *ws.Series, _ int, tick int64) { p.Tick = tick; out.Append(p) })
	})(s)
}

func sortedTicks(s *ws.Stack, items []any) []int64 {
	ticks := make([]int64, len(items))
	for i, item := range items {
		ticks[i] = ws.As[int64](s, item, "ticks that are longs")
	}
	slices.Sort(ticks)
	return slices.Compact(ticks)
}

func fillTicks(s *ws.Stack) {
	p, fields := popFiller(s, "[ lat lon elevation value ticks ]", 5)
	ticks := sortedTicks(s, ws.As[*ws.List](s, fields[4], "a list of ticks").Items)
	s.EachSeries(func(g *ws.Series) any {
		out, taken := g.Clone(), slices.Sorted(slices.Values(g.Ticks))
		for _, p.Tick = range ticks {
			if _, found := slices.BinarySearch(taken, p.Tick); !found && !g.Bucketized() {
				out.Append(p)
			}
		}
		return out
	})
}

func interpolate(s *ws.Stack, g *ws.Series) any {
	out := fillGaps(s, g, 1, func(out *ws.Series, passed int, tick int64) {
		if passed == 0 || passed == g.Len() {
			return
		} else if !Numeric(g) {
			s.Failf("expects a series of numbers")
		}
		from := out.Float(passed - 1)
		value := ws.DoubleScalar(along(out, passed-1, passed, tick, from, out.Float(passed)-from))
		out.Append(ws.NewPoint(tick, value.Like(g.Kind)))
	})
	if !g.Bucketized() {
		return out
	}
	bridge(out, func(i int) bool { return out.At(i).Elevation != ws.NoElevation }, func(a, b, i int) {
		out.Elevations[i] = ws.Truncate(along(out, a, b, out.Ticks[i], float64(out.Elevations[a]), float64(out.Elevations[b]-out.Elevations[a])))
	})
	bridge(out, func(i int) bool { return out.At(i).Position != ws.NoPosition }, func(a, b, i int) {
		lat, lon := out.Positions[a].LatLon()
		toLat, toLon := out.Positions[b].LatLon()
		out.Positions[i] = s.PositionAt(along(out, a, b, out.Ticks[i], lat, toLat-lat), along(out, a, b, out.Ticks[i], lon, toLon-lon))
	})
	return out
}

// along returns the height at a tick of a line that starts at point a and has risen by point b.
func along(g *ws.Series, a, b int, tick int64, from, rise float64) float64 {
	return from + float64(float64(tick-g.Ticks[a])*(rise/float64(g.Ticks[b]-g.Ticks[a]))) // the conversion forbids a fused multiply-add
}

// bridge calls set for each point i that lacks something which the points a and b on either side have.
func bridge(g *ws.Series, has func(i int) bool, set func(a, b, i int)) {
	if len(indexes(g.Len(), has)) < 2 {
		return
	}
	g.Sort()
	known := indexes(g.Len(), has)
	for k, b := range known[1:] {
		for i := known[k] + 1; i < b; i++ {
			set(known[k], b, i)
		}
	}
}
