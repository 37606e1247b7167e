package warpscript

import (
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

// As converts the value as a series of that kind does when it is given one of another. Text that is no number becomes 0.
func (v Scalar) As(kind Kind) Scalar {
	switch {
	case kind == v.Kind:
		return v
	case kind == String && v.Kind == Boolean:
		return TextScalar("FT"[v.Bits:][:1])
	case kind == String && v.Kind == Long:
		return TextScalar(strconv.FormatInt(v.Int(), 10))
	case kind == String:
		return TextScalar(string(gts.AppendDouble(nil, v.Float())))
	case kind == Boolean:
		return BoolScalar(v.Text != "" || v.Float() != 0)
	case v.Kind == String && kind == Long:
		long, err := strconv.ParseInt(v.Text, 10, 64)
		if err != nil {
			return v.As(Double).As(Long)
		}
		return LongScalar(long)
	case v.Kind == String:
		double, _ := gts.ParseDouble([]byte(v.Text))
		return DoubleScalar(double)
	case kind == Long:
		return LongScalar(v.Int())
	}
	return DoubleScalar(v.Float())
}
