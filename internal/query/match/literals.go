package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/base/javare"
)

// literalsOf returns, sorted, every value that an expression of that length matches, if they take not much more room than it does.
// So a|b|c is always a list, and \d\d\d\d is not.
func literalsOf(re *syntax.Regexp, length int) ([]string, bool) {
	e := expansion{room: 256 + 4*length}
	literals, ok := e.expand(re)
	if !ok {
		return nil, false
	}
	slices.Sort(literals)
	return slices.Compact(literals), true
}

// expansion lists the values that an expression matches.
type expansion struct {
	// room bounds the size of a list.
	room int
}

// sizeOf counts a byte more for each value, so that empty ones count too.
func sizeOf(values []string) int {
	size := len(values)
	for _, value := range values {
		size += len(value)
	}
	return size
}

// expand returns false if the values cannot be listed within the room.
func (e expansion) expand(re *syntax.Regexp) ([]string, bool) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpLiteral:
		return []string{string(re.Rune)}, re.Flags&syntax.FoldCase == 0
	case syntax.OpCapture:
		return e.expand(re.Sub[0])
	case syntax.OpCharClass:
		return e.expandClass(re.Rune)
	case syntax.OpAlternate:
		return e.expandAlternatives(re.Sub)
	case syntax.OpConcat:
		return e.expandSequence(re.Sub)
	default:
		return nil, false
	}
}

func (e expansion) expandClass(ranges []rune) ([]string, bool) {
	var values []string
	for ends := range slices.Chunk(ranges, 2) {
		if len(values)+int(ends[1]-ends[0]) > e.room {
			return nil, false
		}
		for r := ends[0]; r <= ends[1]; r++ {
			values = append(values, string(r))
		}
	}
	return values, true
}

func (e expansion) expandAlternatives(alternatives []*syntax.Regexp) ([]string, bool) {
	var values []string
	size := 0
	for _, alternative := range alternatives {
		some, ok := e.expand(alternative)
		size += sizeOf(some)
		if !ok || size > e.room {
			return nil, false
		}
		values = append(values, some...)
	}
	return values, true
}

func (e expansion) expandSequence(parts []*syntax.Regexp) ([]string, bool) {
	starts := []string{""}
	for _, part := range parts {
		ends, ok := e.expand(part)
		if !ok {
			return nil, false
		}
		size := len(ends)*sizeOf(starts) + len(starts)*sizeOf(ends) - len(starts)*len(ends)
		if size > e.room {
			return nil, false
		}
		joined := make([]string, 0, len(starts)*len(ends))
		for _, start := range starts {
			for _, end := range ends {
				joined = append(joined, start+end)
			}
		}
		starts = joined
	}
	return starts, true
}

// affixes matches a prefix and a suffix with any number of characters between them, none of them forbidden.
type affixes struct{ prefix, suffix, forbidden string }

func (a *affixes) match(value string) bool {
	rest, hasPrefix := strings.CutPrefix(value, a.prefix)
	between, hasSuffix := strings.CutSuffix(rest, a.suffix)
	return hasPrefix && hasSuffix && !strings.ContainsAny(between, a.forbidden)
}

// affixesOf recognises prefix.*suffix, of which either text may be empty.
func affixesOf(re *syntax.Regexp) (affixes, bool) {
	var p affixes
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = re.Sub
	}
	isText := func(part *syntax.Regexp) bool { return part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 }
	if len(parts) > 1 && isText(parts[0]) {
		p.prefix = string(parts[0].Rune)
		parts = parts[1:]
	}
	if len(parts) == 2 && isText(parts[1]) {
		p.suffix = string(parts[1].Rune)
		parts = parts[:1]
	}
	if len(parts) != 1 {
		return p, false
	}
	re = parts[0]
	if re.Op != syntax.OpStar {
		return p, false
	}
	repeated := re.Sub[0]
	if repeated.Op == syntax.OpAnyChar || (repeated.Op == syntax.OpCharClass && slices.Equal(repeated.Rune, []rune{0, unicode.MaxRune})) {
		return p, true
	}
	p.forbidden = javare.LineBreaks
	dot, err := syntax.Parse("[^"+p.forbidden+"]", syntax.Perl)
	return p, err == nil && repeated.Equal(dot)
}
