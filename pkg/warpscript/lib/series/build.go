package series

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func builders() []ws.Function {
	const adding = "GTS|GTSENCODER tick:NUMBER lat:NUMBER lon:NUMBER elevation:NUMBER value → GTS|GTSENCODER | GTS|GTSENCODER point:LIST → GTS|GTSENCODER"
	return []ws.Function{
		{Name: "NEWGTS", Signature: "→ GTS", Help: "Gives a series without a name or points.",
			Example: "NEWGTS", Gives: `[{"c":"","l":{},"a":{},"v":[]}]`, Run: func(s *ws.Stack) { s.Push(&ws.Series{}) }},
		{Name: "ADDVALUE", Signature: adding,
			Help: "Appends a point, even if its tick is taken. NaN stands for no position or no elevation. The list is [ value ], [ tick value ], " +
				"[ tick elevation value ], [ tick lat lon value ] or all five.",
			Example: "NEWGTS 10 NaN NaN NaN 5 ADDVALUE [ 10 6 ] ADDVALUE" + shown, Gives: "[[5,6],[10,10]]", Run: func(s *ws.Stack) { addValue(s, false) }},
		{Name: "SETVALUE", Signature: adding, Help: "Is ADDVALUE, but replaces a series' first point at that tick, if it has one.",
			Example: sample + "20 NaN NaN NaN 0 SETVALUE VALUES", Gives: "[[5,0,6]]", Run: func(s *ws.Stack) { addValue(s, true) }},
		{Name: "MAKEGTS", Signature: "ticks:LIST lats:LIST lons:LIST elevations:LIST values:LIST → GTS",
			Help:    "Makes a series from columns, as long as the longest. Ticks that are lacking count on by one, and the last value repeats.",
			Example: "[ 10 ] [] [] [] [ 5 7 ] MAKEGTS" + shown, Gives: "[[5,7],[10,11]]", Run: makeSeries},
		{Name: "CLONEEMPTY", Signature: "GTS|GTSENCODER|LIST → GTS|GTSENCODER|LIST", Help: "Gives a series with the same name, labels, attributes and buckets, and no points.",
			Example: sample + "'a' RENAME CLONEEMPTY", Gives: `[{"c":"a","l":{},"a":{},"v":[]}]`, Run: func(s *ws.Stack) {
				eachOrEncoder(s, cloneEmpty, func(e *ws.Encoder) any { return &ws.Encoder{Metadata: e.Metadata} })
			}},
	}
}

func cloneEmpty(g *ws.Series) any {
	empty := g.Empty()
	empty.Source = nil
	return empty
}

func addValue(s *ws.Stack, replace bool) {
	p, value := popPoint(s)
	switch value.(type) {
	case *ws.Series, *ws.Encoder:
		value = s.Invoke("WRAPMV", value)
	}
	target := ws.Arg[any](s, seriesOrEncoder)
	if e, ok := target.(*ws.Encoder); ok {
		addToEncoder(s, e, p, value)
	} else if g := ws.As[*ws.Series](s, target, seriesOrEncoder); value != nil {
		p.Value, _ = ws.ScalarOf(value)
		at := -1
		if replace && p.Value.Kind != ws.Undefined {
			at = firstAt(s, g, p.Tick)
		}
		if at >= 0 {
			g.Set(at, p)
		} else {
			ws.FitAppend(s, g.Ticks, 1)
			ws.FitAppend(s, g.Bits, min(1, len(g.Bits)))
			ws.FitAppend(s, g.Texts, min(1, len(g.Texts)))
			g.Append(p)
		}
	}
	s.Push(target)
}

// mostValueBytes is what gts.Points can hold of one value.
const mostValueBytes = 1<<24 - 1

func addToEncoder(s *ws.Stack, e *ws.Encoder, p ws.Point, value any) {
	data, binary := value.([]byte)
	if binary {
		value = ""
	}
	if p.Value, _ = ws.ScalarOf(value); p.Value.Kind == ws.Undefined {
		return
	}
	stored := p.Stored()
	if binary {
		stored.Value = gts.Binary(data)
	}
	if len(stored.Bytes) > mostValueBytes {
		s.Failf("is given a value of %d bytes, and an encoder's limit is %d", len(stored.Bytes), mostValueBytes)
	}
	ws.FitAppend(s, e.Points.Blob, len(stored.Bytes))
	ws.FitAppend(s, e.Points.Times, 1)
	e.Points.Append(&stored)
}

// popPoint pops a point in either form. Its value comes apart, since a series cannot hold every type.
func popPoint(s *ws.Stack) (p ws.Point, value any) {
	switch value = s.Pop(); v := value.(type) {
	case *ws.List:
		return pointOfList(s, v.Items)
	case int64, float64, bool, string, []byte, *ws.Series, *ws.Encoder:
	default:
		s.Expect("a number, a boolean, a string, bytes or a series as the value", value)
	}
	p.Elevation = elevationOf(s, s.Pop())
	lon := s.Double("a longitude")
	p.Position = s.PositionAt(s.Double("a latitude"), lon)
	if tick, ok := s.Top(1)[0].Long(); ok {
		p.Tick = tick
		s.Drop(1)
	} else {
		p.Tick = s.Truncated("a tick")
	}
	return p, value
}

func pointOfList(s *ws.Stack, fields []any) (p ws.Point, value any) {
	n := len(fields)
	if n < 1 || n > 5 {
		s.Failf("expects a point of 1 to 5 fields, and got %d", n)
	}
	p = ws.NewPoint(0, ws.Scalar{})
	if n > 1 {
		p.Tick = s.AsLong(fields[0], "a tick")
	}
	if n > 3 {
		p.Position = s.PositionAt(s.AsDouble(fields[1], "a latitude"), s.AsDouble(fields[2], "a longitude"))
	}
	if n == 3 || n == 5 {
		p.Elevation = elevationOf(s, fields[n-2])
	}
	return p, fields[n-1]
}

func elevationOf(s *ws.Stack, v any) int64 {
	if double, ok := v.(float64); ok && math.IsNaN(double) {
		return ws.NoElevation
	}
	return s.AsLong(v, "an elevation")
}

func makeSeries(s *ws.Stack) {
	values, elevations, lons, lats, ticks := s.List("values").Items, s.List("elevations").Items, s.List("longitudes").Items, s.List("latitudes").Items, s.List("ticks").Items
	n := max(len(values), len(elevations), len(lons), len(lats), len(ticks))
	if n > 0 && len(values) == 0 {
		s.Failf("expects at least one value")
	}
	s.Alloc(n, ws.PointBytes)
	g, tick := &ws.Series{Ticks: make([]int64, 0, n)}, int64(-1)
	for i := range n {
		if tick++; i < len(ticks) {
			tick = s.AsLong(ticks[i], "a tick")
		}
		item := values[min(i, len(values)-1)]
		if data, ok := item.([]byte); ok {
			s.Alloc(len(data), 2)
		}
		value, _ := ws.ScalarOf(item)
		p := ws.NewPoint(tick, value)
		if i < len(elevations) {
			p.Elevation = s.AsLong(elevations[i], "an elevation")
		}
		if i < min(len(lats), len(lons)) {
			p.Position = s.PositionAt(s.AsDouble(lats[i], "a latitude"), s.AsDouble(lons[i], "a longitude"))
		}
		g.Append(p)
	}
	s.Push(g)
}
