package wrapper

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/internal/base/warpenc"
	"github.com/weftdb/weft/pkg/gts"
)

// decoder keeps its first error, after which it reads zeros.
type decoder struct {
	rest []byte
	err  error

	base int64
	// The latest of each part, from which the next may be told.
	time, position, elevation, long int64
	double                          float64
	text                            gts.Value
}

// Decode calls visit for each point that an Encoder, or Warp 10 with that base time, wrote. It may not keep the
// point, whose bytes lie in encoded. Marks of deletion are passed over.
func Decode(encoded []byte, base int64, visit func(*gts.Point) error) error {
	d := decoder{rest: encoded, base: base, long: math.MaxInt64, double: math.NaN()}
	var p gts.Point
	for len(d.rest) > 0 {
		offset := len(encoded) - len(d.rest)
		present := d.next(&p)
		if d.err != nil {
			return fmt.Errorf("the point at byte %d %w", offset, d.err)
		}
		if !present {
			continue
		}
		if err := visit(&p); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) fail(problem string) {
	if d.err == nil {
		d.err = errors.New(problem)
		d.rest = nil
	}
}

// take returns the next n bytes, or after a failure enough zeros for any number.
func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail("is cut short")
		return make([]byte, 8)
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) uvarint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail("has a varint that is cut short or too long")
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) varint() int64 {
	v := d.uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

func (d *decoder) whole() int64 { return int64(binary.BigEndian.Uint64(d.take(8))) }

func (d *decoder) integer(form byte, last int64) (v int64) {
	switch {
	case form&warpenc.AsBefore != 0:
		return last
	case form&warpenc.AsVarint != 0:
		v = d.varint()
	default:
		v = d.whole()
	}
	if form&warpenc.AsChange != 0 {
		v += last
	}
	return v
}

// next reads a point into p, and reports false if it is a mark of deletion.
func (d *decoder) next(p *gts.Point) (present bool) {
	first := d.take(1)[0]
	if first == 0 {
		d.fail("is encrypted with a key of Warp 10's")
	}
	var second byte
	if first&warpenc.HasPlace != 0 {
		second = d.take(1)[0]
	}
	switch first & warpenc.TimeMask {
	case warpenc.TimeFromPrevious:
		d.time += d.varint()
	case warpenc.TimeIsBase:
		d.time = d.base
	case warpenc.TimeFromBase:
		d.time = d.base + d.varint()
	default:
		d.time = d.whole()
	}
	*p = gts.Point{Time: d.time}
	if second&warpenc.HasPosition != 0 {
		switch {
		case second&warpenc.PositionAsBefore != 0:
		case second&warpenc.PositionAsChange != 0:
			d.position += d.varint()
		default:
			d.position = d.whole()
		}
		p.Position = gts.Position(d.position)
		p.HasPosition = true
	}
	if second&warpenc.HasElevation != 0 {
		d.elevation = d.integer(second, d.elevation)
		p.Elevation = d.elevation
		p.HasElevation = true
	}
	p.Value = d.value(first&warpenc.TypeMask, first&warpenc.FormMask)
	return first&(warpenc.TypeMask|warpenc.FormMask) != warpenc.TypeBool|warpenc.IsDeletion
}

func (d *decoder) value(kind, form byte) gts.Value {
	switch kind {
	case warpenc.TypeLong:
		d.long = d.integer(form, d.long)
		return gts.Long(d.long)
	case warpenc.TypeDouble:
		switch {
		case form&warpenc.AsBefore != 0:
		case form&warpenc.IsIEEE != 0:
			d.double = math.Float64frombits(uint64(d.whole()))
		default:
			scale := int(int8(d.take(1)[0]))
			d.double = fromDecimal(d.varint(), scale)
		}
		return gts.Double(d.double)
	case warpenc.TypeText:
		d.readText(form)
		return d.text
	}
	if form != warpenc.IsTrue && form != warpenc.IsFalse && form != warpenc.IsDeletion {
		d.fail("is a boolean that is neither true nor false")
	}
	return gts.Bool(form == warpenc.IsTrue)
}

func (d *decoder) readText(form byte) {
	kind := gts.KindString
	if form&warpenc.IsBinary != 0 {
		kind = gts.KindBinary
	}
	// Warp 10 holds binary as Latin-1 text, so a value may repeat one of the other kind.
	switch {
	case form&warpenc.AsBefore == 0:
		d.text.Bytes = d.take(d.uvarint())
	case !d.text.Kind.HasBytes():
		d.fail("repeats a text, and there is none before it")
	case kind == gts.KindString && d.text.Kind == gts.KindBinary:
		d.text.Bytes, _ = charmap.ISO8859_1.NewDecoder().Bytes(d.text.Bytes)
	case kind != d.text.Kind:
		d.text.Bytes, _ = encoding.ReplaceUnsupported(charmap.ISO8859_1.NewEncoder()).Bytes(d.text.Bytes)
	}
	d.text.Kind = kind
}

// fromDecimal returns the double nearest to digits × 10^-scale.
func fromDecimal(digits int64, scale int) float64 {
	if scale >= 0 && scale <= 22 && digits > -1<<53 && digits < 1<<53 { // both are exact, so one division rounds correctly
		return float64(digits) / math.Pow10(scale)
	}
	v, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(-scale), 64)
	return v
}
