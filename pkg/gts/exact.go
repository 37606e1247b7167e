package gts

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

// plainNaN is what the text NaN stands for.
const plainNaN = 0x7ff8 << 48

// IsUnusualNaN reports whether v is a NaN that the text NaN does not stand for, such as Prometheus's stale marker.
func IsUnusualNaN(v float64) bool { return math.IsNaN(v) && math.Float64bits(v) != plainNaN }

// AppendExactLine is AppendLine, but writes any other NaN than the usual one with its bits: NaN(7ff0000000000002).
func (p *Point) AppendExactLine(dst, series []byte) []byte {
	dst = p.AppendLine(dst, series)
	if p.Kind == KindDouble && IsUnusualNaN(math.Float64frombits(p.Bits)) {
		dst = fmt.Appendf(dst[:len(dst)-1], "(%016x)\n", p.Bits)
	}
	return dst
}

// parseExactNaN reads a NaN as AppendExactLine writes it.
func parseExactNaN(text []byte) (Value, bool) {
	digits, opened := bytes.CutPrefix(text, []byte("NaN("))
	digits, closed := bytes.CutSuffix(digits, []byte(")"))
	if !opened || !closed {
		return Value{}, false
	}
	bits, err := strconv.ParseUint(string(digits), 16, 64)
	if err != nil || !math.IsNaN(math.Float64frombits(bits)) {
		return Value{}, false
	}
	return Value{Kind: KindDouble, Bits: bits}, true
}

// appendExactDouble appends a double as AppendExactLine does.
func appendExactDouble(dst []byte, v float64) []byte {
	dst = AppendDouble(dst, v)
	if IsUnusualNaN(v) {
		dst = fmt.Appendf(dst, "(%016x)", math.Float64bits(v))
	}
	return dst
}

// parseExactDouble reads what appendExactDouble wrote, or any other number.
func parseExactDouble(text []byte) (float64, error) {
	if v, ok := ParseDouble(text); ok {
		return v, nil
	}
	if v, ok := parseExactNaN(text); ok {
		return math.Float64frombits(v.Bits), nil
	}
	return 0, fmt.Errorf("%q is not a number", Excerpt(text))
}
