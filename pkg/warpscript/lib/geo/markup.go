package geo

import (
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func elementName(k kind) string {
	if k == collection {
		return "MultiGeometry"
	}
	return k.String()
}

// readMarkup reads GML 2 or KML, whose geometries have the same elements. Other elements are passed through.
func readMarkup(s *ws.Stack, text string) *geometry {
	s.Alloc(len(text), 32)
	decoder, root := xml.NewDecoder(strings.NewReader(text)), &geometry{kind: collection}
	// open has the geometry that each open element is in.
	open := []*geometry{root}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		s.Must(err)
		s.Nest(len(open))
		if _, ok := token.(xml.EndElement); ok {
			open = open[:len(open)-1]
		} else if start, ok := token.(xml.StartElement); ok {
			if g := readElement(s, decoder, &start, open[len(open)-1]); g != nil {
				open = append(open, g)
			}
		}
	}
	if len(root.parts) == 0 {
		s.Expect("a geometry in XML", text)
	} else if len(root.parts) == 1 {
		return root.parts[0]
	}
	return root
}

// readElement returns the geometry that the element's content belongs to, or nil if it has read that too.
func readElement(s *ws.Stack, decoder *xml.Decoder, start *xml.StartElement, in *geometry) *geometry {
	var content struct {
		Text    string `xml:",chardata"`
		X, Y, Z string
	}
	name := start.Name.Local
	if name != "coordinates" && name != "coord" {
		for k := point; k <= linearRing; k++ {
			if strings.EqualFold(name, elementName(k)) {
				in.parts = append(in.parts, newGeometry(s, k, 0))
				return in.parts[len(in.parts)-1]
			}
		}
		return in
	}
	if s.Must(decoder.DecodeElement(&content, start)); name == "coord" {
		content.Text = strings.Join(strings.Fields(content.X+" "+content.Y+" "+content.Z), ",")
	}
	// Blanks separate vertices, except beside a comma.
	tuples := strings.NewReplacer(" , ", ",", ", ", ",", " ,", ",").Replace(strings.Join(strings.Fields(content.Text), " "))
	for tuple := range strings.FieldsSeq(tuples) {
		var numbers []float64
		for field := range strings.SplitSeq(tuple, ",") {
			number, err := strconv.ParseFloat(field, 64)
			if numbers = append(numbers, number); err != nil {
				s.Expect("a coordinate", field)
			}
		}
		in.addVertex(s, numbers)
	}
	return nil
}

func appendGML(dst []byte, g *geometry) []byte { return appendMarkup(dst, g, "gml:") }

// appendKML writes several of a kind as a MultiGeometry, since KML has no other collection.
func appendKML(dst []byte, g *geometry) []byte {
	if g.kind < multiPoint || g.kind > multiPolygon {
		return appendMarkup(dst, g, "")
	}
	dst = append(dst, "<MultiGeometry>"...)
	for _, part := range g.parts {
		dst = appendMarkup(dst, part, "")
	}
	return append(dst, "</MultiGeometry>"...)
}

func appendMarkup(dst []byte, g *geometry, prefix string) []byte {
	if dst = append(dst, "<"+prefix+elementName(g.kind)+">"...); g.kind.hasVertices() {
		dst = append(dst, "<"+prefix+"coordinates>"...)
		for _, v := range g.vertices {
			dst = append(v.appendNumbers(dst), ' ')
		}
		dst = append(dst, "</"+prefix+"coordinates>"...)
	}
	for i, part := range g.parts {
		role := [...]string{polygon: "innerBoundaryIs", multiPoint: "pointMember", multiLineString: "lineStringMember", multiPolygon: "polygonMember", collection: "geometryMember"}[g.kind]
		if g.kind == polygon && i == 0 {
			role = "outerBoundaryIs"
		}
		dst = append(appendMarkup(append(dst, "<"+prefix+role+">"...), part, prefix), "</"+prefix+role+">"...)
	}
	return append(dst, "</"+prefix+elementName(g.kind)+">"...)
}
