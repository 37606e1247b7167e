package codecs

import (
	"math"

	"github.com/weftdb/weft/pkg/warpscript"
)

type scalar = warpscript.Scalar

func bitFunctions() []function {
	toBits := func(name, help, gives string, bits func(v float64) uint64) function {
		return function{Name: name, Signature: "NUMBER → LONG | GTS → GTS", Help: help, Example: "2.0 " + name + " ->HEX", Gives: gives, Run: func(s *stack) {
			convert(s, "a number or a GTS of numbers", warpscript.Double, func(v scalar) scalar { return warpscript.LongScalar(int64(bits(v.Float()))) })
		}}
	}
	fromBits := func(name, help, example string, number func(bits uint64) float64) function {
		return function{Name: name, Signature: "LONG → DOUBLE | GTS → GTS", Help: help, Example: example + " " + name, Gives: "[2.0]", Run: func(s *stack) {
			convert(s, "a LONG or a GTS of them", warpscript.Long, func(v scalar) scalar { return warpscript.DoubleScalar(number(v.Bits)) })
		}}
	}
	return []function{
		toBits("->DOUBLEBITS", "Gives the 64 bits of a number as an IEEE 754 double.", `["4000000000000000"]`, math.Float64bits),
		toBits("TOBITS", "Is the old name of ->DOUBLEBITS.", `["4000000000000000"]`, math.Float64bits),
		toBits("->FLOATBITS", "Gives the 32 bits of a number as an IEEE 754 float.", `["0000000040000000"]`,
			func(v float64) uint64 { return uint64(math.Float32bits(float32(v))) }),
		fromBits("DOUBLEBITS->", "Reads 64 bits as an IEEE 754 double.", "0x4000000000000000", math.Float64frombits),
		fromBits("FROMBITS", "Is the old name of DOUBLEBITS->.", "0x4000000000000000", math.Float64frombits),
		fromBits("FLOATBITS->", "Reads the low 32 bits as an IEEE 754 float.", "0x40000000",
			func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }),
		{
			Name: "BYTESTOBITS", Signature: "BYTES → BITSET", Help: "Makes a bit set of bytes. Bit 0 is the lowest of the first byte.",
			Example: "'06' HEX-> BYTESTOBITS ->BIN", Gives: `["011"]`, Run: func(s *stack) { s.Push(warpscript.NewBitSet(s.Bytes("bytes"))) },
		},
		{
			Name: "BITSTOBYTES", Signature: "BITSET → BYTES", Help: "Gives a bit set's bytes, up to the last that has a bit set.",
			Example: "'0600' HEX-> BYTESTOBITS BITSTOBYTES ->HEX", Gives: `["06"]`,
			Run: func(s *stack) { s.Push(warpscript.Arg[*warpscript.BitSet](s, "a BITSET").Bytes()) },
		},
		{
			Name: "->Z", Signature: "LIST width:LONG → BYTES", Help: "Interleaves the low bits of some longs, none negative, into a Morton code.",
			Example: "[ 15 0 ] 4 ->Z ->BIN", Gives: `["10101010"]`, Run: toMorton,
		},
		{
			Name: "Z->", Signature: "BYTES count:LONG width:LONG → LIST", Help: "Splits a Morton code into longs of that many bits.",
			Example: "'10101010' BIN-> 2 4 Z->", Gives: "[[15,0]]", Run: fromMorton,
		},
	}
}

// convert applies f to a value, or to those of a series, that must be a long or of one other kind.
func convert(s *stack, what string, other warpscript.Kind, f func(scalar) scalar) {
	top := warpscript.Arg[any](s, what)
	g, isSeries := top.(*warpscript.Series)
	v, _ := warpscript.ScalarOf(top)
	if isSeries {
		v.Kind = g.Kind
	}
	if v.Kind != warpscript.Long && v.Kind != other {
		s.Expect(what, top)
	} else if !isSeries {
		s.Push(f(v).Any())
		return
	}
	s.Alloc(g.Len(), warpscript.PointBytes)
	out := g.Clone()
	out.Kind, out.Buckets = f(v).Kind, warpscript.Buckets{}
	for i := range out.Bits {
		out.Bits[i] = f(g.Value(i)).Bits
	}
	s.Push(out)
}

func mortonWidth(s *stack) int {
	width := s.Long("a width")
	if width < 0 || width > 63 {
		s.Expect("a width from 0 to 63 bits", width)
	}
	return int(width)
}

func toMorton(s *stack) {
	width, items := mortonWidth(s), s.List("a list of longs").Items
	s.Alloc(len(items), 8)
	code := make([]byte, (width*len(items)+7)/8)
	for j, item := range items {
		v, ok := item.(int64)
		if s.Tick(); !ok || v < 0 {
			s.Expect("longs that are not negative", item)
		}
		for i := range width {
			setBit(code, i*len(items)+j, byte(v>>(width-1-i)&1))
		}
	}
	s.Push(code)
}

func fromMorton(s *stack) {
	width, n, code := mortonWidth(s), s.Count("a count"), s.Bytes("a Morton code")
	if width*n > 8*len(code) {
		s.Failf("needs %d bits, and the code has %d", width*n, 8*len(code))
	}
	s.Alloc(n, 24)
	items := make([]any, n)
	for j := range items {
		s.Tick()
		var v int64
		for i := range width {
			v = v<<1 | int64(bitAt(code, i*n+j))
		}
		items[j] = v
	}
	s.Push(warpscript.NewList(items...))
}
