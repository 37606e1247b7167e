package dates

import (
	"slices"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func additions() []ws.Function {
	all := []ws.Function{{Name: "ADDDURATION",
		Signature: "timestamp:LONG duration:STRING → LONG | timestamp:LONG zone:STRING duration:STRING → LONG | elements:LIST duration:STRING → LIST | timestamp:LONG zone:STRING duration:STRING times:LONG → LONG",
		Help:      "Adds a duration in ISO 8601, on the calendar of UTC or of a zone. In each form a count may follow, by which the duration is multiplied.",
		Example:   "0 'P1MT1H' 2 ADDDURATION ISO8601", Gives: `["1970-03-01T02:00:00.000000Z"]`, Run: func(s *ws.Stack) {
			times := ws.Optional[int64](s, 1)
			p := ParsePeriod(s, s.Text("a duration")).Times(s, times)
			if ws.Is[*ws.List](s) {
				s.Push(toElements(p.AddTo(s, fromElements(s, s.List("a date"), time.UTC))))
			} else {
				s.PushLong(p.AddTo(s, popTime(s)).UnixMicro())
			}
		}}}
	for i, unit := range []struct {
		name, help, gives string
		period            Period
	}{
		{"ADDYEARS", "years. February 29 becomes the 28th in a year that lacks it.", "[[2025,1,31]]", Period{Years: 1}},
		{"ADDMONTHS", "months. A day that the new month lacks becomes its last.", "[[2024,2,29]]", Period{Months: 1}},
		{"ADDDAYS", "days. The time of day stays, even when the zone's clocks change.", "[[2024,2,1]]", Period{Days: 1}},
	} {
		all = append(all, ws.Function{Name: unit.name, Signature: "timestamp:LONG n:LONG → LONG | timestamp:LONG zone:STRING n:LONG → LONG | elements:LIST n:LONG → LIST",
			Help: "Adds a number of " + unit.help, Example: "[ 2024 1 31 ] 1 " + unit.name, Gives: unit.gives, Run: func(s *ws.Stack) {
				if p := unit.period.Times(s, s.Long("a count")); ws.Is[*ws.List](s) {
					s.Push(addToElements(s, s.List("a date"), p, i+1))
				} else {
					s.PushLong(p.AddTo(s, popTime(s)).UnixMicro())
				}
			}})
	}
	return all
}

// addToElements returns a copy of a list, of at least that many elements, in which only the year, month and day have moved.
func addToElements(s *ws.Stack, list *ws.List, p Period, least int) *ws.List {
	if len(list.Items) < least {
		s.Failf("expects a date of at least %d elements, and got %d", least, len(list.Items))
	}
	s.Alloc(len(list.Items), 16)
	out := ws.NewList(slices.Clone(list.Items)...)
	date := ws.NewList(out.Items[:min(3, len(out.Items))]...)
	f := readFields(s, date)
	first, _ := fields{f[0], f[1], 1}.wall()
	first = Period{Years: p.Years, Months: p.Months}.AddTo(s, first)
	if p.Days == 0 {
		f[2] = min(f[2], int64(first.AddDate(0, 1, -1).Day()))
	}
	copy(date.Items, toElements(Period{Days: p.Days}.AddTo(s, first.AddDate(0, 0, int(f[2])-1))).Items)
	return out
}
