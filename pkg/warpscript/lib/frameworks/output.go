package frameworks

import (
	"maps"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// seriesBytes is about the memory of a series without points.
const seriesBytes = 256

// emit adds a point to a series, within the script's memory.
func emit(s *ws.Stack, g *ws.Series, p ws.Point) {
	if p.Value.Kind != ws.Undefined {
		s.Alloc(1, ws.PointBytes+len(p.Value.Text))
		g.Append(p)
	}
}

// reserve makes room in a new series for the points that are likely to come, if the script has plenty.
func reserve(s *ws.Stack, g *ws.Series, points int) {
	if points < s.Room()/(4*ws.PointBytes) {
		s.Fit(16 * points)
		g.Ticks, g.Bits = make([]int64, 0, points), make([]uint64, 0, points)
	}
}

// trim gives back the room that a series has not used.
func trim(g *ws.Series) {
	if 2*len(g.Bits) < cap(g.Bits) {
		g.Ticks, g.Bits = append([]int64(nil), g.Ticks...), append([]uint64(nil), g.Bits...)
	}
}

// named is a point for the series of a name.
type named struct {
	class string
	point ws.Point
}

// several is where an aggregator leaves the points of a macro that has returned a map.
type several struct {
	given  bool
	points []named
}

// output gathers what an aggregator makes of the windows of one series or group.
type output struct {
	main *ws.Series
	// others has the series that a macro has named, which start with name and buckets.
	others  map[string]*ws.Series
	name    ws.Metadata
	buckets ws.Buckets
	// single and multiple say whether some result was a point, and whether some was a map.
	single, multiple bool
}

func newOutput(s *ws.Stack, blank *ws.Series) *output {
	s.Alloc(1, seriesBytes)
	return &output{main: blank.Empty(), name: blank.Metadata, buckets: blank.Buckets}
}

// take runs an aggregator on a window.
func (o *output) take(a *aggregator, w *agg.Window) {
	w.Stack.Tick()
	p := a.run(w)
	if !a.scripted || !agg.Memo[several](w).given {
		o.single = true
		stamp(w, o.main, &p)
		return
	}
	result := agg.Memo[several](w)
	if o.multiple, result.given = true, false; o.others == nil {
		o.others = map[string]*ws.Series{}
	}
	for _, n := range result.points {
		if o.others[n.class] == nil {
			w.Stack.Alloc(1, seriesBytes+len(n.class))
			o.others[n.class] = &ws.Series{Metadata: o.name, Buckets: o.buckets}
			o.others[n.class].Class = n.class
		}
		stamp(w, o.others[n.class], &n.point)
	}
}

// takeQuickly is take for a window of a series that the aggregator is quick for, at the window's own tick.
func (o *output) takeQuickly(a *aggregator, w *agg.Window) {
	kind, bits := a.runQuickly(&w.Series, w.From, w.To)
	w.Stack.Alloc(1, 16)
	o.single = true
	g := o.main
	g.Kind = kind
	g.Ticks = append(g.Ticks, w.Tick)
	g.Bits = append(g.Bits, bits)
}

// stamp adds the result of a window to a series.
func stamp(w *agg.Window, g *ws.Series, p *ws.Point) {
	if !w.Override {
		p.Tick = w.Tick
	}
	if p.Value.Kind != g.Kind || !bare(g) || p.Position != ws.NoPosition || p.Elevation != ws.NoElevation {
		emit(w.Stack, g, *p)
		return
	}
	w.Stack.Alloc(1, 16)
	g.Ticks, g.Bits = append(g.Ticks, p.Tick), append(g.Bits, p.Value.Bits)
}

// all returns the main series if asked, then the others by name.
func (o *output) all(main bool) (results []any) {
	if main {
		results = append(results, o.main)
	}
	if len(o.others) == 0 {
		return results
	}
	for _, class := range slices.SortedFunc(maps.Keys(o.others), ws.CompareText) {
		results = append(results, o.others[class])
	}
	return results
}

// sorted sorts a series, and returns a view of it that stays whole even if a macro changes the series.
// The view has no stale markers.
func sorted(s *ws.Stack, g *ws.Series) *ws.Series {
	s.Tick()
	g.Sort()
	return g.View(0, g.Len()).WithoutStale()
}

// bare reports whether a series holds numbers and no places.
func bare(g *ws.Series) bool {
	return (g.Kind == ws.Long || g.Kind == ws.Double) && placeless(g)
}

func placeless(g *ws.Series) bool { return len(g.Positions)+len(g.Elevations) == 0 }

// parameters pops a framework's list, and returns a copy that no macro can change.
func parameters(s *ws.Stack, least int, form string) []any {
	items := s.List("a list of parameters").Items
	if len(items) < least {
		s.Failf("expects a list of %s, and got one of %d items", form, len(items))
	}
	return slices.Clone(items)
}
