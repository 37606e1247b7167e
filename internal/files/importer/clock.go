package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
)

// assignTime finds the columns that hold the time, and its zone.
func (t *table) assignTime(sample []*row) error {
	start, err := t.findStart()
	if err != nil {
		return err
	}
	if start.role == Year {
		t.assignParts(Month, Day)
		t.assignParts(DayOfYear)
	}
	t.daily = t.isDaily(start)
	if t.daily && !t.layout.exported {
		if err := t.assignClock(start); err != nil {
			return err
		}
	}
	t.indexTime()
	t.times.Serials = strings.Contains(start.name, "dat")
	t.times.Order = cmp.Or(t.times.Order, sheet.OrderIn(start.header+" "+t.layout.noteOf(slices.Index(t.columns, start))))
	if err := t.findZone(sample); err != nil {
		return err
	}
	t.measureSteps(sample)
	return nil
}

// findStart gives its role to the column with the coarsest part of the time, or with all of it.
func (t *table) findStart() (*column, error) {
	for _, role := range [...]Role{Year, Date} {
		if i := t.with(role); i >= 0 {
			return t.columns[i], nil
		}
	}
	given := t.with(Time)
	if given >= 0 && !t.columns[given].isClock() {
		return t.columns[given], nil
	}
	role := Time
	if given >= 0 {
		role = Date
	}

	c := t.spelledTime()
	if c == nil && t.offer(Year, partOf(Year).suits) {
		return t.columns[t.with(Year)], nil
	}
	if c == nil {
		c = t.unnamedCount()
	}
	if c == nil {
		named := suggesting(Time)
		c = t.free(func(c *column) bool { return named(c) && !c.isClock() }, named)
	}
	if c == nil {
		return nil, t.askForTime()
	}
	c.role = role
	return c, nil
}

// spelledTime returns the free column that is most clearly a time or a date, or nil. Of equals it prefers one in UTC.
func (t *table) spelledTime() *column {
	named := suggesting(Time)
	mentioned := func(c *column) bool { return sheet.MentionsTime(c.header) }
	anyName := func(*column) bool { return true }
	moment := (*column).isMoment
	counted := func(c *column) bool { return c.most(c.counts) && !c.most(c.days) }
	dated := func(c *column) bool { return c.most(c.dates) || c.most(c.days) }
	spelledDate := func(c *column) bool { return c.most(c.dates) }
	for _, tests := range [...][2]func(*column) bool{
		{named, moment}, {named, counted}, {named, dated},
		{mentioned, moment}, {anyName, moment},
		{mentioned, counted}, {mentioned, dated}, {anyName, spelledDate},
	} {
		fits := func(c *column) bool { return tests[0](c) && tests[1](c) }
		inUTC := func(c *column) bool { return fits(c) && slices.Contains(sheet.Words(c.header), "utc") }
		if c := t.free(inUTC, fits); c != nil {
			return c
		}
	}
	return nil
}

// mayCount reports whether every cell of a column would be a recent time.
func (c *column) mayCount() bool { return c.role == "" && c.cells > 0 && c.recentCounts == c.cells }

// unnamedCount returns the only column whose numbers would all be recent times, or nil.
func (t *table) unnamedCount() *column {
	candidates := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !c.mayCount() })
	if len(candidates) != 1 || sheet.SubjectOf(candidates[0].header) != sheet.Unsaid {
		return nil
	}
	return candidates[0]
}

func (t *table) askForTime() error {
	var flags []string
	for _, c := range t.columns {
		if c.mayCount() {
			flags = append(flags, c.flag(Time))
		}
	}
	if len(flags) > 0 {
		return askf("no header says which column is the time; give %s", strings.Join(flags, " or "))
	}
	return askf("none of its columns %q looks like the time; give --column NAME=time", t.layout.names)
}

// isDaily reports whether the time so far is a day, which a time of day could complete.
func (t *table) isDaily(start *column) bool {
	switch {
	case start.role == Year:
		return t.with(Day) >= 0 || t.with(DayOfYear) >= 0
	case start.role == Date:
		return true
	case start.most(start.dates) || start.most(start.counts):
		return start.days >= start.dates+start.counts
	case t.times.Format != "":
		return !start.isClock()
	default: // a spreadsheet's days
		return start.wholes == start.cells && (t.times.Unit == "" || t.times.Unit == "excel")
	}
}

