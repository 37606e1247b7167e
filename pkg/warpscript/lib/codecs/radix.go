package codecs

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/warpscript"
)

// radix is a way to write bytes as text.
type radix interface {
	EncodeToString(data []byte) string
	DecodeString(text string) ([]byte, error)
	EncodedLen(n int) int
}

// base64Text writes padding, and reads with or without it.
type base64Text struct{ *base64.Encoding }

func (b base64Text) DecodeString(text string) ([]byte, error) {
	return b.WithPadding(base64.NoPadding).DecodeString(strings.TrimRight(strings.ReplaceAll(text, " ", ""), "=\r\n"))
}

// hexText and binText take text that is not whole bytes as having zeros in front.
type (
	hexText struct{}
	binText struct{}
)

func (hexText) EncodedLen(n int) int              { return 2 * n }
func (hexText) EncodeToString(data []byte) string { return hex.EncodeToString(data) }
func (hexText) DecodeString(text string) ([]byte, error) {
	return hex.DecodeString("0"[:len(text)%2] + text)
}

func (binText) EncodedLen(n int) int { return 8 * n }

func (binText) EncodeToString(data []byte) string {
	text := make([]byte, 8*len(data))
	for i := range text {
		text[i] = '0' + bitAt(data, i)
	}
	return string(text)
}

func (binText) DecodeString(text string) ([]byte, error) {
	data := make([]byte, (len(text)+7)/8)
	for i := range len(text) {
		if text[i]-'0' > 1 {
			return nil, errors.New("a digit is neither 0 nor 1")
		}
		setBit(data, 8*len(data)-len(text)+i, text[i]-'0')
	}
	return data, nil
}

// bitAt and setBit count from the highest bit of the first byte.
func bitAt(data []byte, i int) byte       { return data[i/8] >> (7 - i%8) & 1 }
func setBit(data []byte, i int, bit byte) { data[i/8] |= bit << (7 - i%8) }

func encode(s *stack, r radix, data []byte) string {
	s.Fit(2 * r.EncodedLen(len(data))) // as bytes, and as a string
	return r.EncodeToString(data)
}

func decode(s *stack, r radix, what, text string) []byte {
	s.Alloc(len(text), 1)
	data, err := r.DecodeString(text)
	if err != nil {
		s.Expect("text in "+what, text)
	}
	return data
}

