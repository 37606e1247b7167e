package codecs

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

const (
	aWrapper = "a wrapper (STRING or BYTES)"
	// sample is a script that makes a series, and sampleJSON that series.
	sample     = "NEWGTS 'rain' RENAME 10 NaN NaN NaN 2.5 ADDVALUE"
	sampleJSON = `{"c":"rain","l":{},"a":{},"v":[[10,2.5]]}`
	// sampleWrapper is its wrapper.
	sampleWrapper = "'60V3Ra4dQWg.4V.L.0g..5V9K0G.0........0N1..'"
)

// Style is how a wrapper is made.
type Style struct {
	// Ratio is for wrapper.Compressor, or 0 for no compression.
	Ratio    int
	Decimals bool
	// Bare leaves out the name and the count, as a multivalue does.
	Bare bool
}

func wrapperFunctions() []function {
	wrapping := func(name string, style Style, result, help string) function {
		f := function{
			Name: name, Signature: "GTS|GTSENCODER → " + result + " | LIST → LIST", Help: help, Example: sample + " " + name + " UNWRAP", Gives: "[" + sampleJSON + "]",
			Run: func(s *stack) {
				each(s, func(v any) any {
					style := style
					if _, isSeries := v.(*warpscript.Series); !isSeries {
						style.Decimals = false // as in Warp 10, so that a multivalue has the same bytes
					}
					if result == "BYTES" {
						return Wrap(s, v, style)
					}
					return encode(s, wrapper.Text(), Wrap(s, v, style))
				})
			},
		}
		if style.Bare {
			f.Gives = strings.Replace(f.Gives, "rain", "", 1)
		}
		return f
	}
	unwrapping := func(name, result, help, gives string, open func(*stack, *wrapper.Wrapper) any) function {
		return function{
			Name: name, Signature: "wrapper:STRING|BYTES → " + result + " | LIST → LIST", Help: help, Example: sampleWrapper + " " + name, Gives: "[" + gives + "]",
			Run: func(s *stack) { each(s, func(v any) any { return open(s, parse(s, v, aWrapper)) }) },
		}
	}
	usual, smallest := Style{Ratio: wrapper.UsualRatio}, Style{Ratio: wrapper.AnyGain, Decimals: true}
	return []function{
		wrapping("WRAP", usual, "STRING", "Packs a series or an encoder, with its name and buckets, into a wrapper: compressed, and written in OPB64."),
		wrapping("WRAPRAW", usual, "BYTES", "Is WRAP without the OPB64."),
		wrapping("WRAPOPT", smallest, "STRING", "Is WRAP, taking longer to make a smaller wrapper."),
		wrapping("WRAPRAWOPT", smallest, "BYTES", "Is WRAPOPT without the OPB64."),
		wrapping("WRAPFAST", Style{}, "BYTES", "Is WRAPRAW without compression."),
		wrapping("WRAPMV", Style{Ratio: wrapper.AnyGain, Decimals: true, Bare: true}, "BYTES", "Packs the points alone, as a multivalue that another point can hold."),
		wrapping("WRAPMV!", Style{Decimals: true, Bare: true}, "BYTES", "Is WRAPMV without compression."),
		unwrapping("UNWRAP", "GTS", "Unpacks a wrapper as a series, without stale markers. Longs and doubles together are doubles.", sampleJSON,
			func(s *stack, w *wrapper.Wrapper) any { return seriesOf(s, w) }),
		unwrapping("UNWRAPEMPTY", "GTS", "Unpacks a wrapper's name and buckets, without its points.", `{"c":"rain","l":{},"a":{},"v":[]}`,
			func(_ *stack, w *wrapper.Wrapper) any { return emptySeriesOf(w) }),
		unwrapping("UNWRAPSIZE", "LONG", "Gives the number of points that a wrapper says it has.", "1",
			func(_ *stack, w *wrapper.Wrapper) any { return w.Count }),
		unwrapping("UNWRAPENCODER", "GTSENCODER", "Unpacks a wrapper as an encoder, in which each point keeps its type.", sampleJSON,
			func(s *stack, w *wrapper.Wrapper) any { return encoderOf(s, w) }),
		{
			Name: "GOLDWRAP", Signature: "GTS|GTSENCODER|STRING|BYTES|LIST [reversed:BOOLEAN] → BYTES|LIST",
			Help:    "Makes a wrapper whose bytes depend only on the name and the set of points, which it sorts. A series is left sorted.",
			Example: sample + " 5 NaN NaN NaN 1.0 ADDVALUE GOLDWRAP UNWRAP TICKLIST", Gives: "[[5,10]]",
			Run: func(s *stack) {
				reversed := warpscript.Optional(s, false)
				s.Push(goldWrap(s, s.Pop(), reversed, 0))
			},
		},
	}
}

