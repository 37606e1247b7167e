package warpscript

import (
	"fmt"
	"strconv"

	"github.com/weftdb/weft/pkg/gts"
)

// AppendQuoted appends a string as a literal.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(text) {
		if c < ' ' || c == '%' || c == '\'' {
			dst = fmt.Appendf(dst, "%%%02X", c)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, '\'')
}

// AppendScript appends a script that makes a value, and a space.
func (s *Stack) AppendScript(dst []byte, v any) []byte { return s.appendScript(dst, v, 0) }

func (s *Stack) appendScript(dst []byte, v any, depth int) []byte {
	s.Nest(depth)
	s.Fit(len(dst))
	switch v := v.(type) {
	case nil:
		dst = append(dst, "NULL"...)
	case int64:
		dst = strconv.AppendInt(dst, v, 10)
	case float64:
		dst = gts.AppendDouble(dst, v)
	case bool:
		dst = strconv.AppendBool(dst, v)
	case string:
		dst = AppendQuoted(dst, v)
	case Mark:
		dst = append(dst, "MARK"...)
	case *Function:
		dst = append(AppendQuoted(dst, v.Name), " FUNCREF"...)
	case *List:
		dst = append(dst, "[] "...)
		for _, item := range v.Items {
			dst = append(s.appendScript(dst, item, depth+1), "+! "...)
		}
		return dst
	case *Macro:
		return s.appendMacro(dst, v, depth)
	case Scripted:
		return v.AppendScript(dst, s)
	default:
		s.Failf("cannot write a %s as a script", TypeOf(v))
	}
	return append(dst, ' ')
}

func (s *Stack) appendMacro(dst []byte, m *Macro, depth int) []byte {
	if dst = append(dst, "<% "...); m.Secure {
		return append(dst, "/* Secure Macro */ %> "...)
	}
	for _, st := range m.Statements {
		if st.Function != nil {
			dst = append(append(dst, st.Function.Name...), ' ')
		} else {
			dst = s.appendScript(dst, st.Value.Any(), depth+1)
		}
	}
	return append(dst, "%> "...)
}
