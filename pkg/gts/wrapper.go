package gts

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/base/warpenc"
)

// WrapperEncoder writes points as Warp 10's wrappers hold them, each told by how it differs from the one before.
// The zero value is empty, and has the base time 0.
type WrapperEncoder struct {
	// Decimals has a double written as its shortest decimal, where that is smaller. It reads back the same.
	Decimals bool
	// absolute has no point refer to the one before, and every integer written as a varint. Multivalues are stored so.
	absolute bool

	bytes []byte
	count int64
	// time and place are those of the latest point.
	time  int64
	place Place
	// last holds the latest value of each kind, where known says that there is one. Strings and binaries share a place.
	last  [KindBinary]Value
	known [KindBinary]bool
}

// Bytes returns the points so far, until the next Reset.
func (e *WrapperEncoder) Bytes() []byte { return e.bytes }

// Count returns the number of points.
func (e *WrapperEncoder) Count() int64 { return e.count }

// Reset empties the encoder and keeps its memory.
func (e *WrapperEncoder) Reset() {
	*e = WrapperEncoder{Decimals: e.Decimals, absolute: e.absolute, bytes: e.bytes[:0]}
}

// Add adds a copy of a point. Wrappers have no type for a histogram, so it becomes a string with its text.
func (e *WrapperEncoder) Add(p *Point) {
	// The flags come first, and are known last.
	start := len(e.bytes)
	hasPlace := p.HasPosition || p.HasElevation
	e.bytes = append(e.bytes, 0)
	if hasPlace {
		e.bytes = append(e.bytes, 0)
	}
	flags := e.addTime(p.Time)
	if hasPlace {
		flags |= warpenc.HasPlace
		placeFlags := e.addPlace(p.Place)
		e.bytes[start+1] = placeFlags
	}
	flags |= e.addValue(&p.Value)
	e.bytes[start] = flags

	e.count++
	if !e.absolute {
		e.time = p.Time
		e.place = p.Place
	}
}

func magnitude(v int64) int64 { return max(v, -v) }

// takesVarint reports whether v is to be written as a varint, which for large ones is longer than 8 bytes.
func (e *WrapperEncoder) takesVarint(v int64) bool { return magnitude(v) < 1<<48 || e.absolute }

func (e *WrapperEncoder) varint(v int64) { e.bytes = binary.AppendVarint(e.bytes, v) }
func (e *WrapperEncoder) whole(v int64)  { e.bytes = binary.BigEndian.AppendUint64(e.bytes, uint64(v)) }

// Each of the following writes one part of a point, and returns the flags that say how.

func (e *WrapperEncoder) addTime(t int64) byte {
	if t == 0 {
		return warpenc.TimeIsBase
	}
	flags := byte(warpenc.TimeFromPrevious)
	change := t - e.time
	if e.time == 0 || magnitude(t) < magnitude(change) {
		flags = warpenc.TimeFromBase
		change = t
	}
	if !e.takesVarint(change) {
		e.whole(t)
		return warpenc.TimeWhole
	}
	e.varint(change)
	return flags
}

func (e *WrapperEncoder) addPlace(place Place) byte {
	var flags byte
	if place.HasPosition {
		flags = warpenc.HasPosition | e.addPosition(place.Position)
	}
	if place.HasElevation {
		flags |= warpenc.HasElevation | e.addInteger(place.Elevation, place.Elevation-e.place.Elevation, e.place.HasElevation)
	}
	return flags
}

func (e *WrapperEncoder) addPosition(position Position) byte {
	change := int64(position - e.place.Position)
	switch {
	case e.place.HasPosition && change == 0:
		return warpenc.PositionAsBefore
	case e.place.HasPosition && e.takesVarint(change):
		e.varint(change)
		return warpenc.PositionAsChange
	default:
		e.whole(int64(position))
		return 0
	}
}

// addInteger writes v, or its change if that may be used.
func (e *WrapperEncoder) addInteger(v, change int64, useChange bool) byte {
	switch {
	case useChange && change == 0:
		return warpenc.AsBefore
	case useChange && e.takesVarint(change):
		e.varint(change)
		return warpenc.AsVarint | warpenc.AsChange
	case e.takesVarint(v):
		e.varint(v)
		return warpenc.AsVarint
	default:
		e.whole(v)
		return 0
	}
}

func (e *WrapperEncoder) addValue(v *Value) byte {
	switch v.Kind {
	case KindBool:
		if v.Bits&1 == 0 {
			return warpenc.TypeBool | warpenc.IsFalse
		}
		return warpenc.TypeBool | warpenc.IsTrue
	case KindLong:
		return warpenc.TypeLong | e.addLong(int64(v.Bits))
	case KindDouble:
		return warpenc.TypeDouble | e.addDouble(v.Bits)
	case KindHistogram:
		return warpenc.TypeText | e.addText(&Value{Kind: KindString, Bytes: v.AppendText(nil)})
	case KindBinary:
		return warpenc.TypeText | warpenc.IsBinary | e.addText(v)
	default:
		return warpenc.TypeText | e.addText(v)
	}
}

// remember lets later points refer to a value.
func (e *WrapperEncoder) remember(slot Kind, v Value) {
	e.last[slot] = v
	e.known[slot] = !e.absolute
}

func (e *WrapperEncoder) addLong(v int64) byte {
	change := v - int64(e.last[KindLong].Bits)
	useChange := e.known[KindLong] && (change == 0 || magnitude(change) < magnitude(v))
	e.remember(KindLong, Long(v))
	return e.addInteger(v, change, useChange)
}

func (e *WrapperEncoder) addDouble(bits uint64) byte {
	if e.known[KindDouble] && e.last[KindDouble].Bits == bits {
		return warpenc.AsBefore
	}
	e.remember(KindDouble, Value{Kind: KindDouble, Bits: bits})
	if e.Decimals {
		if digits, scale, ok := decimal(math.Float64frombits(bits)); ok {
			e.bytes = append(e.bytes, byte(scale))
			e.varint(digits)
			return 0
		}
	}
	e.whole(int64(bits))
	return warpenc.IsIEEE
}

func (e *WrapperEncoder) addText(v *Value) byte {
	if e.known[KindString] && e.last[KindString].Equal(*v) {
		return warpenc.AsBefore
	}
	e.bytes = binary.AppendUvarint(e.bytes, uint64(len(v.Bytes)))
	start := len(e.bytes)
	e.bytes = append(e.bytes, v.Bytes...)
	e.remember(KindString, Value{Kind: v.Kind, Bits: v.Bits, Bytes: e.bytes[start:]})
	return 0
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
			digits = digits*10 + int64(c-'0')
			scale++
		}
	}
	ok = digits < 1<<46 && scale == int(int8(scale))
	if v < 0 {
		digits = -digits
	}
	return digits, scale, ok
}
