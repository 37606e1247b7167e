package stack

import (
	"fmt"
	"strconv"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Counter is a COUNTER: a long that is changed in place.
type Counter struct{ Value int64 }

// TypeName implements warpscript.Object.
func (*Counter) TypeName() string { return "COUNTER" }

func (c *Counter) String() string { return strconv.FormatInt(c.Value, 10) }

// Export implements warpscript.Exported.
func (c *Counter) Export() any { return c.Value }

// AppendScript implements warpscript.Scripted.
func (c *Counter) AppendScript(dst []byte, _ *ws.Stack) []byte {
	if c.Value == 0 {
		return append(dst, "COUNTER "...)
	}
	return fmt.Appendf(dst, "COUNTER %d COUNTERSET ", c.Value)
}

func counters() []ws.Function {
	const aCounter = "a COUNTER"
	return []ws.Function{
		{Name: "COUNTER", Signature: "→ COUNTER", Help: "Gives a counter at 0. Every holder of a counter sees its changes.",
			Example: "COUNTER COUNTERVALUE", Gives: "[0]", Run: func(s *ws.Stack) { s.Push(new(Counter)) }},
		{Name: "COUNTERVALUE", Signature: "COUNTER → LONG", Help: "Gives a counter's value.",
			Example: "COUNTER COUNTERVALUE", Gives: "[0]", Run: func(s *ws.Stack) { s.PushLong(ws.Arg[*Counter](s, aCounter).Value) }},
		{Name: "COUNTERDELTA", Signature: "COUNTER delta:LONG → COUNTER", Help: "Adds to a counter.",
			Example: "COUNTER 5 COUNTERDELTA -2 COUNTERDELTA COUNTERVALUE", Gives: "[3]", Run: func(s *ws.Stack) {
				delta := s.Long("an amount")
				ws.As[*Counter](s, s.Peek(0), aCounter).Value += delta
			}},
		{Name: "COUNTERSET", Signature: "COUNTER value:LONG → COUNTER", Help: "Sets a counter.",
			Example: "COUNTER 5 COUNTERSET COUNTERVALUE", Gives: "[5]", Run: func(s *ws.Stack) {
				value := s.Long("a value")
				ws.As[*Counter](s, s.Peek(0), aCounter).Value = value
			}},
	}
}
