package codecs

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/warpscript"
)

// The first byte of an item of RLP counts from one of these. Past rlpShort it gives the size of the length, which follows.
const (
	rlpBytes = 0x80
	rlpList  = 0xc0
	rlpShort = 55
)

func integerFunctions() []function {
	return []function{
		{
			Name: "->LONGBYTES", Signature: "LONG|LIST size:LONG → BYTES", Help: "Writes the low 1 to 8 bytes of each long, the highest first.",
			Example: "[ 1 -2 ] 2 ->LONGBYTES ->HEX", Gives: `["0001fffe"]`, Run: func(s *stack) {
				size := s.Long("a size")
				if size < 1 || size > 8 {
					s.Expect("a size from 1 to 8 bytes", size)
				}
				writeLongs(s, func(dst []byte, v uint64) []byte {
					return binary.BigEndian.AppendUint64(dst, v<<(64-8*size))[:len(dst)+int(size)]
				})
			},
		},
		{
			Name: "->VARINT", Signature: "LONG|LIST → BYTES", Help: "Writes each long as an unsigned varint, seven bits to a byte.",
			Example: "[ 1 128 ] ->VARINT ->HEX", Gives: `["018001"]`, Run: func(s *stack) { writeLongs(s, binary.AppendUvarint) },
		},
		{
			Name: "VARINT->", Signature: "BYTES → LIST | BYTES count:LONG → LIST used:LONG", Help: "Reads unsigned varints. With a count it stops there, and says how many bytes it took.",
			Example: "'01800107' HEX-> 2 VARINT->", Gives: "[3,[1,128]]", Run: readVarints,
		},
		{
			Name: "->RLP", Signature: "LONG|STRING|BYTES|LIST → BYTES", Help: "Writes a value in Ethereum's recursive length prefix.",
			Example: "[ 'ok' 1 ] ->RLP ->HEX", Gives: `["c4826f6b01"]`, Run: func(s *stack) {
				data := appendReversedRLP(s, nil, s.Pop(), 0)
				slices.Reverse(data)
				s.Push(data)
			},
		},
		{
			Name: "RLP->", Signature: "BYTES → BYTES|LIST", Help: "Reads Ethereum's recursive length prefix, as bytes and lists.",
			Example: "'c4826f6bc0' HEX-> RLP->", Gives: `[["ok",[]]]`, Run: func(s *stack) {
				v, _ := readRLP(s, s.Bytes("bytes"), 0)
				s.Push(v)
			},
		},
	}
}

func writeLongs(s *stack, write func(dst []byte, v uint64) []byte) {
	items, data := []any{s.Pop()}, []byte{}
	if list, ok := items[0].(*warpscript.List); ok {
		items = list.Items
	}
	s.Alloc(len(items), binary.MaxVarintLen64)
	for _, item := range items {
		data = write(data, uint64(warpscript.As[int64](s, item, "a LONG or a list of them")))
	}
	s.Push(data)
}

func readVarints(s *stack) {
	counted := warpscript.Is[int64](s)
	count, data, values, used := warpscript.Optional[int64](s, math.MaxInt64), s.Bytes("bytes"), warpscript.NewList(), 0
	for ; count > 0 && used < len(data); count-- {
		v, n := binary.Uvarint(data[used:])
		if n <= 0 {
			s.Failf("finds a varint that is cut short or too long at byte %d", used)
		}
		s.Alloc(1, 24)
		values.Items, used = append(values.Items, int64(v)), used+n
	}
	if s.Push(values); counted {
		s.PushLong(int64(used))
	}
}

func significantBytes(v uint64) []byte {
	return bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, v), "\x00")
}

// appendReversedRLP writes from the last byte to the first, so that each length is known when its turn comes.
func appendReversedRLP(s *stack, dst []byte, v any, depth int) []byte {
	s.Nest(depth)
	start, first := len(dst), rlpBytes
	put := func(data []byte) {
		s.FitGrowing(len(dst) + len(data))
		dst = append(dst, data...)
		slices.Reverse(dst[len(dst)-len(data):])
	}
	switch v := v.(type) {
	case *warpscript.List:
		first = rlpList
		for _, item := range slices.Backward(v.Items) {
			dst = appendReversedRLP(s, dst, item, depth+1)
		}
	case int64:
		put(significantBytes(uint64(v)))
	case string:
		put([]byte(v))
	default:
		put(warpscript.As[[]byte](s, v, "a LONG, a STRING, BYTES or a list of them"))
	}
	if n := len(dst) - start; n > rlpShort {
		length := significantBytes(uint64(n))
		put(append([]byte{byte(first + rlpShort + len(length))}, length...))
	} else if first == rlpList || n != 1 || dst[start] >= rlpBytes {
		put([]byte{byte(first + n)})
	}
	return dst
}

func readRLP(s *stack, data []byte, depth int) (v any, rest []byte) {
	s.Nest(depth)
	s.Alloc(1, 64)
	take := func(n uint64) (taken []byte) {
		if n > uint64(len(data)) {
			s.Failf("is given RLP that is cut short")
		}
		taken, data = data[:n:n], data[n:]
		return taken
	}
	first := take(1)
	if first[0] < rlpBytes {
		return first, data
	}
	n := uint64(first[0] % (rlpList - rlpBytes))
	if n > rlpShort {
		length := take(n - rlpShort)
		n = binary.BigEndian.Uint64(append(make([]byte, 8-len(length), 8), length...))
	}
	body := take(n)
	if first[0] < rlpList {
		return body, data
	}
	list := warpscript.NewList()
	for len(body) > 0 {
		v, body = readRLP(s, body, depth+1)
		list.Items = append(list.Items, v)
	}
	return list, data
}
