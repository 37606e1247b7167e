package find

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

const maxSearchWords = 8

// words is what a search looks for. Each is the pieces between its stars, in lower case.
type words [][]string

// wordSet has a bit for each of some words.
type wordSet uint8

// wordsOf leaves its errors in p.
func wordsOf(p *api.Params) words {
	texts := p.Repeated("word")
	if len(texts) > maxSearchWords {
		p.Fail("There are %d words; the limit is %d.", len(texts), maxSearchWords)
		return nil
	}
	var all words
	for _, text := range texts {
		if len(text) > 4*gts.MaxLabelChars {
			p.Fail("A word is longer than any name.")
		}
		all = append(all, strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == '*' }))
	}
	return all
}

// foundIn returns those that are part of a series' class, or of the value of a label or an attribute.
func (ws words) foundIn(s *gts.Series) wordSet {
	if len(ws) == 0 {
		return 0
	}
	found := ws.foundInText(s.Class)
	for _, pairs := range [...]gts.Labels{s.Labels, s.Attributes} {
		for _, pair := range pairs {
			found |= ws.foundInText(pair.Value)
		}
	}
	return found
}

func (ws words) foundInText(text string) (found wordSet) {
	text = strings.ToLower(text)
	for i, pieces := range ws {
		if hasInOrder(text, pieces) {
			found |= 1 << i
		}
	}
	return found
}

func hasInOrder(text string, pieces []string) bool {
	for _, piece := range pieces {
		_, after, found := strings.Cut(text, piece)
		if !found {
			return false
		}
		text = after
	}
	return true
}

// best returns, of the sets of words that series have, those that are not part of a larger one. So words narrow a search where
// a series has them together, and otherwise stand for alternatives. It returns none if a word is in no series at all.
func (ws words) best(sets []wordSet) []wordSet {
	var best []wordSet
	var found wordSet
	for _, set := range sets {
		found |= set
		isLarger := func(other wordSet) bool { return other != set && other&set == set }
		if !slices.ContainsFunc(sets, isLarger) {
			best = append(best, set)
		}
	}
	if int(found) != 1<<len(ws)-1 {
		return nil
	}
	return best
}
