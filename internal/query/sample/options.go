// Package sample picks, among the points of a series, those that a fetch asks for.
package sample

import (
	"errors"
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// MaxPost bounds Post, whose points are held in memory to be turned around.
const MaxPost = 1_000_000

// Options says which points of each series a fetch wants.
type Options struct {
	Span                 gts.Span
	Count                int64 // math.MaxInt64 for all
	Skip, Step, Timestep int64
	Sample               float64
	// Pre and Post are how many points before and after Span are wanted too.
	Pre, Post int64
	Dedup     bool
}

// SetRange sets Span from those of its start, end and length that are given. counted says that a count is.
func (o *Options) SetRange(start, end, timespan *int64, counted bool) error {
	fits := true
	switch {
	case timespan != nil && start != nil && end != nil:
		return errors.New("'timespan' cannot go with both 'start' and 'end'")
	case timespan != nil && end != nil:
		o.Span.Last = *end
		o.Span.First, fits = gts.AddTime(*end, 1-*timespan)
	case timespan != nil && start != nil:
		o.Span.First = *start
		o.Span.Last, fits = gts.AddTime(*start, *timespan-1)
	case end != nil && start != nil:
		o.Span = gts.Span{First: min(*start, *end), Last: max(*start, *end)}
	case end != nil && counted:
		o.Span = gts.Span{First: math.MinInt64, Last: *end}
	default:
		return errors.New("give 'start' and 'end', one of them and 'timespan', or 'end' and 'count'")
	}
	if !fits && *timespan == 0 {
		o.Count = 0
	}
	return nil
}

// ScanSpan returns the times to read, newest first, for the range and the boundary before it.
func (o *Options) ScanSpan() gts.Span {
	if o.Pre > 0 {
		return gts.Span{First: math.MinInt64, Last: o.Span.Last}
	}
	return o.Span
}

// Reach returns the times at which a series must have a point for any to be picked.
func (o *Options) Reach() gts.Span {
	reach := o.ScanSpan()
	if o.Post > 0 {
		reach.Last = math.MaxInt64
	}
	return reach
}

// Lazy reports whether a series is likely to be left long before its last point.
func (o *Options) Lazy() bool { return o.Count != math.MaxInt64 || o.Pre > 0 }

// Newest returns how many points of ScanSpan, from the newest, are enough for a series. It is 0 if there is no such number.
func (o *Options) Newest() int64 {
	if o.thins() || o.Count >= math.MaxInt64-o.Skip {
		return 0
	}
	return o.Count + o.Skip
}

// thins reports whether points may be dropped all along a series.
func (o *Options) thins() bool { return o.Step > 1 || o.Timestep > 1 || o.Sample < 1 || o.Dedup }
