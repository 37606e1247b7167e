package stack

import (
	"maps"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

const aSymbol = "a variable's name or a register's number"

func variables() []ws.Function {
	return []ws.Function{
		{Name: "STORE", Signature: "value name:STRING → | value register:LONG → | values… names:LIST →",
			Help:    "Sets a variable or a register. With a list it sets one for each value, the last from the top, and NULL discards a value.",
			Example: "4 'x' STORE 5 6 [ 'y' NULL ] STORE $x $y", Gives: "[5,4]", Run: store},
		{Name: "CSTORE", Signature: "value name:STRING → | value register:LONG →", Help: "Sets a variable unless it is set, or a register if it is NULL.",
			Example: "1 'x' CSTORE 2 'x' CSTORE $x", Gives: "[1]", Run: func(s *ws.Stack) { assign(s, s.Pop(), s.PopSlot(), true) }},
		{Name: "LOAD", Signature: "name:STRING → value | register:LONG → value", Help: "Gives the value of a variable or a register. $x is short for 'x' LOAD.",
			Example: "4 'x' STORE 'x' LOAD", Gives: "[4]", Run: func(s *ws.Stack) {
				if ws.Is[string](s) {
					s.PushSlot(s.Load(s.Text(aSymbol)))
				} else {
					s.PushSlot(*Register(s, ws.Arg[int64](s, aSymbol)))
				}
			}},
		{Name: "DEFINED", Signature: "name:STRING → BOOLEAN", Help: "Says whether a variable is set.",
			Example: "'x' DEFINED", Gives: "[false]", Run: func(s *ws.Stack) {
				_, set := s.Variables[s.Text("a name")]
				s.Push(set)
			}},
		{Name: "FORGET", Signature: "name:STRING →", Help: "Removes a variable.",
			Example: "1 'x' STORE 'x' FORGET 'x' DEFINED", Gives: "[false]", Run: func(s *ws.Stack) { delete(s.Variables, s.Text("a name")) }},
		{Name: "CLEARSYMBOLS", Signature: "→", Help: "Removes every variable.",
			Example: "1 'x' STORE CLEARSYMBOLS 'x' DEFINED", Gives: "[false]", Run: func(s *ws.Stack) { clear(s.Variables) }},
		{Name: "SYMBOLS", Signature: "→ LIST", Help: "Gives the names of the variables.",
			Example: "CLEARSYMBOLS 1 'x' STORE SYMBOLS", Gives: `[["x"]]`, Run: func(s *ws.Stack) { s.Push(ws.NewList(s.VariableNames()...)) }},
		{Name: "EXPORT", Signature: "name:STRING → | names:LIST →",
			Help:    "Has the script end with a map of some variables on top, even if it fails. A list replaces the names given before, and [ NULL ] means all.",
			Example: "'x' EXPORT 4 'x' STORE", Gives: `[{"x":4}]`, Run: export},
	}
}

func bulkStores() []ws.Function {
	const list, table = "values:LIST names:LIST →", "MAP → | MAP names:LIST →"
	return []ws.Function{
		{Name: "LSTORE", Signature: list, Help: "Sets variables or registers from a list of values, as far as both lists go.",
			Example: "[ 1 2 ] [ 'a' 'b' ] LSTORE $b", Gives: "[2]", Run: storeList(false)},
		{Name: "LCSTORE", Signature: list, Help: "Is LSTORE for only those that are not set.",
			Example: "9 'a' STORE [ 1 2 ] [ 'a' 'b' ] LCSTORE $a $b", Gives: "[2,9]", Run: storeList(true)},
		{Name: "MSTORE", Signature: table, Help: "Sets a variable or a register for each key of a map, or for the keys in a list.",
			Example: "{ 'a' 1 'b' 2 } MSTORE $b", Gives: "[2]", Run: storeMap(false)},
		{Name: "MCSTORE", Signature: table, Help: "Is MSTORE for only those that are not set.",
			Example: "9 'a' STORE { 'a' 1 'b' 2 } MCSTORE $a $b", Gives: "[2,9]", Run: storeMap(true)},
	}
}

// assign sets a variable or a register; with keep, only one that is not set.
func assign(s *ws.Stack, symbol any, v ws.Slot, keep bool) {
	if name, ok := symbol.(string); ok {
		if _, set := s.Variables[name]; !keep || !set {
			s.Store(name, v)
		}
	} else if r := Register(s, ws.As[int64](s, symbol, aSymbol)); !keep || *r == (ws.Slot{}) {
		*r = v
	}
}

func store(s *ws.Stack) {
	symbol := s.Pop()
	names, ok := symbol.(*ws.List)
	if !ok {
		assign(s, symbol, s.PopSlot(), false)
		return
	}
	for i, v := range s.Top(len(names.Items)) {
		if names.Items[i] != nil {
			assign(s, names.Items[i], v, false)
		}
	}
	s.Drop(len(names.Items))
}

func storeList(keep bool) func(*ws.Stack) {
	return func(s *ws.Stack) {
		names, values := s.List("names").Items, s.List("values").Items
		for i, name := range names[:min(len(names), len(values))] {
			if name != nil {
				assign(s, name, ws.SlotOf(values[i]), keep)
			}
		}
	}
}

func storeMap(keep bool) func(*ws.Stack) {
	return func(s *ws.Stack) {
		names, values := ws.Optional[*ws.List](s, nil), s.Map("values by name")
		if names == nil {
			names = ws.NewList(values.Keys()...)
		}
		for _, name := range names.Items {
			if s.Tick(); name != nil && ws.TypeOf(name) != "LONG" {
				ws.As[string](s, name, aSymbol)
			}
			if v, ok := values.Get(name); ok && name != nil {
				assign(s, name, ws.SlotOf(v), keep)
			}
		}
	}
}

func export(s *ws.Stack) {
	var names []any
	if list := ws.Optional[*ws.List](s, nil); list != nil {
		names, s.Exports = list.Items, nil
	} else {
		names = []any{s.Text("a name or a list of names")}
	}
	if s.Exports == nil {
		s.Exports = ws.NewSet()
	}
	for _, name := range names {
		if s.Tick(); name != nil {
			ws.As[string](s, name, "a list of names")
		}
		s.Exports.Add(name)
	}
}

// Context is a CONTEXT: what SAVE saves.
type Context struct {
	variables map[string]ws.Slot
	defined   map[string]*ws.Function
	registers []ws.Slot
}

// TypeName implements warpscript.Object.
func (*Context) TypeName() string { return "CONTEXT" }

// Restore puts back what was saved.
func (c *Context) Restore(s *ws.Stack) {
	s.Variables, s.Defined, s.Registers = maps.Clone(c.variables), maps.Clone(c.defined), slices.Clone(c.registers)
}

// Memory implements warpscript.Sized.
func (c *Context) Memory() (bytes int, holds []any) {
	for _, v := range c.registers {
		holds = append(holds, v.Any())
	}
	for name, v := range c.variables {
		holds = append(holds, name, v.Any())
	}
	for _, f := range c.defined {
		holds = append(holds, f)
	}
	return 200 + 24*len(c.registers) + 64*(len(c.variables)+len(c.defined)), holds
}

func contexts() []ws.Function {
	const example = "1 'x' STORE SAVE 2 'x' STORE RESTORE $x"
	return []ws.Function{
		{Name: "SAVE", Signature: "→ CONTEXT", Help: "Gives the variables, the registers and what DEF has defined, for RESTORE.",
			Example: example, Gives: "[1]", Run: func(s *ws.Stack) {
				s.Push(&Context{maps.Clone(s.Variables), maps.Clone(s.Defined), slices.Clone(s.Registers)})
			}},
		{Name: "RESTORE", Signature: "CONTEXT →", Help: "Puts back what SAVE saved, and forgets what was set since.",
			Example: example, Gives: "[1]", Run: func(s *ws.Stack) {
				ws.Arg[*Context](s, "a CONTEXT from SAVE").Restore(s)
			}},
	}
}
