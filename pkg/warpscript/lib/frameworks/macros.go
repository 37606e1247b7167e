package frameworks

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// onSeries returns an aggregator that gives a macro the window as a series.
func onSeries(macro *ws.Macro) agg.Func {
	return func(w *agg.Window) ws.Point {
		w.Stack.Fit(w.Size() * ws.PointBytes)
		g := w.View(w.From, w.To).Clone()
		if g.Buckets = (ws.Buckets{}); w.Backward {
			g.Reverse()
		}
		s, depth := w.Stack, w.Stack.Depth()
		s.Push(g)
		if s.Call(macro); !w.Slides && s.Depth() < depth+5 && s.Peek(0) == nil { // a bucket may be skipped by NULL alone
			s.Drop(1)
			return ws.Point{}
		}
		return popResult(w)
	}
}

// labelMaps is the labels of a window's series, and for a row those of the group, as a macro sees them.
type labelMaps []any

// onLists returns an aggregator that gives a macro the window as [ tick names labels ticks lats lons elevs values ].
func onLists(macro *ws.Macro) agg.Func {
	return func(w *agg.Window) ws.Point {
		n, labels := w.Size()+w.Gaps(), agg.Memo[labelMaps](w)
		w.Stack.Fit(n * 8 * 24)
		if *labels == nil {
			if w.Row != nil {
				for _, g := range w.Row.Members {
					w.Stack.Alloc(1+len(g.Labels), 200)
					*labels = append(*labels, ws.MapOfLabels(g.Labels))
				}
			}
			*labels = append(*labels, ws.MapOfLabels(w.Labels))
		}
		names, maps := []any{w.Class}, slices.Clone(*labels)
		if w.Slides {
			names, maps = slices.Repeat(names, n), slices.Repeat(maps, n)
		} else if w.Row != nil {
			names = names[:0]
			for _, g := range w.Row.Members {
				names = append(names, g.Class)
			}
		}
		window := ws.NewList(w.Tick, ws.NewList(names...), ws.NewList(maps...))
		for _, column := range columnsOf(w, n) {
			window.Items = append(window.Items, ws.NewList(column...))
		}
		w.Stack.Push(window)
		w.Stack.Call(macro)
		return popResult(w)
	}
}

// columnsOf returns the five fields of n points, with those of a row's gaps.
func columnsOf(w *agg.Window, n int) (columns [5][]any) {
	for c, gap := range [...]any{int64(math.MinInt64), math.NaN(), math.NaN(), math.NaN(), nil} {
		columns[c] = slices.Repeat([]any{gap}, n)
	}
	for i := range w.Size() {
		at := i
		if w.Row != nil {
			at = w.Row.Sources[i]
		} else if w.Backward {
			at = n - 1 - i
		}
		for c, field := range w.At(w.From + i).Fields() {
			columns[c][at] = field
		}
	}
	return columns
}

// popResult pops what a macro has made of a window.
func popResult(w *agg.Window) ws.Point {
	s := w.Stack
	fromList := func(v any) ws.Point {
		fields := ws.As[*ws.List](s, v, "a point (LIST) from its macro").Items
		if len(fields) == 1 && fields[0] != nil && w.Override {
			s.Failf("expects a tick from its macro, since it overrides ticks")
		}
		return pointOf(s, w.Tick, fields)
	}
	switch result := s.Peek(0).(type) {
	case *ws.List:
		return fromList(s.PopSlot().Any())
	case *ws.Map:
		if s.Drop(1); !w.Slides && w.Row == nil {
			s.Expect("one point for each bucket from its macro", result)
		}
		out := agg.Memo[several](w)
		out.given, out.points = true, out.points[:0]
		for _, e := range result.Entries() {
			out.points = append(out.points, named{s.ToText(e.Key), fromList(e.Value)})
		}
		return ws.Point{}
	}
	if s.Depth() < 5 {
		s.Expect("its macro to leave a list, or a tick, latitude, longitude, elevation and value", s.Peek(0))
	}
	fields := s.PopN(5)
	ws.As[int64](s, fields[0], "a tick (LONG) from its macro")
	ws.As[float64](s, fields[1], "a latitude (DOUBLE) from its macro")
	ws.As[float64](s, fields[2], "a longitude (DOUBLE) from its macro")
	checkElevation(s, fields[3])
	return pointOf(s, w.Tick, fields)
}

func checkElevation(s *ws.Stack, v any) {
	if double, ok := v.(float64); !ok || !math.IsNaN(double) {
		ws.As[int64](s, v, "an elevation (LONG or NaN)")
	}
}

func scalarOf(s *ws.Stack, v any) ws.Scalar {
	value, ok := ws.ScalarOf(v)
	if !ok {
		s.Expect("a number, a boolean or a string", v)
	}
	return value
}

// pointOf reads [ value ], [ tick value ], [ tick elev value ], [ tick lat lon value ] or all five.
func pointOf(s *ws.Stack, tick int64, fields []any) ws.Point {
	n := len(fields)
	if n < 1 || n > 5 {
		s.Failf("expects a point of 1 to 5 items from its macro, and got %d", n)
	}
	value, _ := ws.ScalarOf(fields[n-1]) // as in Warp 10, what no point can hold is dropped
	p := ws.NewPoint(tick, value)
	if p.Value.Kind == ws.Undefined && n > 1 && fields[0] == nil {
		return p
	} else if n > 1 {
		p.Tick = s.AsLong(fields[0], "a tick")
	}
	if n > 3 {
		p.Position = s.PositionAt(s.AsDouble(fields[1], "a latitude"), s.AsDouble(fields[2], "a longitude"))
	}
	if n == 3 || n == 5 {
		if !math.IsNaN(s.AsDouble(fields[n-2], "an elevation")) {
			p.Elevation = s.AsLong(fields[n-2], "an elevation")
		}
	}
	return p
}
