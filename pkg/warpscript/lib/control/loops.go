package control

import (
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

const aBody = "a macro to repeat"

func loops() []ws.Function {
	return []ws.Function{
		{Name: "FOR", Signature: "first:NUMBER last:NUMBER MACRO counted:BOOLEAN? → …",
			Help:    "Runs a macro for each number from first to last, which it gets unless counted is false.",
			Example: "[ 1 3 <% %> FOR ]", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) { count(s, false) }},
		{Name: "FORSTEP", Signature: "first:NUMBER last:NUMBER step:MACRO MACRO counted:BOOLEAN? → …",
			Help:    "Is FOR with a macro that makes the next number of each. It counts down if first is above last.",
			Example: "[ 1 9 <% 3 * %> <% %> FORSTEP ]", Gives: "[[1,3,9]]", Run: func(s *ws.Stack) { count(s, true) }},
		{Name: "FOREACH", Signature: "values MACRO indexed:BOOLEAN? → …",
			Help: "Runs a macro on each item of a list or a set, key and value of a map, character of a string, or [ tick lat lon elevation value ] " +
				"of a series or an encoder. With indexed it gets the index too.",
			Example: "{ 'a' 1 } <% 2 ->LIST %> FOREACH", Gives: `[["a",1]]`, Run: func(s *ws.Stack) {
				indexed, body := ws.Optional(s, false), s.Macro(aBody)
				repeat(s, body, indexed, walker(s, s.Pop()))
			}},
		{Name: "WHILE", Signature: "condition:MACRO MACRO indexed:BOOLEAN? → …",
			Help:    "Runs a macro for as long as a condition leaves true. With indexed it gets the number of the turn, from 0.",
			Example: "false true <% %> <% DROP %> true WHILE DEPTH", Gives: "[0]", Run: func(s *ws.Stack) {
				indexed, body, test := ws.Optional(s, false), s.Macro(aBody), s.Macro("a condition")
				repeat(s, body, indexed, func(int) bool { return holds(s, test) })
			}},
		{Name: "UNTIL", Signature: "MACRO condition:MACRO indexed:BOOLEAN? → …",
			Help:    "Runs a macro, and again until a condition leaves true. With indexed it gets the number of the turn, from 0.",
			Example: "<% 'once' %> <% true %> UNTIL", Gives: `["once"]`, Run: func(s *ws.Stack) {
				indexed, test, body := ws.Optional(s, false), s.Macro("a condition"), s.Macro(aBody)
				repeat(s, body, indexed, func(turn int) bool { return turn == 0 || !holds(s, test) })
			}},
	}
}

// repeat runs a macro for as long as next, which is given the number of the turn, reports true.
func repeat(s *ws.Stack, body *ws.Macro, indexed bool, next func(turn int) bool) {
	turn := -1
	s.Loop(body, func() bool {
		turn++
		more := next(turn)
		if more && indexed {
			s.PushLong(int64(turn))
		}
		return more
	})
}

func count(s *ws.Stack, stepped bool) {
	counted, body := ws.Optional(s, true), s.Macro(aBody)
	var step *ws.Macro
	if stepped {
		step = s.Macro("a macro for the step")
	}
	const aBound, aStep = "a bound", "its step to leave a number"
	if !stepped && isLong(s, 0) && isLong(s, 1) {
		last, i := s.Long(aBound), s.Long(aBound)
		more := i <= last
		s.Loop(body, func() bool {
			if !more {
				return false
			} else if counted {
				s.PushLong(i)
			}
			more, i = i < last, i+1
			return true
		})
	} else if isLong(s, 0) && isLong(s, 1) {
		last, first := s.Long(aBound), s.Long(aBound)
		s.Loop(body, counter(s, first, last, step, counted, s.PushLong, func() int64 { return s.Truncated(aStep) }))
	} else {
		last, first := s.Double(aBound), s.Double(aBound)
		s.Loop(body, counter(s, first, last, step, counted, s.PushDouble, func() float64 { return s.Double(aStep) }))
	}
}

func isLong(s *ws.Stack, below int) bool {
	_, ok := s.Top(below + 1)[0].Long()
	return ok
}

// counter returns what begins each turn of a loop from i to last, by a macro's steps or without one by 1.
func counter[T int64 | float64](s *ws.Stack, i, last T, step *ws.Macro, counted bool, push func(T), pop func() T) func() bool {
	down, begun := step != nil && i > last, false
	return func() bool {
		if begun && step == nil {
			i++
		} else if begun {
			push(i)
			s.Call(step)
			i = pop()
		}
		more := (down && i >= last) || (!down && i <= last)
		if begun = true; more && counted {
			push(i)
		}
		return more
	}
}

// walker returns what pushes each part of a value in turn. What the loop adds to the value is not visited.
func walker(s *ws.Stack, v any) func(i int) bool {
	each := func(size func() int, push func(i int)) func(int) bool {
		first := size()
		return func(i int) bool {
			more := i < first && i < size()
			if more {
				push(i)
			}
			return more
		}
	}
	switch v := v.(type) {
	case *ws.List:
		return each(func() int { return len(v.Items) }, func(i int) { s.Push(v.Items[i]) })
	case *ws.Set:
		s.Alloc(v.Len(), 16)
		return walker(s, ws.NewList(v.Items()...))
	case *ws.Map:
		s.Alloc(v.Len(), 32)
		entries := v.Entries()
		return each(func() int { return len(entries) }, func(i int) { s.Push(entries[i].Key, entries[i].Value) })
	case *ws.Series:
		return each(v.Len, func(i int) { s.Push(ws.NewList(v.At(i).Fields()...)) })
	case *ws.Encoder:
		var p gts.Point
		return each(v.Points.Len, func(i int) {
			v.Points.Get(i, &p)
			fields := ws.PointOf(&p).Fields()
			if p.Kind == gts.KindBinary {
				fields[4] = append([]byte{}, p.Bytes...)
			}
			s.Push(ws.NewList(fields...))
		})
	case string:
		return func(int) bool {
			_, n := utf8.DecodeRuneInString(v)
			if n > 0 {
				s.Push(strings.Clone(v[:n]))
			}
			v = v[n:]
			return n > 0
		}
	}
	s.Expect("a list, a set, a map, a string, a GTS or an encoder", v)
	return nil
}
