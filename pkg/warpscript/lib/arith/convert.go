package arith

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func conversions() []ws.Function {
	return []ws.Function{
		{Name: "TOLONG", Signature: "NUMBER → LONG | BOOLEAN → LONG | STRING → LONG | BYTES → LONG",
			Help:    "Converts to a long. A double is rounded toward zero. Text is decimal, hexadecimal after 0x or #, or octal after 0. Up to 8 bytes are read as signed and big-endian.",
			Example: "-2.7 TOLONG '0x1F' TOLONG", Gives: "[31,-2]", Rehearsable: true, Run: func(s *ws.Stack) {
				if _, ok := s.Top(1)[0].Long(); ok {
					return
				} else if double, ok := s.Top(1)[0].Double(); ok {
					s.PopSlot()
					s.PushLong(ws.Truncate(double))
				} else {
					s.PushLong(toLong(s, s.Pop()))
				}
			}},
		{Name: "TODOUBLE", Signature: "NUMBER → DOUBLE | BOOLEAN → DOUBLE | STRING → DOUBLE", Help: "Converts to a double.",
			Example: "3 TODOUBLE '1e-2' TODOUBLE", Gives: "[0.01,3.0]", Run: func(s *ws.Stack) {
				v := s.PopSlot()
				double, ok := v.Double()
				if !ok {
					double = toDouble(s, v.Any())
				}
				s.PushDouble(double)
			}},
		{Name: "TOBOOLEAN", Signature: "NUMBER → BOOLEAN | STRING → BOOLEAN | BOOLEAN → BOOLEAN", Help: "Gives false for zero, NaN and the empty string, and true for other numbers and strings.",
			Example: "0 TOBOOLEAN 'false' TOBOOLEAN", Gives: "[true,false]", Run: func(s *ws.Stack) {
				v := s.Pop()
				if text, ok := v.(string); ok {
					pushBool(s, text != "")
				} else {
					pushBool(s, math.Abs(toDouble(s, v)) > 0)
				}
			}},
	}
}

func toLong(s *ws.Stack, v any) int64 {
	switch v := v.(type) {
	case string:
		long, ok := decodeLong(trim(v))
		if !ok {
			s.Expect("text that is a whole number", v)
		}
		return long
	case *Decimal:
		return v.long()
	case []byte:
		if len(v) > 8 {
			s.Failf("expects at most 8 bytes, and got %d", len(v))
		}
		var long int64
		for i, b := range v {
			long |= int64(b) << (56 - 8*i)
		}
		return long >> (64 - 8*len(v))
	}
	return ws.Truncate(toDouble(s, v))
}

func decodeLong(text string) (int64, bool) {
	digits, base := strings.TrimLeft(text, "+-"), 10
	sign := text[:len(text)-len(digits)]
	switch {
	case strings.HasPrefix(digits, "0x"), strings.HasPrefix(digits, "0X"):
		digits, base = digits[2:], 16
	case strings.HasPrefix(digits, "#"):
		digits, base = digits[1:], 16
	case strings.HasPrefix(digits, "0"):
		base = 8
	}
	long, err := strconv.ParseInt(sign+digits, base, 64)
	return long, err == nil && !strings.ContainsAny(digits, "+-")
}

func toDouble(s *ws.Stack, v any) float64 {
	switch v := v.(type) {
	case bool:
		return ws.BoolScalar(v).Float()
	case string:
		double, ok := gts.ParseDouble([]byte(trim(v)))
		if !ok {
			s.Expect("text that is a number", v)
		}
		return double
	}
	return asNumber(s, v, "a number, a BOOLEAN or a STRING").Float()
}

func trim(text string) string { return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }) }

func constants() []ws.Function {
	var all []ws.Function
	for _, c := range []struct {
		names, help, gives string
		value              any
	}{
		{"PI pi", "Gives π.", "3.141592653589793", math.Pi},
		{"E e", "Gives the base of natural logarithms.", "2.718281828459045", math.E},
		{"MAXLONG", "Gives the greatest long.", "9223372036854775807", int64(math.MaxInt64)},
		{"MINLONG", "Gives the least long.", "-9223372036854775808", int64(math.MinInt64)},
		{"NaN", "Gives the double that is not a number.", "NaN", math.Float64frombits(0x7ff8 << 48)},
	} {
		for name := range strings.FieldsSeq(c.names) {
			slot := ws.SlotOf(c.value)
			all = append(all, ws.Function{Name: name, Signature: "→ " + ws.TypeOf(c.value), Help: c.help,
				Example: name, Gives: "[" + c.gives + "]", Run: func(s *ws.Stack) { s.PushSlot(slot) }})
		}
	}
	return all
}
