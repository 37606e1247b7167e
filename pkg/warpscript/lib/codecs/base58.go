package codecs

import (
	"bytes"
	"crypto/sha256"
	"math/big"
	"slices"
	"strings"
)

const (
	base58Digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	// bigDigits is those that math/big has for the same values.
	bigDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUV"
	// mostBase58 bounds a conversion, whose time grows faster than its size.
	mostBase58    = 100_000
	checksumBytes = 4
)

func base58Functions() []function {
	return []function{
		{
			Name: "->B58", Signature: "STRING|BYTES → STRING", Help: "Writes bytes in Bitcoin's base 58.", Example: "'ok' ->B58", Gives: `["9Un"]`,
			Run: func(s *stack) { s.Push(toBase58(s, Data(s))) },
		},
		{
			Name: "B58->", Signature: "STRING → BYTES", Help: "Reads bytes written in Bitcoin's base 58.", Example: "'9Un' B58->", Gives: `["ok"]`,
			Run: func(s *stack) { s.Push(fromBase58(s, s.Text("a text"))) },
		},
		{
			Name: "->B58C", Scratch: 1, Signature: "STRING|BYTES prefix:BYTES → STRING", Help: "Writes a prefix, bytes and their checksum in base 58, as Base58Check does.",
			Example: "'' '00' HEX-> ->B58C", Gives: `["1Wh4bh"]`, Run: func(s *stack) {
				data := slices.Concat(s.Bytes("a prefix"), Data(s))
				s.Push(toBase58(s, append(data, checksum(data)...)))
			},
		},
		{
			Name: "B58C->", Signature: "STRING prefix:BYTES → BYTES", Help: "Reads Base58Check. It fails if the prefix or the checksum is wrong.",
			Example: "'ok' '05' HEX-> ->B58C '05' HEX-> B58C->", Gives: `["ok"]`, Run: func(s *stack) {
				prefix, data := s.Bytes("a prefix"), fromBase58(s, s.Text("a text"))
				end := len(data) - checksumBytes
				if end < 0 || !bytes.HasPrefix(data[:end], prefix) {
					s.Failf("is given a text that does not start with the prefix")
				} else if !bytes.Equal(checksum(data[:end]), data[end:]) {
					s.Failf("is given a text whose checksum is wrong")
				}
				s.Push(data[len(prefix):end:end])
			},
		},
	}
}

func checksum(data []byte) []byte {
	once := sha256.Sum256(data)
	twice := sha256.Sum256(once[:])
	return twice[:checksumBytes]
}

// translate swaps digits of one alphabet for those of another. Any other character becomes one that is no digit.
func translate(text, from, to string) string {
	return strings.Map(func(r rune) rune { return rune(("?" + to)[1+strings.IndexRune(from, r)]) }, text)
}

func toBase58(s *stack, data []byte) string {
	if len(data) > mostBase58 {
		s.Failf("is given %d bytes, and the limit is %d", len(data), mostBase58)
	}
	number := bytes.TrimLeft(data, "\x00")
	digits := strings.TrimPrefix(new(big.Int).SetBytes(number).Text(58), "0")
	return strings.Repeat("1", len(data)-len(number)) + translate(digits, bigDigits, base58Digits)
}

func fromBase58(s *stack, text string) []byte {
	if len(text) > 2*mostBase58 {
		s.Failf("is given %d digits, and the limit is %d", len(text), 2*mostBase58)
	}
	digits := strings.TrimLeft(text, "1")
	n, ok := new(big.Int).SetString("0"+translate(digits, base58Digits, bigDigits), 58)
	if !ok {
		s.Expect("text in base 58", text)
	}
	return append(make([]byte, len(text)-len(digits)), n.Bytes()...)
}
