package control

import ws "github.com/weftdb/weft/pkg/warpscript"

// caught is the last error that TRY caught.
type caught struct{ failure *ws.Error }

func failures() []ws.Function {
	return []ws.Function{
		{Name: "FAIL", Signature: "→", Help: "Fails the script.",
			Example: "FAIL", Fails: "FAIL failed", Run: func(s *ws.Stack) { s.Failf("failed.") }},
		{Name: "MSGFAIL", Signature: "message →", Help: "Fails the script with a message.",
			Example: "'no data' MSGFAIL", Fails: "no data", Run: func(s *ws.Stack) { s.Failf("%s", s.ToText(s.Pop())) }},
		{Name: "ASSERT", Signature: "BOOLEAN →", Help: "Fails the script unless it is given true.",
			Example: "false ASSERT", Fails: "ASSERT failed", Run: func(s *ws.Stack) {
				if !s.Bool("a condition") {
					s.Failf("failed.")
				}
			}},
		{Name: "ASSERTMSG", Signature: "BOOLEAN message:STRING →", Help: "Fails the script with a message unless it is given true.",
			Example: "false 'no data' ASSERTMSG", Fails: "no data", Run: func(s *ws.Stack) {
				if message := s.Text("a message"); !s.Bool("a condition") {
					s.Failf("failed '%s'", message)
				}
			}},
		{Name: "TRY", Signature: "try:MACRO catch:MACRO finally:MACRO → …",
			Help:    "Runs a macro, the second if that fails, and the third in any case. It does not catch jumps, or a script that is out of time, memory or operations.",
			Example: "<% FAIL %> <% 'caught' %> <% 'done' %> TRY", Gives: `["done","caught"]`, Run: func(s *ws.Stack) {
				last, catch, body := s.Macro("a macro to end with"), s.Macro("a macro for a failure"), s.Macro("a macro to try")
				s.Finally(func() {
					if failure := s.Try(func() { s.Call(body) }); failure != nil {
						ws.State[caught](s).failure = failure
						s.Call(catch)
					}
				}, func() { s.Call(last) })
			}},
		{Name: "ERROR", Signature: "→ LIST", Help: "Gives the last error that TRY caught, as a list of maps of type, message and stacktrace, which is empty if there was none.",
			Example: "<% 'no data' MSGFAIL %> <% ERROR -1 GET 'message' GET %> <% %> TRY", Gives: `["MSGFAIL no data"]`, Run: lastError},
		{Name: "RETHROW", Signature: "→", Help: "Fails again with the last error that TRY caught, if there was one.",
			Example: "<% 'no data' MSGFAIL %> <% RETHROW %> <% %> TRY", Fails: "no data", Run: func(s *ws.Stack) {
				if failure := ws.State[caught](s).failure; failure != nil {
					s.Must(failure)
				}
			}},
	}
}

func lastError(s *ws.Stack) {
	chain := ws.NewList()
	if failure := ws.State[caught](s).failure; failure != nil {
		bare := ws.Error{Function: failure.Function, Message: failure.Message}
		// Scripts look for where it happened in the first item, and for the cause in the last.
		for _, message := range []string{failure.Error(), bare.Text()} {
			chain.Items = append(chain.Items, ws.NewMap("type", "class io.warp10.script.WarpScriptException", "message", message, "stacktrace", ws.NewList()))
		}
	}
	s.Push(chain)
}
