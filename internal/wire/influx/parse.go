package influx

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/gts"
)

// Line is one parsed line.
type Line struct {
	// Series is the measurement and the tags as they were written, for ParseSeries.
	Series []byte
	Fields []Field
	// Time is in microseconds. Nanos is what was cut from a finer timestamp, from 0 to 999.
	Time  int64
	Nanos int
}

// Field is a key, without its escapes, and a value.
type Field struct {
	Key []byte
	gts.Value
}

// Precision is the unit of timestamps: a number of microseconds, or 0 for nanoseconds.
type Precision int64

// ParsePrecision reads the parameter precision of either version of the API.
func ParsePrecision(text string) (Precision, error) {
	switch text {
	case "", "n", "ns":
		return 0, nil
	case "u", "us", "µ", "µs":
		return 1, nil
	case "ms":
		return 1e3, nil
	case "s":
		return 1e6, nil
	case "m":
		return 60e6, nil
	case "h":
		return 3600e6, nil
	}
	return 0, fmt.Errorf("invalid precision %.20q: want ns, us, ms, s, m or h", text)
}

var errOpenString = errors.New("unbalanced quotes")

type parser struct {
	precision Precision
	now       int64
	// The last timestamp and its text. The lines of a batch mostly share it.
	stamp []byte
	time  int64
	nanos int
}

func skipBlanks(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

// trimEnd drops the blanks and the line end that text ends with.
func trimEnd(text []byte) []byte {
	for len(text) > 0 {
		if c := text[len(text)-1]; c != '\n' && c != '\r' && c != ' ' && c != '\t' {
			break
		}
		text = text[:len(text)-1]
	}
	return text
}

// unescapedIndex returns the index of the first c that does not follow a backslash, or -1.
func unescapedIndex(text []byte, c byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], c)
		if at += i; i < 0 {
			return -1
		} else if at == 0 || text[at-1] != '\\' {
			return at
		}
	}
}

// unescape drops the backslash before any of the special characters, and keeps every other.
func unescape(text []byte, special string) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && bytes.IndexByte([]byte(special), text[i+1]) >= 0 {
			i++
		}
		out = append(out, text[i])
	}
	return out
}

// parse reads the line at the start of text, whose first line end is just before end. A string may go on past that.
// It returns how far it got.
func (p *parser) parse(text []byte, end int, line *Line) (at int, err error) {
	at = skipBlanks(text, 0)
	n := unescapedIndex(text[at:end], ' ')
	if n < 0 {
		return end, errors.New("missing fields")
	}
	line.Series, line.Fields = text[at:at+n], line.Fields[:0]
	for at = skipBlanks(text, at+n); ; at++ {
		start, escaped := at, false
		for ; at < len(text) && (text[at] > '=' && text[at] != '\\' || !endsKey(text, at, &escaped)); at++ {
		}
		if at == len(text) || text[at] != '=' || at == start {
			return at, errors.New("invalid field format: want key=value")
		}
		field := Field{Key: text[start:at]}
		if escaped {
			field.Key = unescape(field.Key, `,= "`)
		}
		field.Value, n, err = parseValue(text[at+1:])
		if at += 1 + n; err != nil {
			return at, fmt.Errorf("field %q: %w", gts.Excerpt(field.Key), err)
		}
		if line.Fields = append(line.Fields, field); at == len(text) || text[at] != ',' {
			break
		}
	}

	if at >= end {
		end = at + firstLine(text[at:])
	}
	stamp := trimEnd(text[skipBlanks(text, at):end])
	if len(stamp) == 0 {
		line.Time, line.Nanos = p.now, 0
		return end, nil
	} else if !bytes.Equal(stamp, p.stamp) {
		if p.time, p.nanos, err = p.parseTime(stamp); err != nil {
			p.stamp = p.stamp[:0]
			return end - 1, err
		}
		p.stamp = append(p.stamp[:0], stamp...)
	}
	line.Time, line.Nanos = p.time, p.nanos
	return end, nil
}

// endsKey reports whether the byte at an index, which is past the line's start, ends a field's key. It notes a backslash.
func endsKey(text []byte, at int, escaped *bool) bool {
	switch text[at] {
	case '\\':
		*escaped = true
	case '=', ',', ' ':
		return text[at-1] != '\\'
	case '\n':
		return true
	}
	return false
}

// parseTime returns the microsecond that a timestamp is in, and how many nanoseconds into it.
func (p *parser) parseTime(text []byte) (micros int64, nanos int, err error) {
	t, err := gts.ParseLong(text)
	unit := int64(p.precision)
	switch {
	case err != nil:
		return 0, 0, errors.New("bad timestamp: want one integer of at most 64 bits")
	case unit == 0 && t%1000 < 0:
		return t/1000 - 1, int(t%1000) + 1000, nil
	case unit == 0:
		return t / 1000, int(t % 1000), nil
	case t > math.MaxInt64/unit || t < math.MinInt64/unit:
		return 0, 0, errors.New("time outside range: is the precision right?")
	}
	return t * unit, 0, nil
}

