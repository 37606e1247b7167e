package frameworks

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func mapFunctions() []ws.Function {
	widest := func(name, help string, n int64) ws.Function {
		return ws.Function{
			Name: name, Signature: "→ LONG", Help: help, Run: func(s *ws.Stack) { s.PushLong(n) },
			Example: "[ " + seriesOf("4 1 7") + " mapper.sum " + name + " 0 0 ] MAP 0 GET VALUES", Gives: "[[4,5,12]]",
		}
	}
	return []ws.Function{
		{
			Name: "MAP", Signature: "[ series:GTS|LIST… mapper:AGGREGATOR|MACRO pre:LONG post:LONG occurrences:LONG|LIST step:LONG override:BOOLEAN ] → LIST | series:GTS|LIST parameters:MAP → LIST",
			Help: "Makes a point of the window around each tick, or each bucket of a bucketized series. pre and post count ticks, or if negative are durations. " +
				"occurrences limits the windows (0 for all, negative to start at the newest) or lists their ticks, step skips ticks, and override keeps the tick that the mapper gives. " +
				"All after the mapper is optional, and a map has the same names as keys. A macro gets the window as a GTS.",
			Example: "[ " + seriesOf("4 1 7") + " mapper.sum 1 0 0 ] MAP 0 GET VALUES", Gives: "[[4,5,8]]", Run: runMap,
		},
		widest("max.tick.sliding.window", "Pushes a count of ticks that takes a window of MAP to the end of any series.", math.MaxInt64/2),
		widest("max.time.sliding.window", "Pushes a duration that takes a window of MAP to the end of any series.", math.MinInt64/2),
	}
}

// mapping is the parameters of MAP.
type mapping struct {
	mapper          *aggregator
	pre, post, step int64
	// most is how many windows there may be, and backward says that they start at the newest.
	most               int64
	backward, override bool
	// ticks, if not nil, is where the windows are, in rising order.
	ticks []int64
}

func runMap(s *ws.Stack) {
	var all []*ws.Series
	var m mapping
	if ws.Is[*ws.Map](s) {
		params := s.Map("parameters")
		for _, old := range []string{"occurences", "ticks"} { //nolint:misspell // as early versions of Warp 10 had it
			if _, given := params.Get(old); given {
				s.Failf("takes 'occurrences' in place of '%s'", old)
			}
		}
		if m = mappingOf(s, params.Get); ws.Is[*ws.List](s) {
			all = s.AsSeries(s.List("series").Items...)
		} else {
			all = s.AsSeries(s.Pop())
		}
	} else {
		params := parameters(s, 2, "series, then a mapper")
		n := slices.IndexFunc(params, func(v any) bool { return ws.TypeOf(v) != "GTS" && ws.TypeOf(v) != "LIST" })
		if n <= 0 {
			s.Failf("expects a list of series, then a mapper")
		}
		all, m = s.AsSeries(params[:n]...), mappingOf(s, func(key any) (any, bool) {
			if i := n + slices.Index([]any{"mapper", "pre", "post", "occurrences", "step", "override"}, key); i < len(params) {
				return params[i], true
			}
			return nil, false
		})
		if m.step <= 0 {
			s.Expect("a step above 0", m.step)
		}
	}
	m.step = min(max(m.step, 1), math.MaxInt32)
	results := ws.NewList()
	w := new(agg.Window)
	for _, g := range all {
		if made := m.run(s, g, w); len(made) > 1 {
			results.Items = append(results.Items, ws.NewList(made...))
		} else {
			results.Items = append(results.Items, made...)
		}
	}
	s.Push(results)
}

// option returns a parameter, which if given must have that type.
func option[T any](s *ws.Stack, get func(key any) (any, bool), key string, absent T) T {
	if v, given := get(key); given {
		return ws.As[T](s, v, "a "+ws.TypeOf(absent)+" for "+key)
	}
	return absent
}

func ticksOf(s *ws.Stack, v any) []int64 {
	items := ws.As[*ws.List](s, v, "a list of ticks").Items
	s.Alloc(len(items), 8)
	ticks := make([]int64, len(items))
	for i, item := range items {
		ticks[i] = ws.As[int64](s, item, "ticks (LONG)")
	}
	return ticks
}

