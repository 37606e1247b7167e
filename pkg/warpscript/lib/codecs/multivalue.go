package codecs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

const (
	aSeriesOrEncoder = "a GTS, an encoder or a list of them"
	// nested is a script that makes an encoder whose one point is a multivalue.
	nested = "[ [ 100 [ [ 1 0.0 0.0 9 7 ] [ 2 'a' ] ] ->ENCODER WRAPMV ] ] ->ENCODER 'm' RENAME"
)

func multivalueFunctions() []function {
	extracting := func(name, what, gives string, part func(*gts.Point) any) function {
		return function{
			Name: name, Signature: "GTS|GTSENCODER → LIST | LIST → LIST", Example: nested + " " + name, Gives: gives,
			Help: "Lists the " + what + " of the points. For a multivalue it gives its own, and the list of those inside it.",
			Run:  func(s *stack) { each(s, func(v any) any { return extract(s, v, part, 0) }) },
		}
	}
	splitting := func(name, by, first string, byTick bool) function {
		return function{
			Name: name, Scratch: 1, Signature: "GTS|GTSENCODER|LIST [wanted:LIST] [names:MAP] → LIST", Example: nested + " [ " + first + " ] " + name,
			Gives: `[[{"c":"m:` + first + `","l":{},"a":{},"v":[[100,0.0,0.0,9,7]]}]]`, Run: func(s *stack) { splitMultivalues(s, byTick) },
			Help: "Splits multivalues into an encoder for each " + by + " inside them, whose class gains a colon and that number. " +
				"A list keeps some numbers or [ first last ] ranges, and a map gives other names.",
		}
	}
	values := extracting("MVVALUES", "", `[[[7,"a"]]]`, nil)
	values.Help = "Lists the values of the points, with a list in place of each multivalue."
	return []function{
		values,
		extracting("MVTICKS", "ticks", "[[[100,[1,2]]]]", func(p *gts.Point) any { return p.Time }),
		extracting("MVELEVATIONS", "elevations", "[[[-9223372036854775808,[9,-9223372036854775808]]]]", func(p *gts.Point) any { return placeOf(p).Elevation }),
		extracting("MVHHCODES", "HHCodes", "[[[91480763316633925,[-4611686018427387904,91480763316633925]]]]", func(p *gts.Point) any { return int64(placeOf(p).Position) }),
		extracting("MVLOCATIONS", "[ lat lon ]", "[[[[NaN,NaN],[[0.0,0.0],[NaN,NaN]]]]]", func(p *gts.Point) any { return warpscript.NewList(placeOf(p).Fields()[1:3]...) }),
		splitting("MVINDEXSPLIT", "index", "0", false),
		splitting("MVTICKSPLIT", "tick", "1", true),
		{
			Name: "->MVSTRING", Signature: "GTS|GTSENCODER|STRING|BYTES → STRING", Help: "Writes points, or a wrapper, as the input format writes a multivalue.",
			Example: mixed + " ->MVSTRING", Gives: `["[! 1/7 2/'a' ]"]`, Run: func(s *stack) {
				switch v := s.Pop().(type) {
				case *warpscript.Series, *warpscript.Encoder:
					s.Push(string(appendMultivalue(s, nil, v, false, 0)))
				default:
					s.Push(string(appendValue(s, nil, gts.Binary(wrapperBytes(s, v, "a GTS, an encoder or a wrapper")), 0)))
				}
			},
		},
	}
}

// multivalueOf returns the wrapper that a value is, or nil. A series holds one as text in Latin-1.
func multivalueOf(s *stack, v gts.Value) *wrapper.Wrapper {
	data, ok := v.Bytes, v.Kind == gts.KindBinary
	if v.Kind == gts.KindString {
		data, ok = fromLatin1(string(data))
	}
	if ok {
		if w, err := wrapper.Parse(data, Budget(s)); err == nil && w.Encoded != nil {
			return w
		}
	}
	return nil
}

// extract lists a part of each point, or without one the values.
func extract(s *stack, v any, part func(*gts.Point) any, depth int) *warpscript.List {
	s.Nest(depth)
	_, isSeries := v.(*warpscript.Series)
	list := warpscript.NewList()
	eachPoint(s, v, aSeriesOrEncoder, func(p *gts.Point) {
		s.Alloc(1, 64+len(p.Bytes))
		var item any
		if part != nil {
			item = part(p)
		} else {
			item = valueOf(p)
		}
		if w := multivalueOf(s, p.Value); w != nil && (isSeries || p.Kind == gts.KindBinary) {
			inner := extract(s, opened(s, w), part, depth+1)
			if part != nil {
				inner = warpscript.NewList(item, inner)
			}
			item = inner
		}
		list.Items = append(list.Items, item)
	})
	return list
}

