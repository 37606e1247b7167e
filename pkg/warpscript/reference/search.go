package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/internal/terms"
)

const (
	// maxMatches is how many functions a search gives.
	maxMatches = 60
	// maxSearchBytes bounds what is searched for.
	maxSearchBytes = 256
)

// What a word of a search weighs, by where a function has it.
const (
	inName      = 8.0
	inTopic     = 6.0
	startsName  = 5.0
	withinName  = 2.5
	inHelp      = 2.0
	inFamily    = 1.0
	asSynonym   = 0.8 // times the above
	asWholeName = 2.0 // times the sum, if the words together are the name
)

// shortestPart is the fewest letters that are looked for inside a name.
const shortestPart = 3

// Index finds functions by words. It is safe for concurrent use.
type Index struct{ documents []document }

// document is a function as a search sees it.
type document struct {
	Entry
	// letters is the words of its name, run together.
	letters string
	// weights is by stem.
	weights map[string]float64
}

// NewIndex returns the index of a library's functions.
func NewIndex(library *warpscript.Library) *Index {
	index := new(Index)
	for _, entry := range Entries(library) {
		d := document{Entry: entry, letters: strings.Join(terms.Split(entry.Name), ""), weights: map[string]float64{}}
		d.add(entry.Name, inName)
		d.add(topicWords(entry.Name), inTopic)
		d.add(entry.Help, inHelp)
		d.add(entry.Family, inFamily)
		index.documents = append(index.documents, d)
	}
	return index
}

func stem(word string) string { return english.Stem(word, true) }

func (d *document) add(text string, weight float64) {
	for _, word := range terms.Split(text) {
		key := stem(word)
		d.weights[key] = max(d.weights[key], weight)
	}
}

// term is a word of a search, with its stem and those of its synonyms.
type term struct {
	word, stem string
	synonyms   []string
}

// termsOf leaves out words such as "of" and "the", unless there are no others.
func termsOf(words []string) []term {
	telling := slices.DeleteFunc(slices.Clone(words), english.IsStopWord)
	if len(telling) == 0 {
		telling = words
	}
	var all []term
	for _, word := range telling {
		t := term{word: word, stem: stem(word)}
		for _, synonym := range terms.Synonyms(word) {
			t.synonyms = append(t.synonyms, stem(synonym))
		}
		all = append(all, t)
	}
	return all
}

// weigh returns how well a function has a term, which is 0 if it lacks it.
func (d *document) weigh(t term) float64 {
	weight := d.weights[t.stem]
	for _, synonym := range t.synonyms {
		weight = max(weight, asSynonym*d.weights[synonym])
	}
	switch {
	case strings.HasPrefix(d.letters, t.word):
		return max(weight, startsName)
	case len(t.word) >= shortestPart && strings.Contains(d.letters, t.word):
		return max(weight, withinName)
	}
	return weight
}

// match is a function with how many terms it has, and how well.
type match struct {
	*document
	terms int
	score float64
}

// Search returns the functions that have some words of a text, in any order and form or as synonyms, the best first.
// A function whose name is the text comes before all others. It fails only for a text that is too long.
func (x *Index) Search(text string) ([]Entry, error) {
	if len(text) > maxSearchBytes {
		return nil, fmt.Errorf("a search may have %d bytes, and this one has %d", maxSearchBytes, len(text))
	}
	words := terms.Split(text)
	matches := x.score(termsOf(words))
	name, letters := strings.TrimSpace(text), strings.Join(words, "")
	for i := range matches {
		m := &matches[i]
		switch {
		case m.Name == name:
			m.score = math.Inf(1)
		case m.letters == letters:
			m.score *= asWholeName
		}
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.score == 0 })
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	found := []Entry{}
	for _, m := range matches[:min(len(matches), maxMatches)] {
		found = append(found, m.Entry)
	}
	return found, nil
}

// score returns a match for every function. A term counts for more the fewer functions have it, and a function the more terms it has.
func (x *Index) score(wanted []term) []match {
	matches := make([]match, len(x.documents))
	weights := make([]float64, len(x.documents))
	for _, t := range wanted {
		having := 0
		for i := range x.documents {
			weights[i] = x.documents[i].weigh(t)
			if weights[i] > 0 {
				having++
			}
		}
		rarity := math.Log(1 + float64(len(x.documents))/float64(1+having))
		for i, weight := range weights {
			if weight > 0 {
				matches[i].terms++
				matches[i].score += weight * rarity
			}
		}
	}
	for i := range matches {
		matches[i].document = &x.documents[i]
		matches[i].score *= float64(matches[i].terms)
	}
	return matches
}
