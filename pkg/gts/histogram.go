package gts

import (
	"errors"
	"fmt"
	"math"
)

// The schemas of a histogram.
const (
	// LowestSchema and HighestSchema bound the exponential ones, in which bucket i ends at 2^(i × 2^-schema).
	LowestSchema  = -4
	HighestSchema = 8
	// CustomSchema is that of a histogram that lists its bounds.
	CustomSchema = -53
)

// ResetHint is what a histogram's writer knew of a counter reset since the one before. The numbers are Prometheus's.
type ResetHint uint8

// The hints.
const (
	ResetUnknown ResetHint = iota
	ResetYes
	ResetNo
	ResetGauge // it is no counter
)

// Histogram is the fields of one of Prometheus's native histograms. Value makes a value of them, and Decode reads one.
type Histogram struct {
	// Float says that Count, ZeroCount and the counts of the buckets are the bits of doubles, rather than integers.
	Float  bool
	Reset  ResetHint
	Schema int32
	Count  uint64
	// Sum has StaleBits in a stale marker.
	Sum float64
	// ZeroCount counts the observations that are no further from zero than ZeroThreshold.
	ZeroCount          uint64
	ZeroThreshold      float64
	Positive, Negative Buckets
	// Bounds has, with CustomSchema, the upper bound of each positive bucket but the last, which has none.
	Bounds []float64
}

// Buckets is the buckets on one side of zero.
type Buckets struct {
	Spans []BucketSpan
	// Counts has the count of each bucket of the spans: its own, neither cumulative nor a difference.
	Counts []uint64
}

// BucketSpan is a run of buckets. Offset is the index of its first bucket or, after another span, how many lie between the two.
type BucketSpan struct {
	Offset int32
	Length uint32
}

// reset empties b and keeps its memory.
func (b *Buckets) reset() { *b = Buckets{Spans: b.Spans[:0], Counts: b.Counts[:0]} }

// Clear empties h and keeps its memory.
func (h *Histogram) Clear() {
	h.Positive.reset()
	h.Negative.reset()
	*h = Histogram{Positive: h.Positive, Negative: h.Negative, Bounds: h.Bounds[:0]}
}

// Value checks h by Prometheus's rules, and returns it as a value whose bytes are in the memory of buffer, if they fit.
// Its errors say what is wrong, and have no kind.
func (h *Histogram) Value(buffer []byte) (Value, error) {
	if err := h.check(); err != nil {
		return Value{}, fmt.Errorf("the histogram is not valid: %w", err)
	}
	encoded := h.appendBytes(buffer[:0])
	if len(encoded) > MaxValueBytes {
		return Value{}, fmt.Errorf("the histogram has %d bytes; the limit is %d", len(encoded), MaxValueBytes)
	}
	return Value{Kind: KindHistogram, Bytes: encoded}, nil
}

func (h *Histogram) check() error {
	if h.Reset > ResetGauge {
		return fmt.Errorf("there is no reset hint %d", h.Reset)
	}
	if err := h.Positive.checkSpans(); err != nil {
		return fmt.Errorf("its positive %w", err)
	}
	if err := h.Negative.checkSpans(); err != nil {
		return fmt.Errorf("its negative %w", err)
	}
	if err := h.checkSchema(); err != nil {
		return err
	}
	if h.Float {
		return h.checkFloatCounts()
	}
	return h.checkIntegerCounts()
}

// end returns the index that follows the last bucket.
func (b *Buckets) end() (index int64) {
	for _, span := range b.Spans {
		index += int64(span.Offset) + int64(span.Length)
	}
	return index
}

func (b *Buckets) checkSpans() error {
	var buckets int64
	for i, span := range b.Spans {
		if span.Offset == math.MinInt32 || (i > 0 && span.Offset < 0) {
			return fmt.Errorf("span %d has the offset %d", i+1, span.Offset)
		}
		buckets += int64(span.Length)
	}
	if buckets != int64(len(b.Counts)) {
		return fmt.Errorf("spans have %d buckets, and there are %d counts", buckets, len(b.Counts))
	}
	if b.end()-1 > math.MaxInt32 {
		return errors.New("spans reach past the highest index")
	}
	return nil
}

func (h *Histogram) checkSchema() error {
	switch {
	case h.Schema == CustomSchema:
		return h.checkBounds()
	case h.Schema < LowestSchema || h.Schema > HighestSchema:
		return fmt.Errorf("its schema is %d, and must be from %d to %d, or %d", h.Schema, LowestSchema, HighestSchema, CustomSchema)
	case len(h.Bounds) > 0:
		return fmt.Errorf("it has bounds, which need the schema %d", CustomSchema)
	}
	return nil
}

func (h *Histogram) checkBounds() error {
	for i, bound := range h.Bounds {
		if math.IsNaN(bound) || math.IsInf(bound, 1) || (i > 0 && bound <= h.Bounds[i-1]) {
			return errors.New("its bounds must rise, and be less than Infinity")
		}
	}
	hasZeroCount := h.ZeroCount != 0
	if h.Float {
		hasZeroCount = math.Float64frombits(h.ZeroCount) != 0
	}
	if hasZeroCount || h.ZeroThreshold != 0 || len(h.Negative.Spans) > 0 {
		return errors.New("with bounds it can have no zero bucket and no negative ones")
	}
	if spans := h.Positive.Spans; len(spans) > 0 && (spans[0].Offset < 0 || h.Positive.end() > int64(len(h.Bounds))+1) {
		return fmt.Errorf("its buckets lie outside its %d bounds", len(h.Bounds))
	}
	return nil
}

func (h *Histogram) checkFloatCounts() error {
	for _, counts := range h.AllCounts() {
		for _, bits := range counts {
			if math.Float64frombits(bits) < 0 {
				return errors.New("a count is negative")
			}
		}
	}
	return nil
}

func (h *Histogram) checkIntegerCounts() error {
	total := h.ZeroCount
	for _, counts := range [...][]uint64{h.Positive.Counts, h.Negative.Counts} {
		for _, count := range counts {
			total += count
			if count > math.MaxInt64 || total < count {
				return errors.New("a bucket's count is negative or too large")
			}
		}
	}
	// An observation of NaN is in no bucket, and makes the sum NaN.
	if total > h.Count || (total < h.Count && !math.IsNaN(h.Sum)) {
		return fmt.Errorf("its count is %d, and its buckets hold %d", h.Count, total)
	}
	return nil
}
