package match

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// translatedSize is the size of the largest expression that inJava takes.
const translatedSize = 256

// inJava returns an expression in the syntax of selectors that matches the same values, and that needs no backtracking. It fails
// for one that matches the empty value, which stands for an absent label, and for all but the plainest.
func (r RE2) inJava() (string, bool) {
	var text strings.Builder
	if r.Size() > translatedSize || !writeJava(&text, r.tree) {
		return "", false
	}
	pattern, err := CompilePattern(text.String())
	if err != nil || pattern.Backtracks() {
		return "", false
	}
	matchesEmpty, _ := pattern.Match("")
	return text.String(), !matchesEmpty
}

// writeJava reports false if the expression has what it cannot write.
func writeJava(text *strings.Builder, re *syntax.Regexp) bool {
	group := func(separator, suffix string) bool {
		text.WriteString("(?:")
		for i, sub := range re.Sub {
			if i > 0 {
				text.WriteString(separator)
			}
			if !writeJava(text, sub) {
				return false
			}
		}
		text.WriteString(")" + suffix)
		return true
	}
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(regexp.QuoteMeta(string(re.Rune)))
		return re.Flags&syntax.FoldCase == 0
	case syntax.OpAnyChar:
		text.WriteString("(?s:.)")
		return true
	case syntax.OpCharClass:
		return writeJavaClass(text, re.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		return group("", "")
	case syntax.OpAlternate:
		return group("|", "")
	case syntax.OpStar:
		return group("", "*")
	case syntax.OpPlus:
		return group("", "+")
	case syntax.OpQuest:
		return group("", "?")
	}
	return false
}

// writeJavaClass takes the first and the last character of each range, and reports false unless they are ASCII.
func writeJavaClass(text *strings.Builder, bounds []rune) bool {
	text.WriteString("[")
	for i := 0; i < len(bounds); i += 2 {
		fmt.Fprintf(text, `\x%02x-\x%02x`, bounds[i], bounds[i+1])
	}
	text.WriteString("]")
	return len(bounds) > 0 && bounds[len(bounds)-1] < utf8.RuneSelf
}
