package importer

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// sampleRows is how many rows show what the columns hold.
const sampleRows = 1000

// table is what has been learnt of a file's columns.
type table struct {
	layout  *layout
	options *Options
	columns []*column
	// partitions are labels of all its series. unnamed is the class of what would otherwise be value{}.
	partitions gts.Labels
	unnamed    string

	// These index columns, or are -1.
	time, date, zoneColumn, class, lat, lon, elevation int
	values, naming                                     []int
	parts                                              []partColumn

	times sheet.Times
	zone  *time.Location
	// zoneIsAssumed says that the times need a zone, and nothing names one.
	zoneIsAssumed bool
	// daily says that the times have no time of day. In the sample, oneTime says that they are all the same, and
	// even that they follow each other at a fixed step.
	daily, oneTime, even bool

	// sampled says that the table has more rows than its sample, by which its labels were chosen.
	sampled bool
	// typings has the type of each class or series, by a hash of its name, for the columns that have none of their own.
	typings map[uint64]*typing
}

// readTable reads a table of any format, whose layout is known.
func (p *pass) readTable(each eachRow) (err error) {
	if p.table == nil {
		p.table, err = p.newTable(each)
		if err != nil {
			return err
		}
	}
	r := newRows(p)
	if err := each(r.visit); err != nil || !p.checking {
		return err
	}
	return r.conclude()
}

func (p *pass) newTable(each eachRow) (*table, error) {
	t := &table{layout: p.layout, options: &p.options, partitions: p.partitions(), times: p.options.Times, typings: map[uint64]*typing{}}
	if p.path != "" {
		t.unnamed = p.stem
	}
	for _, header := range p.layout.names {
		t.columns = append(t.columns, newColumn(header, p.options.Decimal))
	}
	sample, err := t.survey(each)
	if err != nil {
		return nil, err
	}
	if err := t.assign(sample); err != nil {
		return nil, err
	}
	return t, t.refuseCodes()
}

// survey shows the first rows to the columns, and returns their text.
func (t *table) survey(each eachRow) (sample []*row, err error) {
	size := min(sampleRows, 10+100_000/len(t.columns))
	err = each(func(r *row) error {
		if r.broken != nil || !t.pad(r) || t.isDecoration(r) {
			return nil
		}
		if len(sample) == size {
			t.sampled = true
			return io.EOF
		}
		for i, c := range t.columns {
			c.survey(r, i, t.options)
		}
		sample = append(sample, &row{line: r.line, cells: r.texts()})
		return nil
	})
	if t.sampled && errors.Is(err, io.EOF) {
		err = nil
	}
	for _, c := range t.columns {
		c.settle()
	}
	return sample, err
}

// pad gives a row the header's width, and reports whether only empty cells, or columns without names, made the difference.
func (t *table) pad(r *row) bool {
	width := len(t.columns)
	if len(r.cells) >= width {
		return filled(r.cells[width:]) == 0
	}
	if filled(t.layout.names[len(r.cells):]) > 0 {
		return false
	}
	r.cells = append(r.cells, make([]string, width-len(r.cells))...)
	return true
}

// refuseCodes asks about a column such as +0056,1, whose comma may part a value from a code, and about commas beside points.
func (t *table) refuseCodes() error {
	hasPoints := false
	for _, c := range t.columns {
		hasPoints = hasPoints || (c.role.isNumeric() && c.shown.Mark == '.')
	}
	for _, i := range t.values {
		c := t.columns[i]
		besidePoints := hasPoints && t.layout.delimiter == ','
		if t.options.Decimal == 0 && c.role == Value && c.kind == numbers && c.shown.Mark == ',' && (c.paddedComma || besidePoints) {
			const advice = "give --decimal=point if it is text, or --decimal=comma if it is a number"
			return askf("column %q: the comma in %q may be a decimal mark, or part two things; %s", c.header, gts.Excerpt(c.example), advice)
		}
	}
	return nil
}

// settleMarks decides what 1,234 and 1.234 are in the columns that do not show it.
func (r *rows) settleMarks() error {
	shown := map[byte]bool{}
	for _, c := range r.columns {
		shown[c.numbers.Mark] = true
	}
	for _, c := range r.columns {
		n := &c.numbers
		switch {
		case c.list != "" && !c.grouped && r.options.Decimal == 0:
			mark := "comma"
			if strings.Contains(c.list, ",") {
				mark = "point"
			}
			return r.bad(c.doubtLine, "", askf("column %q: %q may be a list or one number; give %s or --decimal=%s", c.header, c.list, c.flag(Text), mark))
		case n.Mark != 0:
		case shown[','] && !shown['.']:
			n.Settle(',')
		case n.Doubt == "", shown['.'] && !shown[','], r.pointIsUsual(n):
			n.Settle('.')
		default:
			const advice = "give the decimal mark, as --decimal=point or --decimal=comma"
			return r.bad(c.doubtLine, "", askf("column %q: %q may have decimals or thousands, and no row settles it; %s", c.header, n.Doubt, advice))
		}
	}
	return nil
}

// pointIsUsual reports whether the point in a doubtful 1.234 is the decimal mark. Where commas part the cells it is.
// So it is between tabs, unless 987 stands beside it.
func (t *table) pointIsUsual(n *sheet.Numbers) bool {
	if !strings.Contains(n.Doubt, ".") {
		return false
	}
	switch t.layout.delimiter {
	case 0, ',':
		return true
	case ';':
		return false
	default:
		return !n.Wholes
	}
}

// classOf returns the class of a column's values, in a table that has no column of classes.
func (t *table) classOf(c *column) string {
	switch {
	case t.options.Class != "" && len(t.values) == 1:
		return t.options.Class
	case t.options.Class != "":
		return t.options.Class + "." + c.name
	case t.namesNothing(c):
		return t.unnamed
	default:
		return c.name
	}
}

// namesNothing reports whether a column would become value{}, as that of any other such file would.
func (t *table) namesNothing(c *column) bool {
	labels := len(t.naming) + len(t.partitions) + len(t.options.Labels)
	return c.name == "value" && labels == 0 && t.options.Renames[Fold(c.header)] == "" && t.unnamed != ""
}
