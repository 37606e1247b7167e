package control

import (
	"maps"
	"strconv"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
)

// guard is the innermost GUARD.
type guard struct {
	// exported is nil outside one. It holds the capabilities that outlast it, and NULL if it passes on those that inner ones export.
	exported *ws.Set
}

func (g *guard) Memory() (int, []any) {
	if g.exported == nil {
		return 0, nil
	}
	return 0, []any{g.exported}
}

func confinements() []ws.Function {
	return []ws.Function{
		{Name: "GUARD", Signature: "MACRO forget:LIST|CONTEXT? hide:LONG|NULL? → …",
			Help: "Runs a macro so that nothing leaks from it: a failure empties the stack and loses its message, and the capabilities are put back. " +
				"It can hide values first, as HIDE does, and afterwards forget some variables, or with [] all, or restore a context.",
			Example: "7 <% DEPTH 1 'x' STORE %> [ 'x' ] NULL GUARD 'x' DEFINED", Gives: "[false,0,7]", Run: runGuarded},
		{Name: "CAPEXPORT", Signature: "name:STRING → | names:LIST → | NULL →",
			Help:    "In a GUARD, has some capabilities outlast it, or with NULL those that an inner GUARD exports.",
			Example: "<% 'limits' CAPEXPORT %> GUARD", Gives: "[]", Run: func(s *ws.Stack) {
				exported, names := ws.State[guard](s).exported, []any{s.Pop()}
				if exported == nil {
					s.Failf("works only in a GUARD")
				} else if list, ok := names[0].(*ws.List); ok {
					names = list.Items
				}
				for _, name := range names {
					if name != nil {
						ws.As[string](s, name, "the names of capabilities")
					}
					exported.Add(name)
				}
			}},
		{Name: "TIMEBOX", Signature: "MACRO limit:LONG → …", Help: "Runs a macro, and fails if it takes more than that many microseconds. STOP ends only the macro.",
			Example: "<% 4 %> 5000000 TIMEBOX", Gives: "[4]", Run: func(s *ws.Stack) {
				limit := s.Limits.Time
				if micros := s.Long("a duration"); micros > 0 && micros < limit.Microseconds() {
					limit = time.Duration(micros) * time.Microsecond
				}
				m := s.Macro("a macro")
				s.Within(limit, func() { s.Call(m) })
			}},
		{Name: "SLEEP", Signature: "duration:LONG →", Help: "Waits that many microseconds. The capability sleep.maxtime is the most milliseconds that it may.",
			Example: "1000 SLEEP", Fails: "needs the capability sleep.maxtime", Run: sleep},
	}
}

func sleep(s *ws.Stack) {
	most, err := strconv.ParseInt(s.Capability("sleep.maxtime"), 10, 64)
	s.Must(err)
	micros := s.Long("a duration")
	if micros/1000 > most {
		s.Failf("may wait no more than %d ms", most)
	}
	select {
	case <-time.After(time.Duration(max(0, min(micros, 1<<52))) * time.Microsecond):
	case <-s.Context().Done():
		s.Must(s.Context().Err())
	}
}

func runGuarded(s *ws.Stack) {
	var hide []any
	if s.Peek(0) == nil || ws.Is[int64](s) {
		hide = s.PopN(1)
	}
	forget, saved, m := ws.Optional[*ws.List](s, nil), ws.Optional[*stack.Context](s, nil), s.Macro("a macro")
	hidden := 0
	if hide != nil {
		s.Push(hide...)
		s.Apply(s.Env.Library.Lookup("HIDE"))
		hidden = s.Count("a count")
	}
	state, capabilities, exported, failed := ws.State[guard](s), s.Capabilities, ws.NewSet(), true
	outer := state.exported
	state.exported, s.Capabilities = exported, maps.Clone(capabilities)
	defer func() {
		if failed {
			s.Drop(s.Depth())
		} else {
			export(exported, outer, s.Capabilities, capabilities)
		}
		state.exported, s.Capabilities = outer, capabilities
		s.Hide(-hidden)
		forgetSymbols(s, forget, saved)
	}()
	before := *ws.State[caught](s)
	if s.Try(func() { s.Call(m) }) != nil {
		*ws.State[caught](s) = before
		s.Failf("ran a macro that failed")
	}
	failed = false
}

func export(names, outer *ws.Set, from, to map[string]string) {
	for _, item := range names.Items() {
		name, ok := item.(string)
		if !ok {
			continue
		}
		if delete(to, name); outer != nil && outer.Has(nil) {
			outer.Add(name)
		}
		if value, ok := from[name]; ok {
			to[name] = value
		}
	}
}

// forgetSymbols never fails, since it may run while an error unwinds.
func forgetSymbols(s *ws.Stack, symbols *ws.List, saved *stack.Context) {
	if saved != nil {
		saved.Restore(s)
	}
	if symbols == nil {
		return
	} else if len(symbols.Items) == 0 {
		clear(s.Variables)
		s.Registers = nil
	}
	for _, symbol := range symbols.Items {
		if name, ok := symbol.(string); ok {
			delete(s.Variables, name)
		} else if number, ok := symbol.(int64); ok && number >= 0 && number < stack.RegisterCount {
			*stack.Register(s, number) = ws.Slot{}
		}
	}
}
