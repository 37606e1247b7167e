package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// sampleRows is how many rows show what the columns hold.
const sampleRows = 1000

// row is a row of CSV or Parquet.
type row struct {
	line   int
	cells  []string
	typed  []typed // nil in CSV
	raw    []byte
	broken error
}

// kind is the type of a column's values.
type kind uint8

const (
	unknown kind = iota
	numbers
	booleans
	texts
)

// table is what has been learnt of a file's columns.
type table struct {
	headers []string
	columns []*column
	// These index columns, or are -1.
	time, date, zone, class, lat, lon, elevation int
	values, naming                               []int
	times                                        sheet.Times
	// classes is what the values of each class have been, if a column names the class.
	classes map[string]*classValues
}

func (p *pass) readTable(headers []string, each func(func(*row) error) error) (err error) {
	if p.table == nil {
		if p.table, err = p.newTable(headers, each); err != nil {
			return err
		}
	}
	r := &rows{pass: p, table: p.table, found: make([]found, 0, len(p.table.values))}
	r.times.Rewind()
	if err := each(r.visit); err != nil || !p.checking() {
		return err
	} else if r.again {
		return errAgain
	} else if r.times.Doubt != "" {
		return p.bad(r.doubtLine, "", doubtf("%q may have the day or the month first, and no row settles it; give --date-order dmy or mdy", r.times.Doubt))
	} else if r.totals > 0 {
		p.notef("%d rows of totals are left out", r.totals)
	}
	return cmp.Or(r.settleMarks(), r.judgeRepeats())
}

func (p *pass) newTable(headers []string, each func(func(*row) error) error) (*table, error) {
	t := &table{headers: headers, times: p.options.Times, classes: map[string]*classValues{}}
	for _, header := range headers {
		t.columns = append(t.columns, &column{header: header, numbers: sheet.Numbers{Mark: p.options.Decimal}})
	}
	votes, padded, other := make([][texts + 1]int, len(headers)), make([]bool, len(headers)), make([]bool, len(headers))
	left := min(sampleRows, 10+100_000/len(headers))
	err := each(func(r *row) error {
		if r.typed == nil && (!isData(r.cells) && p.options.Times.Format == "") {
			return nil
		}
		for i, c := range t.columns[:min(len(headers), len(r.cells))] {
			cell := r.text(i)
			if sheet.IsMissing(cell) {
				continue
			}
			date, clock := sheet.Shape(cell)
			c.cells, c.dates, c.clocks, c.stamps = c.cells+1, c.dates+count(date), c.clocks+count(clock), c.stamps+count(date || isStamp(cell))
			c.example = cmp.Or(c.example, gts.Excerpt(cell))
			if r.typed != nil {
				votes[i][numbers+2*kind(count(r.typed[i].Kind == gts.KindString))]++
				continue
			}
			votes[i][kindOf(cell)]++
			digits := strings.Trim(cell, "0123456789") == ""
			padded[i], other[i] = padded[i] || (digits && len(cell) > 1 && cell[0] == '0'), other[i] || (!digits && sheet.IsNumber(cell))
		}
		if left--; left == 0 {
			return io.EOF
		}
		return nil
	})
	if err != nil && (left > 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	for i, c := range t.columns {
		if c.kind = kind(slices.Index(votes[i][:], slices.Max(votes[i][:]))); padded[i] && !other[i] { // 007 is a code, which a number would not give back
			c.kind = texts
		}
	}
	return t, t.assign(&p.options)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// kindOf takes 21 °C and a spreadsheet's errors for numbers, so that they are not stored as text without a word.
func kindOf(cell string) kind {
	if _, ok := sheet.ParseBool(cell); ok {
		return booleans
	} else if slices.Contains([]string{"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}, cell) {
		return numbers
	} else if number, unit := sheet.CutUnit(cell); sheet.IsNumber(cell) || (len(unit) <= 6 && !strings.ContainsAny(unit, "014567890") && sheet.IsNumber(number)) {
		return numbers
	}
	return texts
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
		case n.Mark != 0:
		case shown[','] && !shown['.']:
			n.Settle(',')
		case n.Doubt == "", shown['.'] && !shown[',']:
			n.Settle('.')
		// Where commas part the cells, a point is the decimal mark. So it is between tabs, unless 987 stands beside 1.234.
		case strings.Contains(n.Doubt, ".") && (r.layout == nil || r.layout.delimiter == ',' || (r.layout.delimiter != ';' && !n.Wholes)):
			n.Settle('.')
		default:
			return r.bad(c.doubtLine, "", doubtf("column %q: %q may have decimals or thousands, and no row settles it; give --decimal point or comma", c.header, n.Doubt))
		}
	}
	return nil
}

// Describe writes how a file that has been checked was understood.
func (f *File) Describe(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	text := fmt.Sprintf("%s: %s", f.Name, f.Format)
	if l := f.layout; l != nil {
		text += fmt.Sprintf(", delimiter %q, rows from line %d", l.delimiter, l.skip+1)
	}
	text += fmt.Sprintf(", %d points", f.Points)
	if f.Points > 0 {
		text += fmt.Sprintf(" from %s to %s", sheet.AppendTime(nil, f.Span.First), sheet.AppendTime(nil, f.Span.Last))
	}
	if text += "\n"; f.table != nil {
		for i, c := range f.table.columns {
			text += fmt.Sprintf("  %q\t%s\tas in %q\n", c.header, f.table.describe(i, &f.options), c.example)
		}
	}
	_, err := io.WriteString(w, text)
	return errors.Join(err, w.Flush())
}

func (t *table) describe(i int, o *Options) string {
	c := t.columns[i]
	switch {
	case i == t.time:
		return strings.Join(slices.DeleteFunc([]string{"time", t.times.Order, t.times.Unit, "in " + o.Times.Zone.String() + " unless it says otherwise"}, func(s string) bool { return s == "" }), ", ")
	case c.role == Label || c.role == Attribute:
		return fmt.Sprintf("%s %q", c.role, c.name)
	case !c.role.isValue():
		return string(c.role)
	case t.class >= 0:
		return "values"
	}
	what := [...]string{unknown: "no values", numbers: "longs", booleans: "booleans", texts: "text"}[c.kind]
	if c.role == Text || c.role == Mixed {
		what = string(c.role)
	} else if c.numbers.Fractions {
		what = fmt.Sprintf("doubles with the mark %q", c.numbers.Mark)
	} else if c.kind == numbers && !c.numbers.Wholes {
		what = "values"
	}
	return fmt.Sprintf("class %q, %s", t.classOf(c, o), what)
}

func (t *table) classOf(c *column, o *Options) string {
	if o.Class == "" {
		return c.name
	} else if len(t.values) == 1 {
		return o.Class
	}
	return o.Class + "." + c.name
}
