package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/wire/sheet"
)

const (
	// distinctNames is how many different cells of a column are told apart. One with more is no label, unless its header says so.
	distinctNames = 100_000
	// fewRows is how many rows are too few to show whether names repeat.
	fewRows = 20
)

// names follows the cells of a column, to tell whether they name a few things.
type names struct {
	seen map[uint64]struct{}
	// rows counts all cells, cells those that are not empty, and runs the stretches of equal ones.
	rows, cells, runs int
	last              string
}

func (n *names) add(cell string) {
	n.rows++
	if cell == "" {
		return
	}
	n.cells++
	if cell == n.last {
		return
	}
	n.last = cell
	n.runs++
	if n.seen == nil {
		n.seen = map[uint64]struct{}{}
	}
	if len(n.seen) <= distinctNames {
		n.seen[xxhash.Sum64String(cell)] = struct{}{}
	}
}

// repeat reports whether the names come at least three times on average. Of a few rows, one that comes again is enough.
func (n *names) repeat() bool {
	if n.cells < fewRows {
		return len(n.seen) < n.cells
	}
	return len(n.seen) <= distinctNames && 3*len(n.seen) <= n.cells
}

// wander reports whether the names come and go, as the states of one thing do. Those of several things come in blocks, or in turns.
func (n *names) wander() bool { return n.runs > len(n.seen) && n.runs < n.cells }

// mayName reports whether a column could be a label by its type: text, or whole numbers under a header that suggests it.
func (c *column) mayName() bool {
	if c.cells == 0 || c.most(c.dates) || c.most(c.clocks) || !utf8.ValidString(c.example) {
		return false
	}
	switch sheet.SubjectOf(c.header) {
	case sheet.KeyOfThing:
		return true
	case sheet.Thing, sheet.Key:
		return c.kind == texts || c.wholes == c.cells || c.votes[texts] > 0
	case sheet.Unsaid:
		return c.kind == texts && c.switches < c.cells && !strings.EqualFold(c.example, c.header)
	default:
		return false
	}
}

// tellsApart reports whether a column that may name series does so. afterValues says that it is to the right of a column of values.
func (t *table) tellsApart(c *column, afterValues bool) bool {
	switch sheet.SubjectOf(c.header) {
	case sheet.KeyOfThing:
		return true
	case sheet.Thing:
		return c.names.repeat() || t.oneTime || (c.kind == texts && c.names.cells < fewRows)
	case sheet.Key:
		return c.names.repeat() || t.oneTime
	}
	// Where one row follows another at a fixed step, they are of one thing, and a column such as the wind's direction describes it.
	isState := t.even && afterValues && (c.names.wander() || len(c.names.seen) == 1)
	isFilled := 10*c.names.cells >= 9*c.names.rows
	return c.names.repeat() && isFilled && !isState
}

// chooseLabels makes labels of the undecided columns that tell series apart, and values of the others. It reports whether that changed any.
func (t *table) chooseLabels() (changed bool) {
	roles := map[*column]Role{}
	var lastLabel *column
	hasValues := false
	for _, c := range t.columns {
		if c.undecided && t.tellsApart(c, hasValues) {
			roles[c] = Label
			if lastLabel == nil || sheet.SubjectOf(c.header) <= sheet.SubjectOf(lastLabel.header) {
				lastLabel = c
			}
		} else if c.undecided || c.role.isValue() {
			hasValues = true
		}
	}
	// Names tell series apart only beside values.
	if !hasValues && t.with(Latitude) < 0 {
		delete(roles, lastLabel)
	}
	for _, c := range t.columns {
		if role := cmp.Or(roles[c], Value); c.undecided && c.role != role {
			c.role = role
			changed = true
		}
	}
	return changed
}

// undecided returns the indexes of the columns whose roles a check may still change.
func (t *table) undecided() (indexes []int) {
	for i, c := range t.columns {
		if c.undecided && t.sampled && sheet.SubjectOf(c.header) != sheet.KeyOfThing {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// chosenLabels returns the columns that are labels by their cells alone.
func (t *table) chosenLabels() []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool {
		return !c.undecided || c.role != Label || sheet.SubjectOf(c.header) != sheet.Unsaid || len(c.names.seen) < 2
	})
}
