package javare

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// translator rewrites a Java pattern for regexp2. It keeps its first error and then has no input left.
type translator struct {
	rest   string
	depth  int
	quoted bool // between \Q and \E
	err    error
	// unlikeGo says that Go's regexp would read the result otherwise: its \b and \w know only ASCII, and its $ no final line break.
	unlikeGo bool
}

// flags are the modes that the translator applies itself, as the two engines disagree on them.
type flags struct{ dotAll, unixLines, comments, unicodeClasses bool }

func (t *translator) fail(cause string) {
	if t.err == nil {
		t.err = errors.New(cause)
	}
	t.rest = ""
}

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		t.fail("it ends too early")
	}
	t.rest = t.rest[size:]
	return r
}

// until returns the text before end, and skips both.
func (t *translator) until(end string) string {
	text, rest, found := strings.Cut(t.rest, end)
	if t.rest = rest; !found {
		t.fail("a closing " + end + " is missing")
	}
	return text
}

func (t *translator) nest() (leave func()) {
	if t.depth++; t.depth > MaxNesting {
		t.fail(fmt.Sprintf("it nests deeper than the limit of %d", MaxNesting))
	}
	return func() { t.depth-- }
}

// skip passes over what stands for nothing: the marks around quoted text, and comments.
func (t *translator) skip(f flags) {
	for {
		switch {
		case t.quoted && t.take(`\E`):
			t.quoted = false
		case t.quoted:
			return
		case t.take(`\Q`):
			t.quoted = true
		case f.comments && t.take("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case f.comments && t.rest != "" && strings.IndexByte(" \t\n\v\f\r", t.rest[0]) >= 0:
			t.rest = t.rest[1:]
		default:
			return
		}
	}
}

// alternatives translates up to a closing parenthesis or the end.
func (t *translator) alternatives(f flags) string {
	var out strings.Builder
	for t.skip(f); t.rest != "" && (t.quoted || t.rest[0] != ')'); t.skip(f) {
		if !t.quoted && t.take("|") {
			out.WriteByte('|')
		} else {
			out.WriteString(t.quantified(t.atom(&f), f))
		}
	}
	return out.String()
}

func (t *translator) atom(f *flags) string {
	if t.quoted {
		return literal(t.next())
	}
	if set := t.namedSet(*f); set != "" {
		return set
	}
	r := t.next()
	switch r {
	case '(':
		return t.group(f)
	case '[':
		return t.class(*f)
	case '\\':
		return t.escape()
	case '^':
		return "^"
	case '$':
		last := t.depth == 0 && (t.rest == "" || t.rest[0] == '|')
		t.unlikeGo = t.unlikeGo || !last
		return "$"
	case '*', '+', '?', '{':
		t.fail(fmt.Sprintf("%c has nothing to repeat", r))
	case '.':
		if f.dotAll {
			return anyChar
		} else if f.unixLines {
			return `[^\n]`
		}
		return "[^" + LineBreaks + "]"
	}
	return literal(r)
}

// quantified adds the quantifier that follows atom, if any. A possessive one becomes an atomic group.
func (t *translator) quantified(atom string, f flags) string {
	if t.skip(f); t.quoted || t.rest == "" {
		return atom
	}
	switch t.rest[0] {
	case '*', '+', '?':
		atom += string(t.next())
	case '{':
		t.next()
		bounds := t.until("}")
		least, most, _ := strings.Cut(bounds, ",")
		if least == "" || strings.Trim(least+most, "0123456789") != "" {
			t.fail("a repetition is {n}, {n,} or {n,m}")
		}
		atom += "{" + bounds + "}"
	default:
		return atom
	}
	if t.take("+") {
		return "(?>" + atom + ")"
	} else if t.take("?") {
		return atom + "?"
	}
	return atom
}

// group translates what follows an opening parenthesis. Bare flags change f.
func (t *translator) group(f *flags) string {
	defer t.nest()()
	inner, opening := *f, "("
	if t.take("?") {
		opening = ""
		for _, kind := range [...]string{"=", "!", ">", "<=", "<!"} {
			if opening == "" && t.take(kind) {
				opening = "(?" + kind
			}
		}
		if opening == "" && t.take("<") {
			opening = "(?<" + t.name() + ">"
		}
		if opening == "" {
			modes := t.modes(&inner)
			if t.take(")") {
				*f = inner
				if modes == "" {
					return ""
				}
				return "(?" + modes + ")"
			} else if !t.take(":") {
				t.fail("unknown flag or kind of group")
			}
			opening = "(?" + modes + ":"
		}
	}
	body := t.alternatives(inner)
	if !t.take(")") {
		t.fail("a closing parenthesis is missing")
	}
	return opening + body + ")"
}

// name reads a group's name and its closing >.
func (t *translator) name() string {
	name := t.until(">")
	if name == "" || !isLetter(rune(name[0])) || strings.ContainsFunc(name, func(r rune) bool { return !isAlnum(r) }) {
		t.fail("a group's name is a letter, then letters or digits")
	}
	return name
}

// modes reads flags such as i-s into f, and returns those that the engine applies.
func (t *translator) modes(f *flags) string {
	var on, off string
	for set := true; t.rest != "" && strings.IndexByte("-imsdxuU", t.rest[0]) >= 0; {
		switch mode := t.next(); mode {
		case '-':
			set = false
		case 's':
			f.dotAll = set
		case 'd':
			f.unixLines = set
		case 'x':
			f.comments = set
		case 'U':
			f.unicodeClasses = set
		case 'i', 'm':
			if set {
				on += string(mode)
			} else {
				off += string(mode)
			}
		}
	}
	if off != "" {
		return on + "-" + off
	}
	return on
}

func isLetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }
func isAlnum(r rune) bool  { return isLetter(r) || ('0' <= r && r <= '9') }

// literal returns a pattern for r alone, good inside a class too.
func literal(r rune) string {
	if isAlnum(r) || r >= utf8.RuneSelf {
		return string(r)
	}
	return fmt.Sprintf(`\x%02X`, r)
}
