package encoder

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/weftdb/weft/pkg/gts"
)

// Summary describes a block whose values are all longs, or all doubles and none of them NaN.
type Summary struct {
	Count int
	// These are exact. Of equal values, such as 0 and -0, Least and Greatest are the earliest.
	First, Last, Least, Greatest gts.Value
	// Sum is right but for rounding, in which it may differ from a sum of the decoded values.
	Sum float64
	// Resets counts the values that are less than the one before, as that of a counter is after a restart.
	Resets int
}

const (
	// FewestSummarized is the size of block from which a summary is stored. A smaller one is decoded about as fast as it is found.
	FewestSummarized = 256

	// A stored summary starts with one of these, plus summaryForms times its resets.
	noSummary    = 0
	sumOfLevels  = 1
	sumAsDouble  = 2
	summaryForms = 3

	// sumTolerance is by how much of itself the sum of the levels may differ from that of the values, to be stored in its place.
	sumTolerance = 0x1p-46
)

// tally is a summary that names its values by their indexes.
type tally struct {
	least, greatest, resets int
	sum                     float64
}

// tallyOf returns the tally of a block's values, which are all of one kind, if they have one.
func tallyOf(kind gts.Kind, values []int64) (t tally, ok bool) {
	switch kind {
	case gts.KindLong:
		return tallyNumbers(values), true
	case gts.KindDouble:
		doubles := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
		t = tallyNumbers(doubles)
		if math.IsNaN(t.sum) { // which infinities of both signs make it too
			for _, v := range doubles {
				if math.IsNaN(v) {
					return tally{}, false
				}
			}
		}
		return t, true
	default:
		return tally{}, false
	}
}

func tallyNumbers[T int64 | float64](values []T) (t tally) {
	least, greatest, previous := values[0], values[0], values[0]
	for i, v := range values {
		if v < least {
			least, t.least = v, i
		}
		if v > greatest {
			greatest, t.greatest = v, i
		}
		fell := 0
		if v < previous {
			fell = 1
		}
		t.resets += fell
		t.sum += float64(v)
		previous = v
	}
	return t
}

// Summarize returns the summary of some points, if they have one.
func Summarize(ps *gts.Points) (Summary, bool) {
	if ps.Len() == 0 {
		return Summary{}, false
	}
	kind := ps.Shapes[0].Kind()
	for _, shape := range ps.Shapes {
		if shape.Kind() != kind {
			return Summary{}, false
		}
	}
	t, ok := tallyOf(kind, ps.Longs())
	if !ok {
		return Summary{}, false
	}
	value := func(i int) gts.Value { return gts.Value{Kind: kind, Bits: ps.Values[i]} }
	return Summary{
		Count: ps.Len(), First: value(0), Last: value(ps.Len() - 1), Least: value(t.least), Greatest: value(t.greatest),
		Sum: t.sum, Resets: t.resets,
	}, true
}

// numberCoding says how the values of a cell that holds one kind of number follow from their levels. A long is its own level.
type numberCoding struct {
	kind gts.Kind
	unit doubleUnit
	// corrected says that there are corrections other than 0.
	corrected bool
}

func (n numberCoding) sum(levels int64) float64 {
	if n.kind == gts.KindLong {
		return float64(levels)
	}
	return float64(levels) / n.unit.scale()
}

// appendSummary appends that of a block. Its values are stored as their levels, counted from that of the first.
func (n numberCoding) appendSummary(dst []byte, values, levels, corrections []int64) []byte {
	t, ok := tallyOf(n.kind, values)
	if !ok {
		return append(dst, noSummary)
	}
	var total int64
	for _, level := range levels {
		total += level
	}
	form := sumAsDouble
	if !math.IsInf(t.sum, 0) && math.Abs(n.sum(total)-t.sum) <= sumTolerance*math.Abs(t.sum) {
		form = sumOfLevels
	}
	dst = binary.AppendUvarint(dst, uint64(form+summaryForms*t.resets))

	var from int64
	for _, i := range [...]int{0, len(values) - 1, t.least, t.greatest} {
		dst = binary.AppendVarint(dst, levels[i]-from)
		if n.corrected {
			dst = binary.AppendVarint(dst, corrections[i])
		}
		from = levels[0]
	}
	if form == sumAsDouble {
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(t.sum))
	}
	return binary.AppendVarint(dst, total-int64(len(levels))*levels[0])
}

// readSummary reads what appendSummary wrote for a block of so many points.
func (n numberCoding) readSummary(in *Cursor, points int) (Summary, bool) {
	first := in.Count(summaryForms * points)
	if first%summaryForms == noSummary {
		return Summary{}, false
	}
	s := Summary{Count: points, Resets: first / summaryForms}
	var firstLevel int64
	for i, value := range [...]*gts.Value{&s.First, &s.Last, &s.Least, &s.Greatest} {
		raw := firstLevel + in.Varint()
		if i == 0 {
			firstLevel = raw
		}
		if n.kind == gts.KindDouble {
			raw = n.unit.toDouble(raw)
		}
		if n.corrected {
			raw += in.Varint()
		}
		*value = gts.Value{Kind: n.kind, Bits: uint64(raw)}
	}
	if first%summaryForms == sumAsDouble {
		s.Sum = math.Float64frombits(in.Uint64())
	} else {
		s.Sum = n.sum(in.Varint() + int64(points)*firstLevel)
	}
	return s, true
}
