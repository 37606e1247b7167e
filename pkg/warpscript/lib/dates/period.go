package dates

import (
	"strconv"
	"strings"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

var isoPeriod = lazily(`^(?i)(-)?P(?:([+-]?\d+)Y)?(?:([+-]?\d+)M)?(?:([+-]?\d+)W)?(?:([+-]?\d+)D)?` +
	`(?:T(?:([+-]?\d+)H)?(?:([+-]?\d+)M)?(?:([+-]?\d+)(?:[.,](\d*))?S)?)?$`)

// Period is a stretch of the calendar, and then one of time.
type Period struct{ Years, Months, Days, Micros int64 }

// ParsePeriod reads a duration in ISO 8601, of which each part, and the whole, may have a sign. It fails the function for other text.
func ParsePeriod(s *ws.Stack, text string) (p Period) {
	var parts []string
	if len(text) <= 256 {
		parts = isoPeriod().FindStringSubmatch(text)
	}
	if parts == nil || strings.Join(parts[2:], "") == "" {
		s.Expect("a duration such as 'P1DT2H30.5S'", text)
	}
	if p.Micros = microseconds(parts[9]); strings.HasPrefix(parts[8], "-") {
		p.Micros = -p.Micros
	}
	for i, part := range [...]struct {
		total *int64
		unit  int64
	}{{&p.Years, 1}, {&p.Months, 1}, {&p.Days, 7}, {&p.Days, 1}, {&p.Micros, hour}, {&p.Micros, minute}, {&p.Micros, second}} {
		n, err := strconv.ParseInt(parts[i+2], 10, 64)
		if err != nil && parts[i+2] != "" {
			outOfRange(s)
		}
		*part.total = addProduct(s, *part.total, n, part.unit)
	}
	if parts[1] != "" {
		return p.Times(s, -1)
	}
	return p
}

// addProduct returns sum + a×b, which must fit a long.
func addProduct(s *ws.Stack, sum, a, b int64) int64 {
	product := a * b
	if (a != 0 && product/a != b) || (b != 0 && product/b != a) || (sum+product > sum) != (product > 0) {
		outOfRange(s)
	}
	return sum + product
}

// Times multiplies each part.
func (p Period) Times(s *ws.Stack, n int64) Period {
	return Period{addProduct(s, 0, p.Years, n), addProduct(s, 0, p.Months, n), addProduct(s, 0, p.Days, n), addProduct(s, 0, p.Micros, n)}
}

// AddTo adds the parts in turn, from the years down, on the calendar of t's zone. A day that the month lacks becomes its last.
func (p Period) AddTo(s *ws.Stack, t time.Time) time.Time {
	for _, step := range [...]struct {
		n, most int64
		add     func(wall time.Time, n int) time.Time
	}{
		{p.Years, mostYears, func(wall time.Time, n int) time.Time { return addMonths(wall, 12*n) }},
		{p.Months, 12 * mostYears, addMonths},
		{p.Days, 366 * mostYears, func(wall time.Time, n int) time.Time { return wall.AddDate(0, 0, n) }},
	} {
		if step.n > step.most || step.n < -step.most {
			outOfRange(s)
		} else if step.n != 0 {
			t, _ = resolve(step.add(wallClock(t), int(step.n)), t.Location())
		}
	}
	return time.UnixMicro(addProduct(s, timestamp(s, t), p.Micros, 1)).In(t.Location())
}

func addMonths(wall time.Time, n int) time.Time {
	moved := wall.AddDate(0, n, 0)
	if moved.Day() != wall.Day() { // it has run into the next month
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}
