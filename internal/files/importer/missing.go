package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// missing knows the marks that Options.Missing adds, and counts the cells of one pass that stand for a missing value.
type missing struct {
	options *Options
	given   bool
	// numbers has the marks that are numbers, which match however a cell spells them.
	numbers  []float64
	cells    int64
	examples []string
}

func newMissing(o *Options) missing {
	m := missing{options: o, given: len(o.Missing) > 0}
	for _, mark := range o.Missing {
		if v, err := new(sheet.Numbers).Parse(mark); err == nil {
			m.numbers = append(m.numbers, floatOf(v))
		}
	}
	return m
}

// isMissing reports whether a cell is spelled as one of the marks that were given.
func (o *Options) isMissing(cell string) bool {
	return slices.ContainsFunc(o.Missing, func(mark string) bool { return strings.EqualFold(mark, cell) })
}

// has reports whether a cell, or the value that it holds, is one of the marks that were given.
func (m *missing) has(cell string, v gts.Value) bool {
	return (cell != "" && m.options.isMissing(cell)) || (v.Kind <= gts.KindDouble && slices.Contains(m.numbers, floatOf(v)))
}

func (m *missing) count(cell string) {
	m.cells++
	if len(m.examples) == 4 {
		return
	}
	if example := strconv.Quote(gts.Excerpt(cell)); !slices.Contains(m.examples, example) {
		m.examples = append(m.examples, example)
	}
}
