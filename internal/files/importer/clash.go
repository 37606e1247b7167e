package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// witness is one of two points that clash: they have the same series and time, and different values.
type witness struct {
	file   *file
	line   int
	cells  []string // in a table
	value  string
	digest uint64
}

// clash is the Sink that finds the two witnesses at a spot, and then stops the pass with errFound.
type clash struct {
	at             spot
	pass           *pass
	series         string
	earlier, later *witness
}

var errFound = errors.New("both points are found")

// Add implements Sink.
func (c *clash) Add(s *Series, p *gts.Point) error {
	if s.id != c.at.series || p.Time != c.at.time {
		return nil
	}
	c.series = string(s.name())
	c.earlier = c.later
	c.later = &witness{file: c.pass.file, line: c.pass.line, value: gts.Excerpt(sheet.ValueText(&p.Value)), digest: digest(p)}
	if c.pass.row != nil {
		c.later.cells = c.pass.row.texts()
	}
	if c.earlier != nil && c.earlier.digest != c.later.digest {
		return errFound
	}
	return nil
}

// explainClash returns the error that names two points of which one would replace the other, and what to do about it.
func (im *Import) explainClash(ctx context.Context, r repeats) error {
	c := &clash{at: r.first}
	for _, f := range im.files {
		c.pass = &pass{file: f, ctx: ctx, sink: c, onBad: ignoreBad}
		err := c.pass.run("comparing")
		if errors.Is(err, errFound) {
			return c.question(r.differing, im.census.points)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("a file has changed while it was read")
}

// question describes the clash. lost is how many of all the points would be replaced.
func (c *clash) question(lost, points int64) error {
	earlier := c.earlier.file.place(c.earlier.line)
	if c.earlier.file != c.later.file {
		earlier = c.earlier.file.name + ", " + earlier
	}
	what := fmt.Sprintf("its %q would replace the %q of %s", c.later.value, c.earlier.value, earlier)
	if c.later.value == c.earlier.value {
		what = "it would replace the position of " + earlier
	}
	many := 5*lost >= points
	advice := c.waysApart(many)
	switch {
	case advice != "":
	case many && lost > fewRows:
		advice = fmt.Sprintf("%d of the %d points would be lost so, which suggests that a label or a part of the time is missing. "+
			"Name its column with --label or --column; --keep-last accepts the loss", lost, points)
	default:
		advice = fmt.Sprintf("If later rows correct earlier ones, give --keep-last, which leaves out %d of the %d points", lost, points)
	}
	cause := askf("%s, in %s at %s. %s", what, gts.Excerpt(c.series), sheet.AppendTime(nil, c.at.time), advice)
	return &BadRow{File: c.later.file.name, Place: c.later.file.place(c.later.line), Cause: cause}
}

// waysApart returns the advice that keeps both points, or "". many says that clashes are too common to be slips.
func (c *clash) waysApart(many bool) string {
	const corrections = ", or --keep-last if later files correct earlier ones"
	a, b := c.earlier.file, c.later.file
	switch {
	case a.stem != b.stem:
		return "Give --label='file={file}' to keep the files apart" + corrections
	case a.path != b.path:
		return "Give --label='file={path}' to keep the files apart" + corrections
	case a != b || b.table == nil:
		return ""
	}
	if column, role := b.table.tellingColumn(c.earlier.cells, c.later.cells, many); column != nil {
		advice := column.flag(role)
		if role == Label && b.table.daily && column.digits <= 2 && partOf(Hour).fits(column) {
			advice = column.flag(Hour) + " if it is the hour, or else " + advice
		}
		return fmt.Sprintf("The column %q tells such rows apart; give %s", column.header, advice)
	}
	if !many && b.table.zoneIsAssumed && clocksMayGoBack(c.at.time) {
		return "If the clocks went back that night, give the --zone of the times, and --twice=order. " +
			"If later rows correct earlier ones, give --keep-last"
	}
	return ""
}

// clocksMayGoBack reports whether a local time is in the small hours of a Sunday in a month in which summer time ends somewhere.
func clocksMayGoBack(micros int64) bool {
	wall := time.UnixMicro(micros).UTC()
	months := []time.Month{time.April, time.October, time.November}
	return wall.Weekday() == time.Sunday && wall.Hour() >= 1 && wall.Hour() <= 3 && slices.Contains(months, wall.Month())
}

// tellingColumn returns a column of values that may be what tells two rows apart, and the role in which it would.
func (t *table) tellingColumn(a, b []string, many bool) (*column, Role) {
	if len(t.values) < 2 && t.lat < 0 {
		return nil, ""
	}
	var best *column
	for _, i := range t.values {
		c := t.columns[i]
		if a[i] == b[i] || a[i] == "" || b[i] == "" {
			continue
		}
		if role := t.missingPart(c); role != "" && many {
			return c, role
		}
		mayName := c.kind == texts || (many && c.wholes == c.cells)
		if mayName && (c.names.repeat() || t.oneTime) && (best == nil || len(c.names.seen) < len(best.names.seen)) {
			best = c
		}
	}
	return best, Label
}

// missingPart returns the role in which a column would make a table's times finer, or "".
func (t *table) missingPart(c *column) Role {
	if t.daily && c.most(c.clocks) {
		return Time
	}
	for _, part := range timeParts() {
		if part.unit > 0 && t.with(part.role) < 0 && part.fits(c) && sheet.NamesPart(c.header, string(part.role)) {
			return part.role
		}
	}
	isHours := c.least <= 1 && c.greatest >= 23 && c.digits <= 2
	isHoursAndMinutes := c.least <= 100 && c.greatest >= 1200 && c.sixties == c.cells
	if t.daily && partOf(Hour).fits(c) && (isHours || isHoursAndMinutes) {
		return Hour
	}
	return ""
}

// flag returns the flag that gives the column a role.
func (c *column) flag(role Role) string {
	if role == Label && !strings.Contains(c.header, "=") {
		return flag("label", Fold(c.header))
	}
	return flag("column", Fold(c.header)+"="+string(role))
}
