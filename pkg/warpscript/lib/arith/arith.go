// Package arith is WarpScript's functions on numbers and booleans, and its operators on every type.
package arith

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "arith", Help: "Numbers, logic and comparisons", Functions: slices.Concat(
		operators(), comparisons(), logic(), bitwise(), unaries(), binaries(), conversions(), constants(), random(), bounds(), decimals(), integers(),
	)}
}

// Operand is an Object that + - * and their kin work on.
type Operand interface {
	// Operate returns what the operator makes of two values, one of which is the receiver, or nil if it does not apply.
	Operate(s *ws.Stack, operator string, left, right any) any
}

// refuse is Stack.Failf for a kernel, which has no stack.
func refuse(message string) { panic(&ws.Error{Message: message}) }

func mismatch(s *ws.Stack, a, b any) {
	s.Failf("does not apply to %s and %s", typeOf(a), typeOf(b))
}

// typeOf names a value's type, and for a series that of its values too.
func typeOf(v any) string {
	if g, ok := v.(*ws.Series); ok && g.Len() > 0 {
		return "a GTS of " + ws.TypeOf(g.Value(0).Any())
	}
	return ws.TypeOf(v)
}

// dropTwo removes two numbers, which costs less than Stack.Drop.
func dropTwo(s *ws.Stack) {
	s.PopSlot()
	s.PopSlot()
}

func pushBool(s *ws.Stack, v bool) { s.PushSlot(ws.SlotOf(v)) }
