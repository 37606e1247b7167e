package geo

import (
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// format is a way of writing geometries.
type format struct {
	// name is how Help and ->NAME call it, and short how GEO.NAME does.
	name, short string
	// parse is nil for WKB, the one that is bytes.
	parse  func(*ws.Stack, string) *geometry
	append func([]byte, *geometry) []byte
	// sample is how it writes POINT (1 2).
	sample string
}

// formats returns the five formats. simplefeatures cannot stand in for the first three:
//   - It writes other spaces in WKT, the other byte order in WKB, and 1 for 1.0 in GeoJSON.
//   - It refuses LINEARRING, a height without Z, and PostGIS's flags. It drops all heights if one vertex has none.
//   - It sets no limit on nesting, and allocates whatever a count in WKB says before it reads the items.
func formats() []format {
	return []format{
		{"WKT", "WKT", readWKT, appendWKT, "POINT (1 2)"},
		{"WKB", "WKB", nil, appendWKB, "00000000013ff00000000000004000000000000000"},
		{"GeoJSON", "JSON", readGeoJSON, appendGeoJSON, `{"type":"Point","coordinates":[1.0,2.0]}`},
		{"GML", "GML", readMarkup, appendGML, "<gml:Point><gml:coordinates>1.0,2.0 </gml:coordinates></gml:Point>"},
		{"KML", "KML", readMarkup, appendKML, "<Point><coordinates>1.0,2.0 </coordinates></Point>"},
	}
}

func (f format) typeName() string {
	if f.parse == nil {
		return "BYTES"
	}
	return "STRING"
}

func (f format) read(s *ws.Stack, v any) *geometry {
	if f.parse == nil {
		return readWKB(s, ws.As[[]byte](s, v, "WKB (BYTES)")).check(s)
	}
	return f.parse(s, ws.As[string](s, v, f.name+" (STRING)")).check(s)
}

func (f format) write(s *ws.Stack, g *geometry) any {
	g.walk(func(g *geometry) { s.Alloc(2+len(g.vertices), 128) })
	if f.parse == nil {
		return f.append(nil, g)
	}
	return string(f.append(nil, g))
}

// popGeometry pops a shape, or a geometry in any format.
func popGeometry(s *ws.Stack) *geometry {
	if ws.Is[bool](s) || ws.Is[*Shape](s) {
		if ws.Optional(s, false) {
			return squares(s, popShape(s))
		}
		return outline(s, popShape(s))
	} else if ws.Is[[]byte](s) {
		return readWKB(s, s.Bytes("WKB")).check(s)
	}
	text := strings.TrimSpace(s.Text("a shape, WKB or a geometry as text"))
	if strings.HasPrefix(text, "{") {
		return readGeoJSON(s, text).check(s)
	} else if strings.HasPrefix(text, "<") {
		return readMarkup(s, text).check(s)
	}
	return readWKT(s, text).check(s)
}

func exportFunctions() (all []ws.Function) {
	for _, f := range formats() {
		name := "->" + strings.ToUpper(f.name)
		example := "'POINT (1 2)' " + name
		if f.parse == nil {
			example += " ->HEX"
		}
		all = append(all, ws.Function{
			Name: name, Signature: "geometry:STRING|BYTES → " + f.typeName() + " | GEOSHAPE eachCell:BOOLEAN? → " + f.typeName(),
			Help:    "Gives in " + f.name + " a geometry that is in any of the five formats, or a shape's outline, or each of its cells.",
			Example: example, Gives: "[" + strconv.Quote(f.sample) + "]", Run: func(s *ws.Stack) { s.Push(f.write(s, popGeometry(s))) }})
	}
	return all
}

func importFunctions() (all []ws.Function) {
	for _, f := range formats() {
		example, signature := "'"+f.sample+"' ", "geometry:"+f.typeName()+" precision:LONG|DOUBLE inside:BOOLEAN → GEOSHAPE"
		if f.parse == nil {
			example += "HEX-> "
		}
		name := "GEO." + f.short
		all = append(all, ws.Function{
			Name: name, Signature: signature,
			Help: "Makes a shape of the cells that a geometry in " + f.name + " touches, or of those wholly inside it. " +
				"The precision is an even resolution from 2 to 30, or a DOUBLE: a share of the geometry's diagonal, of which the finest cells measure one to four times. " +
				"The edge is off by up to one such cell, so 0.1 may add a third or more to an area; for a geofence take 0.001.",
			Example: example + "6 false " + name + " true GEOSHAPE->", Gives: `[["c00"]]`, Run: importer(f, false),
		}, ws.Function{
			Name: name + ".UNIFORM", Signature: signature, Help: "Is " + name + ", with every cell of the finest size.",
			Example: example + "4 false " + name + ".UNIFORM true GEOSHAPE->", Gives: `[["c0"]]`, Run: importer(f, true),
		})
	}
	return all
}

func importer(f format, uniform bool) func(*ws.Stack) {
	return func(s *ws.Stack) {
		c, share := coverer{s: s, inside: s.Bool("whether to keep inside"), uniform: uniform}, 0.0
		if ws.Is[float64](s) {
			share = s.Double("a precision")
		} else {
			c.level = popLevel(s, 2)
		}
		g := f.read(s, s.Pop())
		if next := ws.State[pendingBuffer](s); next.buffer != nil {
			b := next.buffer
			next.buffer = nil
			g = b.around(s, g)
		}
		pushShape(s, c.cover(g, share))
	}
}
