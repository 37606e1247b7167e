package frameworks

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/dates"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// The attributes from which UNBUCKETIZE.CALENDAR finds the ends of the buckets again.
const (
	durationKey = ".bucketduration"
	offsetKey   = ".bucketoffset"
	zoneKey     = ".buckettimezone"
)

func calendarFunctions() []ws.Function {
	const monthly = "[ [ 1 d 20 d 40 d ] [] [] [] [ 4 1 7 ] MAKEGTS bucketizer.sum 90 d 1 - 'P1M' 0 ] BUCKETIZE.CALENDAR"
	return append([]ws.Function{
		{
			Name: "BUCKETIZE.CALENDAR", Signature: "[ series:GTS|LIST… bucketizer:AGGREGATOR|MACRO last:LONG duration:STRING count:LONG zone:STRING ] → LIST",
			Help: "Is BUCKETIZE for buckets of an ISO 8601 duration such as 'P1M', on the calendar of a zone, which is optional. " +
				"The ticks of the result number the buckets from 1970, oldest first. A count of 0 reaches back to the first point.",
			Example: monthly + " 0 GET VALUES", Gives: "[[5,7]]", Run: bucketizeCalendar,
		},
		{
			Name: "UNBUCKETIZE.CALENDAR", Signature: "series:GTS|LIST → GTS|LIST", Help: "Turns the ticks that BUCKETIZE.CALENDAR gave into the times at which the buckets end.",
			Example: monthly + " UNBUCKETIZE.CALENDAR 0 GET FIRSTTICK ISO8601", Gives: `["1970-01-31T23:59:59.999999Z"]`,
			Run: func(s *ws.Stack) { s.EachSeries(func(g *ws.Series) any { return unbucketizeCalendar(s, g) }) },
		},
	}, dateMappers()...)
}

// calendar counts periods from an origin.
type calendar struct {
	s      *ws.Stack
	period dates.Period
	origin time.Time
}

func epochCalendar(s *ws.Stack, duration string) calendar {
	p := dates.ParsePeriod(s, duration)
	if !strings.HasPrefix(duration, "P") || min(p.Years, p.Months, p.Days, p.Micros) < 0 || p == (dates.Period{}) {
		s.Expect("a duration above 0", duration)
	}
	return calendar{s, p, time.UnixMicro(0).UTC()}
}

func (c calendar) from(origin int64, zone *time.Location) calendar {
	return calendar{c.s, c.period, time.UnixMicro(origin).In(zone)}
}

// at returns the time n periods from the origin.
func (c calendar) at(n int64) int64 {
	c.s.Tick()
	return c.period.Times(c.s, n).AddTo(c.s, c.origin).UnixMicro()
}

// periods returns the greatest n for which at(n) is not after t.
func (c calendar) periods(t int64) int64 {
	const day, year = 86400e6, 365.2425 * 86400e6
	p := c.period
	mean := float64(p.Years)*year + float64(p.Months)*year/12 + float64(p.Days)*day + float64(p.Micros)
	n := ws.Truncate((float64(t) - float64(c.origin.UnixMicro())) / mean)
	for c.at(n) > t {
		n--
	}
	for c.at(n+1) <= t {
		n++
	}
	return n
}

func isCalendarKey(l gts.Label) bool {
	return l.Key == durationKey || l.Key == offsetKey || l.Key == zoneKey
}

func bucketizeCalendar(s *ws.Stack) {
	const form = "series, a bucketizer, the last bucket, a duration and a count"
	params, zoneName := parameters(s, 5, form), "UTC"
	if name, given := params[len(params)-1].(string); given {
		params, zoneName = params[:len(params)-1], name
	}
	all, tail := s.AsSeries(params[:len(params)-4]...), params[len(params)-4:]
	a, last := aggregatorOf(s, tail[0], bucketizer), ws.As[int64](s, tail[1], "the last bucket (LONG)")
	duration, count := ws.As[string](s, tail[2], "a duration (STRING)"), ws.As[int64](s, tail[3], "a count (LONG)")
	if checkCount(s, count); last == 0 {
		s.Expect("a last bucket other than 0", last)
	}
	epoch := epochCalendar(s, duration)
	ends, lastIndex := epoch.from(last, dates.Zone(s, zoneName)), epoch.periods(last)
	marks := []gts.Label{{Key: durationKey, Value: duration}, {Key: zoneKey, Value: zoneName}, {Key: offsetKey, Value: strconv.FormatInt(epoch.at(lastIndex+1)-1-last, 10)}}
	for i, g := range all {
		if slices.ContainsFunc(g.Attributes, isCalendarKey) {
			s.Failf("is given a series that it has bucketized already")
		}
		all[i] = ends.bucketize(sorted(s, g), a, ws.Buckets{Last: lastIndex, Span: 1, Count: count})
		all[i].Attributes = g.Attributes.With(marks...)
	}
	s.Push(ws.ListOf(all))
}

