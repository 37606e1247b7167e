package opentsdb

import (
	"bytes"
	"fmt"

	"github.com/weftdb/weft/pkg/gts"
)

// Line is a point as telnet's put and the files of tsdb import write it: metric timestamp value k=v k=v.
type Line struct {
	// Metric and Tags are as they were written. Tags is for ParseTags.
	Metric, Tags []byte
	gts.Point
}

// Word returns the first word of text, and what follows the blanks after it.
func Word(text []byte) (word, rest []byte) {
	text = skipBlanks(text)
	for i, c := range text {
		if isBlank(c) {
			return text[:i], skipBlanks(text[i:])
		}
	}
	return text, nil
}

func isBlank(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t') }

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// Parse reads a line without its end.
func (l *Line) Parse(text []byte) (refusal *Refusal) {
	var stamp, value []byte
	l.Metric, text = Word(text)
	stamp, text = Word(text)
	value, l.Tags = Word(text)
	if len(l.Tags) == 0 {
		return Illegal("not enough arguments: want metric, timestamp, value and at least one tag")
	}
	l.Time, refusal = parseTimestamp(stamp)
	if refusal != nil {
		return refusal
	}
	l.Value, refusal = ParseValue(value)
	return refusal
}

func parseTimestamp(text []byte) (int64, *Refusal) {
	whole, fraction, dotted := bytes.Cut(text, []byte("."))
	timestamp, err := gts.ParseLong(whole)
	micros, ok := microsOf(fraction)
	if err != nil || !ok || (dotted && timestamp >= firstMillis) {
		reason := fmt.Sprintf("the timestamp %q is neither seconds nor milliseconds", gts.Excerpt(text))
		return 0, &Refusal{Class: "invalid value", Reason: reason}
	}
	t, refusal := TimeOf(timestamp)
	return t + micros, refusal
}

// microsOf reads the digits of a fraction of a second, and cuts it to microseconds.
func microsOf(fraction []byte) (micros int64, ok bool) {
	unit := int64(1e6)
	for _, c := range fraction {
		if c-'0' > 9 {
			return 0, false
		}
		unit /= 10
		micros += int64(c-'0') * unit
	}
	return micros, true
}

// ParseTags reads a Line's Tags.
func ParseTags(text []byte) (gts.Labels, *Refusal) {
	var pairs []gts.Label
	for len(text) > 0 {
		var pair []byte
		pair, text = Word(text)
		key, value, _ := bytes.Cut(pair, []byte("="))
		if len(key) == 0 || len(value) == 0 {
			return nil, Illegal("invalid tag: %q; want key=value", gts.Excerpt(pair))
		}
		pairs = append(pairs, gts.Label{Key: string(key), Value: string(value)})
	}
	tags := gts.NewLabels(append([]gts.Label(nil), pairs...)...)
	if !tags.Includes(pairs) {
		return nil, Illegal("duplicate tag: one key has two values")
	}
	return tags, nil
}

// MaxLineErrors is how many bad lines a LinesReply names.
const MaxLineErrors = 10_000

// LinesReply answers a body of such lines. The good ones are durable.
type LinesReply struct {
	Success int         `json:"success"`
	Failed  int         `json:"failed"`
	Errors  []LineError `json:"errors"`
	// OverLimit is set if points of new series were dropped for the app's limit.
	OverLimit string `json:"overLimit,omitempty"`
}

// LineError is a line that was not stored. Lines count from 1.
type LineError struct {
	Line  int    `json:"line"`
	Error string `json:"error"`
}
