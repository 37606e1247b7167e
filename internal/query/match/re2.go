package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"sort"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// startsRoom bounds the texts that a Narrowing lists, as sizeOf counts them. Once quoted they stay within javare.MaxPatternBytes.
const startsRoom = 16 << 10

// RE2 is a parsed expression in RE2's syntax, as Prometheus writes them: it must match a whole value, and a dot takes line breaks too.
type RE2 struct {
	expression string
	tree       *syntax.Regexp
}

// ParseRE2 reads an expression. It is cheap, so that Size can be checked before Condition is called.
func ParseRE2(expression string) (RE2, error) {
	tree, err := syntax.Parse(expression, syntax.Perl|syntax.DotNL)
	return RE2{expression: expression, tree: tree}, err
}

// Size returns about how many instructions and character ranges the expression compiles to.
func (r RE2) Size() int { return programSize(r.tree) }

func programSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	return size * max(1, re.Min, re.Max) // the parser bounds nested repeats
}

// Condition compiles the expression, whatever its size, for gts.Matches or gts.NotMatches. The condition never backtracks.
// Its Value is not in the syntax of selectors, so a Directory must be asked with Narrowing instead.
func (r RE2) Condition(key string, op gts.Op) (Condition, error) {
	pattern := withoutProgram(r.tree, len(r.expression))
	if pattern == nil || strings.Contains(r.expression, `\Q`) { // which, left open, takes in the bracket that follows
		linear, err := regexp.Compile("^(?s:" + r.expression + ")$")
		if err != nil {
			return Condition{}, err
		}
		pattern = &Pattern{linear: linear}
	}
	return Condition{Matcher: gts.Matcher{Key: key, Op: op, Value: r.expression}, pattern: pattern}, nil
}

// Narrowing returns a pattern in the syntax of selectors that matches at least what the expression does.
// It returns "" if it finds none that leaves out the empty value.
func (r RE2) Narrowing() string {
	e := expansion{room: startsRoom}
	texts, whole := e.expand(r.tree)
	if !whole {
		if same, ok := r.inJava(); ok {
			return same
		}
		texts = e.starts(r.tree)
	}
	if len(texts) == 0 || slices.Contains(texts, "") || sizeOf(texts) > e.room {
		return ""
	}
	for i, text := range texts {
		texts[i] = regexp.QuoteMeta(text)
	}
	if whole {
		return strings.Join(texts, "|")
	}
	return "(?s)(?:" + strings.Join(texts, "|") + ").*"
}

// starts returns texts with one of which every match starts. Where it knows no better, that is the empty text.
func (e expansion) starts(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpCapture:
		return e.starts(re.Sub[0])
	case syntax.OpAlternate:
		return e.startsOfAlternatives(re.Sub)
	case syntax.OpConcat:
		return e.startsOfSequence(re.Sub)
	}
	if texts, ok := e.expand(re); ok {
		return texts
	}
	return []string{""}
}

func (e expansion) startsOfAlternatives(alternatives []*syntax.Regexp) []string {
	var texts []string
	size := 0
	for _, alternative := range alternatives {
		some := e.starts(alternative)
		size += sizeOf(some)
		if size > e.room {
			return []string{""}
		}
		texts = append(texts, some...)
	}
	return texts
}

// startsOfSequence lists what the longest run of the first parts that can be listed matches.
func (e expansion) startsOfSequence(parts []*syntax.Regexp) []string {
	listable := sort.Search(len(parts), func(last int) bool {
		_, ok := e.expandSequence(parts[:last+1])
		return !ok
	})
	if listable == 0 {
		return e.starts(parts[0])
	}
	texts, _ := e.expandSequence(parts[:listable])
	return texts
}
