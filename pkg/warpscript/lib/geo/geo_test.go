package geo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const (
	names  = " true GEOSHAPE->"
	nested = "GEOMETRYCOLLECTION (POINT (1 2), MULTIPOINT ((1 2), (3 4)), MULTILINESTRING ((0 0, 1 0.0000001)), MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4, 5 1))))"
)

// TestSetsAgreeWithTheirPoints checks each operation on overlapping cells against every cell of the finest level.
func TestSetsAgreeWithTheirPoints(t *testing.T) {
	r, random := wstest.NewRunner(t, lib.Standard()), gtstest.Rand(1)
	shape := func() (script string, holds func(string) bool) {
		var cells []string
		for range 8 {
			cells = append(cells, fmt.Sprintf("c%x%x", random.IntN(3), random.IntN(16))[:2+min(1, random.IntN(6))])
		}
		all := "'" + strings.Join(cells, "' '") + "'"
		return "[ " + all + " ] ->GEOSHAPE ", func(c string) bool { return strings.Contains(all, "'"+c+"'") || strings.Contains(all, "'"+c[:2]+"'") }
	}
	for range 20 {
		a, inA := shape()
		b, inB := shape()
		for script, want := range map[string]func(a, b bool) bool{
			"GEO.UNION": func(a, b bool) bool { return a || b }, "GEO.INTERSECTION": func(a, b bool) bool { return a && b },
			"GEO.DIFFERENCE": func(a, b bool) bool { return a && !b }, "GEO.NORMALIZE DROP": func(a, _ bool) bool { return a },
			"DROP ->WKT 6 true GEO.WKT": func(a, _ bool) bool { return a }, "DROP ->GEOHASH GEOHASH->": func(a, _ bool) bool { return a },
			"DROP GEOSPLIT GEO.UNION": func(a, _ bool) bool { return a }, "DROP 11.25 -22.5 0 GEOSHIFT -11.25 22.5 0 GEOSHIFT": func(a, _ bool) bool { return a },
		} {
			got, failure := r.Run(a + b + script + names)
			require.Empty(t, failure)
			for i := range 48 {
				c := fmt.Sprintf("c%02x", i)
				require.Equal(t, want(inA(c), inB(c)), strings.Contains(got, `"`+c+`"`) || strings.Contains(got, `"`+c[:2]+`"`), "%s in %s", c, a+b+script)
			}
		}
	}
}

func TestCover(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.GeoCells = 1000
	const cell = "'POLYGON ((0 0, 22.5 0, 22.5 11.25, 0 11.25, 0 0))' "
	r.Gives(cell+"8 true GEO.WKT"+names, `[["c0"]]`)
	r.Gives(cell+"8 true GEO.WKT.UNIFORM GEOSHAPE-> SIZE", "[256]")
	r.Gives(cell+"4 false GEO.WKT GEOSHAPE-> SIZE", "[9]")
	r.Gives("'LINESTRING (0 0, 80 40)' 30 true GEO.WKT"+names, "[[]]")
	r.Gives("'POINT (1 2)' 0.1 false GEO.WKT GEOSHAPE-> SIZE", "[1]")
	r.Fails(cell+"30 false GEO.WKT", "limit of 1000")
	r.Fails("'POLYGON ((0 0, 80 40, 80 40.00000001, 0 0))' 30 true GEO.WKT", "limit of 1000")
	r.Fails("NEWGTS 1 0 0 NaN 1 ADDVALUE 2 9 9 NaN 1 ADDVALUE 30 GEO.COVER.RL", "limit of 1000")
}

func TestOutlineKeepsAHoleApartFromTheShellItTouches(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("[ '0' '1' '4' '2' '6' '8' '9' ] ->GEOSHAPE ->WKT",
		`["MULTIPOLYGON (((-180 -90, 90 -90, 90 0, 0 0, 0 45, -180 45, -180 -90), (-90 -45, -90 0, 0 0, 0 -45, -90 -45)))"]`)
}

