package match

import (
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/weftdb/weft/internal/base/javare"
)

// A pattern is given to regexp only if its program is small. Its matches there have no time limit and take time in proportion
// to that size, and a counted repeat is written out, so that a short selector could take much memory.
const (
	linearInstructions = 50_000
	// repeatInstructions is how far the program may exceed the expression's length.
	repeatInstructions = 2048
)

// Pattern is a regular expression that must match a whole value. It is safe for concurrent use.
type Pattern struct {
	// One of these is set: the cheapest that can do the work.
	literals     []string // sorted
	affixes      *affixes
	linear       *regexp.Regexp
	backtracking *javare.Regexp
}

// CompilePattern reads an expression in Java's syntax, which is that of selectors.
func CompilePattern(expression string) (*Pattern, error) {
	translated, translatable, err := javare.ToRE2(expression)
	if err != nil {
		return nil, err
	}
	if translatable {
		tree, err := syntax.Parse(translated, syntax.Perl)
		if err == nil {
			if p := withoutBacktracking(tree, translated, len(expression)); p != nil {
				return p, nil
			}
		}
	}
	backtracking, err := javare.Compile(expression)
	if err != nil {
		return nil, err
	}
	return &Pattern{backtracking: backtracking}, nil
}

// withoutBacktracking compiles an expression in RE2's syntax, of which tree is the parse, and which was written in that many bytes.
// It returns nil for one that is too large.
func withoutBacktracking(tree *syntax.Regexp, expression string, written int) *Pattern {
	if p := withoutProgram(tree, len(expression)); p != nil {
		return p
	}
	if instructions(tree) > min(linearInstructions, written+repeatInstructions) {
		return nil
	}
	linear, err := regexp.Compile(`\A(?:` + expression + `)\z`)
	if err != nil {
		return nil
	}
	return &Pattern{linear: linear}
}

// withoutProgram returns the pattern of an expression of that length if it is a list, or a prefix and a suffix, and otherwise nil.
func withoutProgram(tree *syntax.Regexp, length int) *Pattern {
	if literals, ok := literalsOf(tree, length); ok {
		return &Pattern{literals: literals}
	}
	if a, ok := affixesOf(tree); ok {
		return &Pattern{affixes: &a}
	}
	return nil
}

// instructions returns about the size of the program that regexp makes of an expression.
func instructions(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	return size * max(1, re.Min, re.Max) // the parser bounds nested repeats
}

// Match reports whether the pattern matches all of a value. Only a pattern that backtracks can fail, by taking too long.
func (p *Pattern) Match(value string) (bool, error) {
	switch {
	case p.backtracking != nil:
		return p.backtracking.Match(value)
	case p.linear != nil:
		return p.linear.MatchString(value), nil
	case p.affixes != nil:
		return p.affixes.match(value), nil
	default:
		_, found := slices.BinarySearch(p.literals, value)
		return found, nil
	}
}

// Backtracks reports whether a match may take time out of all proportion to the value's length, and so may fail.
func (p *Pattern) Backtracks() bool { return p.backtracking != nil }