// bucketize makes buckets that end at the origin and at the periods before it, and numbers them as b does.
func (c calendar) bucketize(g *ws.Series, a *aggregator, b ws.Buckets) *ws.Series {
	c.s.Alloc(1, seriesBytes)
	out, count := &ws.Series{Metadata: g.Metadata, Buckets: b}, int64(1)
	w := &agg.Window{Series: *g, Stack: c.s, Backward: true, From: after(g.Ticks, c.origin.UnixMicro())}
	for w.From > 0 {
		w.To = w.From
		if count = -c.periods(g.Ticks[w.To-1] - 1); b.Count != 0 && count > b.Count {
			break
		}
		checkCount(c.s, count)
		w.Tick, w.From = b.Last+1-count, after(g.Ticks[:w.To-1], c.at(-count))
		takeBucket(out, a, w)
	}
	if out.Reverse(); b.Count == 0 {
		out.Buckets.Count = count
	}
	return out
}

func unbucketizeCalendar(s *ws.Stack, g *ws.Series) *ws.Series {
	attribute := func(key string) string {
		value, ok := g.Attributes.Get(key)
		if !ok || (g.Len() > 0 && g.Buckets.Span == 0) {
			s.Failf("expects a series that BUCKETIZE.CALENDAR has made")
		}
		return value
	}
	epoch, zone := epochCalendar(s, attribute(durationKey)), dates.Zone(s, attribute(zoneKey))
	offset, err := strconv.ParseInt(attribute(offsetKey), 10, 64)
	s.Must(err)
	out, ends := copyOf(s, g), epoch.from(epoch.at(g.Buckets.Last+1)-1-offset, zone)
	for i, index := range g.Ticks {
		out.Ticks[i] = ends.at(index - g.Buckets.Last)
	}
	out.Buckets, out.Attributes = ws.Buckets{}, slices.DeleteFunc(slices.Clone(g.Attributes), isCalendarKey)
	return out
}

func dateMappers() []ws.Function {
	part := func(name, what, gives string, of func(time.Time) ws.Scalar) mapperRow {
		return mapperRow{
			name: name, parameters: "zone:STRING|LONG", help: "Gives the " + what + " of each tick, in a time zone or at an offset in milliseconds.",
			series: "[ 1700000000500000 ] [] [] [] [ 0 ] MAKEGTS", args: "'Asia/Kolkata'", gives: gives,
			build: func(s *ws.Stack) agg.Func {
				zone, offset := popZone(s)
				return onTick(func(tick int64) ws.Scalar { return of(time.UnixMicro(tick).Add(offset).In(zone)) })
			},
		}
	}
	whole := func(of func(time.Time) int) func(time.Time) ws.Scalar {
		return func(t time.Time) ws.Scalar { return ws.LongScalar(int64(of(t))) }
	}
	return mappersOf(
		part("year", "year", "2023", whole(time.Time.Year)),
		part("month", "month, from 1,", "11", whole(func(t time.Time) int { return int(t.Month()) })),
		part("day", "day of the month", "15", whole(time.Time.Day)),
		part("weekday", "day of the week, from 1 for Monday,", "3", whole(func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 })),
		part("hour", "hour", "3", whole(time.Time.Hour)),
		part("minute", "minute", "43", whole(time.Time.Minute)),
		part("second", "second, with its fraction,", "20.5", func(t time.Time) ws.Scalar { return ws.DoubleScalar(float64(t.Second()) + float64(t.Nanosecond())/1e9) }),
	)
}

func popZone(s *ws.Stack) (*time.Location, time.Duration) {
	if ws.Is[string](s) {
		return dates.Zone(s, s.Text("a time zone")), 0
	}
	const day = 86_400_000
	milliseconds := s.Truncated("a time zone or an offset")
	if milliseconds <= -day || milliseconds >= day {
		s.Expect("an offset of less than a day", milliseconds)
	}
	return time.UTC, time.Duration(milliseconds) * time.Millisecond
}
