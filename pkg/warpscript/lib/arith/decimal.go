package arith

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// The limits on a decimal. One operation cannot be stopped, and these keep it short.
const (
	mostBits   = 1 << 18
	mostDigits = 78_000
)

// Decimal is a BIGDECIMAL: a whole number of units of 10^-scale. It does not change.
type Decimal struct {
	units *big.Int
	scale int
}

func newDecimal(units *big.Int, scale int) *Decimal {
	requireSize(int64(units.BitLen()), mostBits)
	requireSize(int64(scale), mostDigits)
	return &Decimal{units, scale}
}

func requireSize(size, most int64) {
	if size > most || size < -most {
		refuse("needs a BIGDECIMAL of more than the limit of 78000 digits")
	}
}

// toDecimal is ->BD.
func toDecimal(s *ws.Stack, v any) *Decimal {
	switch v := v.(type) {
	case *Decimal:
		return v
	case int64:
		return &Decimal{big.NewInt(v), 0}
	case float64:
		return toDecimal(s, string(gts.AppendDouble(nil, v)))
	case string:
		if d := parseDecimal(v); d != nil {
			return d
		}
	case []byte:
		if requireSize(int64(len(v)), mostBits/8); len(v) > 0 {
			return newDecimal(fromTwosComplement(v), 0)
		}
	}
	s.Expect("a finite number, or text or bytes that are one", v)
	return nil
}

// parseDecimal returns nil for text that is no number.
func parseDecimal(text string) *Decimal {
	if size := strings.TrimPrefix(text, "-"); strings.HasPrefix(size, "0x") || strings.HasPrefix(size, "0b") {
		requireSize(int64(len(text)), mostBits)
		if units, ok := new(big.Int).SetString(text, 0); ok && !strings.Contains(text, "_") {
			return newDecimal(units, 0)
		}
		return nil
	}
	requireSize(int64(len(text)), mostDigits+16)
	mantissa, power, scientific := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	units, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || (scientific && err != nil) || strings.ContainsAny(fraction, "+-") {
		return nil
	}
	return newDecimal(units, len(fraction)-int(exponent))
}

func fromTwosComplement(data []byte) *big.Int {
	n := new(big.Int).SetBytes(data)
	if data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}

func toTwosComplement(n *big.Int) []byte {
	data := make([]byte, magnitude(n).BitLen()/8+1)
	return new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data)))).FillBytes(data)
}

// magnitude returns the bits of n, in two's complement, that differ from its sign.
func magnitude(n *big.Int) *big.Int {
	if n.Sign() < 0 {
		return new(big.Int).Not(n)
	}
	return n
}

// Figures returns the decimal's size as 0.digits × 10^point, and its sign.
func (d *Decimal) Figures() (digits string, point int, negative bool) {
	if d.units.Sign() == 0 {
		return "0", 1, false
	}
	digits, negative = strings.CutPrefix(d.units.String(), "-")
	return digits, len(digits) - d.scale, negative
}

// plain returns the decimal without an exponent.
func (d *Decimal) plain() string {
	digits, negative := strings.CutPrefix(d.units.String(), "-")
	if d.scale > 0 {
		digits = strings.Repeat("0", max(0, d.scale+1-len(digits))) + digits
		digits = digits[:len(digits)-d.scale] + "." + digits[len(digits)-d.scale:]
	} else if digits != "0" {
		digits += strings.Repeat("0", -d.scale)
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// String has an exponent if the scale is negative or the number is below a millionth, as in Java.
func (d *Decimal) String() string {
	places := len(new(big.Int).Abs(d.units).String()) - 1
	exponent := places - d.scale
	if d.scale >= 0 && exponent >= -6 {
		return d.plain()
	}
	mark := "E"
	if exponent >= 0 {
		mark = "E+"
	}
	return (&Decimal{d.units, places}).plain() + mark + strconv.Itoa(exponent)
}

func (d *Decimal) rat() *big.Rat {
	return new(big.Rat).SetFrac(scaledUp(d.units, -d.scale), scaledUp(big.NewInt(1), d.scale))
}

// Double returns the nearest double.
func (d *Decimal) Double() float64 {
	double, _ := strconv.ParseFloat(d.String(), 64) // infinite, if it is out of range
	return double
}

// long returns the low 64 bits of the whole part.
func (d *Decimal) long() int64 {
	return int64(new(big.Int).And(d.truncated(), new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}

// TypeName implements warpscript.Object.
func (*Decimal) TypeName() string { return "BIGDECIMAL" }

// Memory implements warpscript.Sized.
func (d *Decimal) Memory() (int, []any) { return 32 + 8*cap(d.units.Bits()), nil }

// Key implements warpscript.Keyed. As in Java, 1.0 and 1.00 are different keys.
func (d *Decimal) Key() string { return d.units.Text(16) + "e" + strconv.Itoa(d.scale) }

// Export implements warpscript.Exported.
func (d *Decimal) Export() any { return json.Number(d.String()) }

// AppendScript implements warpscript.Scripted.
func (d *Decimal) AppendScript(dst []byte, _ *ws.Stack) []byte {
	return append(ws.AppendQuoted(dst, d.plain()), " ->BD "...)
}
