package opentsdb

import (
	"bytes"
	"encoding/json"

	"github.com/weftdb/weft/pkg/gts"
)

// Nearly every client writes points in plain JSON, and repeats their names byte for byte. Such a point is only cut into its
// parts here. Whatever is lenient, unusual or wrong is left to encoding/json, which alone decides what that means.

// Plain is a point that is strict JSON and has each of its four fields once, with a whole number for a timestamp and a number,
// perhaps quoted, for a value. Its slices are valid until the next point.
type Plain struct {
	// Metric and Tags are as they were written, with their quotes and braces. Equal texts are equal names.
	Metric, Tags []byte

	timestamp int64
	value     []byte
	text      []byte
}

// Point returns the time and the value, or false if Datapoint.Point would refuse them.
func (p *Plain) Point() (point gts.Point, ok bool) {
	var refusal *Refusal
	point.Value, refusal = ParseValue(p.value)
	if refusal != nil {
		return point, false
	}
	point.Time, refusal = TimeOf(p.timestamp)
	return point, refusal == nil
}

// Datapoint decodes all of the point.
func (p *Plain) Datapoint() (*Datapoint, error) {
	d := new(Datapoint)
	return d, json.Unmarshal(p.text, d)
}

// The functions below take text from an index on, and return the index after what they have read, or notPlain.
// Given notPlain they return it.
const notPlain = -1

// The fields of a point, as bits.
const (
	hasMetric = 1 << iota
	hasTimestamp
	hasValue
	hasTags
	hasAll = 1<<iota - 1
)

// read reads a point. p.Tags must be empty, or those of an earlier one.
func (p *Plain) read(text []byte, at int) int {
	start := skipSpace(text, at)
	at = expect(text, start, '{')
	seen := 0
	for at != notPlain {
		var field int
		field, at = p.readField(text, skipSpace(text, at))
		if at == notPlain || seen&field != 0 {
			break
		}
		seen |= field
		at = skipSpace(text, at)
		if end := expect(text, at, '}'); end != notPlain && seen == hasAll {
			p.text = text[start:end]
			return end
		}
		at = expect(text, at, ',')
	}
	return notPlain
}

// readField reads a key and its value. It returns 0 for a field that points do not have.
func (p *Plain) readField(text []byte, at int) (field, end int) {
	switch rest := text[at:]; {
	case startsWith(rest, `"metric"`):
		start := skipColon(text, at+len(`"metric"`))
		end = skipString(text, start)
		if end != notPlain {
			p.Metric = text[start:end]
		}
		return hasMetric, end
	case startsWith(rest, `"timestamp"`):
		return hasTimestamp, p.readTimestamp(text, skipColon(text, at+len(`"timestamp"`)))
	case startsWith(rest, `"value"`):
		return hasValue, p.readValue(text, skipColon(text, at+len(`"value"`)))
	case startsWith(rest, `"tags"`):
		return hasTags, p.readTags(text, skipColon(text, at+len(`"tags"`)))
	}
	end = skipString(text, at)
	if end == notPlain || mayNameField(text[at+1:end-1]) {
		return 0, notPlain
	}
	return 0, skipScalar(text, skipColon(text, end))
}

// mayNameField reports whether encoding/json, which ignores case, could take a key as it was written for a point's.
func mayNameField(key []byte) bool {
	for _, field := range [...]string{"metric", "timestamp", "value", "tags"} {
		if bytes.EqualFold(key, []byte(field)) {
			return true
		}
	}
	return bytes.IndexByte(key, '\\') >= 0
}

func (p *Plain) readTimestamp(text []byte, at int) int {
	quoted := expect(text, at, '"') != notPlain
	if quoted {
		at++
	}
	if at == notPlain || expect(text, at, '0') != notPlain {
		return notPlain
	}
	var digits int
	p.timestamp, digits = gts.LeadingDigits(text[at:])
	switch {
	case digits == 0:
		return notPlain
	case quoted:
		return expect(text, at+digits, '"')
	}
	return at + digits
}

func (p *Plain) readValue(text []byte, at int) int {
	quoted := expect(text, at, '"') != notPlain
	if quoted {
		at++
	}
	end := skipNumber(text, at)
	if end == notPlain {
		return notPlain
	}
	p.value = text[at:end]
	if quoted {
		return expect(text, end, '"')
	}
	return end
}

func (p *Plain) readTags(text []byte, start int) int {
	if start != notPlain && len(p.Tags) > 0 && bytes.HasPrefix(text[start:], p.Tags) {
		return start + len(p.Tags)
	}
	for at := expect(text, start, '{'); at != notPlain; at = expect(text, at, ',') {
		at = skipString(text, skipSpace(text, at))
		at = skipScalar(text, skipColon(text, at))
		at = skipSpace(text, at)
		if end := expect(text, at, '}'); end != notPlain {
			p.Tags = text[start:end]
			return end
		}
	}
	return notPlain
}

func startsWith(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func expect(text []byte, at int, c byte) int {
	if uint(at) < uint(len(text)) && text[at] == c {
		return at + 1
	}
	return notPlain
}

func skipSpace(text []byte, at int) int {
	for uint(at) < uint(len(text)) && text[at] <= ' ' && 1<<text[at]&uint64(1<<' '|1<<'\n'|1<<'\t'|1<<'\r') != 0 {
		at++
	}
	return at
}

func skipColon(text []byte, at int) int {
	return skipSpace(text, expect(text, skipSpace(text, at), ':'))
}

// skipScalar passes over a string or a number.
func skipScalar(text []byte, at int) int {
	if expect(text, at, '"') != notPlain {
		return skipString(text, at)
	}
	return skipNumber(text, at)
}

func skipString(text []byte, start int) int {
	at := expect(text, start, '"')
	if at == notPlain {
		return notPlain
	}
	escaped := false
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c > '"' && c != '\\':
		case c == '\\':
			escaped = true
			at++
		case c < ' ', c == '"' && escaped && !json.Valid(text[start:at+1]):
			return notPlain
		case c == '"':
			return at + 1
		}
	}
	return notPlain
}

func skipNumber(text []byte, at int) int {
	if expect(text, at, '-') != notPlain {
		at++
	}
	if expect(text, at, '0') != notPlain {
		at++
	} else {
		at = skipDigits(text, at)
	}
	if expect(text, at, '.') != notPlain {
		at = skipDigits(text, at+1)
	}
	if expect(text, at, 'e') == notPlain && expect(text, at, 'E') == notPlain {
		return at
	}
	at++
	if expect(text, at, '+') != notPlain || expect(text, at, '-') != notPlain {
		at++
	}
	return skipDigits(text, at)
}

// skipDigits passes over one digit or more.
func skipDigits(text []byte, start int) int {
	at := start
	for uint(at) < uint(len(text)) && text[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return notPlain
	}
	return at
}
