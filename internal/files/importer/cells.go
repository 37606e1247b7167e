package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// valueOf reads cell i, of a column of values. present is false for one that stands for no value.
func (r *rows) valueOf(row *row, i int, typing *typing) (v gts.Value, present bool, err error) {
	if !row.has(i) {
		return v, false, nil
	}
	if r.missing.given && r.options.isMissing(row.text(i)) {
		r.missing.count(row.text(i))
		return v, false, nil
	}
	c := r.columns[i]
	isSpelled := row.meaning(i) == spelled || (c.role == Number && row.typed[i].Kind == gts.KindString)
	switch {
	case !isSpelled:
		v, err = r.typedValue(row, i, typing)
		present = true
	case r.layout.exported && (c.role == Value || c.role == Mixed):
		return exportedValue(row.cells[i], func(text string) (gts.Value, error) { return r.number(row, i, text) })
	default:
		v, present, err = r.spelledValue(row, i, typing)
	}
	if err != nil {
		return v, false, err
	}
	if !present || (r.missing.given && r.missing.has("", v)) {
		r.missing.count(row.text(i))
		return v, false, nil
	}
	if v.Kind == gts.KindDouble && math.Abs(floatOf(v)) <= math.MaxFloat64 {
		typing.fractions = true
	}
	if r.widens(c, typing) {
		v = widened(v)
	}
	return v, true, checkValue(&v)
}

// widens reports whether whole numbers are doubles: in a column or a class that has 3.5, since a spreadsheet saves 3.0 as 3.
func (r *rows) widens(c *column, typing *typing) bool {
	if r.class >= 0 {
		return typing.fractions && c.role != Mixed
	}
	return c.numbers.Fractions && c.role != Mixed
}

// widened makes a double of a long that one can hold.
func widened(v gts.Value) gts.Value {
	if long := int64(v.Bits); v.Kind == gts.KindLong && long >= -1<<53 && long <= 1<<53 {
		return gts.Double(float64(long))
	}
	return v
}

func floatOf(v gts.Value) float64 {
	if v.Kind == gts.KindLong {
		return float64(int64(v.Bits))
	}
	return math.Float64frombits(v.Bits)
}

// typedValue reads a cell whose type the format knows.
func (r *rows) typedValue(row *row, i int, typing *typing) (gts.Value, error) {
	c, cell := r.columns[i], &row.typed[i]
	if !typing.settled {
		typing.votes[kindOfTyped(cell)]++
	}
	switch {
	case c.name == sheet.HistogramHeader:
		return gts.ParseHistogram([]byte(row.text(i)))
	case c.role == Text:
		return gts.String(row.text(i)), nil
	case cell.is != plain:
		return gts.String(row.text(i)), cell.err
	}
	if cell.Kind == gts.KindDouble && !math.IsNaN(floatOf(cell.Value)) {
		c.numbers.Fractions = true
	}
	return cell.Value, cell.err
}

// spelledValue reads a cell of text as the kind that its role or its fellows give it.
func (r *rows) spelledValue(row *row, i int, typing *typing) (v gts.Value, present bool, err error) {
	c, cell := r.columns[i], row.text(i)
	k := r.kindFor(c, cell, typing)
	unguarded := sheet.UnguardValue(cell)
	if k == texts || (r.class >= 0 && unguarded != cell) {
		return gts.String(unguarded), true, nil
	}
	if k == numbers {
		v, err = r.number(row, i, cell)
		if !errors.Is(err, sheet.ErrNoNumber) {
			return v, true, c.advise(cell, err)
		}
	}
	if yes, isBool := sheet.ParseBool(cell); isBool && k == booleans {
		return gts.Bool(yes), true, nil
	}
	if sheet.IsMissing(cell) {
		return v, false, nil
	}
	if c.role == Mixed {
		return gts.String(cell), true, nil
	}
	v, err = r.withUnit(row, i, k)
	return v, true, err
}

// kindFor returns the kind that a cell is read as. Until its fellows have settled on one, that is its own.
func (r *rows) kindFor(c *column, cell string, typing *typing) kind {
	switch {
	case c.role == Text:
		return texts
	case c.role == Number:
		return numbers
	case c.role == Value && typing.settled:
		return typing.kind
	case sheet.IsMissing(cell):
		typing.votes[unknown]++
		return unknown
	case c.role == Mixed:
		return kindOf(cell, r.options.Decimal)
	}
	k := typing.vote(cell, r.options.Decimal)
	typing.kind = cmp.Or(typing.kind, k)
	return k
}

// number reads text from cell i with the decimal mark of its column.
func (r *rows) number(row *row, i int, text string) (gts.Value, error) {
	c := r.columns[i]
	v, err := c.numbers.Parse(text)
	if err == nil && r.pass.checking && strings.Count(text, ",")+strings.Count(text, ".") > 1 {
		if sheet.MayBeList(strings.TrimPrefix(text, "+")) {
			c.list = cmp.Or(c.list, text)
		} else {
			c.grouped = true
		}
	}
	if c.doubtLine == 0 && (c.numbers.Doubt != "" || c.list != "") {
		c.doubtLine = row.line
	}
	return v, err
}

// withUnit is the last try at a cell that has not the kind k of its fellows.
func (r *rows) withUnit(row *row, i int, k kind) (gts.Value, error) {
	c, cell := r.columns[i], row.text(i)
	number, unit := sheet.CutUnit(cell)
	switch {
	case k == booleans || unit == "" || !sheet.IsNumber(number):
		return gts.Value{}, c.advise(cell, errors.New("has not the type of the other values"))
	case c.role != Number:
		return gts.Value{}, fmt.Errorf("is not a plain number; give %s to drop the unit, or %s to keep it", c.flag(Number), c.flag(Text))
	case c.unit != "" && c.unit != unit:
		return gts.Value{}, c.advise(cell, fmt.Errorf("has not the unit %q of the rows before it", c.unit))
	}
	c.unit = unit
	return r.number(row, i, number)
}

// advise adds to the error of a cell, if it has one, the flags that would take the cell as it is meant.
func (c *column) advise(cell string, err error) error {
	switch {
	case err == nil:
		return nil
	case hasDigit(cell) && cell[0] != '#': // so the other cells may be codes or lists too
		return fmt.Errorf("%w; if the column is text, give %s", err, c.flag(Text))
	default:
		return fmt.Errorf("%w; give %s if it stands for no value, or %s to store it", err, flag("missing", gts.Excerpt(cell)), c.flag(Mixed))
	}
}
