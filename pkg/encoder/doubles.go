package encoder

import (
	"math"
	"math/bits"
	"slices"
)

// Most measured doubles are whole numbers of some unit, or a rounding error away from one. A column of doubles is stored as those
// whole numbers, its levels, and beside them its corrections: each double's bits minus those that its level gives back.
// A correction is mostly 0, ±1 for 51.846000000000004, and large for NaN or -0, which thereby stay exact.
type doubleUnit struct {
	kind     unitKind
	exponent uint8
	// listed is the doubles of asListed.
	listed []int64
}

// unitKind says how a level gives a double.
type unitKind uint8

const (
	asBits           unitKind = iota // the level is its bits
	asDecimal                        // level / 10^exponent, as from parsing
	asDecimalProduct                 // level × 10^-exponent, as from scaling a reading
	asDecimal32                      // level / 10^exponent, rounded to a 32-bit float
	asFloat32                        // the level is the rank of a 32-bit float
	asBinary                         // level / 2^exponent
	asListed                         // the level is an index into a list
)

const (
	maxExponent = 18
	// A unit is written as one byte: its kind and, in the low unitShift bits, its exponent. asBinary takes the kinds above it too,
	// and asListed is listedByte.
	unitShift         = 5
	finestBinaryPower = 3<<unitShift - 1

	// unitSample is how many doubles the units are tried on.
	unitSample = 48
	// plainExponent is the most decimals that are taken without a look at other units.
	plainExponent = 3
)

func (u doubleUnit) append(dst []byte) []byte {
	if u.kind == asListed {
		return appendListed(append(dst, listedByte), u.listed)
	}
	return append(dst, byte(u.kind)<<unitShift+u.exponent)
}

// readDoubleUnit reads a unit, whose list may take buf's memory.
func readDoubleUnit(in *Cursor, buf *[]int64) doubleUnit {
	b := in.Byte()
	if b == listedByte {
		*buf = readListed(in, *buf)
		return doubleUnit{kind: asListed, listed: *buf}
	}
	kind := min(unitKind(b>>unitShift), asBinary)
	u := doubleUnit{kind: kind, exponent: b - byte(kind)<<unitShift}
	if kind != asBinary && u.exponent > maxExponent {
		in.Fail("bad decimal exponent")
	}
	return u
}

// scale returns how many levels make 1.
func (u doubleUnit) scale() float64 {
	if u.kind == asBinary {
		return math.Float64frombits(uint64(1023+int(u.exponent)) << 52)
	}
	return math.Pow10(int(u.exponent))
}

func fromDecimal(scaled int64, scale float64) int64 {
	return int64(math.Float64bits(float64(scaled) / scale))
}

// rank32 turns the bits of a 32-bit float into a number that rises with it, and back.
func rank32(raw int32) int32 { return raw ^ raw>>31&math.MaxInt32 }

// toDoubles replaces levels with the bits of their doubles.
func (u doubleUnit) toDoubles(column []int64) {
	scale := u.scale()
	switch u.kind {
	case asBits:
	case asListed:
		lookUp(column, u.listed)
	case asDecimal:
		for i, level := range column {
			column[i] = fromDecimal(level, scale)
		}
	case asDecimalProduct, asBinary:
		step := 1 / scale
		for i, level := range column {
			column[i] = int64(math.Float64bits(float64(level) * step))
		}
	case asDecimal32:
		for i, level := range column {
			column[i] = int64(math.Float64bits(float64(float32(float64(level) / scale))))
		}
	case asFloat32:
		for i, level := range column {
			column[i] = int64(math.Float64bits(float64(math.Float32frombits(uint32(rank32(int32(level)))))))
		}
	}
}

// toDouble returns the bits of one level's double.
func (u doubleUnit) toDouble(level int64) int64 {
	column := [1]int64{level}
	u.toDoubles(column[:])
	return column[0]
}

// split sets the levels and the corrections for the bits of doubles. One that has no level gets that of the one before,
// which costs least.
func (u doubleUnit) split(doubles, levels, corrections []int64) {
	var level int64
	switch u.kind {
	case asBits:
		copy(levels, doubles)
	case asListed:
		for i, raw := range doubles {
			index, _ := slices.BinarySearchFunc(u.listed, raw, compareDoubles)
			levels[i] = int64(index)
		}
	case asFloat32:
		for i, raw := range doubles {
			if v := math.Float64frombits(uint64(raw)); math.Abs(v) <= math.MaxFloat32 {
				level = int64(rank32(int32(math.Float32bits(float32(v)))))
			}
			levels[i] = level
		}
	default:
		scale := u.scale()
		for i, raw := range doubles {
			if product := math.RoundToEven(math.Float64frombits(uint64(raw)) * scale); math.Abs(product) < 1<<62 {
				level = int64(product)
			}
			levels[i] = level
		}
	}
	copy(corrections, levels)
	u.toDoubles(corrections)
	for i, raw := range doubles {
		corrections[i] = raw - corrections[i]
	}
}

