package gts

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// HistogramPrefix starts the text of a histogram, which is one word:
//
//	H:count=9;sum=18.4;schema=0;zero=2;threshold=0.001;positive=0(1,2)1(3,1);reset=gauge
//
// Each span is its offset, and its counts in brackets. Counts are doubles if count is written as one.
// A field that is left out is zero or empty.
const HistogramPrefix = "H:"

func resetNames() []string { return []string{"unknown", "yes", "no", "gauge"} }

// appendHistogramText appends the text of a histogram's bytes. For bytes that are none it appends a word that no parser takes.
func appendHistogramText(dst, encoded []byte) []byte {
	dst = append(dst, HistogramPrefix...)
	var h Histogram
	if h.Decode(encoded) != nil {
		return append(dst, "damaged"...)
	}
	dst = h.appendCount(append(dst, "count="...), h.Count)
	dst = appendExactDouble(append(dst, ";sum="...), h.Sum)
	dst = strconv.AppendInt(append(dst, ";schema="...), int64(h.Schema), 10)
	if h.ZeroCount != 0 {
		dst = h.appendCount(append(dst, ";zero="...), h.ZeroCount)
	}
	if math.Float64bits(h.ZeroThreshold) != 0 {
		dst = appendExactDouble(append(dst, ";threshold="...), h.ZeroThreshold)
	}
	before := ";bounds="
	for _, bound := range h.Bounds {
		dst = appendExactDouble(append(dst, before...), bound)
		before = ","
	}
	dst = h.appendBuckets(dst, ";positive=", h.Positive)
	dst = h.appendBuckets(dst, ";negative=", h.Negative)
	if h.Reset != ResetUnknown {
		dst = append(append(dst, ";reset="...), resetNames()[h.Reset]...)
	}
	return dst
}

func (h *Histogram) appendCount(dst []byte, count uint64) []byte {
	if h.Float {
		return appendExactDouble(dst, math.Float64frombits(count))
	}
	return strconv.AppendUint(dst, count, 10)
}

func (h *Histogram) appendBuckets(dst []byte, field string, b Buckets) []byte {
	if len(b.Spans) > 0 {
		dst = append(dst, field...)
	}
	for _, span := range b.Spans {
		dst = append(strconv.AppendInt(dst, int64(span.Offset), 10), '(')
		for i, count := range b.Counts[:span.Length] {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = h.appendCount(dst, count)
		}
		dst = append(dst, ')')
		b.Counts = b.Counts[span.Length:]
	}
	return dst
}

// ParseHistogram reads the text of a histogram, with its prefix.
func ParseHistogram(text []byte) (Value, error) {
	fields, ok := bytes.CutPrefix(text, []byte(HistogramPrefix+"count="))
	if !ok {
		return Value{}, errors.New("a histogram starts with " + HistogramPrefix + "count=")
	}
	count, _, _ := cut(fields, ';')
	h := Histogram{Float: !allDigits(count)}
	var seen []string
	for field := range bytes.SplitSeq(text[len(HistogramPrefix):], []byte(";")) {
		name, content, _ := cut(field, '=')
		if slices.Contains(seen, string(name)) {
			return Value{}, fmt.Errorf("the histogram has %s twice", name)
		}
		seen = append(seen, string(name))
		if err := h.parseField(string(name), content); err != nil {
			return Value{}, fmt.Errorf("the histogram's field %q: %w", Excerpt(name), err)
		}
	}
	return h.Value(nil)
}

func (h *Histogram) parseField(name string, text []byte) (err error) {
	switch name {
	case "count":
		h.Count, err = h.parseCount(text)
	case "sum":
		h.Sum, err = parseExactDouble(text)
	case "schema":
		h.Schema, err = parseInt32(text)
	case "zero":
		h.ZeroCount, err = h.parseCount(text)
	case "threshold":
		h.ZeroThreshold, err = parseExactDouble(text)
	case "bounds":
		h.Bounds, err = appendParsed(nil, text, parseExactDouble)
	case "positive":
		h.Positive, err = h.parseBuckets(text)
	case "negative":
		h.Negative, err = h.parseBuckets(text)
	case "reset":
		hint := slices.Index(resetNames(), string(text))
		if hint < 0 {
			return errors.New("it must be unknown, yes, no or gauge")
		}
		h.Reset = ResetHint(hint)
	default:
		return errors.New("the fields are count, sum, schema, zero, threshold, bounds, positive, negative and reset")
	}
	return err
}

func (h *Histogram) parseBuckets(text []byte) (b Buckets, err error) {
	for len(text) > 0 {
		offset, rest, _ := cut(text, '(')
		end := closingBracket(rest)
		if end < 0 {
			return b, errors.New("a span is its offset and its counts in brackets, such as -2(5,1)")
		}
		var span BucketSpan
		if span.Offset, err = parseInt32(offset); err != nil {
			return b, err
		}
		before := len(b.Counts)
		if b.Counts, err = appendParsed(b.Counts, rest[:end], h.parseCount); err != nil {
			return b, err
		}
		span.Length = uint32(len(b.Counts) - before)
		b.Spans = append(b.Spans, span)
		text = rest[end+1:]
	}
	return b, nil
}

// closingBracket returns the index of the first ) that closes no ( of text, such as that of a NaN's bits, or -1.
func closingBracket(text []byte) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return i
		case c == ')':
			depth--
		}
	}
	return -1
}

// appendParsed appends the items of a list with commas, which may be empty.
func appendParsed[T any](dst []T, list []byte, parse func([]byte) (T, error)) ([]T, error) {
	if len(list) == 0 {
		return dst, nil
	}
	for text := range bytes.SplitSeq(list, []byte(",")) {
		item, err := parse(text)
		if err != nil {
			return nil, err
		}
		dst = append(dst, item)
	}
	return dst, nil
}

func (h *Histogram) parseCount(text []byte) (uint64, error) {
	if h.Float {
		count, err := parseExactDouble(text)
		return math.Float64bits(count), err
	}
	count, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a count; for fractions, write count with a decimal point", Excerpt(text))
	}
	return count, nil
}

func parseInt32(text []byte) (int32, error) {
	v, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not an integer of 32 bits", Excerpt(text))
	}
	return int32(v), nil
}
