package warpscript

import (
	"fmt"
	"slices"
)

// Place is where a word starts in the script that Run was given. Both are from 1, and Position counts bytes. The zero value is nowhere.
type Place struct{ Line, Position int }

func (p Place) String() string { return fmt.Sprintf("line %d, position %d", p.Line, p.Position) }

func (p Place) before(other Place) bool {
	return p.Line < other.Line || p.Line == other.Line && p.Position < other.Position
}

func (t token) place() Place { return Place{Line: t.line, Position: t.position} }

// noteCaller remembers the running statement as the one that enters the next level.
func (s *Stack) noteCaller() {
	if s.recursion == int64(len(s.callers)) {
		s.callers = append(s.callers, nil)
	}
	s.callers[s.recursion] = s.statement
}

// innermostPlace returns the place of the running statement or, if that is not a word of the script, of the nearest caller that is.
func (s *Stack) innermostPlace() Place {
	running := append(slices.Clone(s.callers[:s.recursion]), s.statement)
	for _, st := range slices.Backward(running) {
		if st != nil && st.Position > 0 {
			return Place{Line: int(st.Line), Position: int(st.Position)}
		}
	}
	return Place{Line: s.line, Position: s.position}
}

// blameOpenBracket moves a function's failure to an earlier bracket that the script never closes, if there is one.
// That is no error in itself, but it leaves a mark and loose values where the function looks for its arguments.
func (s *Stack) blameOpenBracket(failure *Error, script string) {
	hasMark := slices.ContainsFunc(s.values, func(v Slot) bool { return v.ref == Mark{} })
	if failure.Function == "" || failure.Fatal || !hasMark {
		return
	}
	bracket, found := openBracket(script)
	if found && bracket.place().before(failure.Word) {
		failure.Word = bracket.place()
		failure.Message += fmt.Sprintf("; the %s at %v has no %s", bracket.text, failure.Word, closerOf(bracket.text))
	}
}

// openBracket returns the first bracket that is closed by one of another kind, or else the innermost that is never closed.
func openBracket(script string) (bracket token, found bool) {
	var open []token
	words := newLexer(script)
	for len(open) <= MaxNesting {
		word, more, _ := words.next() // a text that cannot be read further has ended
		switch {
		case !more && len(open) == 0:
			return token{}, false
		case !more:
			return open[len(open)-1], true
		case word.quoted:
		case closerOf(word.text) != "":
			open = append(open, word)
		case len(open) > 0 && slices.Contains([]string{"]", "]]", "}", ")"}, word.text):
			last := open[len(open)-1]
			if word.text != closerOf(last.text) {
				return last, true
			}
			open = open[:len(open)-1]
		}
	}
	return token{}, false
}

// closerOf returns the word that closes a list, a map or a set, or "" if the given word opens none.
func closerOf(word string) string {
	switch word {
	case "[":
		return "]"
	case "[[":
		return "]]"
	case "{":
		return "}"
	case "(":
		return ")"
	}
	return ""
}
