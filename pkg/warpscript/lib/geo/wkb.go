package geo

import (
	"encoding/binary"
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// The flags that PostGIS adds to a type.
const (
	wkbHeight  = 1 << 31
	wkbMeasure = 1 << 30
	wkbSRID    = 1 << 29
)

type wkbReader struct {
	s     *ws.Stack
	rest  []byte
	order binary.ByteOrder
	// width is the numbers in a vertex, and kept how many of them are coordinates.
	width, kept int
}

func readWKB(s *ws.Stack, data []byte) *geometry { return (&wkbReader{s: s, rest: data}).tagged(0) }

func (r *wkbReader) take(n int) (data []byte) {
	if len(r.rest) < n {
		r.s.Failf("is given WKB that ends too soon")
	}
	data, r.rest = r.rest[:n], r.rest[n:]
	return data
}

func (r *wkbReader) word() uint32 { return r.order.Uint32(r.take(4)) }

func (r *wkbReader) tagged(depth int) *geometry {
	if r.order = binary.BigEndian; r.take(1)[0] == 1 {
		r.order = binary.LittleEndian
	}
	tag := r.word()
	// ISO adds 1000 for a height, 2000 for a measure and 3000 for both.
	k, extras := kind(tag&0xffff%1000), tag&0xffff/1000
	if k < point || k > collection || extras > 3 {
		r.s.Failf("is given WKB of the unknown type %d", tag)
	}
	if r.kept = 2; tag&wkbHeight != 0 || extras&1 != 0 {
		r.kept++
	}
	if r.width = r.kept; tag&wkbMeasure != 0 || extras&2 != 0 {
		r.width++
	}
	if tag&wkbSRID != 0 {
		r.word()
	}
	return r.body(k, depth)
}

func (r *wkbReader) body(k kind, depth int) *geometry {
	g, n := newGeometry(r.s, k, depth), uint32(1)
	if k != point {
		n = r.word()
	}
	for range n {
		if k == polygon {
			g.parts = append(g.parts, r.body(linearRing, depth+1))
		} else if !k.hasVertices() {
			g.parts = append(g.parts, r.tagged(depth+1))
		} else {
			var numbers [4]float64
			for i := range r.width {
				numbers[i] = math.Float64frombits(r.order.Uint64(r.take(8)))
			}
			if k != point || !math.IsNaN(numbers[0]) {
				g.addVertex(r.s, numbers[:r.kept])
			}
		}
	}
	return g
}

func appendWKB(dst []byte, g *geometry) []byte {
	k := g.kind
	if k == linearRing {
		k = lineString
	}
	return appendWKBBody(binary.BigEndian.AppendUint32(append(dst, 0), uint32(k)), g)
}

func appendWKBBody(dst []byte, g *geometry) []byte {
	vertices := g.vertices
	if g.kind != point {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(vertices)+len(g.parts)))
	} else if len(vertices) == 0 {
		vertices = []vertex{flat(math.NaN(), math.NaN())}
	}
	for _, v := range vertices {
		dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, math.Float64bits(v.x)), math.Float64bits(v.y))
	}
	for _, part := range g.parts {
		if g.kind == polygon {
			dst = appendWKBBody(dst, part)
		} else {
			dst = appendWKB(dst, part)
		}
	}
	return dst
}
