package arith

import (
	"bytes"
	"cmp"
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// order is how one value stands to another. A comparison is the set of those for which it holds.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unordered // one is NaN
)

func orderOf(sign int) order { return less << (1 + max(-1, min(sign, 1))) }

func comparisons() []ws.Function {
	var all []ws.Function
	for _, c := range []struct {
		name, help, example, gives string
		wanted                     order
	}{
		{"==", "equals b. Lists, maps and sets go by content, and NaN equals NaN", "1 1.0 == [ 1 ] [ 1.0 ] ==", "[false,true]", equal},
		{"!=", "differs from b", "1 2 !=", "[true]", less | greater | unordered},
		{"<", "is less than b", "1 2 < 'b' 'a' <", "[false,true]", less},
		{"<=", "is at most b", "2 2.0 <=", "[true]", less | equal},
		{">", "is greater than b", "1 2 >", "[false]", greater},
		{">=", "is at least b", "3 2 >=", "[true]", greater | equal},
	} {
		all = append(all, ws.Function{Name: c.name, Signature: "a b → BOOLEAN | a:GTS b → GTS | a b:GTS → GTS",
			Help:    "Tells whether a " + c.help + ". Of a series it keeps the points for which that holds.",
			Example: c.example, Gives: c.gives, Run: c.wanted.run})
	}
	return append(all, ws.Function{Name: "~=", Signature: "a:NUMBER b:NUMBER tolerance:NUMBER → BOOLEAN", Help: "Tells whether two numbers differ by at most a tolerance, or are both NaN.",
		Example: "1.0 1.05 0.1 ~=", Gives: "[true]", Run: func(s *ws.Stack) {
			tolerance, b, a := s.Double("a tolerance"), s.Double("a number"), s.Double("a number")
			pushBool(s, math.Abs(a-b) <= math.Abs(tolerance) || (math.IsNaN(a) && math.IsNaN(b)))
		}})
}

func (o order) run(s *ws.Stack) {
	top := s.Top(2)
	a, aLong := top[0].Long()
	b, bLong := top[1].Long()
	x, xNumber := top[0].Double()
	y, yNumber := top[1].Double()
	var found order
	switch {
	case aLong && bLong:
		found = orderOf(cmp.Compare(a, b))
	case !xNumber || !yNumber:
		left, right := operands(s)
		s.Push(o.compare(s, left, right))
		return
	case aLong:
		found = orderMixed(a, y)
	case bLong:
		found = orderMixed(b, x).reversed()
	default:
		found = orderDoubles(x, y)
	}
	dropTwo(s)
	pushBool(s, found&o != 0)
}

func (o order) reversed() order { return o&(equal|unordered) | o&less<<2 | o&greater>>2 }

// orderDoubles puts -0.0 below 0.0, and takes two NaNs for equal.
func orderDoubles(a, b float64) order {
	switch {
	case math.IsNaN(a) != math.IsNaN(b):
		return unordered
	case a == 0 && b == 0:
		return orderOf(cmp.Compare(math.Copysign(1, a), math.Copysign(1, b)))
	}
	return orderOf(cmp.Compare(a, b))
}

// orderMixed is exact, though a double cannot hold every long.
func orderMixed(a int64, b float64) order {
	sign, ordered := ws.CompareNumbers(ws.LongScalar(a), ws.DoubleScalar(b))
	if !ordered {
		return unordered
	}
	return orderOf(sign)
}

// orderScalars takes two numbers, or two values of one kind.
func orderScalars(a, b ws.Scalar) order {
	switch {
	case a.Kind == ws.String:
		return orderOf(ws.CompareText(a.Text, b.Text))
	case a.Kind == ws.Double && b.Kind == ws.Double:
		return orderDoubles(a.Float(), b.Float())
	case a.Kind == ws.Double:
		return orderMixed(b.Int(), a.Float()).reversed()
	case b.Kind == ws.Double:
		return orderMixed(a.Int(), b.Float())
	}
	return orderOf(cmp.Compare(a.Int(), b.Int()))
}

// compare takes anything but two plain numbers.
func (o order) compare(s *ws.Stack, a, b any) any {
	if filtered := o.filter(s, a, b); filtered != nil {
		return filtered
	}
	found, ok := orderValues(s, a, b)
	switch {
	case ok:
	case o == equal || o&unordered != 0:
		if found = unordered; ws.Equal(a, b) {
			found = equal
		}
	case isNaN(a) || isNaN(b):
		found = unordered
	default:
		mismatch(s, a, b)
	}
	return found&o != 0
}

func orderValues(s *ws.Stack, a, b any) (order, bool) {
	if d, ok := a.(*Decimal); ok && isNumber(b) {
		return d.order(s, b), true
	} else if d, ok := b.(*Decimal); ok && isNumber(a) {
		return d.order(s, a).reversed(), true
	}
	switch a := a.(type) {
	case string:
		b, ok := b.(string)
		return orderOf(ws.CompareText(a, b)), ok
	case []byte:
		b, ok := b.([]byte)
		return orderOf(bytes.Compare(a, b)), ok
	}
	return unordered, false
}

func isNaN(v any) bool {
	double, ok := v.(float64)
	return ok && math.IsNaN(double)
}

// filter compares a series with another or with a constant, and otherwise returns nil.
func (o order) filter(s *ws.Stack, a, b any) *ws.Series {
	g, other, onLeft := seriesAndOther(a, b)
	if g == nil {
		return nil
	} else if onLeft {
		o = o.reversed()
	}
	keep := func(v, bound ws.Scalar) ws.Scalar {
		if orderScalars(v, bound)&o == 0 {
			return ws.Scalar{}
		}
		return v
	}
	constant, ok := number(other)
	switch other := other.(type) {
	case *ws.Series:
		if g.Len() > 0 && other.Len() > 0 && (g.Kind == ws.Boolean || !g.Kind.Mixes(other.Kind)) {
			mismatch(s, a, b)
		}
		return zip(s, g, other, true, func(v, bound ws.Scalar) ws.Scalar {
			v = keep(v, bound)
			if v.Kind == ws.Long && bound.Kind == ws.Double && v.FitsDouble() {
				return v.As(ws.Double)
			}
			return v
		})
	case string, bool:
		constant, ok = ws.ScalarOf(other)
	}
	if !ok {
		return nil
	} else if g.Len() > 0 && !g.Kind.Mixes(constant.Kind) {
		mismatch(s, a, b)
	}
	return broadcast(s, g, constant, false, keep)
}
