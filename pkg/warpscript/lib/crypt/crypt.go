// Package crypt is WarpScript's hashes, ciphers and signatures.
package crypt

import (
	"crypto/rand"
	"math/big"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

type (
	stack    = warpscript.Stack
	function = warpscript.Function
)

// mostBits bounds a key, so that one operation with it, which cannot be stopped, is short.
const mostBits = 8192

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "crypt", Help: "Hashes, ciphers and signatures", Functions: slices.Concat(
		hashFunctions(), aesFunctions(), rsaFunctions(), ecFunctions(), macroFunctions(), shamirFunctions(), keyRingFunctions(), pgpFunctions(),
	)}
}

func random(n int) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}

// integer returns a number that is not negative, given as one, as bytes, or as text in decimal or after 0x or 0b.
func integer(s *stack, v any, what string) *big.Int {
	n, ok := new(big.Int), false
	if data, isBytes := v.([]byte); isBytes {
		n, ok = n.SetBytes(data), true
	} else if text := s.ToText(v); len(text) <= mostBits+2 {
		base := 10
		if prefix := strings.ToLower(text[:min(2, len(text))]); prefix == "0x" || prefix == "0b" {
			base = 0
		}
		_, ok = n.SetString(text, base)
	}
	if !ok || n.Sign() < 0 || n.BitLen() > mostBits {
		s.Failf("expects %s to be a whole number of at most %d bits", what, mostBits) // without the value, which may be a secret
	}
	return n
}

// option returns a map's value for a key, which must have that type, or absent if it has none.
func option[T any](s *stack, m *warpscript.Map, key string, absent T) T {
	v := m.Value(key)
	if v == nil {
		return absent
	}
	return warpscript.As[T](s, v, "a "+warpscript.TypeOf(absent)+" under '"+key+"'")
}

// appendKeyScript appends a script that gives a map of strings to a function.
func appendKeyScript(dst []byte, m *warpscript.Map, name string) []byte {
	dst = append(dst, "{ "...)
	for _, e := range m.Entries() {
		for _, text := range []any{e.Key, e.Value} {
			dst = append(warpscript.AppendQuoted(dst, text.(string)), ' ')
		}
	}
	return append(dst, "} "+name+" "...)
}
