package opentsdb

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// OpenTSDB reads JSON leniently, and clients rely on that: it takes comments and a bare NaN, and any scalar for any other.

// Text is a scalar as it was written. Null is empty.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(t))
	case '{', '[':
		return fmt.Errorf("%s is where a string or a number should be", gts.Excerpt(data))
	}
	*t = Text(data)
	return nil
}

// Integer is a number, or a string that holds one. A fraction is dropped.
type Integer int64

// UnmarshalJSON implements json.Unmarshaler.
func (n *Integer) UnmarshalJSON(data []byte) error {
	text := strings.TrimSpace(strings.Trim(string(data), `"`))
	if text == "" || text == "null" {
		return nil
	}
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil || !(math.Abs(f) < 1<<63) {
			return fmt.Errorf("%s is where an integer of at most 64 bits should be", gts.Excerpt(data))
		}
		v = int64(f)
	}
	*n = Integer(v)
	return nil
}

// Flag is a boolean, or a string or a number that stands for one.
type Flag bool

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flag) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	v, err := strconv.ParseBool(text)
	*f = Flag(v)
	if err != nil && text != "" && text != "null" {
		return fmt.Errorf("%s is where true or false should be", gts.Excerpt(data))
	}
	return nil
}

// strictJSON turns what OpenTSDB takes into what encoding/json does.
type strictJSON struct {
	in *bufio.Reader
	// left is how much more may be read of one value.
	left            int
	quoted, escaped bool
	pending         string
}

func (s *strictJSON) Read(p []byte) (n int, err error) {
	for ; n < len(p) && (n == 0 || s.pending != "" || s.in.Buffered() > 0); n++ {
		if s.pending != "" {
			p[n] = s.pending[0]
			s.pending = s.pending[1:]
			continue
		}
		p[n], err = s.next()
		if err != nil {
			break
		}
	}
	s.left -= n
	if s.left < 0 {
		return 0, fault.TooLarge.Errorf("a JSON value is longer than the limit of %d bytes", gts.MaxLineBytes)
	}
	return n, err
}

func (s *strictJSON) next() (byte, error) {
	c, err := s.in.ReadByte()
	switch {
	case s.escaped:
		s.escaped = false
	case s.quoted:
		s.quoted = c != '"'
		s.escaped = c == '\\'
	case c == '"':
		s.quoted = true
	case c == '/':
		return s.skipComment()
	case c == 'N' || c == 'I' || c == '-':
		for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if word[0] == c && s.skip(word[1:]) {
				s.pending = word + `"`
				return '"', nil
			}
		}
	}
	return c, err
}

// skip passes over text if it comes next.
func (s *strictJSON) skip(text string) bool {
	if ahead, _ := s.in.Peek(len(text)); string(ahead) != text {
		return false
	}
	_, _ = s.in.Discard(len(text)) // they are buffered
	return true
}

func (s *strictJSON) skipComment() (byte, error) {
	var end string
	switch {
	case s.skip("*"):
		end = "*/"
	case s.skip("/"):
		end = "\n"
	default:
		return '/', nil
	}
	for !s.skip(end) {
		if _, err := s.in.ReadByte(); err != nil {
			return 0, err
		}
	}
	return ' ', nil
}

func newDecoder(body io.Reader) (*json.Decoder, *strictJSON) {
	strict := &strictJSON{in: bufio.NewReader(body), left: gts.MaxLineBytes}
	strict.skip("\uFEFF")
	return json.NewDecoder(strict), strict
}

// Decode reads a body of JSON into v. Unknown fields are ignored.
func Decode(body io.Reader, v any) error {
	decoder, _ := newDecoder(body)
	err := decoder.Decode(v)
	if err == nil {
		err = expectEnd(decoder)
	}
	return badJSON(decoder.InputOffset(), err)
}

func expectEnd(decoder *json.Decoder) error {
	_, err := decoder.Token()
	switch {
	case err == nil:
		return errors.New("more follows the first value")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

// badJSON gives a kind to an error that came after offset bytes of JSON, unless it has one or is nil.
func badJSON(offset int64, err error) error {
	if err == nil {
		return nil
	}
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, new(fault.Kind)):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return invalid("Unable to parse the given JSON: it is empty or cut short")
	case errors.As(err, &mismatch):
		return invalid("Unable to parse the given JSON: the %s near byte %d, in field %q, is of the wrong type",
			mismatch.Value, mismatch.Offset, mismatch.Field)
	}
	return invalid("Unable to parse the given JSON, after byte %d: %v", offset, err)
}

func invalid(format string, args ...any) error { return fault.Invalid.Errorf(format, args...) }

// AppendJSON appends a value whose type encoding/json can write.
func AppendJSON(dst []byte, v any) []byte {
	text, _ := json.Marshal(v) // fails only for other types
	return append(dst, text...)
}

// AppendString is AppendJSON for a string.
func AppendString(dst []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return AppendJSON(dst, text)
		}
	}
	dst = append(dst, '"')
	dst = append(dst, text...)
	return append(dst, '"')
}

// AppendTags is AppendJSON for the TagMap of some tags.
func AppendTags(dst []byte, tags gts.Labels) []byte {
	dst = append(dst, '{')
	for i, l := range tags {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendString(dst, l.Key)
		dst = AppendString(append(dst, ':'), l.Value)
	}
	return append(dst, '}')
}

// AppendDouble appends a number as replies hold it. What JSON has no number for is a string, or with nulls NaN is null.
func AppendDouble(dst []byte, v float64, nulls bool) []byte {
	switch {
	case nulls && math.IsNaN(v):
		return append(dst, "null"...)
	case math.IsNaN(v) || math.IsInf(v, 0):
		dst = gts.AppendDouble(append(dst, '"'), v)
		return append(dst, '"')
	default:
		return gts.AppendDouble(dst, v)
	}
}
