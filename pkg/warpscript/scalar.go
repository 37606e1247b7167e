package warpscript

import (
	"cmp"
	"math"
	"strconv"

	"github.com/weftdb/weft/pkg/gts"
)

// Kind is the type of a series' values.
type Kind uint8

// The kinds. That of no value, and of a series that has never had one, is Undefined.
const (
	Undefined Kind = iota
	Long
	Double
	Boolean
	String
)

// String returns the name that scripts know the kind by.
func (k Kind) String() string {
	return [...]string{"UNDEFINED", "LONG", "DOUBLE", "BOOLEAN", "STRING"}[k]
}

// Mixes reports whether two kinds are the same, or both numbers.
func (k Kind) Mixes(other Kind) bool {
	return k == other || (k == Long && other == Double) || (k == Double && other == Long)
}

// Scalar is the value of a point, without boxing. The zero value is NULL.
type Scalar struct {
	Kind Kind
	// Bits is a long, the bits of a double, or 0 and 1 for a boolean.
	Bits uint64
	Text string
}

// LongScalar returns a long.
func LongScalar(v int64) Scalar { return Scalar{Kind: Long, Bits: uint64(v)} }

// DoubleScalar returns a double.
func DoubleScalar(v float64) Scalar { return Scalar{Kind: Double, Bits: math.Float64bits(v)} }

// BoolScalar returns a boolean.
func BoolScalar(v bool) Scalar { return Scalar{Kind: Boolean, Bits: gts.Bool(v).Bits} }

// TextScalar returns a string.
func TextScalar(v string) Scalar { return Scalar{Kind: String, Text: v} }

// ScalarOf returns a script's value, if a point can have it or it is NULL. Bytes become text in ISO 8859-1.
func ScalarOf(v any) (Scalar, bool) {
	switch v := v.(type) {
	case int64:
		return LongScalar(v), true
	case float64:
		return DoubleScalar(v), true
	case bool:
		return BoolScalar(v), true
	case string:
		return TextScalar(v), true
	case []byte:
		return TextScalar(Latin1(v)), true
	}
	return Scalar{}, v == nil
}

// Latin1 returns text with a character for each byte.
func Latin1(data []byte) string {
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}

// Any returns the value as a script holds it.
func (v Scalar) Any() any {
	switch v.Kind {
	case Long:
		return int64(v.Bits)
	case Double:
		return math.Float64frombits(v.Bits)
	case Boolean:
		return v.Bits != 0
	case String:
		return v.Text
	}
	return nil
}

// IsNumber reports whether it is a long or a double.
func (v Scalar) IsNumber() bool { return v.Kind == Long || v.Kind == Double }

// Float returns a number, or a boolean, as a double.
func (v Scalar) Float() float64 {
	if v.Kind == Double {
		return math.Float64frombits(v.Bits)
	}
	return float64(int64(v.Bits))
}

// Int returns a number, or a boolean, as a long.
func (v Scalar) Int() int64 {
	if v.Kind == Double {
		return Truncate(math.Float64frombits(v.Bits))
	}
	return int64(v.Bits)
}

// FitsDouble reports whether a number is a double, or a long that some double equals.
func (v Scalar) FitsDouble() bool {
	order, _ := CompareNumbers(v, v.As(Double))
	return order == 0
}

// Like returns a result that was worked out from values of a kind. If those are longs and it is a whole double, it is a long too.
func (v Scalar) Like(kind Kind) Scalar {
	if kind != Long || v.Kind != Double || v.Float() != math.Trunc(v.Float()) {
		return v
	}
	return cmp.Or(v.As(Long), v)
}

// Number returns a number itself, the number that a text spells, and otherwise NULL.
func (v Scalar) Number() Scalar {
	if v.IsNumber() {
		return v
	}
	if v.Kind != String {
		return Scalar{}
	}
	if long, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		return LongScalar(long)
	}
	if double, ok := gts.ParseDouble([]byte(v.Text)); ok {
		return DoubleScalar(double)
	}
	return Scalar{}
}

// As converts a value, where a script has asked for that: a double loses its fraction to become a long.
// The result is NULL if there is no such value, as for text that is no number, or for NaN as a long.
func (v Scalar) As(kind Kind) Scalar {
	switch {
	case kind == v.Kind || v.Kind == Undefined:
		return v
	case kind == String && v.Kind == Boolean:
		return TextScalar("FT"[v.Bits:][:1])
	case kind == String && v.Kind == Long:
		return TextScalar(strconv.FormatInt(v.Int(), 10))
	case kind == String:
		return TextScalar(string(gts.AppendDouble(nil, v.Float())))
	case kind == Boolean:
		return BoolScalar(v.Text != "" || v.Float() != 0)
	case v.Kind == String:
		return v.Number().As(kind)
	case kind == Double:
		return DoubleScalar(v.Float())
	case v.Float() >= -1<<63 && v.Float() < 1<<63:
		return LongScalar(v.Int())
	}
	return Scalar{}
}

// CompareNumbers orders two numbers by their exact values, whether they are longs or doubles, so -0.0 equals 0.
// Two NaNs are equal. A NaN and a number are not ordered; for sorting, order then puts the NaN last.
func CompareNumbers(a, b Scalar) (order int, ordered bool) {
	if a.Kind == Long && b.Kind == Long {
		return cmp.Compare(a.Int(), b.Int()), true
	}
	x, y := a.Float(), b.Float()
	switch {
	case math.IsNaN(x) != math.IsNaN(y):
		return cmp.Compare(y, x), false
	case x != y || a.Kind == b.Kind:
		return cmp.Compare(x, y), true
	}
	// A long has been rounded to the double that it is compared with.
	switch {
	case x < 1<<63:
		return cmp.Compare(a.Int(), b.Int()), true
	case a.Kind == Long:
		return -1, true
	}
	return 1, true
}
