package geo

import (
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

type wktReader struct {
	s    *ws.Stack
	rest string
}

func readWKT(s *ws.Stack, text string) *geometry { return (&wktReader{s, text}).tagged(0) }

// peek returns the next word or mark, or "" at the end.
func (r *wktReader) peek() string {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n")
	if end := strings.IndexAny(r.rest, " \t\r\n(),"); end >= 0 {
		return r.rest[:max(1, end)]
	}
	return r.rest
}

func (r *wktReader) take(word string) bool {
	if !strings.EqualFold(r.peek(), word) {
		return false
	}
	r.rest = r.rest[len(r.peek()):]
	return true
}

func (r *wktReader) need(word string) {
	if !r.take(word) {
		r.s.Expect("WKT that goes on with "+word, r.rest)
	}
}

func (r *wktReader) tagged(depth int) *geometry {
	for k := point; k <= linearRing; k++ {
		if r.take(k.String()) {
			r.take("Z")
			return r.body(k, depth)
		}
	}
	r.s.Expect("a geometry in WKT", r.rest)
	return nil
}

func (r *wktReader) body(k kind, depth int) *geometry {
	g := newGeometry(r.s, k, depth)
	if r.take("EMPTY") {
		return g
	}
	r.need("(")
	for more := true; more; more = r.take(",") {
		switch {
		case k.hasVertices():
			r.vertex(g)
		case k == collection:
			g.parts = append(g.parts, r.tagged(depth+1))
		case k == multiPoint && r.peek() != "(" && r.peek() != "EMPTY":
			g.parts = append(g.parts, newGeometry(r.s, point, depth))
			r.vertex(g.parts[len(g.parts)-1])
		default:
			g.parts = append(g.parts, r.body(k.part(), depth+1))
		}
	}
	r.need(")")
	return g
}

func (r *wktReader) vertex(g *geometry) {
	numbers := make([]float64, 0, 3)
	for len(numbers) < 3 {
		number, err := strconv.ParseFloat(r.peek(), 64)
		if err != nil {
			break
		}
		r.take(r.peek())
		numbers = append(numbers, number)
	}
	g.addVertex(r.s, numbers)
}

func appendWKT(dst []byte, g *geometry) []byte {
	return appendWKTBody(append(dst, strings.ToUpper(g.kind.String())+" "...), g)
}

func appendWKTBody(dst []byte, g *geometry) []byte {
	if len(g.vertices)+len(g.parts) == 0 {
		return append(dst, "EMPTY"...)
	}
	dst = append(dst, '(')
	for _, v := range g.vertices {
		dst = append(appendWKTNumber(append(appendWKTNumber(dst, v.x), ' '), v.y), ", "...)
	}
	for _, part := range g.parts {
		if g.kind == collection {
			dst = append(appendWKT(dst, part), ", "...)
		} else {
			dst = append(appendWKTBody(dst, part), ", "...)
		}
	}
	return append(dst[:len(dst)-2], ')')
}

// appendWKTNumber appends a number with at most 16 decimals.
func appendWKTNumber(dst []byte, v float64) []byte {
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if _, decimals, _ := strings.Cut(text, "."); len(decimals) > 16 {
		text = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', 16, 64), "0"), ".")
	}
	return append(dst, text...)
}