func radixFunctions() []function {
	b64 := base64Text{base64.StdEncoding}
	var all []function
	for _, r := range []struct {
		name, what, sample string
		radix
	}{
		{"B64", "base64", "b2s/Pg==", b64},
		{"B64URL", "the base64 for URLs", "b2s_Pg==", base64Text{base64.URLEncoding}},
		{"OPB64", "OPB64, a base64 that preserves order", "QqgzEV", wrapper.Text()},
		{"HEX", "hexadecimal", "6f6b3f3e", hexText{}},
		{"BIN", "binary", "01101111011010110011111100111110", binText{}},
	} {
		to := function{
			Name: "->" + r.name, Signature: "STRING|BYTES → STRING", Help: "Writes bytes, or a text's bytes in UTF-8, in " + r.what + ".",
			Example: "'ok?>' ->" + r.name, Gives: `["` + r.sample + `"]`, Run: func(s *stack) { s.Push(encode(s, r, Data(s))) },
		}
		if r.name == "HEX" || r.name == "BIN" {
			to.Signature, to.Help = "STRING|BYTES|LONG|BIGDECIMAL → STRING", to.Help+" A long is its 8 bytes."
			to.Run = func(s *stack) { writeDigits(s, r.radix) }
			all = append(all, function{Name: "TO" + r.name, Signature: to.Signature, Help: "Is " + to.Name + ".", Example: "'ok?>' TO" + r.name, Gives: to.Gives, Run: to.Run})
		}
		all = append(all, to, function{
			Name: r.name + "->", Signature: "STRING → BYTES", Help: "Reads bytes written in " + r.what + ".",
			Example: "'" + r.sample + "' " + r.name + "->", Gives: `["ok?>"]`, Run: func(s *stack) { s.Push(decode(s, r, r.what, s.Text("a text"))) },
		})
	}
	converting := func(name, from, to, example, gives string, convert func(s *stack, text string) string) function {
		return function{
			Name: name, Signature: "STRING → STRING", Help: "Turns " + from + " into " + to + ".", Example: "'" + example + "' " + name, Gives: `["` + gives + `"]`,
			Run: func(s *stack) { s.Push(convert(s, s.Text("a text"))) },
		}
	}
	between := func(from radix, what string, to radix) func(*stack, string) string {
		return func(s *stack, text string) string { return encode(s, to, decode(s, from, what, text)) }
	}
	return append(all,
		converting("B64TOHEX", "base64", "hexadecimal", "b2s=", "6f6b", between(b64, "base64", hexText{})),
		converting("OPB64TOHEX", "OPB64", "hexadecimal", "Qqg", "6f6b", between(wrapper.Text(), "OPB64", hexText{})),
		converting("HEXTOB64", "hexadecimal", "base64", "6f6b", "b2s=", func(s *stack, text string) string {
			if len(text)%2 != 0 {
				s.Expect("an even number of digits", text)
			}
			return between(hexText{}, "hexadecimal", b64)(s, text)
		}),
		converting("HEXTOBIN", "hexadecimal", "binary, four digits for each", "a05", "101000000101", func(s *stack, text string) string {
			return between(hexText{}, "hexadecimal", binText{})(s, text)[len(text)%2*4:]
		}),
		converting("BINTOHEX", "binary", "hexadecimal, in capitals and whole bytes", "11010", "1A", func(s *stack, text string) string {
			return strings.ToUpper(between(binText{}, "binary", hexText{})(s, text))
		}),
		function{
			Name: "FROMHEX", Signature: "STRING → LONG", Help: "Reads up to 16 hexadecimal digits as the bits of a long.",
			Example: "'1F' FROMHEX", Gives: "[31]", Run: func(s *stack) { readLong(s, 16, 16) },
		},
		function{
			Name: "FROMBIN", Signature: "STRING → LONG", Help: "Reads up to 64 binary digits as the bits of a long.",
			Example: "'110' FROMBIN", Gives: "[6]", Run: func(s *stack) { readLong(s, 2, 64) },
		},
	)
}

func writeDigits(s *stack, r radix) {
	switch top := s.Peek(0); warpscript.TypeOf(top) {
	case "LONG":
		s.Push(r.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(s.Long("a number")))))
	case "BIGDECIMAL":
		prefix, base := "0x", 16
		if r == (binText{}) {
			prefix, base = "0b", 2
		}
		n := wholeDecimal(s, s.Pop())
		if n.Sign() < 0 {
			prefix = "-" + prefix
		}
		s.Push(prefix + n.Abs(n).Text(base))
	default:
		if set, ok := top.(*warpscript.BitSet); ok && r == (binText{}) {
			s.Alloc(set.Len(), 2)
			digits := make([]byte, set.Len())
			for i := range digits {
				digits[i] = '0' + set.Bytes()[i/8]>>(i%8)&1
			}
			s.Drop(1)
			s.Push(string(digits))
			return
		}
		s.Push(encode(s, r, Data(s)))
	}
}

func wholeDecimal(s *stack, v any) *big.Int {
	const mostDigits = 100_000
	text := s.ToText(v)
	_, exponent, _ := strings.Cut(text, "E")
	if power, _ := strconv.Atoi(exponent); len(text) <= mostDigits && max(power, -power) <= mostDigits {
		if n, ok := new(big.Rat).SetString(text); ok && n.IsInt() {
			return n.Num()
		}
	}
	s.Failf("expects a BIGDECIMAL that is a whole number of at most %d digits", mostDigits)
	return nil
}

func readLong(s *stack, base, most int) {
	text := s.Text("digits")
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(text, "+")
	}
	v, err := strconv.ParseUint(digits, base, 64)
	if err != nil || len(text) > most {
		s.Expect("at most "+strconv.Itoa(most)+" digits in base "+strconv.Itoa(base), text)
	} else if negative {
		v = -v
	}
	s.PushLong(int64(v))
}
