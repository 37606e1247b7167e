package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// isAnnotated reports whether text starts as InfluxDB's CSV does, with or without its annotations.
func isAnnotated(start []byte) bool {
	for _, prefix := range [...]string{"#group,", "#datatype,", "#datatype ", "#default,", "#constant ", "#constant,", ",result,table,"} {
		if bytes.HasPrefix(start, []byte(prefix)) {
			return true
		}
	}
	return false
}

// annotated is the state of reading InfluxDB's CSV: a sequence of tables, each with a header and, above that, rows such as #datatype.
// Its series are named as those of the line protocol are.
type annotated struct {
	*pass
	annotations map[string][]string
	// columns is nil until the header of a table has been read. time, measurement and field index it, or are -1.
	columns                  []annotatedColumn
	time, measurement, field int
	tags, values             []int

	times sheet.Times
	names cache[[]*Series]
	key   []byte
}

type annotatedColumn struct{ name, datatype, fallback string }

func (p *pass) readAnnotated() error {
	p.layout = &layout{delimiter: ','}
	a := &annotated{pass: p, times: p.options.Times}
	return p.eachRecord(a.visit)
}

func (a *annotated) visit(r *row) error {
	a.line = r.line
	var err error
	switch {
	case r.broken != nil:
		err = r.broken
	case filled(r.cells) == 0:
	case strings.HasPrefix(r.cells[0], "#") && a.annotate(r):
	case a.columns == nil || (len(r.cells) > 2 && r.cells[1] == "result" && r.cells[2] == "table"):
		err = a.readHeader(r)
	default:
		err = a.readRecord(r.cells)
	}
	if err == nil || a.failed != nil {
		return a.failed
	}
	return a.bad(r.line, r.String(), err)
}

// annotate takes a row that starts with #, and reports whether it is an annotation or a comment. The first annotation ends the table before it.
func (a *annotated) annotate(r *row) bool {
	name, first, _ := strings.Cut(r.cells[0], " ")
	if !slices.Contains([]string{"#group", "#datatype", "#default", "#constant", "#concat", "#timezone"}, name) {
		return a.columns == nil || len(r.cells) != len(a.columns)
	}
	if a.columns != nil || a.annotations == nil {
		a.columns = nil
		a.annotations = map[string][]string{}
		a.heading = ""
	}
	a.annotations[name] = append([]string{first}, r.cells[1:]...)
	a.heading += r.String() + "\n"
	return true
}

// annotation returns what one says of column i, or "".
func (a *annotated) annotation(name string, i int) string {
	if cells := a.annotations[name]; i < len(cells) {
		return cells[i]
	}
	return ""
}

func (a *annotated) readHeader(r *row) error {
	for _, name := range [...]string{"#constant", "#concat", "#timezone"} {
		if a.annotations[name] != nil {
			return askf("the annotation %s above it cannot be imported; write what it adds into the rows", name)
		}
	}
	if a.columns != nil {
		a.annotations = nil
		a.heading = ""
	}
	a.heading += r.String()
	a.columns = make([]annotatedColumn, len(r.cells))
	a.time, a.measurement, a.field = -1, -1, -1
	a.tags, a.values = nil, nil
	a.names = cache[[]*Series]{}
	hasValue := slices.Contains(r.cells, "_value")
	for i, name := range r.cells {
		a.columns[i] = annotatedColumn{name: name, datatype: a.annotation("#datatype", i), fallback: a.annotation("#default", i)}
		a.assign(i, hasValue)
	}
	if a.time < 0 || len(a.values) == 0 {
		return askf("this table has no column _time, or none of values")
	}
	return nil
}

// assign gives column i its part. Beside _value, other text is a tag, though a query may have taken it out of the group key.
func (a *annotated) assign(i int, hasValue bool) {
	c := &a.columns[i]
	isTime := strings.HasPrefix(c.datatype, "dateTime") || c.datatype == "time"
	isText := c.datatype == "string" || c.datatype == ""
	switch {
	case slices.Contains([]string{"", "result", "table", "_start", "_stop"}, c.name), strings.HasPrefix(c.datatype, "ignore"):
	case c.name == "_time", isTime && a.time < 0:
		a.time = i
	case c.name == "_measurement", c.datatype == "measurement":
		a.measurement = i
	case c.name == "_field":
		a.field = i
	case c.name == "_value":
		a.values = append(a.values, i)
	case c.datatype == "tag", a.annotation("#group", i) == "true", hasValue && isText:
		a.tags = append(a.tags, i)
	default:
		a.values = append(a.values, i)
	}
}

