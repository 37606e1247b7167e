package dates

import (
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// mostYears is past the range of timestamps, and well within that of time.Time.
const mostYears = 1_000_000

func calendar() []ws.Function {
	all := []ws.Function{
		{Name: "TSELEMENTS->", Signature: "elements:LIST → LONG | elements:LIST zone:STRING → LONG",
			Help:    "Gives the timestamp of a year, month, day, hour, minute, second and microsecond, of which the last ones may be left out. It fails for a time that does not exist in the zone.",
			Example: "[ 1970 1 2 1 ] 'Europe/Paris' TSELEMENTS->", Gives: "[86400000000]", Run: func(s *ws.Stack) {
				zone := optionalZone(s)
				s.PushLong(timestamp(s, fromElements(s, s.List("the elements of a date"), zone)))
			}},
	}
	for _, name := range []string{"->TSELEMENTS", "TSELEMENTS"} {
		all = append(all, ws.Function{Name: name, Signature: "timestamp:LONG → LIST | timestamp:LONG zone:STRING → LIST",
			Help:    "Gives the year, month, day, hour, minute, second, microsecond, day of the year, day of the week (Monday is 1) and ISO week of a timestamp, in UTC or in a zone.",
			Example: "36 h 'Asia/Tokyo' " + name, Gives: "[[1970,1,2,21,0,0,0,2,5,1]]", Run: func(s *ws.Stack) { s.Push(toElements(popTime(s))) }})
	}
	return all
}

// popTime pops a timestamp, which may have a zone above it.
func popTime(s *ws.Stack) time.Time {
	zone := optionalZone(s)
	return time.UnixMicro(s.Long("a timestamp")).In(zone)
}

func toElements(t time.Time) *ws.List {
	year, month, date := t.Date()
	hours, minutes, seconds := t.Clock()
	_, isoWeek := t.ISOWeek()
	list := ws.NewList()
	for _, element := range [...]int{year, int(month), date, hours, minutes, seconds, t.Nanosecond() / 1000, t.YearDay(), (int(t.Weekday())+6)%7 + 1, isoWeek} {
		list.Items = append(list.Items, int64(element))
	}
	return list
}

// fields is a year, month, day, hour, minute, second and microsecond.
type fields [7]int64

func readFields(s *ws.Stack, list *ws.List) fields {
	f := fields{1970, 1, 1}
	for i, item := range list.Items[:min(len(f), len(list.Items))] {
		if f[i] = s.AsLong(item, "the elements of a date"); i < 6 && (f[i] > mostYears || f[i] < -mostYears) {
			outOfRange(s)
		}
	}
	return f
}

// wall returns the fields as a time in UTC, and whether each is within its range.
func (f fields) wall() (time.Time, bool) {
	t := time.Date(int(f[0]), time.Month(f[1]), int(f[2]), int(f[3]), int(f[4]), int(f[5]), 0, time.UTC)
	year, month, date := t.Date()
	hours, minutes, seconds := t.Clock()
	valid := f == fields{int64(year), int64(month), int64(date), int64(hours), int64(minutes), int64(seconds), f[6]}
	return t.Add(time.Duration(f[6]%second) * time.Microsecond), valid
}

func fromElements(s *ws.Stack, list *ws.List, zone *time.Location) time.Time {
	f := readFields(s, list)
	wall, valid := f.wall()
	if !valid {
		s.Failf("is given %v, which is no date and time", f[:6])
	}
	t, exists := resolve(wall, zone)
	if !exists {
		s.Failf("is given %v, which the clocks of %s skip", f[:6], zone)
	}
	return t
}
