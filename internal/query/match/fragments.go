package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/base/javare"
)

const (
	// fragmentBytes is the length to which a fragment is cut.
	fragmentBytes = 64
	// fragmentsRoom bounds the texts that are listed for a run of an expression's parts, as sizeOf counts them,
	// and runParts the length of that run.
	fragmentsRoom = 512
	runParts      = 16
)

// Fragments returns what an index can know of a pattern in the syntax of selectors: some lists of texts, none of them empty.
// Once folded, a value that the pattern matches contains a text from each list. Of many patterns it knows nothing.
func Fragments(expression string) [][]string {
	translated, translatable, err := javare.ToRE2(expression)
	if err != nil || !translatable {
		return nil
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return nil
	}
	lists := expansion{room: fragmentsRoom}.fragments(tree)
	for i, texts := range lists {
		for j, text := range texts {
			folded := Fold(text)
			texts[j] = folded[max(0, len(folded)-fragmentBytes):] // names differ more at their ends
		}
		slices.Sort(texts)
		lists[i] = slices.Compact(texts)
	}
	return lists
}

// Fold returns the same text for all values that differ only in the case of their letters.
func Fold(value string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return r - 'a' + 'A'
		case r <= unicode.MaxASCII:
			return r
		}
		lowest := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			lowest = min(lowest, other)
		}
		return lowest
	}, value)
}

// fragments returns lists of texts such that every match contains, but for its case, a text from each.
func (e expansion) fragments(re *syntax.Regexp) [][]string {
	if texts, ok := e.expand(re); ok {
		return listOf(texts)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return listOf([]string{string(re.Rune)})
	case syntax.OpCapture, syntax.OpPlus:
		return e.fragments(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min == 0 {
			return nil
		}
		return e.fragments(re.Sub[0])
	case syntax.OpConcat:
		return e.fragmentsOfSequence(re.Sub)
	case syntax.OpAlternate:
		return e.fragmentsOfAlternatives(re.Sub)
	default:
		return nil
	}
}

// listOf returns some texts as the only list, unless they say nothing.
func listOf(texts []string) [][]string {
	if len(texts) == 0 || slices.Contains(texts, "") {
		return nil
	}
	return [][]string{texts}
}

// fragmentsOfSequence returns a list for each run of parts that can be listed, and those of the parts between the runs.
func (e expansion) fragmentsOfSequence(parts []*syntax.Regexp) [][]string {
	var lists [][]string
	for len(parts) > 0 {
		var run []string
		n := 0
		for n < min(len(parts), runParts) {
			longer, ok := e.expandSequence(parts[:n+1])
			if !ok {
				break
			}
			run = longer
			n++
		}
		if n == 0 {
			lists = append(lists, e.fragments(parts[0])...)
			parts = parts[1:]
			continue
		}
		lists = append(lists, listOf(run)...)
		parts = parts[n:]
	}
	return lists
}

// fragmentsOfAlternatives returns one list, with the longest fragments of each alternative.
func (e expansion) fragmentsOfAlternatives(alternatives []*syntax.Regexp) [][]string {
	var texts []string
	for _, alternative := range alternatives {
		lists := e.fragments(alternative)
		if len(lists) == 0 {
			return nil
		}
		longest := slices.MaxFunc(lists, func(a, b []string) int { return shortest(a) - shortest(b) })
		texts = append(texts, longest...)
	}
	return listOf(texts)
}

// shortest returns the length of the shortest of some texts.
func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
