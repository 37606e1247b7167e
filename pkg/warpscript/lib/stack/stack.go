// Package stack is WarpScript's functions on the stack and on variables.
package stack

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "stack", Help: "The stack and variables", Functions: slices.Concat(moves(), variables())}
}

func moves() []ws.Function {
	return []ws.Function{
		{Name: "DUP", Signature: "a → a a", Help: "Pushes the top value again. A list, a map or a series is shared, not copied.",
			Example: "1 DUP", Gives: "[1,1]", Run: func(s *ws.Stack) { s.PushSlot(s.Top(1)[0]) }},
		{Name: "DROP", Signature: "a →", Help: "Removes the top value.",
			Example: "1 2 DROP", Gives: "[1]", Run: func(s *ws.Stack) { s.PopSlot() }},
		{Name: "SWAP", Signature: "a b → b a", Help: "Exchanges the two top values.",
			Example: "1 2 SWAP", Gives: "[1,2]", Run: func(s *ws.Stack) { slices.Reverse(s.Top(2)) }},
		{Name: "DEPTH", Signature: "→ LONG", Help: "Gives the number of values on the stack.",
			Example: "'a' DEPTH", Gives: `[1,"a"]`, Run: func(s *ws.Stack) { s.PushLong(int64(s.Depth())) }},
		{Name: "MARK", Signature: "→ MARK", Help: "Pushes a mark, as [ does.",
			Example: "MARK DEPTH SWAP DROP", Gives: "[1]", Run: func(s *ws.Stack) { s.Push(ws.Mark{}) }},
		{Name: "NULL", Signature: "→ NULL", Help: "Pushes NULL.",
			Example: "NULL", Gives: "[null]", Run: func(s *ws.Stack) { s.Push(nil) }},
	}
}

func variables() []ws.Function {
	return []ws.Function{
		{Name: "STORE", Signature: "value name:STRING →", Help: "Sets a variable.",
			Example: "4 'x' STORE $x", Gives: "[4]", Run: func(s *ws.Stack) { s.Store(s.Text("a name"), s.PopSlot()) }},
		{Name: "LOAD", Signature: "name:STRING → value", Help: "Gives a variable's value. $x is short for 'x' LOAD.",
			Example: "4 'x' STORE 'x' LOAD", Gives: "[4]", Run: func(s *ws.Stack) { s.PushSlot(s.Load(s.Text("a name"))) }},
	}
}
