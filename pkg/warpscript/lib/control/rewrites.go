package control

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
)

func rewrites() []ws.Function {
	return []ws.Function{
		{Name: "VARS", Signature: "MACRO stored:BOOLEAN? → LIST",
			Help:    "Gives the variables and the registers that a macro uses, or with stored those that it sets, the most used first.",
			Example: "<% $b 'a' STORE $b %> VARS", Gives: `[["b","a"]]`, Run: func(s *ws.Stack) {
				stored := ws.Optional(s, false)
				s.Push(ws.NewList(symbolsOf(s, s.Macro("a macro"), stored)...))
			}},
		{Name: "ASREGS", Signature: "MACRO names:LIST? → MACRO", Help: "Gives a macro that uses free registers in place of some variables, or of all those that it sets.",
			Example: "<% 'a' STORE $a $b %> ASREGS", Gives: `["<% POPR0 PUSHR0 'b' LOAD %>"]`, Run: toRegisters},
		{Name: "DEREF", Signature: "MACRO values:MAP → MACRO",
			Help:    "Gives a macro that has values in place of loading those variables or registers. A value that is a macro is run there.",
			Example: "<% $a $b %> { 'a' 4 } DEREF", Gives: `["<% 4 'b' LOAD %>"]`, Run: dereference},
	}
}

// rewrite returns a copy of a macro, and of those in it, that has what edit makes of each statement and those before it.
func rewrite(s *ws.Stack, m *ws.Macro, depth int, edit func(done []ws.Statement, next ws.Statement) []ws.Statement) *ws.Macro {
	s.Nest(depth)
	s.Alloc(1+len(m.Statements), statementBytes)
	out := &ws.Macro{Name: m.Name}
	for _, st := range open(s, m) {
		if inner, ok := st.Value.Any().(*ws.Macro); ok {
			st = ws.Statement{Value: ws.SlotOf(rewrite(s, inner, depth+1, edit)), Line: st.Line, Position: st.Position}
		}
		out.Statements = edit(out.Statements, st)
	}
	return out
}

// access is a use of variables or registers by statements that name them outright.
type access struct {
	// verb is LOAD, STORE, CSTORE or RUN.
	verb string
	// symbols holds names, numbers, and for a value that is discarded nil.
	symbols []any
	// operands is the number of statements before the function that give the symbols.
	operands int
}

// registerVerbs pairs each verb with the prefix of the functions that do the same with a register.
func registerVerbs() [4][2]string {
	return [4][2]string{{"LOAD", "PUSHR"}, {"STORE", "POPR"}, {"CSTORE", "CPOPR"}, {"RUN", "RUNR"}}
}

func nameOf(st ws.Statement) string {
	if st.Function == nil {
		return ""
	}
	return st.Function.Name
}

// accessBy returns what a statement accesses. It has no verb if that is nothing, and is not plain if that is known only when it runs.
func accessBy(before []ws.Statement, st ws.Statement) (a access, plain bool) {
	for _, verb := range registerVerbs() {
		if digits, ok := strings.CutPrefix(nameOf(st), verb[1]); ok {
			if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
				return access{verb: verb[0], symbols: []any{number}}, true
			}
		} else if nameOf(st) == verb[0] {
			a.verb = verb[0]
		}
	}
	if a.verb == "" || len(before) == 0 {
		return a, a.verb == ""
	}
	last := before[len(before)-1]
	a.symbols, a.operands = []any{last.Value.Any()}, 1
	if list, ok := last.Value.Any().(*ws.List); ok && a.verb == "STORE" {
		a.symbols = list.Items
	} else if nameOf(last) == "]" && a.verb == "STORE" {
		a.symbols, a.operands = listBefore(before[:len(before)-1])
	} else if a.symbols[0] == nil {
		return a, false
	}
	return a, a.operands > 0 && !slices.ContainsFunc(a.symbols, func(v any) bool {
		kind := ws.TypeOf(v)
		return kind != "STRING" && kind != "LONG" && kind != "NULL"
	})
}

// listBefore returns the literals since the last [, and the number of statements that they take with both brackets; or 0.
func listBefore(statements []ws.Statement) (items []any, length int) {
	for _, st := range slices.Backward(statements) {
		if name := nameOf(st); name == "[" {
			slices.Reverse(items)
			return items, len(items) + 2
		} else if name != "" && name != "NULL" {
			break
		}
		items = append(items, st.Value.Any())
	}
	return nil, 0
}