// Wrap returns the wrapper of a series or an encoder.
func Wrap(s *stack, v any, style Style) []byte {
	var w wrapper.Wrapper
	e := wrapper.Encoder{Decimals: style.Decimals}
	md := eachPoint(s, v, aSeriesOrEncoder, func(p *gts.Point) {
		s.Fit(2 * (len(e.Bytes()) + len(p.Bytes)))
		e.Add(p)
	})
	if !style.Bare {
		w = wrapper.Wrapper{Class: md.Class, Labels: md.Labels, Attributes: md.Attributes, LastActivity: md.LastActivity}
	}
	if g, ok := v.(*warpscript.Series); ok && g.Bucketized() {
		w.LastBucket, w.BucketSpan, w.BucketCount = g.Buckets.Last, g.Buckets.Span, g.Buckets.Count
	}
	if w.Encoded, w.Count, w.Uncounted = e.Bytes(), e.Count(), style.Bare; style.Ratio > 0 {
		warpscript.State[wrapper.Compressor](s).Compress(&w, style.Ratio)
	}
	size := len(w.Encoded)
	for _, l := range slices.Concat(w.Labels, w.Attributes) {
		size += len(l.Key) + len(l.Value)
	}
	s.Fit(size)
	return w.Append(nil)
}

// eachPoint visits the points of a series or an encoder, and returns its name.
func eachPoint(s *stack, v any, what string, visit func(*gts.Point)) warpscript.Metadata {
	var p gts.Point
	if g, ok := v.(*warpscript.Series); ok {
		for i := range g.Len() {
			s.Tick()
			p = g.At(i).Stored()
			visit(&p)
		}
		return g.Metadata
	}
	e := warpscript.As[*warpscript.Encoder](s, v, what)
	for i := range e.Points.Len() {
		s.Tick()
		e.Points.Get(i, &p)
		visit(&p)
	}
	return e.Metadata
}

// wrapperBytes returns the bytes of a wrapper that may be in OPB64.
func wrapperBytes(s *stack, v any, what string) []byte {
	if text, ok := v.(string); ok {
		s.Fit(len(text))
		data, err := wrapper.Text().DecodeString(text)
		if err != nil {
			s.Expect(what, v)
		}
		return data
	}
	return warpscript.As[[]byte](s, v, what)
}

func parse(s *stack, v any, what string) *wrapper.Wrapper {
	w, err := wrapper.Parse(wrapperBytes(s, v, what), Budget(s))
	s.Must(err)
	return w
}

func metadataOf(w *wrapper.Wrapper) warpscript.Metadata {
	return warpscript.Metadata{Class: w.Class, Labels: w.Labels, Attributes: w.Attributes, LastActivity: w.LastActivity}
}

func emptySeriesOf(w *wrapper.Wrapper) *warpscript.Series {
	g := &warpscript.Series{Metadata: metadataOf(w)}
	if w.BucketSpan > 0 && w.BucketCount > 0 && w.BucketCount <= math.MaxInt32 {
		g.Buckets = warpscript.Buckets{Last: w.LastBucket, Span: w.BucketSpan, Count: w.BucketCount}
	}
	return g
}

