package arith

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func binaries() []ws.Function {
	const exactly = ", and fails if a long cannot hold the result."
	all := []ws.Function{{Name: "SCALB", Signature: "x:NUMBER n:LONG → DOUBLE", Help: "Multiplies x by 2 to the power n.",
		Example: "3 4 SCALB", Gives: "[48.0]", Run: func(s *ws.Stack) {
			n := max(-4096, min(s.Long("an exponent"), 4096))
			s.PushDouble(math.Ldexp(s.Double("a number"), int(n)))
		}}}
	for _, f := range []struct {
		name, help, operands, gives string
		kernel
		folds bool
	}{
		{"**", "Raises a to the power b. Two longs give a long, which is exact, or the nearest one if it is out of range.", "2 10", "1024", kernel{PowLong, Pow}, false},
		{"MAX", "Gives the greatest.", "[ 3 9 4 ]", "9", kernel{func(a, b int64) int64 { return max(a, b) }, func(a, b float64) float64 { return max(a, b) }}, true},
		{"MIN", "Gives the least.", "3 4.5", "3.0", kernel{func(a, b int64) int64 { return min(a, b) }, func(a, b float64) float64 { return min(a, b) }}, true},
		{"COPYSIGN", "Gives a with the sign of b.", "3 -1", "-3.0", kernel{double: copySign}, false},
		{"HYPOT", "Gives the square root of a² + b².", "3 4", "5.0", kernel{double: math.Hypot}, false},
		{"IEEEREMAINDER", "Gives a less the multiple of b that is nearest to it.", "8 3", "-1.0", kernel{double: math.Remainder}, false},
		{"NEXTAFTER", "Gives the double next to a on the side of b.", "1e16 0", "9.999999999999998E15", kernel{double: nextAfter}, false},
		{"ATAN2", "Gives the angle, in radians, of the point whose y is a and whose x is b.", "1 0", "1.5707963267948966", kernel{double: math.Atan2}, false},
		{"FLOORDIV", "Divides a by b as longs, and rounds down.", "-7 2", "-4", kernel{long: floorDiv}, false},
		{"FLOORMOD", "Gives the remainder of FLOORDIV, which has the sign of b.", "-7 3", "2", kernel{long: func(a, b int64) int64 { return a - b*floorDiv(a, b) }}, false},
		{"ADDEXACT", "Adds longs" + exactly, "[ 1 2 3 ]", "6", kernel{long: addExact}, true},
		{"SUBTRACTEXACT", "Subtracts longs from the first" + exactly, "5 3", "2", kernel{long: subtractExact}, true},
		{"MULTIPLYEXACT", "Multiplies longs" + exactly, "6 7", "42", kernel{long: multiplyExact}, true},
	} {
		signature := "a:NUMBER b:NUMBER → NUMBER | a:LIST b:NUMBER → LIST | a:GTS b:NUMBER → GTS | a:NUMBER b:LIST → LIST | a:NUMBER b:GTS → GTS"
		if f.folds {
			signature = "a:NUMBER b:NUMBER → NUMBER | a:LIST b:NUMBER → LIST | a:GTS b:NUMBER → GTS | LIST → NUMBER | GTS → NUMBER"
		}
		all = append(all, ws.Function{Name: f.name, Signature: signature, Help: f.help, Example: f.operands + " " + f.name, Gives: "[" + f.gives + "]",
			Run: f.run(func(s *ws.Stack) {
				if f.folds && (ws.Is[*ws.List](s) || ws.Is[*ws.Series](s)) {
					s.Push(f.fold(s, s.Pop()).Any())
				} else {
					a, b := operands(s)
					s.Push(f.spread(s, a, b))
				}
			})})
	}
	return all
}

// spread applies the kernel to a number and either another, or each of a list or of a series.
func (k kernel) spread(s *ws.Stack, a, b any) any {
	many, onLeft := a, false
	constant, ok := number(b)
	if !ok {
		many, onLeft = b, true
		if constant, ok = number(a); !ok {
			mismatch(s, a, b)
		}
	}
	each := unary(func(v ws.Scalar) ws.Scalar {
		if onLeft {
			return k.apply(constant, v)
		}
		return k.apply(v, constant)
	})
	if list, ok := many.(*ws.List); ok {
		for _, item := range list.Items {
			asNumber(s, item, "a list of numbers")
		}
	}
	return each.within(s, many, 0)
}

// fold applies the kernel along a list or a series. An empty one gives NULL.
func (k kernel) fold(s *ws.Stack, many any) (result ws.Scalar) {
	take := func(v ws.Scalar) {
		switch {
		case result.Kind != ws.Undefined:
			result = k.apply(result, v)
		case k.double == nil:
			result = ws.LongScalar(v.Int())
		default:
			result = v
		}
	}
	switch many := many.(type) {
	case *ws.List:
		for _, item := range many.Items {
			take(asNumber(s, item, "a list of numbers"))
		}
	case *ws.Series:
		requireNumeric(s, many)
		for i := range many.Len() {
			take(many.Value(i))
		}
	}
	return result
}
