package arith

import ws "github.com/weftdb/weft/pkg/warpscript"

// kernel is a function of two numbers. If it has both forms, that on doubles serves unless both numbers are longs.
type kernel struct {
	long   func(a, b int64) int64
	double func(a, b float64) float64
}

func (k kernel) apply(a, b ws.Scalar) ws.Scalar {
	if k.double == nil || (k.long != nil && a.Kind == ws.Long && b.Kind == ws.Long) {
		return ws.LongScalar(k.long(a.Int(), b.Int()))
	}
	return ws.DoubleScalar(k.double(a.Float(), b.Float()))
}

// run returns a function that applies the kernel to two plain numbers without allocating, and leaves all else to other.
func (k kernel) run(other func(s *ws.Stack)) func(s *ws.Stack) {
	return func(s *ws.Stack) {
		if s.Depth() >= 2 {
			top := s.Top(2)
			a, aLong := top[0].Long()
			if b, bLong := top[1].Long(); aLong && bLong && k.long != nil {
				dropTwo(s)
				s.PushLong(k.long(a, b))
				return
			}
			x, xNumber := top[0].Double()
			if y, yNumber := top[1].Double(); xNumber && yNumber && k.double != nil {
				dropTwo(s)
				s.PushDouble(k.double(x, y))
				return
			}
		}
		other(s)
	}
}

// operands pops two values, and returns the deeper first.
func operands(s *ws.Stack) (a, b any) {
	s.Top(2)
	b = s.Pop()
	return s.Pop(), b
}

// number returns a long or a double, or a decimal as a double.
func number(v any) (ws.Scalar, bool) {
	switch v := v.(type) {
	case int64:
		return ws.LongScalar(v), true
	case float64:
		return ws.DoubleScalar(v), true
	case *Decimal:
		return ws.DoubleScalar(v.Double()), true
	}
	return ws.Scalar{}, false
}

func asNumber(s *ws.Stack, v any, what string) ws.Scalar {
	s.Tick()
	n, ok := number(v)
	if !ok {
		s.Expect(what, v)
	}
	return n
}
