// Package introspect is WarpScript's functions about the script itself.
package introspect

import (
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "introspect", Help: "Limits, capabilities and the script itself", Functions: slices.Concat(
		types(), limits(), capabilities(), reply(), debugging(), console(), timing(), platform(), documentation())}
}

func types() []ws.Function {
	return []ws.Function{
		{Name: "TYPEOF", Signature: "value → STRING", Help: "Gives the name of a value's type.",
			Example: "1.5 TYPEOF", Gives: `["DOUBLE"]`, Run: func(s *ws.Stack) { s.Push(ws.TypeOf(s.Pop())) }},
		{Name: "TDESCRIBE", Signature: "value → STRING", Help: "Gives a value's type, with that of a list's first item and of a map's last entry.",
			Example: "[ [ 1 ] ] TDESCRIBE", Gives: `["LIST [ LIST [ LONG ] ]"]`, Run: func(s *ws.Stack) { s.Push(describe(s, s.Pop(), 0)) }},
		{Name: "PIGSCHEMA", Signature: "→ STRING", Help: "Describes the stack, top first, as a schema of Apache Pig.",
			Example: "'a' 1 PIGSCHEMA", Gives: `["(top: long, l2: chararray)",1,"a"]`, Run: pigSchema},
	}
}

func describe(s *ws.Stack, v any, depth int) string {
	if s.Tick(); depth > 16 {
		return "...(recursion limit reached)"
	}
	switch v := v.(type) {
	case *ws.List:
		if len(v.Items) == 0 {
			return "LIST []"
		}
		return "LIST [ " + describe(s, v.Items[0], depth+1) + " ]"
	case *ws.Map:
		if v.Len() == 0 {
			return "MAP {}"
		}
		last := v.Entries()[v.Len()-1]
		return "MAP { " + describe(s, last.Key, depth+1) + " : " + describe(s, last.Value, depth+1) + " } "
	}
	return ws.TypeOf(v)
}

func pigSchema(s *ws.Stack) {
	names := map[string]string{
		"LONG": "long", "DOUBLE": "double", "BIGDECIMAL": "bigdecimal", "STRING": "chararray", "BOOLEAN": "boolean",
		"VLIST": "bag{}", "SET": "bag{}", "LIST": "tuple:()", "MAP": "map:[]",
	}
	s.Alloc(s.Depth(), 64)
	fields := make([]string, s.Depth())
	for i := range fields {
		level, kind := "l"+strconv.Itoa(i+1), names[ws.TypeOf(s.Peek(i))]
		if i == 0 {
			level = "top"
		}
		if kind == "" {
			kind = "bytearray"
		}
		fields[i] = level + ": " + kind
	}
	s.Push("(" + strings.Join(fields, ", ") + ")")
}
