package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/base/javare"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func alternation() ws.Function {
	return ws.Function{Name: "REOPTALT", Signature: "words:LIST → pattern:STRING", Help: "Gives a regular expression that matches just these words. It shares their beginnings, and so backtracks little.",
		Example: "[ 'w1' 'w2' 'db' ] REOPTALT", Gives: `["(db|w[12])"]`, Run: func(s *ws.Stack) {
			items := s.List("words").Items
			s.Alloc(len(items), 16)
			words := make([]string, len(items))
			for i, item := range items {
				words[i] = s.ToText(item)
				s.Alloc(len(words[i]), 1)
			}
			slices.Sort(words)
			out := builder{s: s}
			addAlternatives(&out, slices.Compact(words), 0)
			s.Push(out.String())
		}}
}

// addAlternatives adds a pattern for sorted and distinct words, which it consumes.
func addAlternatives(out *builder, words []string, depth int) {
	if len(words) < 2 {
		out.add(regexp.QuoteMeta(strings.Join(words, "")))
		return
	} else if !slices.ContainsFunc(words, func(word string) bool { return len(word) != 1 || !isAlphanumeric(word[0]) }) {
		out.add("[", strings.Join(words, ""), "]")
		return
	}
	for before := "("; len(words) > 0; before = "|" {
		// The words that start alike share a branch, unless that would nest deeper than a pattern may.
		_, size := utf8.DecodeRuneInString(words[0])
		n := 1
		for size > 0 && depth < javare.MaxNesting/2 && n < len(words) && strings.HasPrefix(words[n], words[0][:size]) {
			n++
		}
		prefix := commonPrefix(words[0], words[n-1])
		for i := range n {
			words[i] = words[i][len(prefix):]
		}
		out.add(before, regexp.QuoteMeta(prefix))
		addAlternatives(out, words[:n], depth+1)
		words = words[n:]
	}
	out.add(")")
}

func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return a[:n]
}
