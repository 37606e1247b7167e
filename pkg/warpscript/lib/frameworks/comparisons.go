package frameworks

import (
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// field is a part of a point that mappers compare. Where a point has no place, it is the number that stands for none.
type field struct {
	suffix, noun, threshold string
	// kind is that of the field, or Undefined if it can have any.
	kind ws.Kind
	of   func(p ws.Point) ws.Scalar
	// sample is the threshold of the example.
	sample string
}

type comparison struct {
	name, words string
	relation    agg.Relation
}

func comparisons() []comparison {
	return []comparison{
		{"eq", "equal to", agg.Equal}, {"ne", "other than", agg.Less | agg.Greater}, {"lt", "below", agg.Less},
		{"le", "at most", agg.Less | agg.Equal}, {"gt", "above", agg.Greater}, {"ge", "at least", agg.Greater | agg.Equal},
	}
}

// popThreshold pops a constant. Booleans have no order.
func (c comparison) popThreshold(s *ws.Stack) ws.Scalar {
	threshold := popConstant(s)
	if threshold.Kind == ws.Boolean && c.relation.Holds(-1) != c.relation.Holds(1) {
		s.Expect("a number or a string", threshold.Any())
	}
	return threshold
}

// chosen returns those of three things, for below, at and above, that pass.
func (c comparison) chosen(things [3]string) string {
	var passing []string
	for i, thing := range things {
		if c.relation.Holds(i - 1) {
			passing = append(passing, thing)
		}
	}
	return strings.Join(passing, ",")
}

func comparingMappers() []ws.Function {
	const rising = "[ 1 2 3 ] [ -45.0 0.0 45.0 ] [ -90.0 0.0 90.0 ] [ 100 200 300 ] [ 1 4 7 ] MAKEGTS"
	var rows []mapperRow
	for _, f := range []field{
		{"", "value", "NUMBER|STRING|BOOLEAN", ws.Undefined, func(p ws.Point) ws.Scalar { return p.Value }, "4"},
		{".tick", "tick", "LONG", ws.Long, func(p ws.Point) ws.Scalar { return ws.LongScalar(p.Tick) }, "2"},
		{".lat", "latitude", "NUMBER", ws.Double, latitude, "0.0"},
		{".lon", "longitude", "NUMBER", ws.Double, longitude, "0.0"},
		{".elev", "elevation", "LONG", ws.Long, elevation, "200"},
		{".hhcode", "HHCode", "LONG", ws.Long, func(p ws.Point) ws.Scalar { return ws.LongScalar(int64(p.Position)) }, "0xC000000000000000"},
	} {
		for _, c := range comparisons() {
			row := mapperRow{
				name: c.name + f.suffix, parameters: "threshold:" + f.threshold, roles: bucketizer | reducer, args: f.sample, series: rising, gives: c.chosen([3]string{"1", "4", "7"}),
				help: "Gives the first point of each window whose " + f.noun + " is " + c.words + " a threshold.", build: func(s *ws.Stack) agg.Func { return f.compare(s, c) },
			}
			switch f.suffix {
			case "":
				row.series = seriesOf("1 4 7")
			case ".hhcode": // which are signed, so that the north comes first
				row.series = strings.Replace(rising, "-45.0 0.0 45.0", "45.0 0.0 -45.0", 1)
			}
			rows = append(rows, row)
		}
	}
	return mappersOf(rows...)
}

func (f field) compare(s *ws.Stack, c comparison) agg.Func {
	threshold := c.popThreshold(s)
	if f.kind != ws.Undefined && threshold.Kind != ws.Long && threshold.Kind != f.kind {
		s.Expect("a threshold ("+f.threshold+")", threshold.Any())
	}
	return agg.Where(func(_ *ws.Stack, p ws.Point) bool {
		passes, _ := c.relation.Passes(f.of(p), threshold)
		return passes
	})
}
