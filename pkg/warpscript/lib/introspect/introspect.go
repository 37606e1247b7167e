// Package introspect is WarpScript's functions about the script itself.
package introspect

import ws "github.com/weftdb/weft/pkg/warpscript"

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "introspect", Help: "Limits, capabilities and the script itself", Functions: []ws.Function{
		{Name: "TYPEOF", Signature: "value → STRING", Help: "Gives the name of a value's type.",
			Example: "1.5 TYPEOF", Gives: `["DOUBLE"]`, Run: func(s *ws.Stack) { s.Push(ws.TypeOf(s.Pop())) }},
	}}
}