func endsValue(text []byte, at int) bool {
	return at == len(text) || text[at] == ',' || text[at] == ' ' || text[at] == '\n' || text[at] == '\r'
}

// parseValue reads the value at the start of text, and returns its length.
func parseValue(text []byte) (gts.Value, int, error) {
	switch v, n := gts.LeadingNumber(text); {
	case n == 0:
	case v.Kind == gts.KindLong && n < len(text) && text[n] == 'i' && endsValue(text, n+1):
		return v, n + 1, nil
	case v.Kind == gts.KindDouble && endsValue(text, n):
		return v, n, nil
	case text[0] != '-' && endsValue(text, n): // a number without i is a float, and -0 is one of its own
		return gts.Double(float64(v.Bits)), n, nil
	}
	if len(text) > 0 && text[0] == '"' {
		return parseString(text)
	}
	n := 0
	for !endsValue(text, n) {
		n++
	}
	v, err := parseWord(string(text[:n]))
	return v, n, err
}

func parseWord(word string) (gts.Value, error) {
	switch word {
	case "":
		return gts.Value{}, errors.New("missing field value")
	case "t", "T", "true", "True", "TRUE":
		return gts.Bool(true), nil
	case "f", "F", "false", "False", "FALSE":
		return gts.Bool(false), nil
	}
	if suffix := word[len(word)-1]; suffix == 'i' || suffix == 'u' {
		v, err := strconv.ParseInt(word[:len(word)-1], 10, 64)
		if errors.Is(err, strconv.ErrRange) {
			return gts.Value{}, errors.New("value out of range: an integer must fit in a signed 64 bits")
		} else if err == nil && (suffix == 'i' || word[0] != '-') {
			return gts.Long(v), nil
		}
	} else if v, err := strconv.ParseFloat(word, 64); err == nil && len(bytes.Trim([]byte(word), "0123456789.eE+-")) == 0 {
		return gts.Double(v), nil
	}
	return gts.Value{}, errors.New(`invalid value: want a finite number, an integer such as 5i, a boolean or a "string"`)
}

func parseString(text []byte) (gts.Value, int, error) {
	// With every byte escaped, the longest value takes twice its length.
	at, limit := 1, min(len(text), 2*gts.MaxValueBytes+2)
	for ; at < limit && text[at] != '"'; at++ {
		if text[at] == '\\' && at+1 < limit {
			at++
		}
	}
	if at == len(text) {
		return gts.Value{}, at, errOpenString
	}
	value := unescape(text[1:at], `"\`)
	switch {
	case len(value) > gts.MaxValueBytes || at == limit:
		return gts.Value{}, at, fmt.Errorf("the string is not closed within the limit of %d bytes", gts.MaxValueBytes)
	case !endsValue(text, at+1):
		return gts.Value{}, at, errOpenString
	case !utf8.Valid(value):
		return gts.Value{}, at, errors.New("the string is not UTF-8")
	}
	return gts.Value{Kind: gts.KindString, Bytes: value}, at + 1, nil
}

// usualTags is how many tags ParseSeries makes room for at most before it has read them.
const usualTags = 32

// endOfPart returns where the measurement or the tag that starts at an index ends.
func endOfPart(text []byte, start int) int {
	if n := unescapedIndex(text[start:], ','); n >= 0 {
		return start + n
	}
	return len(text)
}

// ParseSeries reads a Line's Series.
func ParseSeries(text []byte) (measurement string, tags gts.Labels, err error) {
	if !utf8.Valid(text) {
		return "", nil, errors.New("the measurement or a tag is not UTF-8")
	}
	// One copy serves for every part that has no escape.
	whole := string(text)
	escaped := bytes.IndexByte(text, '\\') >= 0
	stringOf := func(start, end int, special string) string {
		if escaped {
			return string(unescape(text[start:end], special))
		}
		return whole[start:end]
	}

	end := endOfPart(text, 0)
	if end == 0 {
		return "", nil, errors.New("missing measurement")
	}
	measurement = stringOf(0, end, ", ")
	pairs := make([]gts.Label, 0, min(bytes.Count(text, []byte(",")), usualTags))
	for end < len(text) {
		start := end + 1
		end = endOfPart(text, start)
		part := text[start:end]
		n := unescapedIndex(part, '=')
		if n <= 0 || n == len(part)-1 || unescapedIndex(part[n+1:], '=') >= 0 {
			return "", nil, fmt.Errorf("invalid tag format %q: want key=value, neither empty", gts.Excerpt(part))
		}
		pairs = append(pairs, gts.Label{Key: stringOf(start, start+n, ",= "), Value: stringOf(start+n+1, end, ",= ")})
	}
	if tags = gts.NewLabels(pairs...); len(tags) < len(pairs) {
		return "", nil, errors.New("duplicate tags")
	}
	return measurement, tags, nil
}
