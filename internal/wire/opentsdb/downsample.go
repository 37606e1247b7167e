package opentsdb

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// windowOf returns the whole hours that OpenTSDB reads for a range, with buckets of that length or with 0 none.
// Points there but outside the range feed interpolation, rates and tags, so the answers depend on it.
func windowOf(span gts.Span, length int64) gts.Span {
	first, end := span.First/second*second, (span.Last/second+1)*second
	if length == 0 {
		end += second
	} else {
		first, end = first-first%length/second*second, end+(length-end%length)/second*second
	}
	return gts.Span{First: first / hour * hour, Last: (end+hour-1)/hour*hour - 1}
}

// downsample reads interval-aggregator[-fill] into a plan that has its range and rate. It returns the fill's name.
func downsample(p *compute.Plan, text string, calendar bool, zone *time.Location) (fill string, err error) {
	parts := strings.Split(text, "-")
	if len(parts) < 2 || len(parts) > 3 || parts[1] == unmerged {
		return "", invalid("Invalid downsample %q: want interval-aggregator[-fill], such as 5m-avg, with any aggregator but none", gts.Excerpt(text))
	}
	d := new(compute.Downsample)
	if d.Reducer, _, err = aggregator(parts[1]); err != nil {
		return "", err
	} else if len(parts) == 3 {
		fill = strings.ToLower(parts[2])
	}
	switch p.Downsample = d; fill {
	case "", "none":
	case "zero":
		d.Fill = new(0.0)
	case "nan", "null":
		d.Fill = new(math.NaN())
	default:
		return "", invalid("Unrecognized fill policy %q: want none, zero, nan or null", gts.Excerpt(fill))
	}

	if strings.HasSuffix(parts[0], "all") || strings.HasSuffix(parts[0], "allc") { // one bucket, which leaves the end out
		d.Span = p.Range.Before(p.Range.Last / milli * milli)
		d.Grid, d.Fill = compute.Steps{Origin: d.Span.First, Length: d.Span.Last - d.Span.First + 1}, nil
		return fill, nil
	}
	length, marked := strings.CutSuffix(parts[0], "c")
	step, err := parseInterval(length)
	if err != nil {
		return "", err
	}
	p.Window, d.Grid = windowOf(p.Range, step.length), compute.Steps{Length: step.length}
	if marked || calendar {
		regrid := func(first int64) compute.Grid { return step.calendar(time.UnixMicro(first).In(zone)) }
		d.Grid = regrid(p.Window.First)
		p.Window.Last = max(p.Window.Last, d.Grid.Start(d.Grid.Index(p.Range.Last)+1)-1)
		if d.Fill == nil && !step.regular(zone, p.Window) {
			d.Regrid = regrid
		}
	}
	// Only the bucket before the range can show in it, unless rates are dropped.
	d.Span, d.Filled = p.Window, p.Window.Before(d.Grid.Start(d.Grid.Index(p.Window.Last+1)))
	if p.Rate == nil || !p.Rate.Counter || !p.Rate.DropFalls {
		d.Filled = gts.Span{First: max(p.Window.First, d.Grid.Start(d.Grid.Index(p.Range.First-1))), Last: p.Range.Last}
	}
	return fill, nil
}

// calendar returns buckets that count from the start of the period which holds t: the unit above the interval's,
// or if the interval does not divide that, the one above again.
func (i interval) calendar(t time.Time) compute.Grid {
	year, month, date := t.Date()
	newYear, n := compute.Midnight(year, time.January, 1, t.Location()), int(i.count)
	today := compute.Midnight(year, month, date, t.Location())
	switch i.unit {
	case "y":
		return compute.Calendar{Origin: newYear, Months: 12 * n}
	case "n":
		return compute.Calendar{Origin: newYear, Months: n}
	case "w":
		return compute.Calendar{Origin: compute.Midnight(year, month, date-int(t.Weekday()), t.Location()), Days: 7 * n}
	case "d":
		return compute.Calendar{Origin: newYear, Days: n}
	}
	minute := t.Truncate(time.Minute)
	periods := []time.Time{t.Truncate(time.Second), minute, minute.Add(-time.Duration(t.Minute()) * time.Minute), today, compute.Midnight(year, month, 1, t.Location())}
	above := map[string]int{"ms": 0, "s": 1, "m": 2, "h": 3}[i.unit]
	if !i.divides() {
		above++
	}
	return compute.Steps{Origin: periods[above].UnixMicro(), Length: i.length}
}

func (i interval) divides() bool {
	return map[string]int64{"ms": 1000, "s": 60, "m": 60, "h": 24, "d": 1, "w": 1, "n": 12, "y": 1}[i.unit]%i.count == 0
}

// regular reports whether calendar gives the same buckets from any time in a span.
func (i interval) regular(zone *time.Location, span gts.Span) bool {
	if !i.divides() || slices.Contains([]string{"d", "w", "n", "y"}, i.unit) {
		return i.divides()
	}
	_, offset := time.UnixMicro(span.First).In(zone).Zone()
	for t, changes := time.UnixMicro(span.First-day).In(zone), 0; !t.IsZero() && t.UnixMicro() <= span.Last; changes++ {
		if _, other := t.Zone(); int64(other-offset)*second%i.length != 0 || changes > 1000 {
			return false
		}
		_, t = t.ZoneBounds()
	}
	return true
}
