// Package control is WarpScript's functions that branch, loop and call.
package control

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "control", Help: "Control flow", Functions: slices.Concat(branches(), loops(), jumps(), calls(), failures(),
		macros(), rewrites(), settings(), secrets(), confinements())}
}

func branches() []ws.Function {
	return []ws.Function{
		{Name: "IFT", Signature: "condition then:MACRO → …", Help: "Runs a macro if a condition holds. That is a boolean, or a macro that leaves one.",
			Example: "true <% 'yes' %> IFT", Gives: `["yes"]`, Run: func(s *ws.Stack) {
				if then := s.Macro("a macro to run"); condition(s) {
					s.Call(then)
				}
			}},
		{Name: "IFTE", Signature: "condition then:MACRO else:MACRO → …", Help: "Runs one macro if a condition holds, and the other if not.",
			Example: "<% false %> <% 'yes' %> <% 'no' %> IFTE", Gives: `["no"]`, Run: func(s *ws.Stack) {
				if otherwise, then := s.Macro("a macro to run"), s.Macro("a macro to run"); condition(s) {
					s.Call(then)
				} else {
					s.Call(otherwise)
				}
			}},
		{Name: "SWITCH", Signature: "condition:MACRO then:MACRO… default:MACRO cases:LONG → …",
			Help:    "Runs the macro after the first condition that leaves true, or else the default.",
			Example: "<% false %> <% 'a' %> <% true %> <% 'b' %> <% 'c' %> 2 SWITCH", Gives: `["b"]`, Run: choose},
	}
}

func condition(s *ws.Stack) bool {
	if test := ws.Optional[*ws.Macro](s, nil); test != nil {
		return holds(s, test)
	}
	return s.Bool("a condition")
}

func holds(s *ws.Stack, test *ws.Macro) bool {
	s.Call(test)
	return s.Bool("its condition to leave a verdict")
}

func choose(s *ws.Stack) {
	n, chosen := s.Count("a number of cases"), s.Macro("a default")
	var macros []*ws.Macro
	for _, v := range s.PopN(2 * n) {
		macros = append(macros, ws.As[*ws.Macro](s, v, "two macros for each case"))
	}
	for pair := range slices.Chunk(macros, 2) {
		s.Call(pair[0])
		if met, _ := s.Pop().(bool); met {
			chosen = pair[1]
			break
		}
	}
	s.Call(chosen)
}

func jumps() []ws.Function {
	return []ws.Function{
		{Name: "BREAK", Signature: "→", Help: "Leaves the innermost loop.",
			Example: "1 9 <% BREAK %> FOR", Gives: "[1]", Run: func(s *ws.Stack) { s.Jump(ws.Break, 0) }},
		{Name: "CONTINUE", Signature: "→", Help: "Goes on to the next turn of the innermost loop.",
			Example: "1 2 <% CONTINUE 'skipped' %> FOR", Gives: "[2,1]", Run: func(s *ws.Stack) { s.Jump(ws.Continue, 0) }},
		{Name: "RETURN", Signature: "→", Help: "Leaves the innermost macro, which may be the body of an IFT or of a loop.",
			Example: "<% 1 RETURN 2 %> EVAL", Gives: "[1]", Run: func(s *ws.Stack) { s.Jump(ws.Return, 1) }},
		{Name: "NRETURN", Signature: "n:LONG →", Help: "Leaves the n innermost macros.",
			Example: "<% true <% 2 NRETURN %> IFT 'skipped' %> EVAL 1", Gives: "[1]", Run: func(s *ws.Stack) { s.Jump(ws.Return, int(max(1, s.Long("a number of macros")))) }},
		{Name: "STOP", Signature: "→", Help: "Ends the script, without an error.",
			Example: "1 STOP 2", Gives: "[1]", Run: func(s *ws.Stack) { s.Jump(ws.Stop, 0) }},
	}
}
