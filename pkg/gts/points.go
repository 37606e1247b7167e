package gts

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/weftdb/weft/internal/base/kernel"
)

// Points holds points in columns, with no pointer per point. The zero value is empty.
type Points struct {
	Times  []int64
	Shapes []Shape
	// Values holds Value.Bits or, for a kind that has bytes, a Ref into Blob.
	Values []uint64
	// Positions and Elevations are empty, or as long as Times.
	Positions  []Position
	Elevations []int64
	Blob       []byte
}

// Ref is the entry of Points.Values for the n bytes of Blob that start at offset.
func Ref(offset, n int) uint64 { return uint64(offset)<<24 | uint64(n) }

// Bytes returns the value of point i, whose kind must have bytes.
func (ps *Points) Bytes(i int) []byte {
	offset, n := ps.Values[i]>>24, ps.Values[i]&(1<<24-1)
	return ps.Blob[offset : offset+n : offset+n]
}

// Len returns the number of points.
func (ps *Points) Len() int { return len(ps.Times) }

// Reset empties ps and keeps its memory.
func (ps *Points) Reset() {
	*ps = Points{
		Times: ps.Times[:0], Shapes: ps.Shapes[:0], Values: ps.Values[:0],
		Positions: ps.Positions[:0], Elevations: ps.Elevations[:0], Blob: ps.Blob[:0],
	}
}

// Append adds a copy of p.
func (ps *Points) Append(p *Point) {
	n := ps.Len()
	ps.Times = append(ps.Times, p.Time)
	ps.Shapes = append(ps.Shapes, p.Shape())
	if p.Kind.HasBytes() {
		ps.Values = append(ps.Values, Ref(len(ps.Blob), len(p.Bytes)))
		ps.Blob = append(ps.Blob, p.Bytes...)
	} else {
		ps.Values = append(ps.Values, p.Bits)
	}
	if p.HasPosition || len(ps.Positions) > 0 {
		ps.Positions = append(padded(ps.Positions, n), p.Position)
	}
	if p.HasElevation || len(ps.Elevations) > 0 {
		ps.Elevations = append(padded(ps.Elevations, n), p.Elevation)
	}
}

// padded returns a column with zeros added, up to a length of n.
func padded[T any](column []T, n int) []T { return append(column, make([]T, n-len(column))...) }

// Get sets p to point i. Its bytes are shared with ps.
func (ps *Points) Get(i int, p *Point) {
	shape := ps.Shapes[i]
	*p = Point{Time: ps.Times[i]}
	p.Kind = shape.Kind()
	if p.Kind.HasBytes() {
		p.Bytes = ps.Bytes(i)
	} else {
		p.Bits = ps.Values[i]
	}
	if shape&ShapePosition != 0 {
		p.Position = ps.Positions[i]
		p.HasPosition = true
	}
	if shape&ShapeElevation != 0 {
		p.Elevation = ps.Elevations[i]
		p.HasElevation = true
	}
}

// AppendFrom adds a copy of point i of src.
func (ps *Points) AppendFrom(src *Points, i int) {
	var p Point
	src.Get(i, &p)
	ps.Append(&p)
}

// AppendAll adds copies of the points of src, from the first, but no more than most.
func (ps *Points) AppendAll(src *Points, most int) {
	n := max(0, min(src.Len(), most))
	if len(src.Blob) > 0 || src.hasPlaces() || ps.hasPlaces() {
		for i := range n {
			ps.AppendFrom(src, i)
		}
		return
	}
	ps.Times = append(ps.Times, src.Times[:n]...)
	ps.Shapes = append(ps.Shapes, src.Shapes[:n]...)
	ps.Values = append(ps.Values, src.Values[:n]...)
}

func (ps *Points) hasPlaces() bool { return len(ps.Positions) > 0 || len(ps.Elevations) > 0 }

// Slice returns a view of points i to j-1, for reading.
func (ps *Points) Slice(i, j int) Points {
	view := Points{Times: ps.Times[i:j], Shapes: ps.Shapes[i:j], Values: ps.Values[i:j], Blob: ps.Blob}
	if len(ps.Positions) > 0 {
		view.Positions = ps.Positions[i:j]
	}
	if len(ps.Elevations) > 0 {
		view.Elevations = ps.Elevations[i:j]
	}
	return view
}

// Within returns a view of the points in span. The points must be sorted.
func (ps *Points) Within(span Span) Points {
	if ps.Len() > 0 && span.Covers(ps.Span()) {
		return *ps
	}
	i, _ := slices.BinarySearch(ps.Times, span.First)
	j, found := slices.BinarySearch(ps.Times, span.Last)
	if found {
		j++
	}
	return ps.Slice(i, max(i, j))
}

// OneShape reports whether there are points, and all have the shape of the first.
func (ps *Points) OneShape() bool {
	shapes := unsafe.Slice((*byte)(unsafe.SliceData(ps.Shapes)), len(ps.Shapes))
	return len(shapes) > 0 && bytes.Equal(shapes[1:], shapes[:len(shapes)-1])
}

// HasHistogram reports whether any of the points is a histogram.
func (ps *Points) HasHistogram() bool {
	return len(ps.Blob) > 0 && slices.ContainsFunc(ps.Shapes, func(s Shape) bool { return s.Kind() == KindHistogram })
}

// Longs returns a view of Values, for where all are longs.
func (ps *Points) Longs() []int64 { return kernel.Longs(ps.Values) }

// Span returns the times of the first and last point, of which there must be one.
func (ps *Points) Span() Span { return Span{First: ps.Times[0], Last: ps.Times[ps.Len()-1]} }
