package javare

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const anyChar = `[\s\S]`

// Go's parser spells out each Unicode property, and folds the case of a range one character at a time. A few
// kilobytes of either cost it seconds or hundreds of megabytes, and cannot be interrupted. regexp2 does neither.
const (
	// goWorkLimit is a few milliseconds: 100 properties, or two ranges over all of Unicode.
	goWorkLimit  = 1 << 18
	propertyWork = goWorkLimit / 100
	// lastCased is above every character that has another case.
	lastCased = 0x1FFFF
)

// class translates what follows an opening bracket. The engine has no nested classes and no
// intersections, so those become one class where they can, and otherwise alternatives and lookaheads.
func (t *translator) class(f flags) string {
	leave := t.nest()
	defer leave()
	negated := t.take("^")
	operands := t.classOperands(f)
	if len(operands) == 0 {
		t.fail("a class is empty")
		return ""
	}
	set := operands[0]
	if len(operands) > 1 {
		set = "(?:(?=" + strings.Join(operands[1:], ")(?=") + ")" + set + ")"
	}
	if negated {
		return not(set)
	}
	return set
}

// classOperands reads up to the closing bracket, and returns the sets that && intersects.
func (t *translator) classOperands(f flags) []string {
	var operands []string
	// The members of the operand that is being read.
	var ranges strings.Builder
	var nested []string
	endOperand := func() {
		if ranges.Len() > 0 {
			nested = append(nested, "["+ranges.String()+"]")
		}
		if len(nested) > 0 {
			operands = append(operands, union(nested))
		}
		ranges.Reset()
		nested = nil
	}
	for first := true; t.err == nil; first = false {
		t.skip(f)
		switch {
		case t.rest == "":
			t.fail("a closing bracket is missing")
		case t.quoted:
			ranges.WriteString(literal(t.next()))
		case !first && t.take("]"):
			endOperand()
			return operands
		case t.take("&&"):
			endOperand()
		case t.take("["):
			nested = append(nested, t.class(f))
		case t.atNamedSet():
			nested = append(nested, t.namedSet(f))
		default:
			ranges.WriteString(t.classRange())
		}
	}
	return nil
}

// membersOf returns what a set would hold between brackets, if it can be written so.
func membersOf(set string) (string, bool) {
	if strings.HasPrefix(set, `\p{`) {
		return set, true
	}
	if strings.HasPrefix(set, "[") && !strings.HasPrefix(set, "[^") {
		return set[1 : len(set)-1], true
	}
	return "", false
}

// union returns the set of the characters that are in any of some sets.
func union(sets []string) string {
	if len(sets) == 1 {
		return sets[0]
	}
	var all strings.Builder
	for _, set := range sets {
		members, plain := membersOf(set)
		if !plain { // atomic, or overlapping members would multiply the backtracking
			return "(?>" + strings.Join(sets, "|") + ")"
		}
		all.WriteString(members)
	}
	return "[" + all.String() + "]"
}

// not returns the set of the characters that are not in a set.
func not(set string) string {
	if members, plain := membersOf(set); plain {
		return "[^" + members + "]"
	}
	return "(?:(?!" + set + ")" + anyChar + ")"
}

