package codecs

import (
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// mixed is a script that makes an encoder of two types.
const mixed = "[ [ 1 7 ] [ 2 'a' ] ] ->ENCODER"

// typeNames is in the order of gts.Kind.
func typeNames() []string { return []string{"LONG", "DOUBLE", "BOOLEAN", "STRING", "BINARY"} }

func encoderFunctions() []function {
	return []function{
		{
			Name: "NEWENCODER", Signature: "→ GTSENCODER", Help: "Makes an empty encoder, which is like a series but whose points each keep their own type.",
			Example: "NEWENCODER", Gives: `[{"c":"","l":{},"a":{},"v":[]}]`, Run: func(s *stack) { s.Push(new(warpscript.Encoder)) },
		},
		{
			Name: "->ENCODER", Signature: "LIST → GTSENCODER", Help: "Makes one encoder of series, wrappers and points, each of which is [ tick (lat lon) (elevation) value ].",
			Example: mixed, Gives: `[{"c":"","l":{},"a":{},"v":[[1,7],[2,"a"]]}]`, Run: toEncoder,
		},
		{
			Name: "ENCODER->", Signature: "GTSENCODER|STRING|BYTES → class:STRING labels:MAP attributes:MAP points:LIST",
			Help:    "Takes an encoder or a wrapper apart. Each point is [ tick lat lon elevation value ], and an empty class is NULL.",
			Example: "[ [ 1 7 ] ] ->ENCODER 'x' RENAME ENCODER->", Gives: `[[[1,NaN,NaN,NaN,7]],{},{},"x"]`, Run: fromEncoder,
		},
		{
			Name: "ASENCODERS", Signature: "GTS|GTSENCODER|STRING|BYTES → GTSENCODER | LIST → LIST", Help: "Makes an encoder of each series or wrapper.",
			Example: sample + " ASENCODERS TYPEOF", Gives: `["GTSENCODER"]`, Run: func(s *stack) { each(s, func(v any) any { return asEncoder(s, v) }) },
		},
		{
			Name: "->ENCODERS", Signature: "GTSENCODER|STRING|BYTES → MAP", Help: "Splits an encoder or a wrapper into an encoder for each type of value.",
			Example: mixed + " ->ENCODERS 'LONG' GET", Gives: `[{"c":"","l":{},"a":{},"v":[[1,7]]}]`, Run: toEncoders,
		},
		{
			Name: "->GTS", Signature: "GTSENCODER|STRING|BYTES|LIST → MAP | GTSENCODER|STRING|BYTES|LIST types:MAP → GTS|LIST",
			Help: "Splits encoders or wrappers into a series for each type of value. Given a map of types to selectors, it makes one series of each instead, " +
				"of the first type that selects it, and names that type in the label .type, or in the one under the key label.type.",
			Example: mixed + " ->GTS 'STRING' GET VALUES", Gives: `[["a"]]`, Run: toSeries,
		},
		{
			Name: "OPTIMIZE", Scratch: 1, Signature: "GTS|GTSENCODER|LIST ratio:NUMBER → GTS|GTSENCODER|LIST", Help: "Frees the spare memory of a series or an encoder that has room for more than ratio times its points.",
			Example: sample + " 1.0 OPTIMIZE", Gives: "[" + sampleJSON + "]", Run: optimize,
		},
	}
}

// unwrapped returns an encoder, or that of a wrapper.
func unwrapped(s *stack, v any) *warpscript.Encoder {
	if e, ok := v.(*warpscript.Encoder); ok {
		return e
	}
	e := encoderOf(s, parse(s, v, "an encoder or a wrapper"))
	s.Keep(e)
	return e
}

// valueOf returns a point's value as a script holds it.
func valueOf(p *gts.Point) any {
	if p.Kind == gts.KindBinary {
		return slices.Clone(p.Bytes)
	}
	return warpscript.PointOf(p).Value.Any()
}

// placeOf returns a point without its value.
func placeOf(p *gts.Point) warpscript.Point {
	return warpscript.PointOf(&gts.Point{Time: p.Time, Place: p.Place})
}

func toEncoder(s *stack) {
	e := new(warpscript.Encoder)
	for _, item := range s.List("a list of points, series or wrappers").Items {
		switch source := item.(type) {
		case *warpscript.List:
			if p, present := pointOfList(s, source.Items); present {
				add(s, e, &p)
			}
			continue
		case string, []byte:
			item = unwrapped(s, source)
		}
		eachPoint(s, item, "points, series or wrappers", func(p *gts.Point) { add(s, e, p) })
	}
	s.Push(e)
}

func pointOfList(s *stack, fields []any) (p gts.Point, present bool) {
	n := len(fields)
	if n < 2 || n > 5 {
		s.Failf("expects points of 2 to 5 fields, and got one of %d", n)
	}
	if p.Time = warpscript.As[int64](s, fields[0], "a tick (LONG)"); n >= 4 {
		lat, lon := s.AsDouble(fields[1], "a latitude"), s.AsDouble(fields[2], "a longitude")
		if position := s.PositionAt(lat, lon); position != warpscript.NoPosition {
			p.Position, p.HasPosition = position, true
		}
	}
	if n%2 == 1 && !math.IsNaN(s.AsDouble(fields[n-2], "an elevation")) {
		p.Elevation, p.HasElevation = s.AsLong(fields[n-2], "an elevation"), true
	}
	if data, ok := fields[n-1].([]byte); ok {
		p.Value = gts.Binary(data)
		return p, true
	}
	v, ok := warpscript.ScalarOf(fields[n-1])
	if !ok {
		s.Expect("a value that a point can have", fields[n-1])
	} else if present = fields[n-1] != nil; present {
		p.Value = warpscript.NewPoint(0, v).Stored().Value
	}
	return p, present
}

func fromEncoder(s *stack) {
	points := warpscript.NewList()
	md := eachPoint(s, unwrapped(s, s.Pop()), "", func(p *gts.Point) {
		s.Alloc(1, 200+len(p.Bytes))
		fields := placeOf(p).Fields()
		fields[4] = valueOf(p)
		points.Items = append(points.Items, warpscript.NewList(fields...))
	})
	var class any
	if md.Class != "" {
		class = md.Class
	}
	s.Push(class, warpscript.MapOfLabels(md.Labels), warpscript.MapOfLabels(md.Attributes), points)
}

func toEncoders(s *stack) {
	e, names, byType := unwrapped(s, s.Pop()), typeNames(), warpscript.NewMap()
	var parts [gts.KindBinary + 1]*warpscript.Encoder
	eachPoint(s, e, "", func(p *gts.Point) {
		if parts[p.Kind] == nil {
			parts[p.Kind] = &warpscript.Encoder{Metadata: e.Metadata}
			byType.Put(names[p.Kind], parts[p.Kind])
		}
		add(s, parts[p.Kind], p)
	})
	s.Push(byType)
}

// appendTo adds a point to a series, or a stale marker to its ends. It converts the value if given a kind.
func appendTo(s *stack, g *warpscript.Series, p *gts.Point, kind warpscript.Kind) {
	s.Alloc(1, warpscript.PointBytes+2*len(p.Bytes))
	if p.IsStale() {
		g.Ends = append(g.Ends, p.Time)
		return
	}
	point := warpscript.PointOf(p)
	if kind != warpscript.Undefined {
		point.Value = point.Value.As(kind)
	}
	g.Append(point)
}

func seriesByType(s *stack, e *warpscript.Encoder) *warpscript.Map {
	var parts [gts.KindBinary + 1]warpscript.Series
	s.Alloc(len(parts), 300)
	eachPoint(s, e, "", func(p *gts.Point) { appendTo(s, &parts[p.Kind], p, warpscript.Undefined) })
	byType := warpscript.NewMap()
	for kind, name := range typeNames() {
		if g := parts[kind]; g.Len() > 0 {
			g.Metadata = e.Metadata
			byType.Put(name, &g)
		}
	}
	return byType
}

func toSeries(s *stack) {
	if warpscript.Is[*warpscript.Map](s) {
		t := typingOf(s, s.Map("a map of types"))
		each(s, func(v any) any { return t.series(s, unwrapped(s, v)) })
		return
	} else if !warpscript.Is[*warpscript.List](s) {
		s.Push(seriesByType(s, unwrapped(s, s.Pop())))
		return
	}
	lists := warpscript.NewMap()
	for _, item := range s.List("a list").Items {
		for _, part := range seriesByType(s, unwrapped(s, item)).Entries() {
			if list, ok := lists.Value(part.Key).(*warpscript.List); ok {
				list.Items = append(list.Items, part.Value)
			} else {
				lists.Put(part.Key, warpscript.NewList(part.Value))
			}
		}
	}
	s.Push(lists)
}

// typing is the map that ->GTS takes.
type typing struct {
	// label is the key of the label that names the type, or nil.
	label   any
	kinds   []gts.Kind
	filters []any
}

func typingOf(s *stack, m *warpscript.Map) typing {
	t := typing{label: ".type"}
	for _, e := range m.Entries() {
		key, _ := e.Key.(string)
		kind := slices.Index(typeNames(), key)
		if key == "label.type" {
			if t.label = e.Value; e.Value != nil {
				warpscript.As[string](s, e.Value, "a label's key or NULL under label.type")
			}
			continue
		} else if kind < 0 {
			s.Expect("keys among "+strings.Join(typeNames(), ", ")+" and label.type", e.Key)
		}
		selectors := []any{e.Value}
		if list, ok := e.Value.(*warpscript.List); ok {
			selectors = list.Items
		}
		for _, selector := range selectors {
			filter := s.Invoke("filter.byselector", warpscript.As[string](s, selector, "a selector or a list of them for each type"))
			t.kinds, t.filters = append(t.kinds, gts.Kind(kind)), append(t.filters, filter)
		}
	}
	return t
}

func (t typing) series(s *stack, e *warpscript.Encoder) *warpscript.Series {
	g, name := &warpscript.Series{Metadata: e.Metadata}, "UNDEFINED"
	selects := func(filter any) bool {
		kept, _ := s.Invoke("FILTER", warpscript.NewList(warpscript.NewList(g), warpscript.NewList(), filter)).(*warpscript.List)
		return len(kept.Items) > 0
	}
	i := slices.IndexFunc(t.filters, selects)
	if i >= 0 {
		g.Kind, name = warpscript.PointOf(&gts.Point{Value: gts.Value{Kind: t.kinds[i]}}).Value.Kind, typeNames()[t.kinds[i]]
	} else if e.Points.Len() > 0 {
		name = typeNames()[e.Points.Shapes[0].Kind()]
	}
	asked := g.Kind
	eachPoint(s, e, "", func(p *gts.Point) { appendTo(s, g, p, asked) })
	if i < 0 && g.Kind == warpscript.Double { // though its first point may have been a long
		name = g.Kind.String()
	}
	if key, ok := t.label.(string); ok {
		if _, taken := g.Labels.Get(key); taken {
			s.Expect("a label for the type that the series does not have yet", key)
		}
		g.Labels = g.Labels.With(gts.Label{Key: key, Value: name})
	}
	return g
}

func optimize(s *stack) {
	ratio := s.Double("a ratio")
	each(s, func(v any) any {
		if g, ok := v.(*warpscript.Series); ok {
			if float64(cap(g.Ticks)) > ratio*float64(g.Len()) {
				*g = *g.Clone()
			}
			return g
		}
		ps := &warpscript.As[*warpscript.Encoder](s, v, aSeriesOrEncoder).Points
		if float64(cap(ps.Times)) > ratio*float64(ps.Len()) {
			*ps = gts.Points{
				Times: slices.Clone(ps.Times), Shapes: slices.Clone(ps.Shapes), Values: slices.Clone(ps.Values),
				Positions: slices.Clone(ps.Positions), Elevations: slices.Clone(ps.Elevations), Blob: slices.Clone(ps.Blob),
			}
		}
		return v
	})
}
