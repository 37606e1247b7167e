package gts

import (
	"encoding/binary"
	"errors"
	"math"
)

// The bytes of a histogram are its sum, its layout, and its counts. docs/formats.md gives them.
const (
	sumBytes = 8
	// floatCounts is in the layout's first byte, beside the reset hint.
	floatCounts = 4
)

func appendFloat(dst []byte, v float64) []byte {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(v))
}

func (h *Histogram) appendBytes(dst []byte) []byte {
	dst = h.AppendLayout(appendFloat(dst, h.Sum))
	for _, counts := range h.AllCounts() {
		dst = appendCounts(dst, counts, h.Float)
	}
	return dst
}

// AllCounts returns every count of h, in the order of its bytes.
func (h *Histogram) AllCounts() [3][]uint64 {
	return [...][]uint64{{h.Count, h.ZeroCount}, h.Positive.Counts, h.Negative.Counts}
}

// AppendLayout appends the part of h's bytes that is neither its sum nor a count.
func (h *Histogram) AppendLayout(dst []byte) []byte {
	flags := byte(h.Reset)
	if h.Float {
		flags |= floatCounts
	}
	dst = append(dst, flags, byte(h.Schema))
	dst = appendFloat(dst, h.ZeroThreshold)
	dst = binary.AppendUvarint(dst, uint64(len(h.Bounds)))
	for _, bound := range h.Bounds {
		dst = appendFloat(dst, bound)
	}
	for _, spans := range [...][]BucketSpan{h.Positive.Spans, h.Negative.Spans} {
		dst = binary.AppendUvarint(dst, uint64(len(spans)))
		for _, span := range spans {
			dst = binary.AppendVarint(dst, int64(span.Offset))
			dst = binary.AppendUvarint(dst, uint64(span.Length))
		}
	}
	return dst
}

func appendCounts[T int64 | uint64](dst []byte, counts []T, float bool) []byte {
	for _, count := range counts {
		if float {
			dst = binary.BigEndian.AppendUint64(dst, uint64(count))
		} else {
			dst = binary.AppendUvarint(dst, uint64(count))
		}
	}
	return dst
}

// AppendHistogram appends the bytes of a histogram, given the bits of its sum, what AppendLayout wrote, and all its counts.
// It checks nothing. The layout must not be empty.
func AppendHistogram(dst []byte, sum uint64, layout []byte, counts []int64) []byte {
	dst = append(binary.BigEndian.AppendUint64(dst, sum), layout...)
	return appendCounts(dst, counts, layout[0]&floatCounts != 0)
}

// Decode sets h, in its own memory, to the histogram that a value's bytes hold. It refuses any that Value would not have made.
func (h *Histogram) Decode(encoded []byte) error {
	h.Clear()
	in := histogramReader{rest: encoded}
	h.Sum = in.float()
	flags := in.take(1)
	h.Reset, h.Float = ResetHint(flags&^floatCounts), flags&floatCounts != 0
	h.Schema = int32(int8(in.take(1)))
	h.ZeroThreshold = in.float()
	for range in.length() {
		h.Bounds = append(h.Bounds, in.float())
	}
	in.spans(&h.Positive)
	in.spans(&h.Negative)
	h.Count = in.count(h.Float)
	h.ZeroCount = in.count(h.Float)
	in.counts(&h.Positive, h.Float)
	in.counts(&h.Negative, h.Float)
	if in.failed || len(in.rest) > 0 {
		return errors.New("the bytes are not those of a histogram")
	}
	return h.check()
}

// isStaleHistogram reports whether the bytes of a histogram have a stale marker for its sum.
func isStaleHistogram(encoded []byte) bool {
	return len(encoded) >= sumBytes && binary.BigEndian.Uint64(encoded) == StaleBits
}

// histogramReader returns zeros once it has failed.
type histogramReader struct {
	rest   []byte
	failed bool
}

func (r *histogramReader) fail() uint64 {
	*r = histogramReader{failed: true}
	return 0
}

// take reads a big-endian integer of n bytes.
func (r *histogramReader) take(n int) (v uint64) {
	if len(r.rest) < n {
		return r.fail()
	}
	for _, b := range r.rest[:n] {
		v = v<<8 | uint64(b)
	}
	r.rest = r.rest[n:]
	return v
}

func (r *histogramReader) float() float64 { return math.Float64frombits(r.take(8)) }

// uvarint reads one that is in its shortest form, and no greater than most.
func (r *histogramReader) uvarint(most uint64) uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || (n > 1 && r.rest[n-1] == 0) || v > most {
		return r.fail()
	}
	r.rest = r.rest[n:]
	return v
}

// length reads how many there are of something that takes a byte or more of the rest.
func (r *histogramReader) length() uint64 { return r.uvarint(uint64(len(r.rest))) }

func (r *histogramReader) count(float bool) uint64 {
	if float {
		return r.take(8)
	}
	return r.uvarint(math.MaxUint64)
}

func (r *histogramReader) spans(b *Buckets) {
	for range r.length() {
		zigzag := uint32(r.uvarint(math.MaxUint32))
		offset := int32(zigzag>>1) ^ -int32(zigzag&1)
		b.Spans = append(b.Spans, BucketSpan{Offset: offset, Length: uint32(r.length())})
	}
}

func (r *histogramReader) counts(b *Buckets, float bool) {
	for _, span := range b.Spans {
		for i := uint32(0); i < span.Length && !r.failed; i++ {
			b.Counts = append(b.Counts, r.count(float))
		}
	}
}
