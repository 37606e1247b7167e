package prom

import (
	"encoding/binary"
	"errors"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weftdb/weft/pkg/gts"
)

// The numbers of the fields of a histogram, in both versions of remote write and in remote read.
const (
	countInteger  tag = 1
	countFloat    tag = 2
	sumNumber     tag = 3
	schemaNumber  tag = 4
	zeroThreshold tag = 5
	zeroInteger   tag = 6
	zeroFloat     tag = 7
	// Each side has three fields: its spans, its integer counts as differences, and its float counts.
	negativeSide tag = 8
	positiveSide tag = 11
	resetHint    tag = 14
	timeNumber   tag = 15
	customBounds tag = 16

	deltasOfSide tag = 1
	countsOfSide tag = 2
)

// maxHistogramBytes is more than the message of any histogram within Weft's limit on a value takes.
const maxHistogramBytes = 16 * gts.MaxValueBytes

// NextHistogram returns the time, in milliseconds, and the value of the next histogram of a series, which must have one more.
// The value is valid until the next call. The error says why it cannot be stored. If it is malformed, so is the write.
func (w *Write) NextHistogram(s *WriteSeries) (millis int64, v gts.Value, err error) {
	var message []byte
	for found := false; !found && len(s.unreadHistograms) > 0; {
		t, v, rest := w.next(s.unreadHistograms)
		message, s.unreadHistograms = v.bytes, rest
		found = t == w.histogramField()
	}
	if len(message) > maxHistogramBytes {
		return 0, v, errors.New("the histogram has too many buckets")
	}
	millis = w.readHistogram(message, &w.histogram)
	if v, err = w.histogram.Value(w.value); err == nil {
		w.value = v.Bytes
	}
	return millis, v, err
}

// readHistogram sets h, and returns its time. As in Prometheus, the type of its count says which of the other counts are read.
func (d *decoder) readHistogram(message []byte, h *gts.Histogram) (millis int64) {
	h.Clear()
	for t, v := range d.fields(message) {
		if t == countInteger*field+varint || t == countFloat*field+fixed64 {
			h.Count = v.number
			h.Float = t/field == countFloat
		}
	}
	zeroCount := zeroInteger*field + varint
	if h.Float {
		zeroCount = zeroFloat*field + fixed64
	}
	for t, v := range d.fields(message) {
		switch number := t / field; {
		case t == sumNumber*field+fixed64:
			h.Sum = math.Float64frombits(v.number)
		case t == schemaNumber*field+varint:
			h.Schema = int32(protowire.DecodeZigZag(v.number))
		case t == zeroThreshold*field+fixed64:
			h.ZeroThreshold = math.Float64frombits(v.number)
		case t == zeroCount:
			h.ZeroCount = v.number
		case t == resetHint*field+varint:
			h.Reset = gts.ResetHint(min(v.number, math.MaxUint8))
		case t == timeNumber*field+varint:
			millis = int64(v.number)
		case number == customBounds:
			d.doubles(t, v, func(bits uint64) { h.Bounds = append(h.Bounds, math.Float64frombits(bits)) })
		case number >= positiveSide:
			d.readSide(t-positiveSide*field, v, h.Float, &h.Positive)
		case number >= negativeSide:
			d.readSide(t-negativeSide*field, v, h.Float, &h.Negative)
		}
	}
	return millis
}

// readSide adds a field to one side's buckets. Its number counts from that of the side's spans.
func (d *decoder) readSide(t tag, v value, float bool, b *gts.Buckets) {
	switch {
	case t == delimited:
		var span gts.BucketSpan
		for t, v := range d.fields(v.bytes) {
			switch t {
			case 1*field + varint:
				span.Offset = int32(protowire.DecodeZigZag(v.number))
			case 2*field + varint:
				span.Length = uint32(v.number)
			}
		}
		b.Spans = append(b.Spans, span)
	case t/field == countsOfSide && float:
		d.doubles(t, v, func(bits uint64) { b.Counts = append(b.Counts, bits) })
	case t/field == deltasOfSide && !float:
		d.numbers(t, v, func(delta uint64) {
			count := uint64(protowire.DecodeZigZag(delta))
			if n := len(b.Counts); n > 0 {
				count += b.Counts[n-1]
			}
			b.Counts = append(b.Counts, count)
		})
	}
}

// doubles visits the bits of the doubles in one occurrence of a repeated field, packed or not.
func (d *decoder) doubles(t tag, v value, visit func(uint64)) {
	if t%field == fixed64 {
		visit(v.number)
	}
	if len(v.bytes)%8 != 0 {
		d.fail(errors.New("a list of doubles is cut short"))
		return
	}
	for packed := v.bytes; len(packed) > 0; packed = packed[8:] {
		visit(binary.LittleEndian.Uint64(packed))
	}
}

// appendHistogram appends the message of a histogram.
func appendHistogram(dst []byte, millis int64, h *gts.Histogram) []byte {
	if h.Float {
		dst = appendDouble(dst, countFloat, h.Count)
		dst = appendDouble(dst, zeroFloat, h.ZeroCount)
	} else {
		dst = appendNumber(dst, countInteger, int64(h.Count))
		dst = appendNumber(dst, zeroInteger, int64(h.ZeroCount))
	}
	dst = appendDouble(dst, sumNumber, math.Float64bits(h.Sum))
	dst = appendSigned(dst, schemaNumber, h.Schema)
	dst = appendDouble(dst, zeroThreshold, math.Float64bits(h.ZeroThreshold))
	dst = appendSide(dst, negativeSide, h.Float, h.Negative)
	dst = appendSide(dst, positiveSide, h.Float, h.Positive)
	dst = appendNumber(dst, resetHint, int64(h.Reset))
	dst = appendNumber(dst, timeNumber, millis)
	if len(h.Bounds) > 0 {
		dst = protowire.AppendVarint(dst, uint64(customBounds*field+delimited))
		dst = protowire.AppendVarint(dst, uint64(8*len(h.Bounds)))
	}
	for _, bound := range h.Bounds {
		dst = protowire.AppendFixed64(dst, math.Float64bits(bound))
	}
	return dst
}

func appendSide(dst []byte, side tag, float bool, b gts.Buckets) []byte {
	var room [256]byte
	for _, span := range b.Spans {
		dst = appendBytes(dst, side, appendNumber(appendSigned(room[:0], 1, span.Offset), 2, int64(span.Length)))
	}
	if len(b.Counts) == 0 {
		return dst
	}
	packed := room[:0]
	if float {
		for _, bits := range b.Counts {
			packed = protowire.AppendFixed64(packed, bits)
		}
		return appendBytes(dst, side+countsOfSide, packed)
	}
	for _, delta := range deltasOf(b.Counts) {
		packed = binary.AppendVarint(packed, delta)
	}
	return appendBytes(dst, side+deltasOfSide, packed)
}

func appendDouble(dst []byte, number tag, bits uint64) []byte {
	return protowire.AppendFixed64(append(dst, byte(number*field+fixed64)), bits)
}

func appendSigned(dst []byte, number tag, v int32) []byte {
	return appendNumber(dst, number, int64(protowire.EncodeZigZag(int64(v))))
}
