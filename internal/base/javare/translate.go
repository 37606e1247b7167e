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
	// unlikeGo says that Go's regexp would read the result otherwise. Its \b and \w know only ASCII, and its $ no final line break.
	// It takes {01} for text, and lets a quantifier after bare flags repeat what is before them.
	unlikeGo bool
	// foldsCase says that the flag i has been seen.
	foldsCase bool
	// goWork is about how many characters Go's parser would go through one by one, to spell out the classes.
	goWork int
}

// flags are the modes that the translator applies itself, as the two engines disagree on them.
type flags struct{ dotAll, unixLines, comments, unicodeClasses bool }

func (t *translator) fail(cause string) {
	if t.err == nil {
		t.err = errors.New(cause)
	}
	t.rest = ""
}

// take skips a prefix, if it is next.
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
	t.rest = rest
	if !found {
		t.fail("a closing " + end + " is missing")
	}
	return text
}

// nest enters a group or a class.
func (t *translator) nest() (leave func()) {
	t.depth++
	if t.depth > MaxNesting {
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
	for {
		t.skip(f)
		if t.rest == "" || (!t.quoted && t.rest[0] == ')') {
			return out.String()
		}
		if !t.quoted && t.take("|") {
			out.WriteByte('|')
			continue
		}
		atom := t.atom(&f)
		out.WriteString(t.quantified(atom, f))
	}
}

// atom translates what a quantifier could follow. Bare flags change f.
func (t *translator) atom(f *flags) string {
	if t.quoted {
		return literal(t.next())
	}
	if t.atNamedSet() {
		return t.namedSet(*f)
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
		}
		if f.unixLines {
			return `[^\n]`
		}
		return "[^" + LineBreaks + "]"
	}
	return literal(r)
}

// quantified adds the quantifier that follows atom, if any. A possessive one becomes an atomic group.
func (t *translator) quantified(atom string, f flags) string {
	t.skip(f)
	quantifier := t.quantifier()
	if quantifier == "" {
		return atom
	}
	if isBareFlags(atom) {
		t.unlikeGo = true
	}
	switch {
	case t.take("+"):
		return "(?>" + atom + quantifier + ")"
	case t.take("?"):
		return atom + quantifier + "?"
	default:
		return atom + quantifier
	}
}

// isBareFlags reports whether a translated atom is like (?i), or is the nothing that (?s) leaves.
func isBareFlags(atom string) bool {
	return atom == "" || (strings.HasPrefix(atom, "(?") && strings.TrimLeft(atom[len("(?"):], "-im") == ")")
}

// quantifier reads *, +, ? or bounds in braces, if one is next.
func (t *translator) quantifier() string {
	switch {
	case t.quoted || t.rest == "":
		return ""
	case strings.IndexByte("*+?", t.rest[0]) >= 0:
		return string(t.next())
	case !t.take("{"):
		return ""
	}
	bounds := t.until("}")
	least, most, _ := strings.Cut(bounds, ",")
	if least == "" || strings.Trim(least+most, "0123456789") != "" {
		t.fail("a repetition is {n}, {n,} or {n,m}")
	}
	if hasLeadingZero(least) || hasLeadingZero(most) {
		t.unlikeGo = true
	}
	return "{" + bounds + "}"
}

func hasLeadingZero(number string) bool { return len(number) > 1 && number[0] == '0' }

// group translates what follows an opening parenthesis. Bare flags change f.
func (t *translator) group(f *flags) string {
	leave := t.nest()
	defer leave()
	if !t.take("?") {
		return t.groupBody("(", *f)
	}
	for _, kind := range [...]string{"=", "!", ">", "<=", "<!"} {
		if t.take(kind) {
			return t.groupBody("(?"+kind, *f)
		}
	}
	if t.take("<") {
		return t.groupBody("(?<"+t.name()+">", *f)
	}

	inner := *f
	modes := t.modes(&inner)
	if t.take(")") {
		*f = inner
		if modes == "" {
			return ""
		}
		return "(?" + modes + ")"
	}
	if !t.take(":") {
		t.fail("unknown flag or kind of group")
	}
	return t.groupBody("(?"+modes+":", inner)
}

// groupBody translates the rest of a group whose opening has been read, and returns all of it.
func (t *translator) groupBody(opening string, f flags) string {
	body := t.alternatives(f)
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
	set := true
	for t.rest != "" && strings.IndexByte("-imsdxuU", t.rest[0]) >= 0 {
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
			t.foldsCase = t.foldsCase || mode == 'i'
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
