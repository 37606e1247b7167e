package arith

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

const mostIntervals = 65536

func bounds() []ws.Function {
	return []ws.Function{
		{Name: "LBOUNDS", Signature: "low:NUMBER high:NUMBER n:LONG → LIST", Help: "Gives the n + 1 bounds that cut a range into n equal intervals.",
			Example: "0 10 4 LBOUNDS", Gives: "[[0.0,2.5,5.0,7.5,10.0]]", Run: func(s *ws.Stack) {
				n, high, low := intervals(s), s.Double("an upper bound"), s.Double("a lower bound")
				step := (high - low) / float64(n)
				if step <= 0 {
					s.Failf("expects an upper bound that lies above the lower one")
				}
				cuts := []any{low}
				for i := 1; i < n; i++ {
					cuts = append(cuts, low+float64(float64(i)*step))
				}
				s.Push(ws.NewList(append(cuts, high)...))
			}},
		{Name: "NBOUNDS", Signature: "mean:NUMBER deviation:NUMBER n:LONG → LIST", Help: "Gives the n - 1 bounds that cut a normal distribution into n intervals that are equally likely.",
			Example: "10 2 4 NBOUNDS", Gives: "[[8.651020499607837,10.0,11.348979500392163]]", Run: func(s *ws.Stack) {
				n, deviation, mean := intervals(s), s.Double("a standard deviation"), s.Double("a mean")
				if deviation <= 0 {
					s.Expect("a standard deviation above 0", deviation)
				}
				cuts := make([]any, n-1)
				for i := range cuts {
					cuts[i] = mean + deviation*math.Sqrt2*math.Erfinv(float64(2*(i+1)-n)/float64(n))
				}
				s.Push(ws.NewList(cuts...))
			}},
	}
}

func intervals(s *ws.Stack) int {
	n := s.Long("a number of intervals")
	if n < 1 || n > mostIntervals {
		s.Expect("from 1 to 65536 intervals", n)
	}
	s.Alloc(int(n), 24)
	return int(n)
}
