package wrapper

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/weftdb/weft/pkg/gts"
)

// A point's first byte.
const (
	hasPlace = 0x80

	timeMask         = 0x60
	timeFromPrevious = 0x00
	timeIsBase       = 0x20
	timeFromBase     = 0x40
	timeWhole        = 0x60

	typeMask   = 0x18
	typeBool   = 0x00
	typeLong   = 0x08
	typeDouble = 0x10
	typeText   = 0x18

	formMask   = 0x07
	isTrue     = 0x04
	isFalse    = 0x02
	isDeletion = 0x07
	isIEEE     = 0x04
	isBinary   = 0x02
)

// The form of an integer, which is in the low bits of the first byte for a long, and of the second for an elevation.
const (
	asVarint = 0x04
	asChange = 0x02
	asBefore = 0x01 // for doubles and texts too
)

// The rest of the second byte.
const (
	hasPosition      = 0x40
	positionAsChange = 0x20
	positionAsBefore = 0x10
	hasElevation     = 0x08
)

// Encoder writes points in Warp 10's encoding, where each is told by how it differs from the one before. The zero
// value is empty, and has the base time 0.
type Encoder struct {
	// Decimals has a double written as its shortest decimal, where that is smaller. It reads back the same.
	Decimals bool

	bytes []byte
	count int64
	time  int64
	place gts.Place
	// last holds the latest value of each kind, where known says that there is one. Strings and binaries share a place.
	last  [gts.KindBinary]gts.Value
	known [gts.KindBinary]bool
}

// Bytes returns the points so far, until the next Reset.
func (e *Encoder) Bytes() []byte { return e.bytes }

// Count returns the number of points.
func (e *Encoder) Count() int64 { return e.count }

// Reset empties the encoder and keeps its memory.
func (e *Encoder) Reset() { *e = Encoder{Decimals: e.Decimals, bytes: e.bytes[:0]} }

// Add adds a copy of a point.
func (e *Encoder) Add(p *gts.Point) {
	at := len(e.bytes)
	e.bytes = append(e.bytes, 0)
	if p.HasPosition || p.HasElevation {
		e.bytes = append(e.bytes, 0)
	}
	first := e.addTime(p.Time)
	if second := e.addPlace(p.Place); second != 0 {
		first, e.bytes[at+1] = first|hasPlace, second
	}
	first |= e.addValue(p.Value)
	e.bytes[at], e.time, e.place = first, p.Time, p.Place
	e.count++
}

func magnitude(v int64) int64 { return max(v, -v) }

// short reports whether a varint of v is shorter than 8 bytes.
func short(v int64) bool { return magnitude(v) < 1<<48 }

func (e *Encoder) varint(v int64) { e.bytes = binary.AppendVarint(e.bytes, v) }
func (e *Encoder) whole(v int64)  { e.bytes = binary.BigEndian.AppendUint64(e.bytes, uint64(v)) }

func (e *Encoder) addTime(t int64) byte {
	form, change := byte(timeFromPrevious), t-e.time
	if t == 0 {
		return timeIsBase
	} else if e.time == 0 || magnitude(t) < magnitude(change) {
		form, change = timeFromBase, t
	}
	if !short(change) {
		e.whole(t)
		return timeWhole
	}
	e.varint(change)
	return form
}

func (e *Encoder) addPlace(place gts.Place) (form byte) {
	switch change := int64(place.Position - e.place.Position); {
	case !place.HasPosition:
	case e.place.HasPosition && change == 0:
		form = hasPosition | positionAsBefore
	case e.place.HasPosition && short(change):
		form = hasPosition | positionAsChange
		e.varint(change)
	default:
		form = hasPosition
		e.whole(int64(place.Position))
	}
	if place.HasElevation {
		form |= hasElevation | e.addInteger(place.Elevation, place.Elevation-e.place.Elevation, e.place.HasElevation)
	}
	return form
}

// addInteger writes v, or its change if that may be used.
func (e *Encoder) addInteger(v, change int64, useChange bool) byte {
	switch {
	case useChange && change == 0:
		return asBefore
	case useChange && short(change):
		e.varint(change)
		return asVarint | asChange
	case short(v):
		e.varint(v)
		return asVarint
	}
	e.whole(v)
	return 0
}

func (e *Encoder) addValue(v gts.Value) (form byte) {
	slot := min(v.Kind, gts.KindString)
	last, known := e.last[slot], e.known[slot]
	repeats := known && last.Equal(v)
	switch v.Kind {
	case gts.KindBool:
		return typeBool | [...]byte{isFalse, isTrue}[v.Bits&1]
	case gts.KindLong:
		long, change := int64(v.Bits), int64(v.Bits-last.Bits)
		form = typeLong | e.addInteger(long, change, repeats || (known && magnitude(change) < magnitude(long)))
	case gts.KindDouble:
		if repeats {
			return typeDouble | asBefore
		}
		form = typeDouble | e.addDouble(v.Bits)
	default:
		if form = typeText; v.Kind == gts.KindBinary {
			form |= isBinary
		}
		if repeats {
			return form | asBefore
		}
		e.bytes = append(binary.AppendUvarint(e.bytes, uint64(len(v.Bytes))), v.Bytes...)
		v.Bytes = e.bytes[len(e.bytes)-len(v.Bytes):]
	}
	e.last[slot], e.known[slot] = v, true
	return form
}

func (e *Encoder) addDouble(bits uint64) byte {
	if e.Decimals {
		if digits, scale, ok := decimal(math.Float64frombits(bits)); ok {
			e.bytes = append(e.bytes, byte(scale))
			e.varint(digits)
			return 0
		}
	}
	e.whole(int64(bits))
	return isIEEE
}

// decimal returns v as digits × 10^-scale, if that takes no more than 8 bytes.
func decimal(v float64) (digits int64, scale int, ok bool) {
	if v == 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, 0, math.Float64bits(v) == 0
	}
	var buf [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], math.Abs(v), 'e', -1, 64), []byte("e"))
	power, _ := strconv.Atoi(string(exponent))
	scale = -power - 1
	for _, c := range mantissa {
		if c != '.' {
			digits, scale = digits*10+int64(c-'0'), scale+1
		}
	}
	if ok = digits < 1<<46 && scale == int(int8(scale)); v < 0 {
		digits = -digits
	}
	return digits, scale, ok
}
