// Package codecs is WarpScript's functions that encode and decode.
package codecs

import (
	"slices"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/warpscript"
)

type (
	stack    = warpscript.Stack
	function = warpscript.Function
)

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{Name: "codecs", Help: "Encodings, compression, wrappers and encoders", Functions: slices.Concat(
		radixFunctions(), base58Functions(), charsetFunctions(), bitFunctions(), packFunctions(), integerFunctions(), compressionFunctions(),
		jsonFunctions(), pickleFunctions(), wrapperFunctions(), encoderFunctions(), multivalueFunctions(),
	)}
}

// Data pops bytes, or a string for its bytes in UTF-8.
func Data(s *stack) []byte {
	if warpscript.Is[string](s) {
		text := s.Text("a text")
		s.Alloc(len(text), 1)
		return []byte(text)
	}
	return warpscript.Arg[[]byte](s, "a STRING or BYTES")
}

// Budget returns a budget that ends the script when its memory or its time runs out.
func Budget(s *stack) wrapper.Budget {
	return func(bytes int) error {
		s.Fit(bytes)
		return nil
	}
}

func each(s *stack, f func(v any) any) {
	if s.Depth() > 0 && s.Peek(0) == nil {
		f(nil) // for its own words of refusal
	}
	warpscript.Each(s, "a value", f)
}