func TestFormats(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, format := range []string{"WKT", "WKB", "GEOJSON", "GML", "KML"} {
		r.Gives("'"+nested+"' ->"+format+" ->WKT", `["`+nested+`"]`)
	}
	r.Gives(`'{"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]}}' ->WKT`, `["POINT (1 2)"]`)
	r.Gives("'<kml><Placemark><Point><coordinates> 1, 2 ,3 </coordinates></Point></Placemark></kml>' ->GEOJSON JSON-> 'coordinates' GET", "[[1.0,2.0,3.0]]")
	r.Fails("'POLYGON ((0 0, 1 0, 1 1, 0 1))' ->WKB", "end where it starts")
	r.Fails("'0000000002ffffffff' HEX-> ->WKT", "ends too soon")
	r.Fails("'"+strings.Repeat("GEOMETRYCOLLECTION (", 2000)+"' ->WKB", "nests deeper")
	r.Gives("[ 'c1' 'b123456789' ] ->GEOSHAPE DUP GEOPACK GEOUNPACK ==", "[true]")
}

func TestBuffer(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	// Areas are counted in cells of 5.625 by 2.8125 degrees, whose sides the geometries lie along.
	for parameters, cells := range map[string]int{
		"'LINESTRING (0 0, 45 0)' 'dist' 11.25 'cap' 'FLAT'":                     8 * 8,
		"'LINESTRING (0 0, 45 0)' 'dist' 11.25 'cap' 'SQUARE'":                   12 * 8,
		"'LINESTRING (0 0, 45 0)' 'dist' -11.25 'singlesided' true":              8 * 4,
		"'POLYGON ((0 0, 45 0, 45 45, 0 45, 0 0))' 'dist' -11.25":                4 * 8,
		"'POLYGON ((0 0, 45 0, 45 45, 0 45, 0 0))' 'dist' 11.25 'join' 'MITRE'":  12 * 24,
		"'LINESTRING (0 0, 45 0, 45 45, 0 45, 0 0)' 'dist' 11.25 'join' 'MITRE'": 12*24 - 4*8,
		"'POLYGON ((0 0, 45 0, 45 45, 0 45, 0 0))' 'dist' -30":                   0,
	} {
		r.Gives("{ 'wkt' "+parameters+" } GEO.BUFFER 6 true GEO.WKT.UNIFORM GEOSHAPE-> SIZE", fmt.Sprint("[", cells, "]"))
	}
	r.Gives("{ 'dist' 55 } GEO.BUFFER 1 2 <% DROP 'POINT (45 22.5)' 2 false GEO.WKT GEOSHAPE-> SIZE %> FOR", "[1,9]")
	r.Fails("{ 'wkt' 'POINT (0 0)' 'segments' 900000000 } GEO.BUFFER", "memory")
}

func TestMotionSplitGivesAStayItsOwnSeries(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives(`[ 1 2 3 4 5 6 ] [ 0.0 1.0 1.0 1.0 2.0 3.0 ] [ 0.0 0.0 0.0 0.0 0.0 0.0 ] [] [ 1 2 3 4 5 6 ] MAKEGTS
		{ 'stopped.min.time' 1 'stopped.max.radius' 10 'stopped.split' true 'label.split.type' 'why' 'label.stopped.time' 'for' } MOTIONSPLIT
		<% DROP [ SWAP DUP LABELS SWAP TICKS ] %> LMAP`,
		`[[[{"why":"moving","for":"2"},[1,2]],[{"why":"stopped","for":"2"},[3,4]],[{"why":"moving"},[5,6]]]]`)
}

// FuzzGeometry reads any bytes in each format.
func FuzzGeometry(f *testing.F) {
	for _, seed := range []string{
		nested, `{"type":"MultiLineString","coordinates":[[[0,0],[1,2,3]]]}`, "\x01\x01\x00\x00\x000123456701234567",
		"<LineString><coordinates>1,2 3,4</coordinates><coord><X>1</X><Y>5</Y></coord></LineString>",
	} {
		f.Add(seed)
	}
	env := ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()}
	f.Fuzz(func(t *testing.T, text string) {
		for _, v := range []any{text, []byte(text)} {
			s := ws.NewStack(t.Context(), &env)
			s.Push(v)
			if err := s.Run("->WKT 'g' STORE $g ->GEOJSON $g ->KML $g 4 false GEO.WKT ->WKB { 'wkt' $g 'dist' 0.5 } GEO.BUFFER"); err != nil {
				require.NotContains(t, err.Error(), "internal error")
			}
		}
	})
}