// symbolsOf returns what a macro accesses, or only what it stores into, the most used first. A macro that it runs by name is no variable.
func symbolsOf(s *ws.Stack, m *ws.Macro, stored bool) []any {
	uses, wanted := map[any]int{}, ws.NewSet()
	rewrite(s, m, 0, func(done []ws.Statement, next ws.Statement) []ws.Statement {
		a, plain := accessBy(done, next)
		if !plain {
			s.Failf("finds a %s whose variable is known only when it runs", a.verb)
		}
		for _, symbol := range a.symbols {
			s.Tick()
			uses[symbol]++
			if symbol != nil && (strings.HasSuffix(a.verb, "STORE") || (!stored && (a.verb == "LOAD" || a.operands == 0))) {
				wanted.Add(symbol)
			}
		}
		return append(done, next)
	})
	symbols := wanted.Items()
	slices.SortFunc(symbols, func(a, b any) int { return cmp.Or(uses[b]-uses[a], ws.CompareText(s.ToText(a), s.ToText(b))) })
	return symbols
}

// allot gives each of some variables a register that a macro does not use, as long as there are any.
func allot(s *ws.Stack, m *ws.Macro, names []any) map[any]int64 {
	taken, registers, free := ws.NewSet(symbolsOf(s, m, false)...), map[any]int64{}, int64(0)
	for _, name := range names {
		if _, number := name.(int64); number {
			continue
		}
		for taken.Has(free) {
			free++
		}
		if _, done := registers[ws.As[string](s, name, "a list of names")]; !done && free < stack.RegisterCount {
			registers[name], free = free, free+1
		}
	}
	return registers
}

func toRegisters(s *ws.Stack) {
	names, m := ws.Optional[*ws.List](s, nil), s.Macro("a macro")
	if names == nil {
		names = ws.NewList(symbolsOf(s, m, true)...)
	}
	registers := allot(s, m, names.Items)
	s.Push(rewrite(s, m, 0, func(done []ws.Statement, next ws.Statement) []ws.Statement {
		if name := nameOf(next); name == "LSTORE" || name == "LCSTORE" || name == "MSTORE" || name == "MCSTORE" {
			s.Failf("finds a %s, whose variables are known only when it runs", name)
		}
		a, _ := accessBy(done, next)
		if a.operands == 0 {
			return append(done, next)
		}
		s.Alloc(len(a.symbols), statementBytes)
		symbols, named := slices.Clone(a.symbols), false
		for i, symbol := range symbols {
			if number, ok := registers[symbol]; ok {
				symbols[i] = number
			} else if _, ok := symbol.(string); ok {
				named = true
			}
		}
		done = done[:len(done)-a.operands]
		if !named {
			return appendRegisterCalls(s, done, a.verb, symbols)
		} else if len(symbols) == 1 {
			return append(done, statementOf(symbols[0]), next)
		}
		done = append(append(done, statementOf(s.Env.Library.Lookup("["))), macroOf(symbols...).Statements...)
		return append(done, statementOf(s.Env.Library.Lookup("]")), next)
	}))
}

// appendRegisterCalls appends what applies a verb to registers, the last first. Of a register that is named twice the last counts.
func appendRegisterCalls(s *ws.Stack, dst []ws.Statement, verb string, registers []any) []ws.Statement {
	verbs, seen := registerVerbs(), map[any]bool{nil: true}
	prefix := verbs[slices.IndexFunc(verbs[:], func(pair [2]string) bool { return pair[0] == verb })][1]
	for _, number := range slices.Backward(registers) {
		f := s.Env.Library.Lookup("DROP")
		if !seen[number] {
			f, seen[number] = s.Env.Library.Lookup(prefix+s.ToText(number)), true
		}
		if f == nil {
			s.Expect("a register from 0 to 255", number)
		}
		dst = append(dst, statementOf(f))
	}
	return dst
}

func dereference(s *ws.Stack) {
	values := s.Map("values by name")
	s.Push(rewrite(s, s.Macro("a macro"), 0, func(done []ws.Statement, next ws.Statement) []ws.Statement {
		a, plain := accessBy(done, next)
		if !plain || a.verb != "LOAD" {
			return append(done, next)
		}
		v, known := values.Get(a.symbols[0])
		if !known {
			return append(done, next)
		}
		done = done[:len(done)-a.operands]
		if m, ok := v.(*ws.Macro); ok && len(m.Statements) == 1 && !m.Secure {
			return append(done, m.Statements[0])
		} else if ok {
			return append(done, statementOf(m), statementOf(s.Env.Library.Lookup("EVAL")))
		}
		return append(done, statementOf(v))
	}))
}