// classRange reads a character, or two with a dash between.
func (t *translator) classRange() string {
	char := func() rune {
		if t.take(`\`) {
			return t.escapedChar()
		}
		return t.next()
	}
	low := char()
	if strings.HasPrefix(t.rest, "-]") || strings.HasPrefix(t.rest, "-[") || !t.take("-") {
		return literal(low)
	}
	high := char()
	if high < low {
		t.fail("a range of characters is reversed")
	}
	if t.foldsCase {
		t.goWork += int(min(high, lastCased) - min(low, lastCased))
	}
	return literal(low) + "-" + literal(high)
}

// atNamedSet reports whether an escape that stands for a set of characters is next.
func (t *translator) atNamedSet() bool {
	return len(t.rest) >= 2 && t.rest[0] == '\\' && strings.IndexByte("dDsSwWhHvVpP", t.rest[1]) >= 0
}

// namedSet reads such an escape.
func (t *translator) namedSet(f flags) string {
	t.next() // the backslash
	letter := t.next()
	var set string
	switch lower := unicode.ToLower(letter); {
	case lower == 'p' && t.take("{"):
		set = property(t.until("}"))
	case lower == 'p':
		set = property(string(t.next()))
	case lower == 'h':
		set = "[ \t\u00A0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000]"
	case lower == 'v':
		set = "[\n-\r\u0085\u2028\u2029]"
	case f.unicodeClasses:
		set = `\` + string(lower)
		t.unlikeGo = true
	case lower == 'd':
		set = property("Digit")
	case lower == 's':
		set = property("Space")
	default:
		set = `[0-9A-Z_a-z]`
	}
	if set == "" {
		t.fail("unknown character property")
		return ""
	}
	t.goWork += strings.Count(set, `\p{`) * propertyWork
	if unicode.IsUpper(letter) {
		return not(set)
	}
	return set
}

// property returns the set that \p{name} stands for, or "".
func property(name string) string {
	if members := javaProperty(name); members != "" {
		return "[" + members + "]"
	}
	for _, prefix := range [...]string{"Is", "script=", "sc=", "general_category=", "gc="} {
		name = strings.TrimPrefix(name, prefix)
	}
	if unicode.Categories[name] == nil && unicode.Scripts[name] == nil {
		return ""
	}
	return `\p{` + name + `}`
}

// javaProperty returns the members of a property that is not a category or a script of Unicode, or "".
func javaProperty(name string) string {
	switch name {
	case "Lower":
		return `a-z`
	case "Upper":
		return `A-Z`
	case "ASCII":
		return `\x00-\x7F`
	case "Alpha":
		return `A-Za-z`
	case "Digit":
		return `0-9`
	case "Alnum":
		return `0-9A-Za-z`
	case "Punct":
		return `!-/:-@\x5B-\x60{-~`
	case "Graph":
		return `!-~`
	case "Print":
		return ` -~`
	case "Blank":
		return ` \t`
	case "Cntrl":
		return `\x00-\x1F\x7F`
	case "XDigit":
		return `0-9A-Fa-f`
	case "Space":
		return ` \t-\r`
	case "IsAlphabetic":
		return `\p{L}\p{Nl}`
	case "IsLetter":
		return `\p{L}`
	case "IsDigit":
		return `\p{Nd}`
	case "IsLowercase", "javaLowerCase":
		return `\p{Ll}`
	case "IsUppercase", "javaUpperCase":
		return `\p{Lu}`
	default:
		return ""
	}
}

// escape translates what follows a backslash outside a class, other than a named set.
func (t *translator) escape() string {
	switch {
	case t.take("R"):
		return "(?:\r\n|[\n-\r\u0085\u2028\u2029])"
	case t.take("k<"):
		return `\k<` + t.name() + ">"
	case t.rest != "" && strings.IndexByte("bBAZzG123456789", t.rest[0]) >= 0:
		letter := t.next()
		t.unlikeGo = t.unlikeGo || letter == 'b' || letter == 'B'
		return `(?:\` + string(letter) + ")"
	}
	return literal(t.escapedChar())
}

// escapedChar reads what follows a backslash as one character.
func (t *translator) escapedChar() rune {
	switch r := t.next(); {
	case strings.ContainsRune("tnrfae", r):
		return rune("\t\n\r\f\a\x1b"[strings.IndexRune("tnrfae", r)])
	case r == 'c':
		return t.next() ^ 64
	case r == '0':
		digits := min(3, len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")))
		if digits == 3 && t.rest[0] > '3' {
			digits = 2
		}
		return t.number(t.fixed(digits), 8)
	case r == 'x' && t.take("{"):
		return t.number(t.until("}"), 16)
	case r == 'x':
		return t.number(t.fixed(2), 16)
	case r == 'u':
		unit := t.number(t.fixed(4), 16)
		if utf16.IsSurrogate(unit) && t.take(`\u`) {
			return utf16.DecodeRune(unit, t.number(t.fixed(4), 16))
		}
		return unit
	case isAlnum(r):
		t.fail(`unknown escape \` + string(r))
		return 0
	default:
		return r
	}
}

// fixed returns the next n bytes, or "" if there are fewer.
func (t *translator) fixed(n int) (text string) {
	if n <= len(t.rest) {
		text, t.rest = t.rest[:n], t.rest[n:]
	}
	return text
}

func (t *translator) number(digits string, base int) rune {
	n, err := strconv.ParseUint(digits, base, 32)
	if err != nil || n > unicode.MaxRune {
		t.fail("bad character code")
	}
	return rune(n)
}
