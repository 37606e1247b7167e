package codecs

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

func packFunctions() []function {
	return []function{
		{
			Name: "PACK", Signature: "LIST format:STRING → BYTES",
			Help: "Packs numbers and booleans bit by bit. The format is a run of >Ln (signed), >Un (unsigned), >D (double), B (one bit), and sn or Sn (n zeros or ones); " +
				"with < for >, a value's lowest bit comes first.",
			Example: "[ true 5 ] 'Bs3>U4' PACK ->BIN", Gives: `["10000101"]`, Run: pack,
		},
		{
			Name: "UNPACK", Scratch: 3, Signature: "BYTES format:STRING → LIST", Help: "Is the inverse of PACK. Bits past the end read as 0.",
			Example: "'8f' HEX-> 'Bs3>L4' UNPACK", Gives: "[[true,-1]]", Run: unpack,
		},
	}
}

// packField is one part of a format.
type packField struct {
	kind         byte
	at, width    int // in bits
	highestFirst bool
}

// shift returns the place in the value of the field's bit i.
func (f packField) shift(i int) int {
	if f.highestFirst {
		return f.width - 1 - i
	}
	return i
}

func packFields(s *stack, format string) iter.Seq[packField] {
	return func(yield func(packField) bool) {
		for at, rest := 0, format; rest != ""; {
			s.Tick()
			f, ordered := packField{at: at, highestFirst: rest[0] == '>'}, len(rest) > 1 && (rest[0] == '<' || rest[0] == '>')
			if ordered {
				rest = rest[1:]
			}
			f.kind, rest = rest[0], rest[1:]
			digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			width, err := strconv.ParseInt("0"+digits, 10, 32)
			switch {
			case f.kind == 'B' && !ordered && digits == "":
				f.width = 1
			case (f.kind == 's' || f.kind == 'S') && !ordered && err == nil:
				f.width = int(width)
			case ordered && ((f.kind == 'D' && digits == "") || ((f.kind == 'L' || f.kind == 'U') && width <= 64)):
				f.width = (int(width)+63)%64 + 1
			}
			if f.width == 0 {
				s.Expect("a format of <Ln, >Ln, <Un, >Un (n up to 64), <D, >D, B, sn and Sn", format)
			}
			if at, rest = at+f.width, rest[len(digits):]; !yield(f) {
				return
			}
		}
	}
}

func pack(s *stack) {
	format, items := s.Text("a format"), s.List("a list of values").Items
	for _, item := range items {
		if _, ok := item.(bool); !ok {
			s.AsDouble(item, "booleans or numbers")
		}
	}
	data := []byte{}
	for f := range packFields(s, format) {
		size := (f.at + f.width + 7) / 8
		s.Fit(size)
		data = append(data, make([]byte, size-len(data))...)
		bits := ^uint64(0)
		if f.kind == 's' {
			continue
		} else if f.kind != 'S' && len(items) == 0 {
			s.Failf("is given fewer values than its format has")
		} else if f.kind != 'S' {
			v, _ := warpscript.ScalarOf(items[0])
			if bits, items = uint64(v.Int()), items[1:]; f.kind == 'D' {
				bits = math.Float64bits(v.Float())
			} else if f.kind == 'B' {
				bits = min(bits, 1)
			}
		}
		for i := range f.width {
			s.Tick()
			setBit(data, f.at+i, byte(bits>>(f.shift(i)%64)&1))
		}
	}
	s.Push(data)
}

func unpack(s *stack) {
	format, data, values := s.Text("a format"), s.Bytes("bytes"), warpscript.NewList()
	for f := range packFields(s, format) {
		if f.kind == 's' || f.kind == 'S' {
			continue
		}
		var bits uint64
		for i := range min(f.width, 8*len(data)-f.at) {
			bits |= uint64(bitAt(data, f.at+i)) << f.shift(i)
		}
		var v any = int64(bits)
		switch f.kind {
		case 'B':
			v = bits != 0
		case 'D':
			v = math.Float64frombits(bits)
		case 'L':
			v = int64(bits) << (64 - f.width) >> (64 - f.width)
		}
		s.Alloc(1, 24)
		values.Items = append(values.Items, v)
	}
	s.Push(values)
}
