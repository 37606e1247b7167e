package arith

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

const onSeries = " Two series are sorted, and give a nameless one with the ticks that they share."

func operators() []ws.Function {
	const forms = "a:NUMBER b:NUMBER → NUMBER | a:GTS b:GTS → GTS | GTS NUMBER → GTS | NUMBER GTS → GTS"
	sum := kernel{func(a, b int64) int64 { return a + b }, func(a, b float64) float64 { return a + b }}
	return []ws.Function{
		{Name: "+", Signature: forms + " | STRING STRING → STRING | BYTES BYTES → BYTES | MACRO MACRO → MACRO | LIST item → LIST | SET item → SET | MATRIX MATRIX → MATRIX | VECTOR VECTOR → VECTOR",
			Help:    "Adds numbers, matrices or vectors, joins strings, bytes or macros, or gives a copy of a list or a set with one more item. Longs wrap around." + onSeries,
			Example: "1 2 + 1 0.5 + 'a' 'b' +", Gives: `["ab",1.5,3]`, Run: sum.run(func(s *ws.Stack) {
				a, b := operands(s)
				if joined := join(s, a, b); joined != nil {
					s.Push(joined)
				} else {
					s.Push(arithmetic(s, "+", sum, a, b))
				}
			})},
		operator(ws.Function{Name: "-", Signature: forms + " | MATRIX MATRIX → MATRIX | VECTOR VECTOR → VECTOR",
			Help: "Subtracts b from a." + onSeries, Example: "5 3 -", Gives: "[2]"},
			kernel{func(a, b int64) int64 { return a - b }, func(a, b float64) float64 { return a - b }}),
		operator(ws.Function{Name: "*", Signature: forms + " | MATRIX MATRIX → MATRIX | MATRIX VECTOR → VECTOR | VECTOR MATRIX → VECTOR",
			Help: "Multiplies. A matrix or a vector can also be multiplied by a number." + onSeries, Example: "6 7 *", Gives: "[42]"},
			kernel{func(a, b int64) int64 { return a * b }, func(a, b float64) float64 { return a * b }}),
		operator(ws.Function{Name: "/", Signature: forms + " | VECTOR NUMBER → VECTOR",
			Help: "Divides a by b. Two longs give a long, rounded toward zero, and fail if b is 0." + onSeries, Example: "7 2 / 7 2.0 /", Gives: "[3.5,3]"},
			kernel{func(a, b int64) int64 { return a / divisor(b) }, func(a, b float64) float64 { return a / b }}),
		operator(ws.Function{Name: "%", Signature: "a:NUMBER b:NUMBER → NUMBER",
			Help: "Gives the remainder of a divided by b, which has the sign of a.", Example: "-7 3 %", Gives: "[-1]"},
			kernel{func(a, b int64) int64 { return a % divisor(b) }, math.Mod}),
	}
}

func divisor(b int64) int64 {
	if b == 0 {
		refuse("cannot divide a LONG by zero")
	}
	return b
}

func operator(f ws.Function, k kernel) ws.Function {
	f.Run = k.run(func(s *ws.Stack) {
		a, b := operands(s)
		s.Push(arithmetic(s, f.Name, k, a, b))
	})
	return f
}

// arithmetic applies an operator to anything but two plain numbers.
func arithmetic(s *ws.Stack, name string, k kernel, a, b any) any {
	g, other, onLeft := seriesAndOther(a, b)
	if g == nil || name == "%" {
		return delegate(s, name, a, b)
	}
	requireNumeric(s, g)
	if second, ok := other.(*ws.Series); ok {
		requireNumeric(s, second)
		return zip(s, g, second, false, k.apply)
	}
	constant, ok := number(other)
	if !ok {
		mismatch(s, a, b)
	}
	return broadcast(s, g, constant, onLeft, k.apply)
}

// delegate leaves an operator to whichever operand knows it.
func delegate(s *ws.Stack, name string, a, b any) any {
	for _, v := range [...]any{a, b} {
		if operand, ok := v.(Operand); ok {
			if result := operand.Operate(s, name, a, b); result != nil {
				return result
			}
		}
	}
	mismatch(s, a, b)
	return nil
}

// join is + where that is no sum, and otherwise returns nil.
func join(s *ws.Stack, a, b any) any {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			s.Alloc(len(a)+len(b), 1)
			return a + b
		}
	case []byte:
		if b, ok := b.([]byte); ok {
			s.Alloc(len(a)+len(b), 1)
			return slices.Concat(a, b)
		}
	case *ws.List:
		s.Alloc(len(a.Items)+1, 16)
		return ws.NewList(slices.Concat(a.Items, []any{b})...)
	case *ws.Set:
		s.Alloc(a.Len()+1, 96)
		return ws.NewSet(append(a.Items(), b)...)
	case *ws.Macro:
		if b, ok := b.(*ws.Macro); ok {
			s.Alloc(len(a.Statements)+len(b.Statements), 56)
			return &ws.Macro{Statements: slices.Concat(a.Statements, b.Statements), Secure: a.Secure || b.Secure}
		}
	}
	return joinSeries(s, a, b)
}

// joinSeries is + on a series where either operand is of strings, and otherwise returns nil.
func joinSeries(s *ws.Stack, a, b any) any {
	concatenate := func(a, b ws.Scalar) ws.Scalar {
		x, y := s.ToText(a.Any()), s.ToText(b.Any())
		s.Alloc(len(x)+len(y), 1)
		return ws.TextScalar(x + y)
	}
	g, other, onLeft := seriesAndOther(a, b)
	if g == nil {
		return nil
	}
	switch other := other.(type) {
	case *ws.Series:
		if (g.Kind == ws.String || other.Kind == ws.String) && g.Kind != ws.Boolean && other.Kind != ws.Boolean {
			return zip(s, g, other, false, concatenate)
		}
	case string, int64, float64:
		if constant, _ := ws.ScalarOf(other); g.Kind == ws.String || constant.Kind == ws.String {
			return broadcast(s, g, constant, onLeft, concatenate)
		}
	}
	return nil
}
