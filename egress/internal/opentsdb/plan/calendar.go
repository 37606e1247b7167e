package plan

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// calendarGrid returns buckets that count from the start of the period which holds t: the unit above the step's,
// or if the step does not divide that, the one above again.
func calendarGrid(step opentsdb.Interval, t time.Time) compute.Grid {
	year, month, date := t.Date()
	zone := t.Location()
	newYear := compute.Midnight(year, time.January, 1, zone)
	count := int(step.Count)
	switch step.Unit {
	case "y":
		return compute.Calendar{Origin: newYear, Months: 12 * count}
	case "n":
		return compute.Calendar{Origin: newYear, Months: count}
	case "w":
		return compute.Calendar{Origin: compute.Midnight(year, month, date-int(t.Weekday()), zone), Days: 7 * count}
	case "d":
		return compute.Calendar{Origin: newYear, Days: count}
	}
	minute := t.Truncate(time.Minute)
	starts := []time.Time{
		t.Truncate(time.Second),
		minute,
		minute.Add(-time.Duration(t.Minute()) * time.Minute),
		compute.Midnight(year, month, date, zone),
		compute.Midnight(year, month, 1, zone),
	}
	above := slices.Index([]string{"ms", "s", "m", "h"}, step.Unit)
	if !divides(step) {
		above++
	}
	return compute.Steps{Origin: starts[above].UnixMicro(), Length: step.Length}
}

// divides reports whether every period of the unit above a step's holds a whole number of steps.
func divides(step opentsdb.Interval) bool {
	switch step.Unit {
	case "ms":
		return 1000%step.Count == 0
	case "s", "m":
		return 60%step.Count == 0
	case "h":
		return 24%step.Count == 0
	case "n":
		return 12%step.Count == 0
	default:
		return step.Count == 1
	}
}

// isRegular reports whether calendarGrid gives the same buckets from any time in a span.
func isRegular(step opentsdb.Interval, zone *time.Location, span gts.Span) bool {
	if !divides(step) {
		return false
	}
	if slices.Contains([]string{"d", "w", "n", "y"}, step.Unit) {
		return true
	}
	// Each change of the clocks must be by whole steps. Past so many changes it is not worth finding out.
	const mostChanges = 1000
	_, offset := time.UnixMicro(span.First).In(zone).Zone()
	t := time.UnixMicro(span.First - opentsdb.Day).In(zone)
	for changes := 0; !t.IsZero() && t.UnixMicro() <= span.Last; changes++ {
		_, other := t.Zone()
		if int64(other-offset)*opentsdb.Second%step.Length != 0 || changes > mostChanges {
			return false
		}
		_, t = t.ZoneBounds()
	}
	return true
}
