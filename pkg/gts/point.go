// Package gts is Weft's data model (geo time series), its text format and its selectors.
//
// A series is an app, a class and labels, with mutable attributes beside them. It holds at most
// one Point per timestamp. Points keeps many of them in columns.
//
// The text format is Warp 10's: Lines splits a stream, a Parser reads each line, and the Append
// functions write it. Nothing here is safe for concurrent use unless it is only read.
package gts

import (
	"bytes"
	"math"
)

// Kind is the type of a value. The numbers are part of the stored formats.
type Kind uint8

// The kinds of value.
const (
	KindLong Kind = iota
	KindDouble
	KindBool
	KindString
	KindBinary
	KindHistogram
)

// HasBytes reports whether values of this kind are in Value.Bytes rather than Value.Bits.
func (k Kind) HasBytes() bool { return k >= KindString }

// Value is a typed value.
type Value struct {
	Kind  Kind
	Bits  uint64 // a long, the IEEE 754 bits of a double, or 0 and 1 for a boolean
	Bytes []byte // a string in UTF-8, binary, or what Histogram.Value made
}

// Long returns an integer value.
func Long(v int64) Value { return Value{Kind: KindLong, Bits: uint64(v)} }

// Double returns a floating-point value.
func Double(v float64) Value { return Value{Kind: KindDouble, Bits: math.Float64bits(v)} }

// Bool returns a boolean value.
func Bool(v bool) Value {
	if v {
		return Value{Kind: KindBool, Bits: 1}
	}
	return Value{Kind: KindBool}
}

// String returns a text value.
func String(v string) Value { return Value{Kind: KindString, Bytes: []byte(v)} }

// Binary returns a value of raw bytes, which it does not copy.
func Binary(v []byte) Value { return Value{Kind: KindBinary, Bytes: v} }

// Equal reports whether both have the same kind and the same bits.
func (v Value) Equal(o Value) bool {
	return v.Kind == o.Kind && v.Bits == o.Bits && bytes.Equal(v.Bytes, o.Bytes)
}

// Place is where a point was taken. An absent part is zero.
type Place struct {
	Position     Position
	Elevation    int64 // millimetres
	HasPosition  bool
	HasElevation bool
}

// Point is one measurement.
type Point struct {
	Time int64 // microseconds since 1970
	Place
	Value
}

// Equal reports whether the two points are the same, bit for bit.
func (p *Point) Equal(o *Point) bool {
	return p.Time == o.Time && p.Place == o.Place && p.Value.Equal(o.Value)
}

// Shape packs a point's kind and the parts of its place that are present.
// The bits are part of the stored formats.
type Shape uint8

// The parts of a Shape.
const (
	ShapeKind      Shape = 0x07
	ShapePosition  Shape = 0x08
	ShapeElevation Shape = 0x10
)

// Kind returns the type of the value.
func (s Shape) Kind() Kind { return Kind(s & ShapeKind) }

// Valid reports whether a point can have this shape.
func (s Shape) Valid() bool { return s < ShapeElevation<<1 && s.Kind() <= KindHistogram }

// Shape returns the point's shape.
func (p *Point) Shape() Shape {
	s := Shape(p.Kind)
	if p.HasPosition {
		s |= ShapePosition
	}
	if p.HasElevation {
		s |= ShapeElevation
	}
	return s
}
