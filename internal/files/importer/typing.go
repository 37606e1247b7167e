package importer

import (
	"errors"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// kind is the type of some cells.
type kind uint8

const (
	unknown kind = iota
	numbers
	booleans
	texts
)

// typing decides the type that the cells of a column, a class or a series share.
type typing struct {
	// kind is that of the first cell until it is settled.
	kind    kind
	settled bool
	votes   [texts + 1]int // those for unknown are the marks for a missing value
	// word is the first text, and manyWords says that there is another.
	word      string
	manyWords bool
	// padded says that a cell is such as 007, and measured that one has more than digits.
	padded, measured bool
	// fractions says that a class has a number with decimals.
	fractions bool
}

// kindOf takes 21 °C and a spreadsheet's errors for numbers, so that they are not stored as text without a word. mark may be 0.
func kindOf(cell string, mark byte) kind {
	if _, ok := sheet.ParseBool(cell); ok {
		return booleans
	}
	if slices.Contains([]string{"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}, cell) {
		return numbers
	}
	if mark == 0 && sheet.IsList(cell) {
		return texts
	}
	number, unit := sheet.CutUnit(cell)
	isUnit := len(unit) <= 6 && !strings.ContainsAny(unit, "014567890")
	if isNumber(cell, mark) || (isUnit && isNumber(number, mark)) {
		return numbers
	}
	return texts
}

// isNumber reports whether a cell is spelled as a number with a mark, or with either if that is 0.
func isNumber(cell string, mark byte) bool {
	_, err := (&sheet.Numbers{Mark: mark}).Parse(cell)
	return !errors.Is(err, sheet.ErrNoNumber) && !errors.Is(err, sheet.ErrOtherMark)
}

func kindOfTyped(cell *typed) kind {
	switch {
	case cell.is != plain || cell.Kind.HasBytes():
		return texts
	case cell.Kind == gts.KindBool:
		return booleans
	default:
		return numbers
	}
}

// vote counts a cell that is no mark for a missing value, and returns its kind.
func (t *typing) vote(cell string, mark byte) kind {
	k := kindOf(cell, mark)
	t.votes[k]++
	switch {
	case k == numbers && strings.Trim(cell, "0123456789") == "":
		t.padded = t.padded || sheet.IsPadded(cell)
	case k == numbers:
		t.measured = true
	case k == texts && t.word == "":
		t.word = strings.Clone(cell)
	case k == texts && cell != t.word:
		t.manyWords = true
	}
	return k
}

// settle gives it the kind that most cells have.
func (t *typing) settle() {
	values := t.votes
	values[unknown] = 0
	t.kind = kind(slices.Index(values[:], slices.Max(values[:])))
	t.settled = t.kind != unknown
	switch {
	case t.padded && !t.measured: // 007 is a code, which a number would not give back
		t.kind = texts
	case t.kind == texts && !t.manyWords && t.votes[numbers] > 0: // one word among numbers stands for a missing one, however often
		t.kind = numbers
	}
}

// misread reports whether, now that it is settled, some of the cells that voted are to be read otherwise.
func (t *typing) misread() bool {
	others := t.votes[numbers] + t.votes[booleans] + t.votes[texts] - t.votes[t.kind]
	return t.settled && (others > 0 || (t.kind == texts && t.votes[unknown] > 0))
}
