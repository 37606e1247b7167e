package arith

import (
	"math"
	"math/big"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// scaledUp returns n × 10^places, or n if places is not above 0.
func scaledUp(n *big.Int, places int) *big.Int {
	if places <= 0 {
		return n
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	return power.Mul(power, n)
}

// aligned returns the units of two decimals at the finer of their scales.
func aligned(a, b *Decimal) (x, y *big.Int, scale int) {
	return scaledUp(a.units, b.scale-a.scale), scaledUp(b.units, a.scale-b.scale), max(a.scale, b.scale)
}

func (d *Decimal) add(other *Decimal) *Decimal {
	x, y, scale := aligned(d, other)
	return newDecimal(new(big.Int).Add(x, y), scale)
}

func (d *Decimal) negated() *Decimal                { return &Decimal{new(big.Int).Neg(d.units), d.scale} }
func (d *Decimal) subtract(other *Decimal) *Decimal { return d.add(other.negated()) }

func (d *Decimal) multiply(other *Decimal) *Decimal {
	return newDecimal(new(big.Int).Mul(d.units, other.units), d.scale+other.scale)
}

func (d *Decimal) compare(other *Decimal) int {
	x, y, _ := aligned(d, other)
	return x.Cmp(y)
}

func nonZero(n *big.Int) *big.Int {
	if n.Sign() == 0 {
		refuse("cannot divide by zero")
	}
	return n
}

// divide fails unless the quotient has a last digit. If it has, it needs no more places than the divisor has bits.
func (d *Decimal) divide(other *Decimal) *Decimal {
	places, scale := other.units.BitLen(), d.scale-other.scale
	quotient, rest := new(big.Int).QuoRem(scaledUp(d.units, places), nonZero(other.units), new(big.Int))
	if rest.Sign() != 0 {
		refuse("has a quotient whose digits never end")
	}
	return (&Decimal{quotient, scale + places}).nearScale(scale)
}

func (d *Decimal) quotient(other *Decimal) *Decimal {
	x, y, _ := aligned(d, other)
	return (&Decimal{new(big.Int).Quo(x, nonZero(y)), 0}).nearScale(d.scale - other.scale)
}

func (d *Decimal) remainder(other *Decimal) *Decimal {
	return d.subtract(d.quotient(other).multiply(other))
}

// nearScale returns the same number at that scale, or at the nearest one that holds it.
func (d *Decimal) nearScale(scale int) *Decimal {
	if scale >= d.scale || d.units.Sign() == 0 {
		return newDecimal(scaledUp(d.units, scale-d.scale), scale)
	}
	digits := d.units.String()
	zeros := min(d.scale-scale, len(digits)-len(strings.TrimRight(digits, "0")))
	return newDecimal(new(big.Int).Quo(d.units, scaledUp(big.NewInt(1), zeros)), d.scale-zeros)
}

func (d *Decimal) atScale(scale int) *Decimal {
	rescaled := d.nearScale(scale)
	if rescaled.scale != scale {
		refuse("would have to round a number, and does not")
	}
	return rescaled
}

func (d *Decimal) truncated() *big.Int {
	return new(big.Int).Quo(scaledUp(d.units, -d.scale), scaledUp(big.NewInt(1), d.scale))
}

func (d *Decimal) floor() *Decimal {
	return newDecimal(new(big.Int).Div(scaledUp(d.units, -d.scale), scaledUp(big.NewInt(1), d.scale)), 0)
}

// whole returns a decimal that must have no fraction.
func (d *Decimal) whole() *big.Int {
	n := d.nearScale(0)
	if n.scale != 0 {
		refuse("expects a whole number")
	}
	return n.units
}

func (d *Decimal) power(n int64) *Decimal {
	if n < 0 || n > math.MaxInt32 {
		refuse("expects an exponent from 0 to 2147483647")
	}
	requireSize(int64(max(0, d.units.BitLen()-1))*n, mostBits)
	requireSize(int64(d.scale)*n, mostDigits)
	return newDecimal(new(big.Int).Exp(d.units, big.NewInt(n), nil), d.scale*int(n))
}

// shifted returns n × 2^by, rounded down.
func shifted(n *big.Int, by int64) *big.Int {
	if by < 0 {
		return new(big.Int).Rsh(n, uint(-max(by, -2*mostBits)))
	}
	requireSize(by, mostBits)
	return new(big.Int).Lsh(n, uint(by))
}

// Operate implements Operand.
func (*Decimal) Operate(s *ws.Stack, operator string, left, right any) any {
	if !isNumber(left) || !isNumber(right) {
		return nil
	}
	a, b := toDecimal(s, left), toDecimal(s, right)
	switch operator {
	case "+":
		return a.add(b)
	case "-":
		return a.subtract(b)
	case "*":
		return a.multiply(b)
	case "/":
		return a.divide(b)
	case "%":
		return a.remainder(b)
	case "&":
		return newDecimal(new(big.Int).And(a.whole(), b.whole()), 0)
	case "|":
		return newDecimal(new(big.Int).Or(a.whole(), b.whole()), 0)
	case "^":
		return newDecimal(new(big.Int).Xor(a.whole(), b.whole()), 0)
	case "<<":
		return newDecimal(shifted(a.whole(), b.small()), 0)
	case ">>", ">>>":
		return newDecimal(shifted(a.whole(), -b.small()), 0)
	}
	return nil
}

// small returns a decimal that must be a whole number of 32 bits.
func (d *Decimal) small() int64 {
	if n := d.whole(); n.IsInt64() {
		return toIntExact(n.Int64())
	}
	return toIntExact(math.MaxInt64)
}

func isNumber(v any) bool {
	switch v.(type) {
	case int64, float64, *Decimal:
		return true
	}
	return false
}

// order compares exactly with another number.
func (d *Decimal) order(s *ws.Stack, other any) order {
	double, ok := other.(float64)
	switch {
	case !ok:
		return orderOf(d.compare(toDecimal(s, other)))
	case math.IsNaN(double) || math.IsInf(double, 0):
		return orderDoubles(0, double)
	}
	return orderOf(d.rat().Cmp(new(big.Rat).SetFloat64(double)))
}
