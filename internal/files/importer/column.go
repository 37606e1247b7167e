package importer

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
)

// column is what is known of one.
type column struct {
	header string
	// name is that of its class or label.
	name string
	role Role
	typing
	evidence
	// undecided says that only its cells tell whether it is a label.
	undecided bool
	names     names
	// typedBySeries says that each class or series has its own type.
	typedBySeries bool

	numbers   sheet.Numbers
	doubtLine int
	// list is the first cell that may be a list of numbers, and grouped says that another cell has groups of digits and is none.
	list    string
	grouped bool
	unit    string
}

// evidence is what a column holds in the sample. The counts leave out marks for a missing value.
type evidence struct {
	example string
	cells   int
	// dates and clocks count the cells that spell out a date and a time of day. days counts dates that are no finer than a day.
	dates, clocks, days int
	// counts is of numbers that have the size of a time, and recentCounts of those that would be a recent one.
	counts, recentCounts int
	// wholes counts whole numbers, which lie between least and greatest and have at most so many digits. months counts their names.
	wholes, months  int
	least, greatest int64
	digits          int
	// sixties counts the whole numbers whose last two digits could be minutes.
	sixties  int
	switches int
	// degrees counts the numbers that could be a latitude or a longitude.
	degrees int
	// shown has read the numbers, for their mark. paddedComma says that one was such as 0056,1.
	shown       sheet.Numbers
	paddedComma bool
}

func newColumn(header string, mark byte) *column {
	c := &column{header: header, name: Fold(header), numbers: sheet.Numbers{Mark: mark}}
	c.least = math.MaxInt64
	c.greatest = math.MinInt64
	return c
}

// most reports whether a count is of most of the cells.
func (e *evidence) most(n int) bool { return 2*n > e.cells }

// isMoment reports whether most cells have both a date and a time of day.
func (e *evidence) isMoment() bool { return e.most(e.dates) && e.most(e.clocks) }

// isClock reports whether most cells are a time of day alone.
func (e *evidence) isClock() bool { return e.most(e.clocks) && !e.most(e.dates) }

// survey takes note of cell i of a row of the sample.
func (c *column) survey(r *row, i int, o *Options) {
	cell := r.text(i)
	c.names.add(cell)
	if sheet.IsMissing(cell) || o.isMissing(cell) {
		return
	}
	if r.meaning(i) == spelled {
		c.vote(cell, c.numbers.Mark)
		_, _ = c.shown.Parse(cell) // only for what it learns
		c.paddedComma = c.paddedComma || (sheet.IsPadded(cell) && strings.Contains(cell, ","))
	} else {
		c.votes[kindOfTyped(&r.typed[i])]++
	}
	c.example = cmp.Or(c.example, cell)
	c.cells++
	c.surveyTime(cell)
	c.switches += count(sheet.IsSwitch(cell))
	if v, err := parseDegrees(cell); err == nil && !(math.Abs(floatOf(v)) > 360) {
		c.degrees++
	}
	if whole, digits, ok := parseWhole(cell); ok {
		c.wholes++
		c.sixties += count(whole%100 < 60)
		c.least = min(c.least, whole)
		c.greatest = max(c.greatest, whole)
		c.digits = max(c.digits, digits)
	}
}

// parseWhole reads 7 or 7.0, and says how many characters it has before the point.
func parseWhole(cell string) (whole int64, digits int, ok bool) {
	cell = strings.TrimSuffix(cell, ".0")
	whole, err := strconv.ParseInt(cell, 10, 64)
	return whole, len(cell), err == nil
}

func (e *evidence) surveyTime(cell string) {
	if !hasDigit(cell) {
		e.months += count(sheet.MonthNamed(cell) > 0)
		return
	}
	if sheet.IsCount(cell) {
		e.counts++
		e.recentCounts += count(sheet.IsRecentCount(cell))
		e.days += count(sheet.IsCompactDay(cell))
		return
	}
	date, clock := sheet.Shape(cell)
	e.dates += count(date)
	e.clocks += count(clock)
	e.days += count(date && sheet.IsDay(cell))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
