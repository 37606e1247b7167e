package importer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// rows turns the rows of one pass into points.
type rows struct {
	*pass
	*table
	names     cache
	zones     map[string]*time.Location
	key       []byte
	series    []*Series // of the current row, by value column
	found     []found
	repeats   repeats
	doubtLine int
	totals    int
	again     bool // a row that passed has turned out to be bad
}

// found is a value, and the index of its column among those of values.
type found struct {
	index int
	gts.Value
}

func (r *rows) visit(row *row) error {
	var point gts.Point
	err := r.parse(row, &point)
	if r.times.Doubt != "" {
		if r.doubtLine = cmp.Or(r.doubtLine, row.line); r.times.Order != "" {
			return errAgain
		}
	}
	if err != nil {
		if row.typed == nil && row.broken == nil && r.isDecoration(row) {
			return nil
		}
		return r.bad(row.line, row.String(), err)
	} else if r.checking() && len(r.found) > 0 {
		r.noteRow(row, point.Time)
		r.count(point.Time)
		r.Points += int64(len(r.found) - 1)
		return nil
	}
	for i := range r.found {
		point.Kind, point.Bits, point.Bytes = r.found[i].Kind, r.found[i].Bits, r.found[i].Bytes
		if err := r.add(r.series[r.found[i].index], &point); err != nil {
			return err
		}
	}
	return nil
}

// isDecoration reports whether a row that has no time is one of those that people put between and below the others.
func (r *rows) isDecoration(row *row) bool {
	if r.time < len(row.cells) && isStamp(row.cells[r.time]) {
		return false
	}
	joined := strings.Join(row.cells, "")
	if strings.Trim(joined, "-=_*+|:` \x1a") == "" || (joined[0] == '#' && !isData(row.cells[1:])) || strings.EqualFold(joined, strings.Join(r.headers, "")) {
		return true
	}
	first := row.cells[slices.IndexFunc(row.cells, func(cell string) bool { return cell != "" })]
	if slices.Contains([]string{"total", "totals", "grand total", "subtotal", "sum", "average", "mean"}, strings.TrimSuffix(Fold(first), ":")) {
		r.totals++
		return true
	}
	return false
}

func (r *rows) parse(row *row, point *gts.Point) (err error) {
	r.found = r.found[:0]
	if n := len(row.cells); row.broken != nil {
		return row.broken
	} else if n != len(r.columns) {
		if filled(row.cells[min(n, len(r.columns)):])+filled(r.headers[min(n, len(r.columns)):]) > 0 {
			return fmt.Errorf("it has %d cells, and the header has %d", n, len(r.columns))
		}
		row.cells = append(row.cells, make([]string, max(0, len(r.columns)-n))...)
	}
	if point.Time, err = r.timeOf(row); err != nil {
		return err
	} else if err = r.placeOf(row, &point.Place); err != nil {
		return err
	}
	for index, i := range r.values {
		if c := r.columns[i]; c.kind == numbers && c.role == Value && row.typed == nil && r.class < 0 { // most cells of most files
			if kind, bits, ok := c.numbers.Plain(row.cells[i]); ok {
				if kind == gts.KindLong && c.numbers.Fractions {
					kind, bits = gts.KindDouble, math.Float64bits(float64(int64(bits)))
				}
				r.found = r.found[:len(r.found)+1]
				f := &r.found[len(r.found)-1]
				f.index, f.Kind, f.Bits, f.Bytes = index, kind, bits, nil
				continue
			}
		}
		if v, ok, err := r.valueOf(row, i); err != nil {
			return r.inCell(row, i, err)
		} else if ok {
			r.found = append(r.found, found{index, v})
		}
	}
	if len(r.values) == 0 && point.HasPosition {
		r.found = append(r.found, found{0, gts.Bool(true)})
	}
	if len(r.found) == 0 || (r.series != nil && len(r.naming) == 0) {
		return nil
	}
	return r.name(row)
}

func (r *rows) isExport() bool { return r.layout != nil && r.layout.exported }

func (r *rows) inCell(row *row, i int, err error) error {
	return fmt.Errorf("column %q: %q %w", r.columns[i].header, gts.Excerpt(row.text(i)), err)
}

// name finds the series of a row.
func (r *rows) name(row *row) (err error) {
	r.key = r.key[:0]
	for _, i := range r.naming {
		text := row.text(i)
		r.key = append(binary.AppendUvarint(r.key, uint64(len(text)+count(row.has(i)))), text...)
	}
	if r.series = r.names.known[string(r.key)]; r.series != nil {
		return nil
	}
	var labels, attributes []gts.Label
	class := cmp.Or(r.options.Class, "position")
	for _, i := range r.naming {
		pair := gts.Label{Key: r.columns[i].name, Value: row.text(i)}
		if r.isExport() {
			pair.Value = sheet.UnguardLabel(pair.Value)
		} else if row.typed == nil {
			pair.Value = sheet.UnguardName(pair.Value)
		}
		switch role := r.columns[i].role; {
		case role == Class && !row.has(i):
			return errors.New("the class is empty")
		case role == Class && r.options.Class != "":
			class += "." + pair.Value
		case role == Class:
			class = pair.Value
		case !row.has(i):
		case role == Label:
			labels = append(labels, pair)
		default:
			attributes = append(attributes, pair)
		}
	}
	labels, attributes = gts.NewLabels(labels...), gts.NewLabels(attributes...)
	series := make([]*Series, max(1, len(r.values)))
	for index := range series {
		name := class
		if len(r.values) > 0 {
			if c := r.columns[r.values[index]]; r.class < 0 {
				name = r.classOf(c, &r.options)
			} else if len(r.values) > 1 && !sheet.IsValueName(c.name) {
				name += "." + c.name
			}
		}
		if series[index], err = r.newSeries(name, labels, attributes); err != nil {
			return err
		}
	}
	r.series = r.names.put(r.key, series...)
	return nil
}