// cell returns cell i or its column's default, and "" for -1.
func (a *annotated) cell(cells []string, i int) string {
	if i < 0 {
		return ""
	}
	return cmp.Or(cells[i], a.columns[i].fallback)
}

// readRecord hands out the good values of a row, and returns the error of the first bad one.
func (a *annotated) readRecord(cells []string) (first error) {
	if len(cells) != len(a.columns) {
		return wrongWidth(len(cells), len(a.columns))
	}
	at, err := a.times.Parse(a.cell(cells, a.time))
	if err == nil && a.times.Doubt != "" {
		return a.times.Question()
	}
	if err != nil {
		return fmt.Errorf("its time %q %w", gts.Excerpt(a.cell(cells, a.time)), err)
	}
	series, err := a.seriesOf(cells)
	if err != nil {
		return err
	}
	for index, i := range a.values {
		cell := a.cell(cells, i)
		if cell == "" {
			continue
		}
		v, err := annotatedValue(cell, a.columns[i].datatype)
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("column %q: %q %w", a.columns[i].name, gts.Excerpt(cell), err))
		} else if err := a.add(series[index], &gts.Point{Time: at, Value: v}); err != nil {
			return err
		}
	}
	return first
}

// seriesOf returns the series of each column of values in a row.
func (a *annotated) seriesOf(cells []string) ([]*Series, error) {
	a.key = a.key[:0]
	for _, i := range append(a.tags, a.measurement, a.field) {
		a.key = binary.AppendUvarint(a.key, uint64(len(a.cell(cells, i))))
		a.key = append(a.key, a.cell(cells, i)...)
	}
	if known := a.names.known[string(a.key)]; known != nil {
		return known, nil
	}
	var tags []gts.Label
	for _, i := range a.tags {
		if value := a.cell(cells, i); value != "" {
			tags = append(tags, gts.Label{Key: a.columns[i].name, Value: value})
		}
	}
	var series []*Series
	for _, i := range a.values {
		names := []string{a.cell(cells, a.measurement), a.cell(cells, a.field)}
		if a.columns[i].name != "_value" {
			names = append(names, a.columns[i].name)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
		s, err := a.newSeries(cmp.Or(strings.Join(names, "."), a.stem), gts.NewLabels(tags...), nil)
		if err != nil {
			return nil, err
		}
		series = append(series, s)
	}
	return a.names.put(a.key, series, series...), nil
}

// annotatedValue reads a cell of a datatype. Without one a number is a double, as it is in the line protocol, unless only a long holds it.
func annotatedValue(cell, datatype string) (gts.Value, error) {
	switch datatype {
	case "double":
		double, err := strconv.ParseFloat(cell, 64)
		return gts.Double(double), notA(datatype, err)
	case "long", "unsignedLong":
		long, err := strconv.ParseInt(cell, 10, 64)
		return gts.Long(long), notA("long of 64 bits with a sign", err)
	case "boolean":
		yes, err := strconv.ParseBool(cell)
		return gts.Bool(yes), notA(datatype, err)
	case "base64Binary":
		data, err := base64.StdEncoding.DecodeString(cell)
		v := gts.Binary(data)
		return v, cmp.Or(notA(datatype, err), checkValue(&v))
	case "", "field":
		if number := typedNumber(cell); number.is == plain {
			return widened(number.Value), nil
		}
		if yes, isBool := sheet.ParseBool(cell); isBool {
			return gts.Bool(yes), nil
		}
	default:
		if strings.Contains(datatype, ":") && !strings.HasPrefix(datatype, "dateTime") {
			return gts.Value{}, askf("has the datatype %q, whose format cannot be imported", gts.Excerpt(datatype))
		}
	}
	v := gts.String(cell)
	return v, checkValue(&v)
}

// notA returns the error of a cell that has failed to parse as a type, or nil.
func notA(name string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New("is not a " + name)
}
