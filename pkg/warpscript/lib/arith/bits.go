package arith

import (
	"math/bits"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func bitwise() []ws.Function {
	all := []ws.Function{
		{Name: "~", Signature: "LONG → LONG", Help: "Flips every bit.",
			Example: "5 ~", Gives: "[-6]", Run: func(s *ws.Stack) { s.PushLong(^s.Long("a number")) }},
		{Name: "REVBITS", Signature: "LONG → LONG", Help: "Reverses the order of the 64 bits.",
			Example: "0x4000000000000000 REVBITS", Gives: "[2]", Run: func(s *ws.Stack) { s.PushLong(int64(bits.Reverse64(uint64(s.Long("a number"))))) }},
		{Name: "BITGET", Signature: "BITSET index:LONG → BOOLEAN", Help: "Tells whether one bit of a bit set is set.",
			Example: "'05' HEX-> BYTESTOBITS 2 BITGET", Gives: "[true]", Run: func(s *ws.Stack) {
				index := s.Count("an index")
				pushBool(s, ws.Arg[*ws.BitSet](s, "a BITSET").Get(int64(index)))
			}},
		{Name: "BITCOUNT", Signature: "BITSET → length:LONG count:LONG", Help: "Gives the length of a bit set, up to its last bit that is set, and how many are set.",
			Example: "'05' HEX-> BYTESTOBITS BITCOUNT", Gives: "[2,3]", Run: func(s *ws.Stack) {
				set, count := ws.Arg[*ws.BitSet](s, "a BITSET"), 0
				for _, b := range set.Bytes() {
					count += bits.OnesCount8(b)
				}
				s.Push(int64(set.Len()), int64(count))
			}},
	}
	for _, op := range []struct {
		name, help, operands, gives string
		long                        func(a, b int64) int64
	}{
		{"&", "Gives the bits that are set in both.", "12 10", "[8]", func(a, b int64) int64 { return a & b }},
		{"|", "Gives the bits that are set in either.", "12 10", "[14]", func(a, b int64) int64 { return a | b }},
		{"^", "Gives the bits that are set in just one.", "12 10", "[6]", func(a, b int64) int64 { return a ^ b }},
		{"<<", "Shifts a left by b modulo 64 bits.", "3 2", "[12]", func(a, b int64) int64 { return a << (b & 63) }},
		{">>", "Shifts a right by b modulo 64 bits, and keeps its sign.", "-8 1", "[-4]", func(a, b int64) int64 { return a >> (b & 63) }},
		{">>>", "Shifts a right by b modulo 64 bits, and fills it with zeros.", "-1 60", "[15]", func(a, b int64) int64 { return int64(uint64(a) >> (b & 63)) }},
	} {
		k := kernel{long: op.long}
		all = append(all, ws.Function{Name: op.name, Signature: "a:LONG b:LONG → LONG | a:GTS b:LONG → GTS | a:GTS b:GTS → GTS", Help: op.help,
			Example: op.operands + " " + op.name, Gives: op.gives, Run: k.run(func(s *ws.Stack) {
				a, b := operands(s)
				s.Push(onBits(s, op.name, k, a, b))
			})})
	}
	return all
}

// onBits applies a bitwise operator to anything but two longs.
func onBits(s *ws.Stack, name string, k kernel, a, b any) any {
	if g, ok := a.(*ws.Series); ok && holds(g, ws.Long) {
		if mask, ok := b.(int64); ok {
			return broadcast(s, g, ws.LongScalar(mask), false, k.apply)
		} else if h, ok := b.(*ws.Series); ok && holds(h, ws.Long) {
			return zip(s, g, h, false, k.apply)
		}
	}
	return delegate(s, name, a, b)
}
