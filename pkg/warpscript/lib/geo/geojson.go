package geo

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

type geoJSON struct {
	Type                 string
	Coordinates          []any
	Geometry             *geoJSON
	Geometries, Features []geoJSON
}

func readGeoJSON(s *ws.Stack, text string) *geometry {
	s.Alloc(len(text), 48)
	var doc geoJSON
	s.Must(json.Unmarshal([]byte(text), &doc))
	return doc.geometry(s, 0)
}

func (doc *geoJSON) geometry(s *ws.Stack, depth int) *geometry {
	for k := point; k < collection; k++ {
		if doc.Type == k.String() {
			return fromCoordinates(s, k, doc.Coordinates)
		}
	}
	g := newGeometry(s, collection, depth)
	if doc.Type == "Feature" && doc.Geometry != nil {
		return doc.Geometry.geometry(s, depth+1)
	} else if doc.Type != collection.String() && doc.Type != "Feature" && doc.Type != "FeatureCollection" {
		s.Expect("a type of GeoJSON", doc.Type)
	}
	for _, part := range append(doc.Geometries, doc.Features...) {
		g.parts = append(g.parts, part.geometry(s, depth+1))
	}
	return g
}

func fromCoordinates(s *ws.Stack, k kind, items []any) *geometry {
	g := newGeometry(s, k, 0)
	if k == point && len(items) > 0 {
		items = []any{items}
	}
	for _, item := range items {
		inner, ok := item.([]any)
		if ok && !k.hasVertices() {
			g.parts = append(g.parts, fromCoordinates(s, k.part(), inner))
			continue
		}
		var numbers []float64
		for _, v := range inner {
			number, isNumber := v.(float64)
			numbers, ok = append(numbers, number), ok && isNumber
		}
		if !ok {
			s.Failf("is given coordinates that are not those of a %s", k)
		}
		g.addVertex(s, numbers)
	}
	return g
}

func appendGeoJSON(dst []byte, g *geometry) []byte {
	k := g.kind
	if k == linearRing {
		k = lineString
	}
	if dst = append(dst, `{"type":"`+k.String()+`",`...); k == collection {
		return append(appendCoordinates(append(dst, `"geometries":`...), g), '}')
	}
	return append(appendCoordinates(append(dst, `"coordinates":`...), g), '}')
}

func appendCoordinates(dst []byte, g *geometry) []byte {
	if dst = append(dst, '['); g.kind == point && len(g.vertices) > 0 {
		return append(g.vertices[0].appendNumbers(dst), ']')
	}
	for _, v := range g.vertices {
		dst = append(v.appendNumbers(append(dst, '[')), "],"...)
	}
	for _, part := range g.parts {
		if g.kind == collection {
			dst = append(appendGeoJSON(dst, part), ',')
		} else {
			dst = append(appendCoordinates(dst, part), ',')
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), ']')
}

// appendNumbers appends the coordinates, between commas.
func (v vertex) appendNumbers(dst []byte) []byte {
	if dst = gts.AppendDouble(append(gts.AppendDouble(dst, v.x), ','), v.y); math.IsNaN(v.z) {
		return dst
	}
	return gts.AppendDouble(append(dst, ','), v.z)
}
