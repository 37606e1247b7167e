package arith

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func unaries() []ws.Function {
	var all []ws.Function
	add := func(name, result, help, argument, gives string, f unary) {
		all = append(all, ws.Function{Name: name, Signature: "NUMBER → " + result + " | LIST → LIST | GTS → GTS", Help: help,
			Example: argument + " " + name, Gives: "[" + gives + "]", Run: f.run})
	}
	for _, f := range []struct {
		name, help, argument, gives string
		double                      func(float64) float64
	}{
		{"FLOOR", "Rounds down.", "-1.5", "-2.0", math.Floor},
		{"CEIL", "Rounds up.", "1.2", "2.0", math.Ceil},
		{"RINT", "Rounds to the nearest whole number, and a half to the even one.", "[ 2.5 3.5 ]", "[2.0,4.0]", math.RoundToEven},
		{"SIGNUM", "Gives -1.0, 0.0 or 1.0, by the sign.", "-7", "-1.0", signum},
		{"SQRT", "Gives the square root.", "9", "3.0", math.Sqrt},
		{"CBRT", "Gives the cube root.", "-27", "-3.0", math.Cbrt},
		{"EXP", "Raises e to a power.", "1", "2.718281828459045", math.Exp},
		{"EXPM1", "Gives eˣ - 1, precisely even near 0.", "1", "1.718281828459045", math.Expm1},
		{"LOG", "Gives the natural logarithm.", "2", "0.6931471805599453", Log},
		{"LOG10", "Gives the logarithm in base 10.", "1000", "3.0", Log10},
		{"LOG1P", "Gives the natural logarithm of 1 + x, precisely even near 0.", "1", "0.6931471805599453", math.Log1p},
		{"SIN", "Gives the sine of an angle in radians.", "PI 2 /", "1.0", math.Sin},
		{"COS", "Gives the cosine of an angle in radians.", "PI", "-1.0", math.Cos},
		{"TAN", "Gives the tangent of an angle in radians.", "1", "1.5574077246549023", math.Tan},
		{"ASIN", "Gives the angle, in radians, that has this sine.", "1", "1.5707963267948966", math.Asin},
		{"ACOS", "Gives the angle, in radians, that has this cosine.", "-1", "3.141592653589793", math.Acos},
		{"ATAN", "Gives the angle, in radians, that has this tangent.", "1", "0.7853981633974483", math.Atan},
		{"SINH", "Gives the hyperbolic sine.", "1", "1.1752011936438014", math.Sinh},
		{"COSH", "Gives the hyperbolic cosine.", "0", "1.0", math.Cosh},
		{"TANH", "Gives the hyperbolic tangent.", "1", "0.7615941559557649", math.Tanh},
		{"TORADIANS", "Converts degrees to radians.", "180", "3.141592653589793", func(x float64) float64 { return x / 180 * math.Pi }},
		{"TODEGREES", "Converts radians to degrees.", "PI", "180.0", func(x float64) float64 { return x * 180 / math.Pi }},
		{"NEXTUP", "Gives the next double above.", "1e16", "1.0000000000000002E16", func(x float64) float64 { return nextAfter(x, math.Inf(1)) }},
		{"NEXTDOWN", "Gives the next double below.", "1e16", "9.999999999999998E15", func(x float64) float64 { return nextAfter(x, math.Inf(-1)) }},
		{"ULP", "Gives the gap between doubles of this size.", "1e16", "2.0", ulp},
	} {
		add(f.name, "DOUBLE", f.help, f.argument, f.gives, func(v ws.Scalar) ws.Scalar { return ws.DoubleScalar(f.double(v.Float())) })
	}
	add("ABS", "NUMBER", "Gives the absolute value.", "[ -3 -1.5 ]", "[3,1.5]", func(v ws.Scalar) ws.Scalar {
		if v.Kind == ws.Long {
			return ws.LongScalar(max(v.Int(), -v.Int()))
		}
		return ws.DoubleScalar(math.Abs(v.Float()))
	})
	add("ROUND", "LONG", "Rounds to the nearest long, and a half upward.", "[ 2.5 -2.5 ]", "[3,-2]", func(v ws.Scalar) ws.Scalar {
		if v.Kind == ws.Long {
			return v
		}
		return ws.LongScalar(Round(v.Float()))
	})
	for _, f := range []struct {
		name, help, gives string
		long              func(int64) int64
	}{
		{"INCREMENTEXACT", "Adds 1, and fails if a long cannot hold the result.", "8", func(v int64) int64 { return addExact(v, 1) }},
		{"DECREMENTEXACT", "Subtracts 1, and fails if a long cannot hold the result.", "6", func(v int64) int64 { return addExact(v, -1) }},
		{"NEGATEEXACT", "Changes the sign, and fails if a long cannot hold the result.", "-7", func(v int64) int64 { return subtractExact(0, v) }},
		{"TOINTEXACT", "Gives a number as a long, and fails if it needs more than 32 bits.", "7", toIntExact},
	} {
		add(f.name, "LONG", f.help, "7", f.gives, func(v ws.Scalar) ws.Scalar { return ws.LongScalar(f.long(v.Int())) })
	}
	return append(all,
		ws.Function{Name: "GETEXPONENT", Signature: "NUMBER → LONG", Help: "Gives the binary exponent of a double: -1023 for 0, and 1024 for NaN and the infinities.",
			Example: "10.0 GETEXPONENT", Gives: "[3]", Run: func(s *ws.Stack) { s.PushLong(int64(exponent(s.Double("a number")))) }},
		ws.Function{Name: "ISNaN", Signature: "value → BOOLEAN", Help: "Tells whether a value is NaN.",
			Example: "0.0 0 / ISNaN", Gives: "[true]", Run: func(s *ws.Stack) {
				v, ok := s.PopSlot().Double()
				pushBool(s, ok && math.IsNaN(v))
			}})
}

// unary is a function of one number.
type unary func(ws.Scalar) ws.Scalar

func (f unary) run(s *ws.Stack) {
	top := s.Top(1)[0]
	var result ws.Scalar
	if long, ok := top.Long(); ok {
		result = f(ws.LongScalar(long))
	} else if double, ok := top.Double(); ok {
		result = f(ws.DoubleScalar(double))
	} else {
		s.Push(f.within(s, s.Pop(), 0))
		return
	}
	if s.PopSlot(); result.Kind == ws.Long {
		s.PushLong(result.Int())
	} else {
		s.PushDouble(result.Float())
	}
}

// within applies f to every number in a value, through lists of any depth.
func (f unary) within(s *ws.Stack, v any, depth int) any {
	switch s.Nest(depth); v := v.(type) {
	case *ws.Series:
		requireNumeric(s, v)
		s.Alloc(1, 256)
		return mapValues(s, v, f)
	case *ws.List:
		s.Alloc(len(v.Items)+2, 24)
		results := make([]any, len(v.Items))
		for i, item := range v.Items {
			results[i] = f.within(s, item, depth+1)
		}
		return ws.NewList(results...)
	}
	return f(asNumber(s, v, "a number, a GTS of numbers or a list of these")).Any()
}