// opened returns a multivalue's points, which count until the function returns, since they may hold more multivalues.
func opened(s *stack, w *wrapper.Wrapper) *warpscript.Encoder {
	e := encoderOf(s, w)
	s.Alloc(len(e.Points.Blob), 1)
	return e
}

func appendMultivalue(s *stack, dst []byte, v any, compressed bool, depth int) []byte {
	s.Nest(depth)
	if dst = append(dst, '['); !compressed {
		dst = append(dst, '!')
	}
	eachPoint(s, v, aSeriesOrEncoder, func(p *gts.Point) {
		if dst = append(dst, ' '); p.Time != 0 || p.HasPosition || p.HasElevation {
			dst = append(gts.AppendLong(dst, p.Time), '/')
		}
		if p.HasPosition {
			dst = p.Position.AppendText(dst, ':')
		}
		if p.HasElevation {
			dst = gts.AppendLong(append(dst, '/'), p.Elevation)
		}
		if p.HasPosition || p.HasElevation {
			dst = append(dst, '/')
		}
		dst = appendValue(s, dst, p.Value, depth+1)
	})
	return append(dst, " ]"...)
}

func appendValue(s *stack, dst []byte, v gts.Value, depth int) []byte {
	if s.FitGrowing(len(dst) + 3*len(v.Bytes)); v.Kind == gts.KindBinary {
		if w := multivalueOf(s, v); w != nil {
			return appendMultivalue(s, dst, opened(s, w), w.Passes > 0, depth)
		}
	}
	return v.AppendText(dst)
}

// splitter is the arguments of a split.
type splitter struct {
	*stack
	byTick bool
	names  *warpscript.Map
	wanted []gts.Span
	// plain says that a value that is no multivalue goes to number 0, rather than being left out.
	plain bool
}

func splitMultivalues(s *stack, byTick bool) {
	sp := splitter{stack: s, byTick: byTick, names: warpscript.Optional(s, warpscript.NewMap())}
	list, isList := s.Peek(0).(*warpscript.List)
	isNumbers := func(v any) bool { return !strings.HasPrefix(warpscript.TypeOf(v), "GTS") }
	if sp.plain = !isList; !isList || !slices.ContainsFunc(list.Items, isNumbers) {
		sp.wanted = []gts.Span{{First: math.MinInt64, Last: math.MaxInt64}}
	} else {
		for _, item := range s.List("a list").Items {
			const what = "a list of longs and [ first last ] ranges"
			ends := []any{item, item}
			if pair, ok := item.(*warpscript.List); ok && len(pair.Items) == 2 {
				ends = pair.Items
			}
			a, b := warpscript.As[int64](s, ends[0], what), warpscript.As[int64](s, ends[1], what)
			sp.wanted, sp.plain = append(sp.wanted, gts.Span{First: min(a, b), Last: max(a, b)}), sp.plain || item == int64(0)
		}
	}
	each(s, sp.split)
}

func (sp *splitter) split(v any) any {
	parts := warpscript.NewHashMap()
	put := func(number int64, p *gts.Point) {
		e, ok := parts.Value(number).(*warpscript.Encoder)
		if !ok {
			sp.Alloc(1, 400)
			e = new(warpscript.Encoder)
			parts.Put(number, e)
		}
		add(sp.stack, e, p)
	}
	md := eachPoint(sp.stack, v, aSeriesOrEncoder, func(outer *gts.Point) {
		w, index := multivalueOf(sp.stack, outer.Value), int64(-1)
		if w == nil {
			if sp.plain {
				put(0, outer)
			}
			return
		}
		sp.Must(w.Each(Budget(sp.stack), func(p *gts.Point) error {
			if index++; sp.byTick {
				index = p.Time
			}
			if p.Time = outer.Time; !p.HasPosition {
				p.Position, p.HasPosition = outer.Position, outer.HasPosition
			}
			if !p.HasElevation {
				p.Elevation, p.HasElevation = outer.Elevation, outer.HasElevation
			}
			if slices.ContainsFunc(sp.wanted, func(span gts.Span) bool { return index >= span.First && index <= span.Last }) {
				put(index, p)
			}
			return nil
		}))
	})
	encoders := warpscript.NewList()
	for _, part := range parts.Entries() {
		e := part.Value.(*warpscript.Encoder)
		e.Metadata = md
		e.Class = sp.name(md.Class, part.Key.(int64))
		sp.Alloc(len(e.Class), 1)
		encoders.Items = append(encoders.Items, e)
	}
	return encoders
}

func (sp *splitter) name(class string, number int64) string {
	digits := strconv.FormatInt(number, 10)
	for _, key := range []any{number, digits} {
		if given := sp.names.Value(key); given != nil {
			name, appended := strings.CutPrefix(sp.ToText(given), "+")
			if appended {
				return class + name
			}
			return name
		}
	}
	return class + ":" + digits
}
