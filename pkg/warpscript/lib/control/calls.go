package control

import (
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
)

func calls() []ws.Function {
	return []ws.Function{
		{Name: "EVAL", Signature: "MACRO → … | script:STRING → … | FUNCTION → …", Help: "Runs a macro, a function, or a string as a script.",
			Example: "'1 DUP' EVAL", Gives: "[1,1]", Run: eval},
		{Name: "RUN", Signature: "name:STRING → … | register:LONG → …",
			Help:    "Runs the macro in a variable or a register, or the server's macro of that name. @m is short for 'm' RUN.",
			Example: "<% 4 %> 'm' STORE 'm' RUN", Gives: "[4]", Run: func(s *ws.Stack) {
				if ws.Is[string](s) {
					s.Call(mustFind(s, s.Text("a name")))
				} else {
					stack.RunRegister(s, ws.Arg[int64](s, "a macro's name or a register's number"))
				}
			}},
		{Name: "DEFINEDMACRO", Signature: "name:STRING → BOOLEAN", Help: "Says whether @name would find a macro.",
			Example: "'nothing' DEFINEDMACRO", Gives: "[false]", Run: func(s *ws.Stack) { s.Push(find(s, s.Text("a name")) != nil) }},
		{Name: "CHECKMACRO", Signature: "name:STRING →", Help: "Fails unless @name would find a macro.",
			Example: "'nothing' CHECKMACRO", Fails: "finds no macro", Run: func(s *ws.Stack) { mustFind(s, s.Text("a name")) }},
		{Name: "IMPORT", Signature: "prefix:STRING alias:STRING → | NULL alias:STRING →",
			Help:    "Lets macros whose names start with a prefix be called by an alias in its place, or with NULL forgets the alias.",
			Example: "<% 4 %> 'far/away/m' STORE 'far/away' 'near' IMPORT @near/m", Gives: "[4]", Run: func(s *ws.Stack) {
				if alias, prefix := s.Text("an alias"), s.Pop(); prefix == nil {
					ws.State[imports](s).Remove(alias)
				} else {
					ws.State[imports](s).Put(alias, ws.As[string](s, prefix, "a prefix or NULL"))
				}
			}},
		{Name: "REDEFS", Signature: "allowed:BOOLEAN →", Help: "Says whether the script may go on to use what DEF defines.",
			Example: "<% 1 %> 'ONE' DEF false REDEFS ONE", Fails: "ruled out", Run: func(s *ws.Stack) { s.NoRedefinitions = !s.Bool("a choice") }},
		{Name: "DEF", Signature: "MACRO name:STRING → | NULL name:STRING →",
			Help:    "Defines a function for what is read from then on, even in place of a standard one. With NULL, calling that name fails.",
			Example: "<% DUP DUP %> 'THRICE' DEF 1 THRICE", Gives: "[1,1,1]", Run: func(s *ws.Stack) {
				name, body := s.Text("a name"), s.Pop()
				if body == nil {
					undefine(s, name)
				} else {
					s.Defined[name] = ws.FunctionOf(name, ws.As[*ws.Macro](s, body, "a macro or NULL"))
				}
			}},
		{Name: "CLEARDEFS", Signature: "→", Help: "Makes every name that DEF has defined fail.",
			Example: "<% 1 %> 'ONE' DEF CLEARDEFS ONE", Fails: "ONE is undefined", Run: func(s *ws.Stack) {
				for name := range s.Defined {
					undefine(s, name)
				}
			}},
		{Name: "BOOTSTRAP", Signature: "→", Help: "Does nothing. In Warp 10 it marks where the server's own preamble ends.",
			Example: "BOOTSTRAP", Gives: "[]", Run: func(*ws.Stack) {}},
		{Name: "EVERY", Signature: "MACRO period:LONG → …", Help: "Runs a macro once. The period is for Warp 10's Mobius endpoint, which runs a script again and again.",
			Example: "<% 1 %> 1000 EVERY", Gives: "[1]", Run: func(s *ws.Stack) {
				s.Long("a period")
				s.Call(s.Macro("a macro"))
			}},
	}
}

func eval(s *ws.Stack) {
	switch v := s.Pop().(type) {
	case *ws.Macro:
		s.Call(v)
	case string:
		s.Eval(v)
	case *ws.Function:
		s.Apply(v)
	default:
		s.Expect("a macro, a string or a function", v)
	}
}

// imports is what IMPORT has set: for each prefix of a macro's name, what stands in its place.
type imports struct{ ws.Map }

func (i *imports) Memory() (int, []any) { return 0, []any{&i.Map} }

func find(s *ws.Stack, name string) *ws.Macro {
	longest, full := -1, name
	for _, e := range ws.State[imports](s).Entries() {
		if alias := e.Key.(string); len(alias) > longest && strings.HasPrefix(name, alias) {
			longest, full = len(alias), e.Value.(string)+name[len(alias):]
		}
	}
	return s.FindMacro(full)
}

func mustFind(s *ws.Stack, name string) *ws.Macro {
	m := find(s, name)
	if m == nil {
		s.Failf("finds no macro '%.80s'", name)
	}
	return m
}

func undefine(s *ws.Stack, name string) {
	s.Defined[name] = &ws.Function{Name: name, Run: func(s *ws.Stack) { s.Failf("is undefined") }}
}
