package plan

import (
	"math"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// windowOf returns the whole hours that OpenTSDB reads for a range, with buckets of that length or with 0 none.
// Points there but outside the range feed interpolation, rates and tags, so the answers depend on it.
func windowOf(span gts.Span, length int64) gts.Span {
	first := cutTo(span.First, opentsdb.Second)
	end := cutTo(span.Last, opentsdb.Second) + opentsdb.Second
	if length == 0 {
		end += opentsdb.Second
	} else {
		first -= cutTo(first%length, opentsdb.Second)
		end += cutTo(length-end%length, opentsdb.Second)
	}
	return gts.Span{First: cutTo(first, opentsdb.Hour), Last: cutTo(end+opentsdb.Hour-1, opentsdb.Hour) - 1}
}

// cutTo rounds a time toward zero, to whole units.
func cutTo(t, unit int64) int64 { return t / unit * unit }

// planDownsample reads interval-aggregator[-fill]. The plan must have its range and its rate.
func (p *Plan) planDownsample(text string, calendar bool, zone *time.Location) error {
	parts := strings.Split(text, "-")
	if len(parts) < 2 || len(parts) > 3 || parts[1] == unmerged {
		const malformed = "Invalid downsample %q: want interval-aggregator[-fill], such as 5m-avg, with any aggregator but none"
		return fault.Invalid.Errorf(malformed, gts.Excerpt(text))
	}
	reducer, _, err := aggregator(parts[1])
	if err != nil {
		return err
	}
	policy := ""
	if len(parts) == 3 {
		policy = strings.ToLower(parts[2])
	}
	fill, err := fillOf(policy)
	if err != nil {
		return err
	}
	p.nulls = policy == "null"

	c := &p.Compute
	if strings.HasSuffix(parts[0], "all") || strings.HasSuffix(parts[0], "allc") { // one bucket, which leaves the end out
		span := c.Range.Before(cutTo(c.Range.Last, opentsdb.Milli))
		grid := compute.Steps{Origin: span.First, Length: span.Last - span.First + 1}
		c.Downsample = &compute.Downsample{Reducer: reducer, Span: span, Grid: grid}
		return nil
	}
	length, marked := strings.CutSuffix(parts[0], "c")
	step, err := opentsdb.ParseInterval(length)
	if err != nil {
		return err
	}
	c.Window = windowOf(c.Range, step.Length)
	c.Downsample = &compute.Downsample{Reducer: reducer, Fill: fill, Grid: compute.Steps{Length: step.Length}}
	if marked || calendar {
		useCalendar(c, step, zone)
	}
	c.Downsample.Span = c.Window
	c.Downsample.Filled = filledSpan(c)
	return nil
}

// fillOf returns the value of an empty bucket, or nil if it is to have none.
func fillOf(policy string) (*float64, error) {
	switch policy {
	case "", "none":
		return nil, nil
	case "zero":
		return new(0.0), nil
	case "nan", "null":
		return new(math.NaN()), nil
	default:
		return nil, fault.Invalid.Errorf("Unrecognized fill policy %q: want none, zero, nan or null", gts.Excerpt(policy))
	}
}

// useCalendar gives a plan's downsample buckets by the calendar, and widens its window to the end of the last.
func useCalendar(c *compute.Plan, step opentsdb.Interval, zone *time.Location) {
	regrid := func(first int64) compute.Grid { return calendarGrid(step, time.UnixMicro(first).In(zone)) }
	d := c.Downsample
	d.Grid = regrid(c.Window.First)
	c.Window.Last = max(c.Window.Last, d.Grid.Start(d.Grid.Index(c.Range.Last)+1)-1)
	if d.Fill == nil && !isRegular(step, zone, c.Window) {
		d.Regrid = regrid
	}
}

// filledSpan returns where the empty buckets that can show in the range start. Of those before it that is only the last,
// unless rates are dropped.
func filledSpan(c *compute.Plan) gts.Span {
	grid := c.Downsample.Grid
	if c.Rate != nil && c.Rate.Counter && c.Rate.DropFalls {
		return c.Window.Before(grid.Start(grid.Index(c.Window.Last + 1)))
	}
	return gts.Span{First: max(c.Window.First, grid.Start(grid.Index(c.Range.First-1))), Last: c.Range.Last}
}
