package introspect

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func debugging() []ws.Function {
	all := []ws.Function{
		{Name: "DEBUGON", Signature: "→", Help: "Asks for the stack in the reply if the script fails.",
			Example: "DEBUGON", Gives: "[]", Run: func(s *ws.Stack) { s.Debug = math.MaxInt32 }},
		{Name: "NDEBUGON", Signature: "n:LONG →", Help: "Asks for the n top values in the reply if the script fails.",
			Example: "2 NDEBUGON", Gives: "[]", Run: func(s *ws.Stack) { s.Debug = int(max(0, min(s.Truncated("a number of values"), math.MaxInt32))) }},
		{Name: "DEBUGOFF", Signature: "→", Help: "Undoes DEBUGON.", Example: "DEBUGOFF", Gives: "[]", Run: func(s *ws.Stack) { s.Debug = 0 }},
		{Name: "SECTION", Signature: "name:STRING →", Help: "Names the part of the script, or of the macro, that follows. Errors give that name.",
			Example: "'load' SECTION GETSECTION", Gives: `["load"]`, Run: func(s *ws.Stack) { s.Section = s.Text("a name") }},
		{Name: "GETSECTION", Signature: "→ STRING", Help: "Gives the name that SECTION has set.",
			Example: "GETSECTION", Gives: `["[TOP]"]`, Run: func(s *ws.Stack) { s.Push(s.Section) }},
		{Name: "STACKATTRIBUTE", Signature: "name:STRING → value",
			Help:    "Gives a setting or a count of the script, such as stack.maxops, stack.maxops.hard, stack.ops, fetch.count or section.name, or NULL.",
			Example: "'json.strict' STACKATTRIBUTE", Gives: "[false]", Run: func(s *ws.Stack) { s.Push(attribute(s, s.Text("a name"))) }},
		{Name: "WSAUDITMODE", Signature: "→", Help: "Has the next macro read to its end in spite of unknown functions and broken strings, which WSAUDIT then lists.",
			Example: "WSAUDITMODE <% OOPS %> DROP WSAUDIT SIZE", Gives: "[1]", Run: func(s *ws.Stack) { s.Auditing, s.Problems = true, nil }},
		{Name: "WSAUDIT", Signature: "→ LIST", Help: "Gives what was found wrong since WSAUDITMODE.",
			Example: "WSAUDITMODE <% OOPS %> DROP WSAUDIT", Gives: `[[{"type":"UNKNOWN","line":1,"position":15,"position.end":19,"statement":"OOPS"}]]`,
			Run: func(s *ws.Stack) {
				s.Alloc(len(s.Problems), 700)
				list := ws.NewList()
				for _, p := range s.Problems {
					s.Tick()
					list.Items = append(list.Items, ws.NewMap("type", p.Kind, "line", int64(p.Line), "position", int64(p.Start), "position.end", int64(p.End), "statement", p.Text))
				}
				s.Push(list)
			}},
		{Name: "DUMP", Signature: "→", Help: "Fails, since Warp 10 removed it. SNAPSHOTCOPY gives the stack as text.",
			Example: "DUMP", Fails: "SNAPSHOTCOPY", Run: func(s *ws.Stack) { s.Failf("was removed; SNAPSHOTCOPY gives the stack as text") }},
	}
	for _, name := range []string{"STDOUT", "STDERR", "LOGMSG"} {
		all = append(all, ws.Function{Name: name, Signature: "value →", Help: "Writes a value to the server's log if the script has the capability debug, and otherwise drops it.",
			Example: "'here' " + name, Gives: "[]", Run: func(s *ws.Stack) {
				v := s.Pop()
				if _, allowed := s.Capabilities["debug"]; allowed && s.Env.Log != nil {
					s.Env.Log(name, s.ToText(v))
				}
			}})
	}
	return all
}

func attribute(s *ws.Stack, name string) any {
	for _, l := range settableLimits() {
		switch name {
		case l.attribute:
			return *l.in(&s.Limits)
		case l.attribute + ".hard":
			return l.ceiling(s)
		}
	}
	if m := s.Running(); m != nil && m.Name != "" && name == "macro.name" {
		return m.Name
	}
	return map[string]any{
		"section.name": s.Section, "stack.ops": s.Ops, "fetch.count": s.Fetched, "creation.time": s.Started.UnixMilli(), "debug.depth": int64(s.Debug), "timings": s.Timings,
		"json.strict": s.JSON.Strict, "json.pretty": s.JSON.Pretty, "allow.redefined": !s.NoRedefinitions,
		"in.secure.macro": s.Running() != nil && s.Running().Secure, "infomode": ws.State[infoMode](s).on,
	}[name]
}

// console returns the functions that have nothing to act on here. Warp 10 too ignores most of them outside its interactive console.
func console() (all []ws.Function) {
	const (
		positions   = "Has no effect, since errors always give their line and position."
		interactive = "Has no effect. It is for Warp 10's interactive console."
		logging     = "Has no effect. In Warp 10 it resets the logging of the Java runtime."
	)
	for _, group := range []struct {
		help  string
		names []string
	}{
		{positions, []string{"LINEON", "LINEOFF"}},
		{interactive, []string{"ECHOOFF", "JSONSTACK", "WSSTACK", "PEEK", "PSTACK", "TIMEON", "TIMEOFF"}},
		{logging, []string{"LOGINIT", "NOLOG"}},
	} {
		for _, name := range group.names {
			all = append(all, ws.Function{Name: name, Signature: "→", Help: group.help, Example: "1 " + name, Gives: "[1]", Run: func(*ws.Stack) {}})
		}
	}
	dropCount := func(s *ws.Stack) { s.Double("a number of values") }
	return append(all,
		ws.Function{Name: "STMTPOS", Signature: "BOOLEAN →", Help: positions, Example: "true STMTPOS", Gives: "[]", Run: func(s *ws.Stack) { s.Bool("a choice") }},
		ws.Function{Name: "ECHOON", Signature: "n:LONG →", Help: interactive, Example: "1 ECHOON", Gives: "[]", Run: dropCount},
		ws.Function{Name: "NPEEK", Signature: "n:LONG →", Help: interactive, Example: "1 NPEEK", Gives: "[]", Run: dropCount},
		ws.Function{Name: "PEEKN", Signature: "level:LONG → LONG", Help: interactive, Example: "1 PEEKN", Gives: "[1]", Run: func(s *ws.Stack) { s.AsDouble(s.Peek(0), "a level") }})
}
