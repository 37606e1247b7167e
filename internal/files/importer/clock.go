package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// isLocal reports whether the first time depends on a zone.
func (t *table) isLocal() bool {
	example := t.columns[max(t.with(Time), t.with(Date))].example
	here, there := t.times, t.times
	here.Zone, there.Zone = time.UTC, time.FixedZone("", 1)
	a, err := here.Parse(example)
	b, _ := there.Parse(example) // which fails if the other does
	return err != nil || a != b
}

// assignTime finds the column of times, or the pair of date and time of day.
func (t *table) assignTime(o *Options) error {
	named := func(c *column) bool { return roleOfName(c.header) == Time }
	most := func(n int, c *column) bool { return 2*n > c.cells }
	full := func(c *column) bool { return most(c.dates, c) && most(c.clocks, c) }
	dated := func(c *column) bool { return most(c.dates, c) }
	first := func(tests ...func(*column) bool) *column {
		for _, test := range tests {
			if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.role == "" && test(c) }); i >= 0 {
				return t.columns[i]
			}
		}
		return nil
	}
	if t.with(Time) >= 0 || t.with(Date) >= 0 {
		return nil
	}
	c := first(func(c *column) bool { return named(c) && full(c) },
		func(c *column) bool { return named(c) && !dated(c) && most(c.stamps, c) && len(c.example) > 8 },
		func(c *column) bool { return named(c) && dated(c) }, full, dated,
		func(c *column) bool { return named(c) && !most(c.clocks, c) }, named)
	if c == nil {
		return fmt.Errorf("none of its columns %q looks like the time; give --column NAME=time", t.headers)
	}
	if c.role = Time; !full(c) && !most(c.clocks, c) {
		isClock := func(c *column) bool { return most(c.clocks, c) && !dated(c) }
		if clock := first(func(c *column) bool { return named(c) && isClock(c) }, isClock); clock != nil {
			c.role, clock.role = Date, Time
		}
	}
	if o.Times.Zone.String() == "UTC" && o.Times.Format == "" && (strings.Contains(c.name, "gmt+") || strings.Contains(c.name, "gmt-") || strings.Contains(c.name, "utc+") || strings.Contains(c.name, "utc-")) {
		return fmt.Errorf("the header %q names a zone; give it as --zone, such as --zone=-05:00", c.header)
	}
	return nil
}
