package warpscript

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/weftdb/weft/pkg/warpscript/internal/terms"
)

// longestSlip is the bytes of the longest word that may be a slip for a name.
const longestSlip = 64

// Nearest returns what an unknown word is likely a slip for, or "". That is a name, or for a word such as 1h a number and a name.
func (l *Library) Nearest(unknown string) string {
	if len(unknown) > longestSlip {
		return ""
	}
	if number, rest, ok := cutNumber(unknown); ok {
		return l.withUnit(number, rest)
	}
	if name := l.meant(unknown); name != "" {
		return name
	}
	return l.closestSpelling(unknown)
}

// withUnit returns a number and the unit that a word means, or the function if it means no unit; or "".
func (l *Library) withUnit(number, word string) string {
	word = strings.ToLower(word)
	for _, unit := range append([]string{word}, terms.Synonyms(word)...) {
		if l.byName[unit] != nil { // which is in lower case
			return number + " " + unit
		}
	}
	if name := l.meant(word); name != "" {
		return number + " " + name
	}
	return ""
}

// cutNumber splits a word that is a number followed by letters.
func cutNumber(word string) (number, letters string, ok bool) {
	number = strings.TrimRightFunc(word, unicode.IsLetter)
	value, _ := literal(number)
	switch value.(type) {
	case int64, float64:
		return number, word[len(number):], true
	}
	return "", "", false
}

// meant returns the name that is a word but for its case, or but for a synonym in one of its parts between dots; or "".
func (l *Library) meant(word string) string {
	candidates := []string{word}
	parts := strings.Split(strings.ToLower(word), ".")
	for i, part := range parts {
		for _, synonym := range terms.Synonyms(part) {
			changed := slices.Clone(parts)
			changed[i] = synonym
			candidates = append(candidates, strings.Join(changed, "."))
		}
	}
	for _, candidate := range candidates {
		for _, name := range []string{strings.ToLower(candidate), strings.ToUpper(candidate)} {
			if l.byName[name] != nil {
				return name
			}
		}
	}
	return ""
}

// closestSpelling returns the name that the fewest edits make of a word, or "" if none is close.
// Of those that are equally close it takes the one nearest in length, and then the first in order.
func (l *Library) closestSpelling(word string) string {
	word = strings.ToLower(word)
	var best string
	bestEdits, bestGap := 2+len(word)/8, len(word)
	for name := range l.byName {
		gap := max(len(name)-len(word), len(word)-len(name))
		if gap > bestEdits {
			continue
		}
		lower := strings.ToLower(name)
		edits := levenshtein.ComputeDistance(word, lower)
		if 2*edits > len(afterSharedParts(word, lower)) {
			continue
		}
		if best == "" && edits <= bestEdits || cmp.Or(edits-bestEdits, gap-bestGap, strings.Compare(name, best)) < 0 {
			best, bestEdits, bestGap = name, edits, gap
		}
	}
	return best
}

// afterSharedParts returns a word without the leading parts, up to a dot, that a name has too.
// Those are no sign of likeness, or every short word after "reducer." would be close to every other.
func afterSharedParts(word, name string) string {
	for {
		part, rest, dotted := strings.Cut(word, ".")
		if !dotted || !strings.HasPrefix(name, part+".") {
			return word
		}
		word, name = rest, name[len(part)+1:]
	}
}
