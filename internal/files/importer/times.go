package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// timePart is a part of a time that can have a column of its own.
type timePart struct {
	role            Role
	least, greatest int64
	// unit is 0 for a part of the date.
	unit time.Duration
}

// partColumn is a part, and the index of its column.
type partColumn struct {
	timePart
	index int
}

func timeParts() []timePart {
	return []timePart{
		{Year, 0, 9999, 0},
		{Month, 1, 12, 0},
		{Day, 1, 31, 0},
		{DayOfYear, 1, 366, 0},
		{Hour, 0, 24, time.Hour},
		{Minute, 0, 59, time.Minute},
		{Second, 0, 59, time.Second},
		{Millisecond, 0, 999, time.Millisecond},
	}
}

func partOf(role Role) timePart {
	parts := timeParts()
	return parts[slices.IndexFunc(parts, func(p timePart) bool { return p.role == role })]
}

// suits reports whether a column has both the name and the numbers of the part.
func (p timePart) suits(c *column) bool {
	return sheet.NamesPart(c.header, string(p.role)) && p.fits(c)
}

// fits reports whether the cells of a column's sample could be the part, but for a few bad ones.
func (p timePart) fits(c *column) bool {
	if p.role == Hour && c.digits > 2 {
		return c.most(c.wholes) && c.sixties == c.wholes && c.least >= 0 && c.greatest <= 24_00_00 && (c.digits > 4 || c.greatest <= 24_00)
	}
	switch {
	case p.role == Month && c.most(c.months):
		return true
	case p.role == Second && c.kind == numbers && c.wholes < c.cells:
		return c.greatest <= p.greatest
	default:
		return c.most(c.wholes) && c.least >= p.least && c.greatest <= p.greatest
	}
}

// parts is the parts of one row's time.
type parts struct {
	year, month, day, dayOfYear int
	clock                       time.Duration
}

// set reads the cell of a part. digits is how many the longest cell of its column has.
func (ps *parts) set(p timePart, cell string, digits int) bool {
	if p.role == Month && sheet.MonthNamed(cell) > 0 {
		ps.month = sheet.MonthNamed(cell)
		return true
	}
	if p.role == Second {
		seconds, err := time.ParseDuration(strings.Replace(cell, ",", ".", 1) + "s")
		ps.clock += seconds
		return err == nil && startsWithDigit(cell) && seconds >= 0 && seconds < time.Minute
	}
	v, _, ok := parseWhole(cell)
	if !ok {
		return false
	}
	if p.role == Hour && digits > 2 {
		return ps.setDigits(v, digits)
	}
	switch p.role {
	case Year:
		ps.year = int(v)
		if digits <= 2 {
			ps.year = sheet.FullYear(ps.year)
		}
	case Month:
		ps.month = int(v)
	case Day:
		ps.day = int(v)
	case DayOfYear:
		ps.dayOfYear = int(v)
	default:
		ps.clock += time.Duration(v) * p.unit
	}
	return v >= p.least && v <= p.greatest
}

// setDigits reads a time of day such as 1330, or in a column of more digits 133059.
func (ps *parts) setDigits(v int64, digits int) bool {
	if digits <= 4 {
		v *= 100
	}
	hour, minute, second := v/10000, v/100%100, v%100
	ps.clock += time.Duration(hour*3600+minute*60+second) * time.Second
	return v >= 0 && v <= 24_00_00 && minute < 60 && second < 60
}

// date returns the midnight that starts the day, as a clock at Greenwich would show it.
func (ps *parts) date() (time.Time, bool) {
	if ps.dayOfYear > 0 {
		date := time.Date(ps.year, time.January, ps.dayOfYear, 0, 0, 0, 0, time.UTC)
		return date, date.Year() == ps.year
	}
	date := time.Date(ps.year, time.Month(ps.month), ps.day, 0, 0, 0, 0, time.UTC)
	return date, date.Day() == ps.day
}

var errNoTimeInRow = errors.New("it has no time")

// timeOf reads a row's time with times, which has its zone.
func (t *table) timeOf(r *row, times *sheet.Times) (int64, error) {
	ps := parts{month: 1, day: 1}
	for _, p := range t.parts {
		if !r.has(p.index) {
			return 0, errNoTimeInRow
		}
		if !ps.set(p.timePart, r.text(p.index), t.columns[p.index].digits) {
			return 0, t.inCell(r, p.index, fmt.Errorf("is no %s", p.role))
		}
	}
	// A time of day that has a zone, or a spelling of --time-format, is read together with its date.
	clockText := ""
	if t.time >= 0 {
		if !r.has(t.time) {
			return 0, errNoTimeInRow
		}
		clock, isPlain := sheet.ParseClock(r.text(t.time))
		if isPlain && times.Format == "" {
			ps.clock += clock
		} else {
			clockText = " " + r.text(t.time)
		}
	}
	if t.date >= 0 {
		return t.dateOf(r, times, clockText, ps.clock)
	}

	date, exists := ps.date()
	if !exists {
		return 0, errors.New("its year, month and day are no date of the calendar")
	}
	var at int64
	var err error
	if clockText == "" {
		at, err = times.Local(date.Add(ps.clock))
	} else {
		at, err = times.ParseAfter(date.Format(time.DateOnly)+clockText, ps.clock)
	}
	if err != nil {
		return 0, fmt.Errorf("%q %w", date.Add(ps.clock).Format(time.DateTime)+gts.Excerpt(clockText), err)
	}
	return at, nil
}

// dateOf reads the column that has the date or all of the time, followed by some text, and adds clock.
func (t *table) dateOf(r *row, times *sheet.Times, clockText string, clock time.Duration) (at int64, err error) {
	if !r.has(t.date) {
		return 0, errNoTimeInRow
	}
	header := t.columns[t.date].header
	meaning := r.meaning(t.date)
	switch {
	case meaning != spelled && r.typed[t.date].err != nil:
		return 0, fmt.Errorf("column %q: it %w", header, r.typed[t.date].err)
	case meaning == instant && clockText == "":
		return int64(r.typed[t.date].Bits) + clock.Microseconds(), nil
	case meaning == wallClock && clockText == "":
		at, err = times.Local(time.UnixMicro(int64(r.typed[t.date].Bits)).UTC().Add(clock))
	default:
		at, err = times.ParseAfter(r.text(t.date)+clockText, clock)
	}
	if err != nil {
		return 0, fmt.Errorf("column %q: %q %w", header, gts.Excerpt(r.text(t.date)+clockText), err)
	}
	return at, nil
}

func (t *table) inCell(r *row, i int, err error) error {
	return fmt.Errorf("column %q: %q %w", t.columns[i].header, gts.Excerpt(r.text(i)), err)
}
