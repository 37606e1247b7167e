package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// rows turns the rows of one pass into points.
type rows struct {
	*table
	pass *pass

	groups cache[*group]
	key    []byte
	group  *group // of the current row
	zones  map[string]*time.Location
	// lastStamp is the cell that was the whole of the last row's time, and lastTime what it meant.
	lastStamp string
	lastTime  int64
	point     gts.Point
	found     []found
	missing   missing

	// watched indexes the columns whose names are followed.
	watched   []int
	doubtLine int
	// totals and remarks count rows that are left out. inRemarks says that the last row was a remark.
	totals, remarks int64
	inRemarks       bool
	lastLine        int
}

// found is a value, and the index of its column among those of values.
type found struct {
	index int
	gts.Value
}

func newRows(p *pass) *rows {
	r := &rows{table: p.table, pass: p, found: make([]found, 0, 1+len(p.table.values)), missing: newMissing(&p.options)}
	r.times.Rewind()
	r.times.Zone = r.zone
	if p.checking {
		r.watched = r.undecided()
	}
	for _, i := range r.watched {
		r.columns[i].names = names{}
	}
	return r
}

func (r *rows) bad(line int, text string, cause error) error { return r.pass.bad(line, text, cause) }

// visit hands out the points of a row. A bad cell costs only its own.
func (r *rows) visit(row *row) error {
	follows := row.line == r.lastLine+1
	r.lastLine = row.line
	r.found = r.found[:0]
	err := r.locate(row)
	if r.times.Misled {
		return errAgain
	}
	if r.times.Doubt != "" {
		r.doubtLine = cmp.Or(r.doubtLine, row.line)
	}
	if err != nil {
		return r.leaveOut(row, follows, err)
	}
	r.inRemarks = false
	for _, i := range r.watched {
		r.columns[i].names.add(row.text(i))
	}

	placeErr := r.readPlace(row)
	if err := cmp.Or(placeErr, r.readValues(row)); err != nil {
		if err := r.pass.report(&BadRow{Cause: err, Text: row.String(), Partly: len(r.found) > 0}, row.line); err != nil {
			return err
		}
	}
	r.pass.line, r.pass.row = row.line, row
	for i := range r.found {
		f := &r.found[i]
		r.point.Kind, r.point.Bits, r.point.Bytes = f.Kind, f.Bits, f.Bytes
		if err := r.pass.add(r.group.series[f.index], &r.point); err != nil {
			return err
		}
	}
	return nil
}

// locate finds the series and the time of a row.
func (r *rows) locate(row *row) (err error) {
	if row.broken != nil {
		return row.broken
	}
	if !r.pad(row) {
		return wrongWidth(len(row.cells), len(r.columns))
	}
	if r.group == nil || len(r.naming) > 0 {
		if err := r.findGroup(row); err != nil {
			return err
		}
	}
	r.point.Time, err = r.readTime(row)
	return err
}

func (r *rows) readTime(row *row) (at int64, err error) {
	if r.zoneColumn >= 0 {
		r.times.Zone, err = r.zoneOf(row.text(r.zoneColumn))
		if err != nil {
			return 0, r.inCell(row, r.zoneColumn, err)
		}
	}
	r.times.Course = &r.group.course
	isOneCell := r.time < 0 && r.parts == nil && r.zoneColumn < 0 && r.times.Twice == ""
	if isOneCell && r.lastStamp != "" && row.cells[r.date] == r.lastStamp {
		return r.lastTime, nil
	}
	at, err = r.timeOf(row, &r.times)
	if isOneCell && err == nil {
		r.lastStamp, r.lastTime = row.cells[r.date], at
	}
	return at, err
}

// zoneOf reads a cell of the column of zones.
func (r *rows) zoneOf(cell string) (zone *time.Location, err error) {
	if cell == "" {
		return r.zone, nil
	}
	if zone = r.zones[cell]; zone != nil {
		return zone, nil
	}
	if r.zones == nil || len(r.zones) > 1000 {
		r.zones = map[string]*time.Location{}
	}
	zone, err = sheet.StatedZone(cell)
	if isQuestion(err) && r.options.Times.Zone != nil {
		zone, err = r.zone, nil
	}
	r.zones[strings.Clone(cell)] = zone
	return zone, err
}

