package codecs

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/weftdb/weft/pkg/warpscript"
)

// The opcodes of Python's pickle, by the names that its documentation gives them.
const (
	opMark, opStop, opPop, opPopMark, opDup       = '(', '.', '0', '1', '2'
	opProto, opFrame, opGlobal, opStackGlobal     = 0x80, 0x95, 'c', 0x93
	opNone, opTrue, opFalse, opFloat, opBinFloat  = 'N', 0x88, 0x89, 'F', 'G'
	opInt, opBinInt, opBinInt1, opBinInt2         = 'I', 'J', 'K', 'M'
	opLong, opLong1, opReduce                     = 'L', 0x8a, 'R'
	opString, opBinString, opShortBinString       = 'S', 'T', 'U'
	opUnicode, opBinUnicode, opShortUnicode       = 'V', 'X', 0x8c
	opBinBytes, opShortBinBytes, opByteArray8     = 'B', 'C', 0x96
	opEmptyList, opList, opAppend, opAppends      = ']', 'l', 'a', 'e'
	opEmptyTuple, opTuple, opTuple1, opTuple2     = ')', 't', 0x85, 0x86
	opTuple3, opEmptySet, opAddItems, opFrozenSet = 0x87, 0x8f, 0x90, 0x91
	opEmptyDict, opDict, opSetItem, opSetItems    = '}', 'd', 's', 'u'
	opGet, opBinGet, opLongBinGet                 = 'g', 'h', 'j'
	opPut, opBinPut, opLongBinPut, opMemoize      = 'p', 'q', 'r', 0x94
)

func pickleFunctions() []function {
	return []function{
		{
			Name: "->PICKLE", Signature: "ANY → BYTES", Help: "Writes a value as Python's pickle does, in protocol 2. A series becomes a dict of its name and its columns.",
			Example: "[ 1 'a' ] ->PICKLE ->HEX", Gives: `["80025d7100284b015801000000617101652e"]`, Run: func(s *stack) {
				p, v := pickler{stack: s, out: []byte{opProto, 2}, memo: map[any]int{}}, s.Pop()
				if e, ok := v.(*warpscript.Encoder); ok {
					v = seriesByType(s, e)
				}
				p.value(v, 0)
				s.Push(append(p.out, opStop))
			},
		},
		{
			Name: "PICKLE->", Signature: "BYTES → ANY", Help: "Reads a pickle of numbers, strings, bytes, lists, tuples, sets and dicts. Objects of other classes are refused.",
			Example: "'80025d284b014e652e' HEX-> PICKLE->", Gives: "[[1,null]]", Run: func(s *stack) { s.Push(unpickle(s, s.Bytes("a pickle"))) },
		},
	}
}

type pickler struct {
	*stack
	out []byte
	// memo numbers the strings and the containers, so that one that comes again, even inside itself, is only referred to.
	memo map[any]int
}

func (p *pickler) refer(short, long byte, n int) {
	if n <= math.MaxUint8 {
		p.out = append(p.out, short, byte(n))
	} else {
		p.out = binary.LittleEndian.AppendUint32(append(p.out, long), uint32(n))
	}
}

func (p *pickler) remember(v any) {
	p.Alloc(1, 48)
	p.refer(opBinPut, opLongBinPut, len(p.memo))
	p.memo[v] = len(p.memo)
}

func (p *pickler) value(v any, depth int) {
	p.Nest(depth)
	p.FitGrowing(len(p.out))
	switch v.(type) {
	case string, *warpscript.List, *warpscript.Map, *warpscript.Set, *warpscript.Series:
		if n, known := p.memo[v]; known {
			p.refer(opBinGet, opLongBinGet, n)
			return
		}
	}
	switch v := v.(type) {
	case nil:
		p.out = append(p.out, opNone)
	case bool:
		p.out = append(p.out, opFalse-byte(warpscript.BoolScalar(v).Bits))
	case int64:
		p.long(v)
	case float64:
		p.out = binary.BigEndian.AppendUint64(append(p.out, opBinFloat), math.Float64bits(v))
	case string:
		p.FitGrowing(len(p.out) + len(v))
		p.out = append(binary.LittleEndian.AppendUint32(append(p.out, opBinUnicode), uint32(len(v))), v...)
		p.remember(v)
	case []byte:
		p.Alloc(len(v), 6)
		p.out = append(p.out, "c__builtin__\nbytearray\n"...)
		p.value(warpscript.Latin1(v), depth)
		p.value("latin-1", depth)
		p.out = append(p.out, opTuple2, opReduce)
		p.remember(&v)
	case *warpscript.List:
		p.out = append(p.out, opEmptyList)
		p.remember(v)
		p.items(v.Items, opAppends, depth)
	case *warpscript.Set:
		p.out = append(p.out, "c__builtin__\nset\n]"...)
		p.items(v.Items(), opAppends, depth)
		p.out = append(p.out, opTuple1, opReduce)
		p.remember(v)
	case *warpscript.Map:
		p.out = append(p.out, opEmptyDict)
		p.remember(v)
		p.Alloc(v.Len(), 64)
		pairs := make([]any, 0, 2*v.Len())
		for _, e := range v.Entries() {
			pairs = append(pairs, e.Key, e.Value)
		}
		p.items(pairs, opSetItems, depth)
	case *warpscript.Series:
		p.value(columnsOf(p.stack, v), depth)
		p.remember(v)
	default:
		p.Failf("cannot pickle a %s", warpscript.TypeOf(v))
	}
}

func (p *pickler) items(items []any, closing byte, depth int) {
	p.out = append(p.out, opMark)
	for _, item := range items {
		p.value(item, depth+1)
	}
	p.out = append(p.out, closing)
}

func (p *pickler) long(v int64) {
	switch v {
	case int64(uint8(v)):
		p.out = append(p.out, opBinInt1, byte(v))
	case int64(uint16(v)):
		p.out = binary.LittleEndian.AppendUint16(append(p.out, opBinInt2), uint16(v))
	case int64(int32(v)):
		p.out = binary.LittleEndian.AppendUint32(append(p.out, opBinInt), uint32(v))
	default:
		p.out = append(strconv.AppendInt(append(p.out, opInt), v, 10), '\n')
	}
}

func columnsOf(s *stack, g *warpscript.Series) *warpscript.Map {
	m := warpscript.NewHashMap("classname", g.Class, "labels", warpscript.MapOfLabels(g.Labels), "attributes", warpscript.MapOfLabels(g.Attributes))
	column := func(name string, of func(warpscript.Point) any) {
		s.Alloc(g.Len(), 24)
		items := make([]any, g.Len())
		for i := range items {
			items[i] = of(g.At(i))
		}
		m.Put(name, warpscript.NewList(items...))
	}
	column("timestamps", func(p warpscript.Point) any { return p.Tick })
	column("values", func(p warpscript.Point) any { return p.Value.Any() })
	if len(g.Positions) > 0 { // in single precision, as Warp 10 gives them
		column("latitudes", func(p warpscript.Point) any { return float64(float32(p.Fields()[1].(float64))) })
		column("longitudes", func(p warpscript.Point) any { return float64(float32(p.Fields()[2].(float64))) })
	}
	if len(g.Elevations) > 0 {
		column("elevations", func(p warpscript.Point) any { return p.Elevation })
	}
	return m
}
