package dates

import (
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

// The units, in microseconds.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
	day         = 24 * hour
	week        = 7 * day
)

func units() []ws.Function {
	var all []ws.Function
	for _, u := range []struct {
		name, plural, count, gives string
		milliseconds               float64
	}{
		{"w", "weeks", "1", "604800000000", week / millisecond},
		{"d", "days", "1", "86400000000", day / millisecond},
		{"h", "hours", "0.5", "1800000000", hour / millisecond},
		{"m", "minutes", "2", "120000000", minute / millisecond},
		{"s", "seconds", "1.5", "1500000", second / millisecond},
		{"ms", "milliseconds", "20", "20000", 1},
		{"us", "microseconds", "7", "7", 1e-3},
		{"ns", "nanoseconds", "2600", "3", 1e-6},
		{"ps", "picoseconds", "4000000", "4", 1e-9},
	} {
		micros := int64(u.milliseconds * millisecond)
		all = append(all, ws.Function{Name: u.name, Signature: "NUMBER → LONG", Help: "Converts " + u.plural + " to the nearest number of microseconds.",
			Example: u.count + " " + u.name, Gives: "[" + u.gives + "]", Rehearsable: true, Run: func(s *ws.Stack) {
				whole, isLong := s.Top(1)[0].Long()
				if count := s.Double("a number of units"); isLong && micros > 0 && whole*micros/micros == whole {
					s.PushLong(whole * micros)
				} else {
					s.PushLong(arith.Round(count * u.milliseconds * millisecond))
				}
			}})
	}
	return all
}

func clock() []ws.Function {
	return []ws.Function{
		{Name: "STU", Signature: "→ LONG", Help: "Gives the number of time units in a second.",
			Example: "STU", Gives: "[1000000]", Rehearsable: true, Run: func(s *ws.Stack) { s.PushLong(second) }},
		{Name: "MSTU", Signature: "→ LONG", Help: "Gives the number of time units in a millisecond.",
			Example: "MSTU", Gives: "[1000]", Rehearsable: true, Run: func(s *ws.Stack) { s.PushLong(millisecond) }},
		{Name: "NOW", Signature: "→ LONG", Help: "Gives the present time, in microseconds since 1970.",
			Example: "NOW 0 >", Gives: "[true]", Rehearsable: true, Run: func(s *ws.Stack) { s.PushLong(time.Now().UnixMicro()) }},
		{Name: "AGO", Signature: "duration:NUMBER → LONG", Help: "Gives the time that long before the present.",
			Example: "1 h AGO NOW <", Gives: "[true]", Rehearsable: true, Run: func(s *ws.Stack) { s.PushLong(time.Now().UnixMicro() - s.Truncated("a duration")) }},
	}
}
