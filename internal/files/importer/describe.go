package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// counted returns a number with the words that agree with it.
func counted(n int64, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + several
}

func spanText(span gts.Span) string {
	return fmt.Sprintf("from %s to %s", sheet.AppendTime(nil, span.First), sheet.AppendTime(nil, span.Last))
}

// ListSeries writes a line for each of the first series that were checked or read, and counts the others.
func (im *Import) ListSeries(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, e := range im.census.listed {
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\n", e.name, e.contents(), spanText(e.span)) // an error stays, for Flush
	}
	others := humanize.Comma(int64(len(im.census.byID) - len(im.census.listed)))
	if im.census.overflowed {
		others = "over " + others
	}
	if others != "0" {
		_, _ = fmt.Fprintf(w, "and %s more series\n", others)
	}
	return w.Flush()
}

// contents counts a series' points, by their type if they have only one.
func (e *entry) contents() string {
	if e.kinds == 1<<gts.KindLong|1<<gts.KindDouble { // a check counts longs until it has met the first decimals
		return counted(e.points, "number", "numbers")
	}
	for kind, name := range [...]string{gts.KindLong: "long", gts.KindDouble: "double", gts.KindBool: "boolean", gts.KindString: "string"} {
		if e.kinds == 1<<kind {
			return counted(e.points, name, name+"s")
		}
	}
	return counted(e.points, "point", "points")
}

// Describe writes how the files that have been checked were understood.
func (im *Import) Describe(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range im.files {
		if f.census != nil {
			_, _ = io.WriteString(w, f.describe()) // an error stays, for Flush
		}
	}
	return w.Flush()
}

func (f *file) describe() string {
	text := fmt.Sprintf("%s: %s", f.name, f.format)
	if f.layout != nil && f.layout.delimiter != 0 {
		text += fmt.Sprintf(", delimiter %q", f.layout.delimiter)
	}
	if f.layout != nil && f.layout.skip > 0 {
		text += ", rows from " + f.place(f.layout.skip+1)
	}
	text += ", " + counted(f.census.points, "point", "points")
	if f.census.points > 0 {
		text += " " + spanText(f.census.span)
	}
	text += "\n"
	if f.table != nil {
		for _, c := range f.table.columns {
			text += fmt.Sprintf("  %q\t%s\tas in %q\n", c.header, f.table.describe(c), gts.Excerpt(c.example))
		}
	}
	return text
}

func (t *table) describe(c *column) string {
	switch {
	case c.role == Time || c.role == Date || c.role == Year:
		zone := fmt.Sprintf("in %s unless it says otherwise", t.zone)
		details := slices.DeleteFunc([]string{string(c.role), t.times.Order, t.times.Unit, zone}, func(s string) bool { return s == "" })
		return strings.Join(details, ", ")
	case c.role == Label || c.role == Attribute:
		return fmt.Sprintf("%s %q", c.role, c.name)
	case !c.role.isValue():
		return string(c.role)
	case t.class >= 0:
		return "values"
	default:
		return fmt.Sprintf("class %q, %s", t.classOf(c), c.contents())
	}
}

// contents says what type a column's values have.
func (c *column) contents() string {
	switch {
	case c.role == Text || c.role == Mixed:
		return string(c.role)
	case c.typedBySeries:
		return "with a type for each series"
	case c.kind == numbers && c.numbers.Fractions:
		return fmt.Sprintf("doubles with the mark %q", cmp.Or(c.numbers.Mark, '.'))
	default:
		return [...]string{unknown: "no values", numbers: "longs", booleans: "booleans", texts: "text"}[c.kind]
	}
}
