package warpscript

import (
	"io"
)

// The most bytes that some parts of JSON take, with what separates them from the next.
const (
	jsonNumberBytes = 32
	jsonCharBytes   = len(`\u0000`)
	jsonFrameBytes  = 128 // the keys and the brackets of a series
)

// CheckJSON returns the error with which WriteJSON would fail for the length or the depth of the stack's values, and writes nothing.
// It takes little time unless the JSON comes near Limits.JSON.
func (s *Stack) CheckJSON() error {
	fits := !s.JSON.Pretty
	err := s.Do(func() {
		bound := jsonBound{stack: s, left: s.Limits.JSON}
		for _, v := range s.Top(s.Depth()) {
			fits = fits && bound.fits(v.Any(), 1)
		}
	})
	if err != nil || fits {
		return err
	}
	return s.WriteJSON(io.Discard)
}

// jsonBound counts the most bytes that values can take in compact JSON, without spelling them.
type jsonBound struct {
	stack *Stack
	left  int64
}

// fits reports whether a value is sure to fit in the bytes that are left, and takes its share of them.
func (b *jsonBound) fits(v any, depth int) bool {
	b.stack.Tick()
	if depth > MaxNesting || !b.take(jsonNumberBytes) {
		return false
	}
	switch v := v.(type) {
	case nil, bool, int64, float64:
		return true
	case string:
		return b.take(jsonCharBytes * len(v))
	case []byte:
		return b.take(jsonCharBytes * len(v))
	case *List:
		for _, item := range v.Items {
			if !b.fits(item, depth+1) {
				return false
			}
		}
		return true
	case *Map:
		for _, e := range v.Entries() {
			key, isText := e.Key.(string)
			if !isText || !b.fits(key, depth+1) || !b.fits(e.Value, depth+1) {
				return false
			}
		}
		return true
	case *Series:
		numbers := 2*v.Len() + 2*len(v.Positions) + len(v.Elevations)
		text := 0
		for _, value := range v.Texts {
			text += len(value)
		}
		return b.takeSeries(&v.Metadata, numbers, text)
	case *Encoder:
		numbers := 2*v.Points.Len() + 2*len(v.Points.Positions) + len(v.Points.Elevations)
		return b.takeSeries(&v.Metadata, numbers, len(v.Points.Blob))
	}
	return false
}

// takeSeries is take for a series whose points hold that many numbers, and that many bytes of text.
func (b *jsonBound) takeSeries(md *Metadata, numbers, text int) bool {
	return b.take(nameBytes(md) + jsonNumberBytes*numbers + jsonCharBytes*text)
}

func (b *jsonBound) take(bytes int) bool {
	b.left -= int64(bytes)
	return b.left >= 0
}