func seriesOf(s *stack, w *wrapper.Wrapper) *warpscript.Series {
	g := emptySeriesOf(w)
	if g.Buckets.Count > s.Limits.Buckets {
		s.Failf("is given a series of %d buckets, and the limit is %d", g.Buckets.Count, s.Limits.Buckets)
	}
	s.Must(w.Each(Budget(s), func(p *gts.Point) error {
		if p.IsStale() {
			g.Ends = append(g.Ends, p.Time)
			return nil
		}
		return g.TryAppend(warpscript.PointOf(p))
	}))
	return g
}

func encoderOf(s *stack, w *wrapper.Wrapper) *warpscript.Encoder {
	e := &warpscript.Encoder{Metadata: metadataOf(w)}
	s.Must(w.Points(&e.Points, Budget(s)))
	return e
}

// add appends a point to an encoder, and counts its memory.
func add(s *stack, e *warpscript.Encoder, p *gts.Point) {
	if len(p.Bytes) > wrapper.MaxValueBytes {
		s.Failf("is given a value of %d bytes, and an encoder takes at most %d", len(p.Bytes), wrapper.MaxValueBytes)
	}
	s.Alloc(1, warpscript.PointBytes+len(p.Bytes))
	e.Points.Append(p)
}

// asEncoder returns an encoder itself, or makes one of a series or a wrapper.
func asEncoder(s *stack, v any) *warpscript.Encoder {
	switch v := v.(type) {
	case *warpscript.Encoder:
		return v
	case *warpscript.Series:
		e := &warpscript.Encoder{Metadata: v.Metadata}
		eachPoint(s, v, "", func(p *gts.Point) { add(s, e, p) })
		return e
	}
	return encoderOf(s, parse(s, v, "a GTS, an encoder or a wrapper"))
}

func goldWrap(s *stack, v any, reversed bool, depth int) any {
	s.Nest(depth)
	if list, ok := v.(*warpscript.List); ok {
		s.Alloc(len(list.Items)+4, 16)
		wrappers := make([]any, len(list.Items))
		for i, item := range list.Items {
			wrappers[i] = goldWrap(s, item, reversed, depth+1)
		}
		return warpscript.NewList(wrappers...)
	}
	e := asEncoder(s, v)
	s.Fit(8 * e.Points.Len())
	order := make([]int, e.Points.Len())
	for i := range order {
		order[i] = i
	}
	var a, b gts.Point
	slices.SortFunc(order, func(i, j int) int {
		s.Tick()
		e.Points.Get(i, &a)
		e.Points.Get(j, &b)
		return comparePoints(&a, &b)
	})
	if reversed {
		slices.Reverse(order)
	}
	sorted := &warpscript.Encoder{Metadata: e.Metadata}
	sorted.LastActivity = 0
	for _, i := range order {
		e.Points.Get(i, &a)
		add(s, sorted, &a)
	}
	if g, ok := v.(*warpscript.Series); ok {
		*g = *g.Pick(order)
	}
	data := Wrap(s, sorted, Style{Ratio: wrapper.AnyGain, Decimals: true})
	s.Alloc(len(data), 1)
	return data
}

// comparePoints orders by tick, type, value, position and elevation.
func comparePoints(a, b *gts.Point) int {
	if order := cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Kind, b.Kind), bytes.Compare(a.Bytes, b.Bytes)); order != 0 {
		return order
	}
	p, q := warpscript.PointOf(&gts.Point{Place: a.Place}), warpscript.PointOf(&gts.Point{Place: b.Place})
	order := cmp.Compare(int64(a.Bits), int64(b.Bits))
	if a.Kind == gts.KindDouble {
		order = cmp.Or(cmp.Compare(math.Float64frombits(a.Bits), math.Float64frombits(b.Bits)), order)
	}
	return cmp.Or(order, cmp.Compare(int64(p.Position), int64(q.Position)), cmp.Compare(p.Elevation, q.Elevation))
}