// assignClock finds the time of day that goes with a date: in one column, or in several.
func (t *table) assignClock(start *column) error {
	isNamed := func(c *column) bool { return suggesting(Time)(c) || sheet.NamesPart(c.header, sheet.HourColumn) }
	isBeside := func(c *column) bool {
		i := slices.Index(t.columns, c)
		isDate := func(c *column) bool { return c.role == Day || c.role == DayOfYear || c == start }
		return slices.ContainsFunc(t.columns[max(0, i-1):min(i+2, len(t.columns))], isDate)
	}
	clock := t.free(
		func(c *column) bool { return c.isClock() && isNamed(c) },
		func(c *column) bool { return c.isClock() && isBeside(c) })
	hasClock := t.with(Hour) >= 0 || (start.role != Time && t.with(Time) >= 0)
	if clock != nil && !hasClock {
		if start.role == Time {
			start.role = Date
		}
		clock.role = Time
		hasClock = true
	}
	hasClock = hasClock || formatHasHour(t.times.Format)
	if !hasClock || t.with(Hour) >= 0 {
		t.assignParts(Hour, Minute, Second, Millisecond)
	}
	if hasClock || t.with(Hour) >= 0 {
		t.daily = false
		return nil
	}

	// A number under the name "time" shows what it is only if it has the digits of both hours and minutes.
	c := t.free(func(c *column) bool { return isNamed(c) && partOf(Hour).fits(c) })
	if c != nil && c.digits <= 2 {
		return askf("column %q may hold the hours of the dates, or values; give %s or %s", c.header, c.flag(Hour), c.flag(Value))
	}
	if c != nil {
		c.role = Hour
		t.daily = false
	}
	return nil
}

func formatHasHour(format string) bool {
	return slices.ContainsFunc([]string{"%H", "%I", "%k", "%l", "%R", "%T", "%r", "%X", "%c"}, func(verb string) bool { return strings.Contains(format, verb) })
}

// assignParts gives each of some parts of a time to a column that suits it, until one has none.
func (t *table) assignParts(roles ...Role) {
	for _, role := range roles {
		if !t.offer(role, partOf(role).suits) {
			return
		}
	}
}

func (t *table) indexTime() {
	t.time, t.date = t.with(Time), t.with(Date)
	if t.date < 0 && t.with(Year) < 0 {
		t.date, t.time = t.time, -1
	}
	for _, part := range timeParts() {
		if i := t.with(part.role); i >= 0 {
			t.parts = append(t.parts, partColumn{timePart: part, index: i})
		}
	}
}

// timeColumns returns the indexes of the columns that hold the time.
func (t *table) timeColumns() []int {
	indexes := []int{t.date, t.time}
	for _, part := range t.parts {
		indexes = append(indexes, part.index)
	}
	return slices.DeleteFunc(indexes, func(i int) bool { return i < 0 })
}

// findZone finds the zone of the times that name none: that of the flag, of their header, of the details above it, or UTC.
func (t *table) findZone(sample []*row) (err error) {
	t.zone = cmp.Or(t.options.Times.Zone, time.UTC)
	t.zoneColumn = t.with(Zone)
	if len(sample) == 0 || !t.needsZone(sample[0]) {
		return nil
	}
	t.offer(Zone, func(c *column) bool { return suggesting(Zone)(c) || (sheet.MentionsZone(c.header) && c.kind == texts) })
	t.zoneColumn = t.with(Zone)
	if t.options.Times.Zone != nil {
		return nil
	}
	for _, i := range t.timeColumns() {
		header := t.columns[i].header
		zone, err := sheet.ZoneIn(header + " " + t.layout.noteOf(i))
		if err != nil && t.zoneColumn < 0 {
			return fmt.Errorf("the header %q %w", header, err)
		}
		if zone != nil {
			t.zone = zone
			return nil
		}
	}
	zone, err := t.layout.statedZone()
	t.zone = cmp.Or(zone, time.UTC)
	t.zoneIsAssumed = zone == nil && t.zoneColumn < 0
	return err
}

// needsZone reports whether a row's time depends on a zone.
func (t *table) needsZone(r *row) bool {
	for _, order := range [...]string{"dmy", "mdy", "ymd"} { // any in which its date exists will do
		here := t.times
		here.Order = order
		there := here
		here.Zone = time.UTC
		there.Zone = time.FixedZone("", 1)
		if at, err := t.timeOf(r, &here); err == nil {
			elsewhere, _ := t.timeOf(r, &there) // which fails only if the other does
			return at != elsewhere
		}
	}
	return true
}

// measureSteps sets oneTime and even.
func (t *table) measureSteps(sample []*row) {
	times := t.times
	times.Zone = time.UTC
	for range 2 { // the first reading settles the order of the dates
		times.Rewind()
		steps := map[int64]int{}
		var last int64
		for i, r := range sample {
			at, _ := t.timeOf(r, &times) // a bad row is one step among many
			if i > 0 {
				steps[at-last]++
			}
			last = at
		}
		t.oneTime = len(sample) > 1 && steps[0] == len(sample)-1
		t.even = false
		for _, n := range steps {
			t.even = t.even || (len(sample) >= fewRows && steps[0] == 0 && 4*n >= 3*len(sample))
		}
	}
}
