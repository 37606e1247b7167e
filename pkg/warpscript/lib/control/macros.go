package control

import (
	"regexp"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// statementBytes is the memory that a statement of a macro takes.
const statementBytes = 56

func macros() []ws.Function {
	const noCompiler = "is not supported: there is no compiler for macros"
	return []ws.Function{
		{Name: "->MACRO", Signature: "statements:LIST → MACRO", Help: "Makes a macro that calls the functions in a list and pushes its other items.",
			Example: "[ 4 'DUP' FUNCREF ] ->MACRO EVAL", Gives: "[4,4]", Run: func(s *ws.Stack) {
				items := s.List("statements").Items
				s.Alloc(len(items), statementBytes)
				s.Push(macroOf(items...))
			}},
		{Name: "MACRO->", Signature: "MACRO → LIST", Help: "Gives the values and the functions that a macro is made of.",
			Example: "<% 4 DUP %> MACRO-> <% TYPEOF %> false LMAP", Gives: `[["LONG","FUNCTION"]]`, Run: func(s *ws.Stack) {
				items := ws.NewList()
				for _, st := range open(s, s.Macro("a macro")) {
					if st.Function != nil {
						items.Items = append(items.Items, st.Function)
					} else {
						items.Items = append(items.Items, st.Value.Any())
					}
				}
				s.Push(items)
			}},
		{Name: "FUNCREF", Signature: "name:STRING → FUNCTION", Help: "Gives a function as a value, for EVAL or ->MACRO.",
			Example: "4 'DUP' FUNCREF EVAL", Gives: "[4,4]", Run: func(s *ws.Stack) {
				name := s.Text("a function's name")
				f := s.Lookup(name)
				if f == nil {
					s.Failf("finds no function '%.80s'", name)
				}
				if f.Signature == "→ AGGREGATOR" || f.Signature == "→ FILLER" || f.Signature == "→ FILTER" {
					s.Apply(f) // one such as mapper.sum is a value already
				} else {
					s.Push(f)
				}
			}},
		{Name: "REF", Signature: "→ FUNCTION", Help: "Gives itself as a value.",
			Example: "REF TYPEOF", Gives: `["FUNCTION"]`, Run: func(s *ws.Stack) { s.Push(s.Env.Library.Lookup("REF")) }},
		{Name: "COMPILE", Signature: "MACRO → MACRO", Help: "Fails, as in a Warp 10 without its compiler.",
			Example: "<% %> COMPILE", Fails: noCompiler, Run: func(s *ws.Stack) { s.Failf(noCompiler) }},
		{Name: "COMPILED", Signature: "MACRO → BOOLEAN", Help: "Fails, as in a Warp 10 without its compiler.",
			Example: "<% %> COMPILED", Fails: noCompiler, Run: func(s *ws.Stack) { s.Failf(noCompiler) }},
		{Name: "SAFECOMPILE", Signature: "MACRO → MACRO", Help: "Leaves a macro as it is, as in a Warp 10 without its compiler.",
			Example: "<% 4 %> SAFECOMPILE EVAL", Gives: "[4]", Run: func(*ws.Stack) {}},
	}
}

// statementOf returns what calls a function, or pushes any other value.
func statementOf(v any) ws.Statement {
	if f, ok := v.(*ws.Function); ok {
		return ws.Statement{Function: f}
	}
	return ws.Statement{Value: ws.SlotOf(v)}
}

func macroOf(items ...any) *ws.Macro {
	m := &ws.Macro{Statements: make([]ws.Statement, len(items))}
	for i, item := range items {
		m.Statements[i] = statementOf(item)
	}
	return m
}

// open returns the statements of a macro that is not secure.
func open(s *ws.Stack, m *ws.Macro) []ws.Statement {
	if m.Secure {
		s.Failf("cannot look into a secure macro")
	}
	return m.Statements
}

// overrides is what SETMACROCONFIG has set.
type overrides struct{ ws.Map }

func (o *overrides) Memory() (int, []any) { return 0, []any{&o.Map} }

func settings() []ws.Function {
	const outside = "works only in one of the server's macros"
	// setting pops a key, and looks for it under the running macro's name, then under each folder above that.
	setting := func(s *ws.Stack) (string, bool) {
		if s.Running() == nil || s.Running().Name == "" {
			s.Failf(outside)
		}
		key := strings.TrimSpace(s.Text("a key")) + "@"
		for scope := s.Running().Name; scope != ""; scope = scope[:max(0, strings.LastIndexByte(scope, '/'))] {
			override, overridden := ws.State[overrides](s).Get(key + scope)
			if value, ok := override.(string); ok {
				return value, true
			} else if value, ok := s.Env.MacroConfig[key+scope]; ok && !overridden {
				return value, true
			}
		}
		return key + s.Running().Name, false
	}
	return []ws.Function{
		{Name: "MACROCONFIG", Signature: "key:STRING → STRING", Help: "In one of the server's macros, gives the setting key@name, for its name or a folder that it is in.",
			Example: "'unit' MACROCONFIG", Fails: outside, Run: func(s *ws.Stack) {
				value, found := setting(s)
				if !found {
					s.Failf("finds no setting '%.200s'", value)
				}
				s.Push(value)
			}},
		{Name: "MACROCONFIGDEFAULT", Signature: "key:STRING default → STRING", Help: "Is MACROCONFIG with a value for when there is no such setting.",
			Example: "'unit' 'm' MACROCONFIGDEFAULT", Fails: outside, Run: func(s *ws.Stack) {
				otherwise := textOrNull(s, s.Pop())
				if value, found := setting(s); found {
					s.Push(value)
				} else {
					s.Push(otherwise)
				}
			}},
		{Name: "SETMACROCONFIG", Signature: "value key:STRING →",
			Help:    "Sets key@name for the rest of this script, or with NULL unsets it. The capability setmacroconfig is a regexp that the key must match.",
			Example: "'m' 'unit@geo' SETMACROCONFIG", Fails: "needs the capability setmacroconfig", Run: func(s *ws.Stack) {
				allowed, err := regexp.Compile("^(?:" + s.Capability("setmacroconfig") + ")$")
				s.Must(err)
				key := s.Text("a key")
				if !strings.Contains(key, "@") || !allowed.MatchString(key) {
					s.Expect("a key@name that the capability setmacroconfig allows", key)
				}
				ws.State[overrides](s).Put(key, textOrNull(s, s.Pop()))
			}},
		{Name: "MACROTTL", Signature: "duration:LONG →", Help: "Has no effect. In Warp 10 it says how long a macro may stay in the server's cache.",
			Example: "60000000 MACROTTL", Gives: "[]", Run: func(s *ws.Stack) { s.Long("a duration") }},
	}
}

func textOrNull(s *ws.Stack, v any) any {
	if v == nil {
		return nil
	}
	return s.ToText(v)
}
