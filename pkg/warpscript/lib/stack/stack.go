// Package stack is WarpScript's functions on the stack and on variables.
package stack

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "stack", Help: "The stack and variables",
		Functions: slices.Concat(moves(), depths(), variables(), bulkStores(), contexts(), counters(), snapshots(), registerFunctions())}
}

func moves() []ws.Function {
	return []ws.Function{
		{Name: "DUP", Signature: "a → a a", Help: "Pushes the top value again. A list, a map or a series is shared, not copied.",
			Example: "1 DUP", Gives: "[1,1]", Run: func(s *ws.Stack) { s.PushSlot(s.Top(1)[0]) }},
		{Name: "DUPN", Signature: "values… n:LONG → values… values…", Help: "Pushes the n top values again.",
			Example: "1 2 3 2 DUPN", Gives: "[3,2,3,2,1]", Run: func(s *ws.Stack) {
				for _, v := range s.Top(Levels(s)) {
					s.PushSlot(v)
				}
			}},
		{Name: "DROP", Signature: "a →", Help: "Removes the top value.",
			Example: "1 2 DROP", Gives: "[1]", Run: func(s *ws.Stack) { s.PopSlot() }},
		{Name: "DROPN", Signature: "values… n:LONG →", Help: "Removes the n top values.",
			Example: "1 2 3 2 DROPN", Gives: "[1]", Run: func(s *ws.Stack) { s.Drop(Levels(s)) }},
		{Name: "SWAP", Signature: "a b → b a", Help: "Exchanges the two top values.",
			Example: "1 2 SWAP", Gives: "[1,2]", Run: func(s *ws.Stack) { slices.Reverse(s.Top(2)) }},
		{Name: "ROT", Signature: "a b c → b c a", Help: "Brings the third value to the top.",
			Example: "1 2 3 ROT", Gives: "[1,3,2]", Rehearsable: true, Run: func(s *ws.Stack) { raise(s.Top(3)) }},
		{Name: "ROLL", Signature: "a values… n:LONG → values… a", Help: "Brings the value at level n to the top, which is level 1.",
			Example: "1 2 3 4 4 ROLL", Gives: "[1,4,3,2]", Run: func(s *ws.Stack) { raise(s.Top(Levels(s))) }},
		{Name: "ROLLD", Signature: "values… a n:LONG → a values…", Help: "Moves the top value down to level n.",
			Example: "1 2 3 4 4 ROLLD", Gives: "[3,2,1,4]", Run: func(s *ws.Stack) { sink(s.Top(Levels(s))) }},
		{Name: "PICK", Signature: "a values… n:LONG → a values… a", Help: "Pushes the value at level n again. The top is level 1.",
			Example: "7 8 9 3 PICK", Gives: "[7,9,8,7]", Run: func(s *ws.Stack) {
				n := Levels(s)
				if n == 0 {
					s.Expect("a level from 1", int64(0))
				}
				s.PushSlot(s.Top(n)[0])
			}},
		{Name: "NOOP", Signature: "→", Help: "Does nothing.", Example: "1 NOOP", Gives: "[1]", Run: func(*ws.Stack) {}},
		{Name: "NULL", Signature: "→ NULL", Help: "Pushes NULL.",
			Example: "NULL", Gives: "[null]", Run: func(s *ws.Stack) { s.Push(nil) }},
		{Name: "ISNULL", Signature: "value → BOOLEAN", Help: "Says whether a value is NULL.",
			Example: "NULL ISNULL", Gives: "[true]", Run: func(s *ws.Stack) { s.Push(s.PopSlot() == ws.Slot{}) }},
	}
}

func depths() []ws.Function {
	return []ws.Function{
		{Name: "DEPTH", Signature: "→ LONG", Help: "Gives the number of values on the stack.",
			Example: "'a' DEPTH", Gives: `[1,"a"]`, Run: func(s *ws.Stack) { s.PushLong(int64(s.Depth())) }},
		{Name: "CLEAR", Signature: "values… →", Help: "Empties the stack.",
			Example: "1 2 CLEAR", Gives: "[]", Run: func(s *ws.Stack) { s.Drop(s.Depth()) }},
		{Name: "RESET", Signature: "values… depth:LONG → values…", Help: "Removes values from the top until no more than that many are left.",
			Example: "7 8 9 1 RESET", Gives: "[7]", Run: func(s *ws.Stack) {
				depth := s.Count("a depth")
				s.Drop(max(0, s.Depth()-depth))
			}},
		{Name: "STACKTOLIST", Signature: "values… → LIST", Help: "Replaces the whole stack with a list of its values, the deepest first.",
			Example: "1 2 STACKTOLIST", Gives: "[[1,2]]", Run: func(s *ws.Stack) { s.Push(ws.NewList(s.PopN(s.Depth())...)) }},
		{Name: "MARK", Signature: "→ MARK", Help: "Pushes a mark, as [ does.",
			Example: "MARK DEPTH SWAP DROP", Gives: "[1]", Run: func(s *ws.Stack) { s.Push(ws.Mark{}) }},
		{Name: "COUNTTOMARK", Signature: "MARK values… → MARK values… LONG", Help: "Gives the number of values above the nearest mark.",
			Example: "[ 'a' 'b' COUNTTOMARK ]", Gives: `[["a","b",2]]`, Run: func(s *ws.Stack) { s.PushLong(int64(s.ToMark())) }},
		{Name: "CLEARTOMARK", Signature: "MARK values… →", Help: "Removes the nearest mark and all above it.",
			Example: "1 MARK 2 3 CLEARTOMARK", Gives: "[1]", Run: func(s *ws.Stack) { s.Drop(s.ToMark() + 1) }},
		{Name: "HIDE", Signature: "n:LONG → LONG | NULL → LONG",
			Help:    "Puts the n deepest values out of reach, or all but -n of them, or with NULL all, and gives how many it hid.",
			Example: "7 8 9 2 HIDE DROP DEPTH NULL SHOW", Gives: "[1,9,8,7]", Run: func(s *ws.Stack) {
				n := levelsOrAll(s)
				if n < 0 {
					n = max(0, n+s.Depth())
				}
				n = min(n, s.Depth())
				s.Hide(n)
				s.PushLong(int64(n))
			}},
		{Name: "SHOW", Signature: "n:LONG → | NULL →", Help: "Brings back n values that HIDE hid, or enough to make the depth -n, or with NULL all.",
			Example: "7 8 NULL HIDE DROP 1 SHOW DEPTH NULL SHOW", Gives: "[1,8,7]", Run: func(s *ws.Stack) {
				n := levelsOrAll(s)
				if n < 0 {
					n = max(0, -n-s.Depth())
				}
				s.Hide(-n)
			}},
	}
}

// Levels pops a number of values, which the stack must then have.
func Levels(s *ws.Stack) int {
	n := s.Double("a number of values")
	if n <= -1 || n >= float64(s.Depth()+1) {
		s.Failf("expects %d values on the stack, which has %d", ws.Truncate(n), s.Depth())
	}
	return int(ws.Truncate(n))
}

func levelsOrAll(s *ws.Stack) int {
	const all = 1<<31 - 1
	v := s.Pop()
	if v == nil {
		return all
	}
	return int(max(-all, min(ws.As[int64](s, v, "a number of values or NULL"), all)))
}

func raise(values []ws.Slot) {
	if len(values) > 1 {
		deepest := values[0]
		values[copy(values, values[1:])] = deepest
	}
}

func sink(values []ws.Slot) {
	if len(values) > 1 {
		top := values[len(values)-1]
		copy(values[1:], values)
		values[0] = top
	}
}