// readValues adds the row's good values to found, and returns the error of the first bad one.
func (r *rows) readValues(row *row) (first error) {
	for index, i := range r.values {
		c, typing := r.columns[i], r.group.typings[index]
		if r.readPlain(row, index, c, typing) {
			continue
		}
		v, present, err := r.valueOf(row, i, typing)
		if err != nil && (first == nil || isQuestion(err)) {
			first = r.inCell(row, i, err)
		}
		if err == nil && present {
			r.found = append(r.found, found{index, v})
		}
	}
	if len(r.values) == 0 && r.point.HasPosition {
		r.found = append(r.found, found{0, gts.Bool(true)})
	}
	return first
}

// readPlain is the fast path for most cells of most files: a number such as -12.5 among others. It reports whether it took the cell.
func (r *rows) readPlain(row *row, index int, c *column, typing *typing) bool {
	if typing.kind != numbers || c.role != Value || row.typed != nil || r.layout.exported {
		return false
	}
	cell := row.cells[r.values[index]]
	kind, bits, ok := c.numbers.Plain(cell)
	if !ok || (r.missing.given && r.missing.has(cell, gts.Value{Kind: kind, Bits: bits})) {
		return false
	}
	if !typing.settled {
		if sheet.IsPadded(cell) {
			return false
		}
		typing.votes[numbers]++
		typing.measured = typing.measured || kind == gts.KindDouble
	}
	if kind == gts.KindDouble {
		typing.fractions = true
	} else if r.widens(c, typing) {
		kind = gts.KindDouble
		bits = math.Float64bits(float64(int64(bits)))
	}
	r.found = r.found[:len(r.found)+1]
	f := &r.found[len(r.found)-1]
	f.index, f.Kind, f.Bits, f.Bytes = index, kind, bits, nil
	return true
}

// conclude ends a check. It asks for another if what it has learnt changes how earlier rows are read.
func (r *rows) conclude() error {
	if r.times.Doubt != "" {
		return r.bad(r.doubtLine, "", r.times.Question())
	}
	if r.sampled {
		r.sampled = false
		if r.chooseLabels() {
			clear(r.typings)
			return cmp.Or(r.index(), errAgain)
		}
	}
	if err := r.settleMarks(); err != nil {
		return err
	}
	if r.settleTypings() {
		return errAgain
	}
	r.addNotes()
	return nil
}

// settleTypings fixes the types that were still being voted on, and reports whether a cell was misread meanwhile.
func (r *rows) settleTypings() (misread bool) {
	settle := func(t *typing) {
		if !t.settled {
			t.settle()
			misread = misread || t.misread()
		}
	}
	for _, t := range r.typings {
		settle(t)
	}
	for _, c := range r.columns {
		settle(&c.typing)
		misread = misread || c.numbers.Guessed
		c.numbers.Guessed = false
	}
	return misread
}

func (r *rows) addNotes() {
	if r.missing.cells > 0 {
		r.pass.notef("%s for a missing value (%s)", counted(r.missing.cells, "cell stands", "cells stand"), strings.Join(r.missing.examples, ", "))
	}
	if r.totals > 0 {
		r.pass.notef("%s left out", counted(r.totals, "row of totals is", "rows of totals are"))
	}
	if r.remarks > 0 {
		r.pass.notef("%s left out", counted(r.remarks, "line of remarks is", "lines of remarks are"))
	}
	if i := slices.IndexFunc(r.layout.notes, r.options.isData); i >= 0 {
		r.pass.notef("%s is taken for a note on the columns", r.pass.place(r.layout.header+i+1))
	}
	for _, c := range r.chosenLabels() {
		r.pass.notef("the column %q tells series apart; %s would store it as values", c.header, c.flag(Text))
	}
}
