package warpscript

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

const orderedAlphabet = ".0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"

// AppendQuoted appends a string as a literal.
func AppendQuoted(dst []byte, text string) []byte {
	return appendEscaped(dst, text, "0123456789abcdef", func(c byte) bool { return c >= ' ' && c != '%' && c != '\'' })
}

// appendEncoded is AppendQuoted for a literal that is fit for a URL too.
func appendEncoded(dst []byte, text string) []byte {
	return appendEscaped(dst, text, "0123456789ABCDEF", func(c byte) bool {
		return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '.' || c == '-' || c == '*' || c == '_'
	})
}

func appendEscaped(dst []byte, text, digits string, plain func(byte) bool) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(text) {
		if plain(c) {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', digits[c>>4], digits[c&15])
		}
	}
	return append(dst, '\'')
}

// AppendScript appends a script that makes a value, and a space. For an object that none can make it is a string that says so.
func (s *Stack) AppendScript(dst []byte, v any) []byte {
	w := scriptWriter{s, dst, false}
	w.value(v, s.nesting)
	return w.text
}

// AppendReadableScript is AppendScript with brackets and plain strings, which takes a deeper stack to run.
func (s *Stack) AppendReadableScript(dst []byte, v any) []byte {
	w := scriptWriter{s, dst, true}
	w.value(v, s.nesting)
	return w.text
}

type scriptWriter struct {
	*Stack
	text     []byte
	readable bool
}

func (w *scriptWriter) word(word string) { w.text = append(append(w.text, word...), ' ') }

func (w *scriptWriter) value(v any, depth int) {
	w.Nest(depth)
	w.FitGrowing(len(w.text))
	switch v := v.(type) {
	case nil:
		w.word("NULL")
	case int64:
		w.text = append(strconv.AppendInt(w.text, v, 10), ' ')
	case float64:
		w.double(v)
	case bool:
		w.word(strconv.FormatBool(v))
	case string:
		w.string(v)
	case []byte:
		w.FitGrowing(len(w.text) + 2*len(v))
		w.text = base64.NewEncoding(orderedAlphabet).WithPadding(base64.NoPadding).AppendEncode(append(w.text, '\''), v)
		w.word("' OPB64->")
	case Mark:
		w.word("MARK")
	case *Function:
		if b := v.Binding(); b != nil {
			for _, argument := range b.Arguments {
				w.value(argument, depth+1)
			}
			w.word(v.Name)
			return
		}
		w.string(v.Name)
		w.word("FUNCREF")
	case *List:
		if v.Vector {
			w.items("[[", "]]", v.Items, depth)
		} else {
			w.items("[", "]", v.Items, depth)
		}
	case *Set:
		w.items("(", ")", v.Items(), depth)
	case *Map:
		w.entries(v.Entries(), depth)
	case *Macro:
		w.statements(v, depth)
	case *Series:
		w.wrapped(v, "UNWRAP")
	case *Encoder:
		w.wrapped(v, "UNWRAPENCODER")
	case Scripted:
		outer := w.nesting
		w.nesting = depth + 1
		w.text = v.AppendScript(w.text, w.Stack)
		w.nesting = outer
	default:
		w.word("'UNSUPPORTED:" + TypeOf(v) + "'")
	}
}

// double writes a number so that it reads back with the same bits.
func (w *scriptWriter) double(v float64) {
	if gts.IsUnusualNaN(v) {
		w.word(strconv.FormatInt(int64(math.Float64bits(v)), 10))
		w.word("DOUBLEBITS->")
		return
	}
	w.text = append(gts.AppendDouble(w.text, v), ' ')
}

func (w *scriptWriter) string(v string) {
	if w.FitGrowing(len(w.text) + 3*len(v)); w.readable {
		w.text = append(AppendQuoted(w.text, v), ' ')
	} else {
		w.text = append(appendEncoded(w.text, v), ' ')
	}
}

func (w *scriptWriter) items(open, end string, items []any, depth int) {
	if w.readable {
		w.word(open)
	} else { // an empty one, to which the items are added
		w.text = append(w.text, open...)
		w.word(end)
	}
	for _, item := range items {
		if w.value(item, depth+1); !w.readable {
			w.word("+!")
		}
	}
	if w.readable {
		w.word(end)
	}
}

func (w *scriptWriter) entries(entries []Entry, depth int) {
	if !w.readable {
		w.word("{}")
		for _, e := range entries {
			w.value(e.Value, depth+1)
			w.value(e.Key, depth+1)
			w.word("PUT")
		}
		return
	}
	w.text = append(w.text, "{\n"...)
	for _, e := range entries {
		w.value(e.Key, depth+1)
		w.value(e.Value, depth+1)
		w.text = append(w.text, '\n')
	}
	w.word("}")
}

func (w *scriptWriter) statements(m *Macro, depth int) {
	if w.word("<%"); m.Secure {
		w.word("/* Secure Macro */ %>")
		return
	}
	readable := w.readable
	w.readable = false
	for _, st := range m.Statements {
		if f := st.Function; f == nil {
			w.value(st.Value.Any(), depth+1)
		} else if f.Name == "" || strings.ContainsFunc(f.Name, func(r rune) bool { return isBlank(r) || r == '\'' }) {
			w.value(f, depth+1)
			w.word("EVAL")
		} else {
			w.FitGrowing(len(w.text))
			w.word(f.Name)
		}
	}
	w.readable = readable
	w.word("%>")
}

// wrapped writes a series or an encoder by the library's WRAP.
func (w *scriptWriter) wrapped(v any, unwrap string) {
	wrap := w.Env.Library.Lookup("WRAP")
	if wrap == nil {
		w.Failf("cannot write a %s as a script without WRAP", TypeOf(v))
	}
	w.Push(v)
	w.Apply(wrap)
	wrapper := w.Text("a wrapper")
	w.FitGrowing(len(w.text) + len(wrapper))
	w.text = append(append(w.text, '\''), wrapper...)
	w.word("' " + unwrap)
}
