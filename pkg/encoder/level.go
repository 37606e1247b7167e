package encoder

import (
	"math"
	"math/bits"
)

// runUnit says how a number in a run maps to its level, a whole number that changes little from point to point.
// The values are part of the format.
type runUnit uint8

const (
	// unitNone is for a point that has no level.
	unitNone runUnit = 0
	// unitWhole is for a long or a boolean, which is its own level.
	unitWhole runUnit = 1
	// unitSingle is for a double that is a 32-bit float. Its level is that float's bits.
	unitSingle runUnit = 2
	// unitDecimal+n is for a double that is its level times 10⁻ⁿ, and unitBinary+n times 2⁻ⁿ.
	unitDecimal runUnit = 16
	unitBinary  runUnit = 32

	finestDecimal = 8
	finestBinary  = 31
	// plainBinary is the finest binary unit that is tried first. A finer one is more likely to be that of a 32-bit float.
	plainBinary = 10
	// largestLevel bounds the levels of scaled doubles, which must convert exactly.
	largestLevel = 1 << 50
)

func (u runUnit) isDecimal() bool { return u >= unitDecimal && u <= unitDecimal+finestDecimal }
func (u runUnit) isBinary() bool  { return u >= unitBinary && u <= unitBinary+finestBinary }

// isForDoubles reports whether the levels of u are those of doubles.
func (u runUnit) isForDoubles() bool { return u == unitSingle || u.isDecimal() || u.isBinary() }

// scale returns how many of a decimal or binary unit make 1.
func (u runUnit) scale() float64 {
	if u >= unitBinary {
		return float64(int64(1) << ((u - unitBinary) & 63))
	}
	return math.Pow10(int(u - unitDecimal))
}

// levelOf returns the level of a double's bits in a unit for doubles, if it has one.
func (u runUnit) levelOf(value uint64) (int64, bool) {
	v := math.Float64frombits(value)
	if u == unitSingle {
		single := float32(v)
		return int64(math.Float32bits(single)), float64(single) == v // which no NaN is
	}
	scale := u.scale()
	scaled := math.RoundToEven(v * scale)
	level := int64(scaled)
	return level, math.Abs(scaled) < largestLevel && math.Float64bits(float64(level)/scale) == value
}

// toValues replaces some levels with the bits of their values. It is the inverse of levelOf, and also takes unitWhole.
func (u runUnit) toValues(levels []uint64) {
	switch u {
	case unitWhole:
	case unitSingle:
		for i, level := range levels {
			levels[i] = math.Float64bits(float64(math.Float32frombits(uint32(level))))
		}
	default:
		scale := u.scale()
		for i, level := range levels {
			levels[i] = math.Float64bits(float64(int64(level)) / scale)
		}
	}
}

// unitFor returns a unit and the level in it for a double's bits, or unitNone. The unit is no coarser than that of the double
// before, if it is of the same sort, so that a series soon settles on one.
func unitFor(value uint64, before runUnit) (runUnit, int64) {
	places := binaryPlaces(value)
	binary := unitBinary + runUnit(min(places, finestBinary))
	if before.isBinary() {
		binary = max(binary, before)
	}
	if places <= plainBinary && !before.isDecimal() {
		if level, fits := binary.levelOf(value); fits {
			return binary, level
		}
	}
	if decimal, level := decimalUnitFor(value, before); decimal != unitNone {
		return decimal, level
	}
	if level, fits := unitSingle.levelOf(value); fits {
		return unitSingle, level
	}
	if level, fits := binary.levelOf(value); fits {
		return binary, level
	}
	return unitNone, 0
}

// decimalUnitFor is unitFor among the decimal units.
func decimalUnitFor(value uint64, before runUnit) (runUnit, int64) {
	coarsest := unitDecimal
	if before.isDecimal() {
		coarsest = before
	}
	// A large number has no level in the finest units.
	unit := unitDecimal + finestDecimal
	magnitude := math.Abs(math.Float64frombits(value))
	for unit > unitDecimal && magnitude*unit.scale() >= largestLevel {
		unit--
	}
	level, fits := unit.levelOf(value)
	if !fits {
		return unitNone, 0
	}
	for unit > coarsest && level%10 == 0 {
		unit--
		level /= 10
	}
	return unit, level
}

// binaryPlaces returns how many binary digits a normal double has after the point.
func binaryPlaces(value uint64) int {
	const mantissaBits, bias = 52, 1023
	if value == 0 {
		return 0
	}
	exponent := int(value>>mantissaBits&0x7ff) - bias
	zeros := bits.TrailingZeros64(value | 1<<mantissaBits)
	return max(0, mantissaBits-zeros-exponent)
}