func mappingOf(s *ws.Stack, get func(key any) (any, bool)) mapping {
	function, _ := get("mapper")
	m := mapping{
		mapper: aggregatorOf(s, function, mapper), pre: option(s, get, "pre", int64(0)), post: option(s, get, "post", int64(0)),
		step: option(s, get, "step", int64(1)), override: option(s, get, "override", false), most: math.MaxInt64,
	}
	if v, _ := get("occurrences"); ws.TypeOf(v) == "LIST" {
		m.ticks = ticksOf(s, v)
		if m.backward = !slices.IsSorted(m.ticks); m.backward {
			slices.Reverse(m.ticks)
		}
		if !slices.IsSorted(m.ticks) {
			s.Failf("expects ticks that rise or that fall")
		}
	} else if n := max(option(s, get, "occurrences", int64(0)), -math.MaxInt64); n != 0 {
		m.most, m.backward = max(n, -n), n < 0
	}
	return m
}

// run maps one series, with a window that it sets up itself.
func (m *mapping) run(s *ws.Stack, g *ws.Series, w *agg.Window) []any {
	s.Tick()
	g.Sort()
	// The window's copy stays whole even if a macro changes the series.
	*w = agg.Window{Series: *g.WithoutStale(), Stack: s, Slides: true, Override: m.override}
	g = &w.Series
	blank, ticks := g.Empty(), g.Ticks
	if m.ticks != nil {
		blank.Buckets, ticks = ws.Buckets{}, m.ticks
	}
	n, byBucket := int64(len(ticks)), m.ticks == nil && g.Bucketized()
	if byBucket {
		n = g.Buckets.Count
	}
	out := newOutput(s, blank)
	quick := m.mapper.isQuickFor(g) && !m.override
	reserve(s, out.main, int(min(n/m.step, m.most, int64(g.Len()))))
	for done, left, first := int64(0), m.most, 0; done < n && left > 0; done, left = done+min(m.step, n-done), left-1 {
		i := done
		if m.backward {
			i = n - 1 - done
		}
		if byBucket {
			w.Tick = g.Buckets.Last - (n-1-i)*g.Buckets.Span
		} else {
			w.Tick = ticks[i]
		}
		first = seek(g.Ticks, first, w.Tick, false)
		// The window is counted from points before and behind, which are the tick's own if it has one.
		before, behind := first, first
		if m.ticks == nil && !byBucket {
			before, behind, w.Repeat = int(i), int(i), max(int(i)-first, 0)
		} else if first == g.Len() || g.Ticks[first] != w.Tick {
			behind--
		}
		w.From = seek(g.Ticks, w.From, reach(g, w.Tick, before, m.pre, -1), false)
		w.To = max(w.From, seek(g.Ticks, w.To, reach(g, w.Tick, behind, m.post, 1), true))
		s.Tick()
		switch size := w.Size(); {
		case quick && size > 0 && size < agg.Wide:
			out.takeQuickly(m.mapper, w)
		case size > 0 || m.mapper.scripted:
			out.take(m.mapper, w)
		}
	}
	trim(out.main)
	return out.all(!out.multiple)
}

// seek returns the first of some sorted ticks that is at t, or if asked past it, or later. It walks there from i.
func seek(ticks []int64, i int, t int64, past bool) int {
	for i < len(ticks) && (ticks[i] < t || (past && ticks[i] == t)) {
		i++
	}
	for i > 0 && (ticks[i-1] > t || (!past && ticks[i-1] == t)) {
		i--
	}
	return i
}

// reach returns the last time that a window covers in a direction, -1 or 1, from a tick at point i.
func reach(g *ws.Series, tick int64, i int, width, direction int64) int64 {
	limit := int64(math.MaxInt64)
	if direction < 0 {
		limit = math.MinInt64
	}
	room, distance := uint64((limit-tick)*direction), uint64(-width)
	if width > 0 && !g.Bucketized() {
		if j := int64(i) + min(width, math.MaxInt32)*direction; j >= 0 && j < int64(g.Len()) {
			return g.Ticks[j]
		}
		return limit
	} else if span := uint64(g.Buckets.Span); width > 0 {
		if distance = uint64(width) * span; width > g.Buckets.Count || uint64(width) > room/span {
			return limit
		}
	}
	return tick + int64(min(distance, room))*direction
}
