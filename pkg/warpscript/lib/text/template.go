package text

import (
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Mustache is read and filled here, since a library's loops would not stop when the script must.

// parsedBytes is about the memory that each byte of a template full of tags takes once it is parsed.
const parsedBytes = 10

func template() ws.Function {
	return ws.Function{Name: "TEMPLATE", Signature: "template:STRING values:MAP → STRING",
		Help: "Fills a Mustache template. {{key}} is a value escaped for HTML, and {{{key}}} the value as it is. {{#key}}…{{/key}} is repeated for each item of a list, " +
			"or kept if the value is neither false nor empty, and {{^key}}…{{/key}} is its opposite.",
		Example: "'{{#hosts}}<{{.}}>{{/hosts}} in {{dc}}' { 'hosts' [ 'a' 'b' ] 'dc' 'R&D' } TEMPLATE", Gives: `["<a><b> in R&amp;D"]`, Run: func(s *ws.Stack) {
			values := s.Map("values")
			parser := templateParser{s: s, rest: s.Text("a template"), opening: "{{", closing: "}}"}
			s.Alloc(len(parser.rest), parsedBytes)
			requirePlain(s, values, 0)
			out := builder{s: s}
			render(&out, parser.parse(), []any{values})
			s.Push(out.String())
		}}
}

func requirePlain(s *ws.Stack, v any, depth int) {
	switch s.Nest(depth); v := v.(type) {
	case string, int64, float64, bool:
	case *ws.List:
		for _, item := range v.Items {
			requirePlain(s, item, depth+1)
		}
	case *ws.Map:
		for _, e := range v.Entries() {
			requirePlain(s, e.Key, depth+1)
			requirePlain(s, e.Value, depth+1)
		}
	default:
		s.Expect("only strings, numbers, booleans, lists and maps", v)
	}
}

func render(out *builder, nodes []node, scopes []any) {
	out.s.Tick()
	for _, n := range nodes {
		if n.kind == literal {
			out.add(n.text)
			continue
		}
		out.s.Tick()
		v := lookUp(n.text, scopes)
		switch {
		case n.kind == section:
			for _, item := range turns(v) {
				render(out, n.body, append(scopes, item))
			}
		case n.kind == inverted:
			if len(turns(v)) == 0 {
				render(out, n.body, scopes)
			}
		case v == nil:
		case n.kind == raw:
			out.add(out.s.ToText(v))
		default:
			addEscaped(out, out.s.ToText(v))
		}
	}
}

// turns returns the scopes in which a section is filled.
func turns(v any) []any {
	if list, ok := v.(*ws.List); ok {
		return list.Items
	} else if v == nil || v == false || v == "" {
		return nil
	}
	return []any{v}
}

// lookUp finds a name, which may be a path with dots, in the innermost scope that has it.
func lookUp(name string, scopes []any) any {
	for _, scope := range slices.Backward(scopes) {
		if name == "." {
			return scope
		}
		for path := name; ; {
			m, ok := scope.(*ws.Map)
			if !ok {
				break
			} else if v := m.Value(path); v != nil {
				return v
			}
			key, rest, _ := strings.Cut(path, ".")
			scope, path = m.Value(key), rest
		}
	}
	return nil
}

func addEscaped(out *builder, text string) {
	for {
		at := strings.IndexFunc(text, func(r rune) bool { return r <= '\r' || strings.ContainsRune("&<>\"'=`", r) })
		if at < 0 {
			out.add(text)
			return
		}
		entity := "#" + strconv.Itoa(int(text[at]))
		if named := strings.IndexByte(`&<>"`, text[at]); named >= 0 {
			entity = [...]string{"amp", "lt", "gt", "quot"}[named]
		}
		out.add(text[:at], "&", entity, ";")
		text = text[at+1:]
	}
}
