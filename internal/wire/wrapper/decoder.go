package wrapper

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/pkg/gts"
)

// decoder keeps its first error, after which it reads zeros.
type decoder struct {
	rest []byte
	err  error

	base, time, position, elevation, long int64
	double                                float64
	text                                  gts.Value
}

// Decode calls visit for each point that an Encoder, or Warp 10 with that base time, wrote. It may not keep the
// point, whose bytes lie in encoded. Marks of deletion are passed over.
func Decode(encoded []byte, base int64, visit func(*gts.Point) error) error {
	d := decoder{rest: encoded, base: base, long: math.MaxInt64, double: math.NaN()}
	var p gts.Point
	for len(d.rest) > 0 {
		offset := len(encoded) - len(d.rest)
		if present := d.next(&p); d.err != nil {
			return fmt.Errorf("the point at byte %d %w", offset, d.err)
		} else if !present {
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
		d.rest, d.err = nil, errors.New(problem)
	}
}

func (d *decoder) take(n uint64) (taken []byte) {
	if n > uint64(len(d.rest)) {
		d.fail("is cut short")
		return make([]byte, 8)
	}
	taken, d.rest = d.rest[:n:n], d.rest[n:]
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
	case form&asBefore != 0:
		return last
	case form&asVarint != 0:
		v = d.varint()
	default:
		v = d.whole()
	}
	if form&asChange != 0 {
		v += last
	}
	return v
}

func (d *decoder) next(p *gts.Point) (present bool) {
	first, second := d.take(1)[0], byte(0)
	if first == 0 {
		d.fail("is encrypted with a key of Warp 10's")
	} else if first&hasPlace != 0 {
		second = d.take(1)[0]
	}
	switch first & timeMask {
	case timeFromPrevious:
		d.time += d.varint()
	case timeIsBase:
		d.time = d.base
	case timeFromBase:
		d.time = d.base + d.varint()
	default:
		d.time = d.whole()
	}
	*p = gts.Point{Time: d.time}
	if second&hasPosition != 0 {
		if second&positionAsBefore == 0 && second&positionAsChange != 0 {
			d.position += d.varint()
		} else if second&positionAsBefore == 0 {
			d.position = d.whole()
		}
		p.Position, p.HasPosition = gts.Position(d.position), true
	}
	if second&hasElevation != 0 {
		d.elevation = d.integer(second, d.elevation)
		p.Elevation, p.HasElevation = d.elevation, true
	}
	p.Value = d.value(first&typeMask, first&formMask)
	return first&(typeMask|formMask) != typeBool|isDeletion
}

func (d *decoder) value(kind, form byte) gts.Value {
	switch kind {
	case typeLong:
		d.long = d.integer(form, d.long)
		return gts.Long(d.long)
	case typeDouble:
		if form&asBefore == 0 && form&isIEEE != 0 {
			d.double = math.Float64frombits(uint64(d.whole()))
		} else if form&asBefore == 0 {
			scale := int(int8(d.take(1)[0]))
			d.double = fromDecimal(d.varint(), scale)
		}
		return gts.Double(d.double)
	case typeText:
		d.readText(form)
		return d.text
	}
	if form != isTrue && form != isFalse && form != isDeletion {
		d.fail("is a boolean that is neither true nor false")
	}
	return gts.Bool(form == isTrue)
}

func (d *decoder) readText(form byte) {
	kind := gts.KindString
	if form&isBinary != 0 {
		kind = gts.KindBinary
	}
	// Warp 10 holds binary as Latin-1 text, so a value may repeat one of the other kind.
	switch {
	case form&asBefore == 0:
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