// unitChooser tries units on a sample of a column.
type unitChooser struct {
	sample, levels, corrections []int64

	best doubleUnit
	// least is about how many bits the sample takes in the best unit.
	least int

	lister lister
}

// choose returns the unit in which the bits of some doubles take the least room.
func (c *unitChooser) choose(doubles []int64) doubleUnit {
	c.takeSample(doubles)
	if exponent, ok := c.plainDecimals(); ok {
		return doubleUnit{kind: asDecimal, exponent: exponent}
	}

	c.tryUnits()
	if len(doubles) >= fewestListed && c.sampleRepeats() {
		if listed, ok := c.lister.list(doubles, c.least/len(c.sample)); ok {
			return doubleUnit{kind: asListed, listed: listed}
		}
	}
	return c.best
}

// takeSample takes one double from each stretch of a column: the first, if any, that differs from the one taken before.
// A column that is mostly 0 would otherwise look like one of whole numbers.
func (c *unitChooser) takeSample(doubles []int64) {
	c.sample = append(c.sample[:0], doubles[0])
	stride := len(doubles)/unitSample | 1
	for start := 1; start < len(doubles); start += stride {
		for _, raw := range doubles[start:min(start+stride, len(doubles))] {
			if raw != c.sample[len(c.sample)-1] {
				c.sample = append(c.sample, raw)
				break
			}
		}
	}
}

// sampleRepeats reports whether the sample has a double twice. It spoils the sample, but for its length.
func (c *unitChooser) sampleRepeats() bool {
	slices.Sort(c.sample)
	return len(slices.Compact(c.sample)) < len(c.sample)
}

// tryUnits sets c.best and c.least.
func (c *unitChooser) tryUnits() {
	c.levels, c.corrections = sized(c.levels, len(c.sample)), sized(c.corrections, len(c.sample))
	c.least = math.MaxInt
	narrow, binaryPower := c.survey()
	if binaryPower <= finestBinaryPower {
		c.try(doubleUnit{kind: asBinary, exponent: uint8(binaryPower)})
	}
	if narrow {
		c.try(doubleUnit{kind: asFloat32})
		c.tryDecimals(asDecimal32)
		return
	}
	c.try(doubleUnit{kind: asBits})
	c.tryDecimals(asDecimal)
	if c.best.kind == asDecimal {
		c.try(doubleUnit{kind: asDecimalProduct, exponent: c.best.exponent})
	}
}

// plainDecimals returns how many decimals the sample has, if those are few and it is exact with them.
func (c *unitChooser) plainDecimals() (exponent uint8, ok bool) {
	scale := 1.0
	for _, raw := range c.sample {
		for {
			level := math.RoundToEven(math.Float64frombits(uint64(raw)) * scale)
			if math.Abs(level) < 1<<40 && fromDecimal(int64(level), scale) == raw {
				break
			}
			if exponent == plainExponent {
				return 0, false
			}
			exponent++
			scale *= 10
		}
	}
	return exponent, true
}

// survey reports whether all numbers of the sample are 32-bit floats, and how many binary places they have.
func (c *unitChooser) survey() (narrow bool, binaryPower int) {
	narrow = true
	for _, raw := range c.sample {
		v := math.Float64frombits(uint64(raw))
		if v == 0 || math.IsNaN(v) || math.IsInf(v, 0) {
			continue
		}
		narrow = narrow && float64(float32(v)) == v
		lowestBit := int(raw>>52&0x7ff) - 1075 + bits.TrailingZeros64(uint64(raw)|1<<52)
		binaryPower = max(binaryPower, -lowestBit)
	}
	return narrow, binaryPower
}

// tryDecimals tries ever more decimals, until the levels alone take more than the best unit so far.
func (c *unitChooser) tryDecimals(kind unitKind) {
	for exponent := range uint8(maxExponent + 1) {
		if c.try(doubleUnit{kind: kind, exponent: exponent}) >= c.least {
			return
		}
	}
}

// try makes a unit the best if it is, and returns about how many bits the sample's levels take in it.
func (c *unitChooser) try(u doubleUnit) (levelBits int) {
	u.split(c.sample, c.levels, c.corrections)
	correctionBits := 0
	var previous int64
	for i, level := range c.levels {
		levelBits += bits.Len64(zigzag(level - previous))
		correctionBits += bits.Len64(zigzag(c.corrections[i]))
		previous = level
	}
	if levelBits+correctionBits < c.least {
		c.best = u
		c.least = levelBits + correctionBits
	}
	return levelBits
}
