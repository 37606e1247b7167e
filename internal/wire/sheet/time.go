package sheet

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

// Ambiguity is the error of a cell that is sound, but needs a flag to say what it means.
type Ambiguity string

func (a Ambiguity) Error() string { return string(a) }

// ErrNoZone is the error of a cell that should name a zone.
var ErrNoZone = errors.New("is not a zone such as Europe/Paris or +05:30")

var (
	errNoTime   = errors.New("is not a date or time that Weft knows (see --time-format)")
	errNoDate   = errors.New("is no date of the calendar")
	errTooLarge = errors.New("is too large for a time")
)

// Times reads the times of one column. The zero value reads them in UTC.
type Times struct {
	// Zone is that of times which name none.
	Zone *time.Location
	// Order is dmy, mdy or ymd. Without one, each date rules out the orders in which it does not exist.
	Order string
	// Unit is that of times which are numbers: s, ms, us, ns or excel. The first such time sets it.
	Unit string
	// Format is a strftime format, used instead of all else.
	Format string
	// Twice says which is meant by a local time that occurs twice: first, second, or order to go by Course.
	Twice  string
	Course *Course
	// Serials lets a number of the right size be a spreadsheet's count of days.
	Serials bool

	// Doubt is the first date that means different days in the orders that are left. From then on the times are guesses.
	Doubt string
	// Misled says that an order has been ruled out since Doubt was set, so that the column must be read again.
	Misled bool

	ruledOut    [len(orders)]bool
	guessedUnit bool
	// lastDay is the last date that was taken apart without a time of day, and lastSpelled the result.
	lastDay     string
	lastSpelled spelled
}

// orders are the ways to read a date of three numbers.
var orders = [...]string{"dmy", "mdy", "ymd"}

// Rewind prepares for reading the column again, with what has been learnt.
func (t *Times) Rewind() {
	t.Doubt = ""
	t.Misled = false
	t.Course = nil
}

// Parse reads a trimmed cell as microseconds since 1970. What is finer is cut.
func (t *Times) Parse(cell string) (int64, error) { return t.ParseAfter(cell, 0) }

// ParseAfter returns the time at which the clocks show that much more than a cell does.
func (t *Times) ParseAfter(cell string, clock time.Duration) (int64, error) {
	if t.Format != "" {
		return t.parseByFormat(cell, clock)
	}
	if whole, fraction, ok := cutDecimal(cell); ok {
		return t.count(whole, fraction, clock)
	}
	s, hasDate, ok := t.spell(cell)
	if !ok {
		return 0, errNoTime
	}
	if !hasDate {
		return 0, errors.New("has no date")
	}
	wall, err := t.wallOf(&s, cell)
	wall = wall.Add(clock)
	switch {
	case err != nil:
		return 0, err
	case !time.UnixMicro(wall.UnixMicro()).Equal(wall):
		return 0, errTooLarge
	case s.hasOffset:
		return wall.UnixMicro() - int64(s.offset)*1e6, nil
	case t.Doubt != "":
		return wall.UnixMicro(), nil
	}
	return t.local(wall, s.abbreviation)
}

// spell takes a cell apart. Rows mostly share their date, which is slow to read, so it is remembered.
func (t *Times) spell(cell string) (s spelled, hasDate, ok bool) {
	if s.readISO(cell) {
		return s, true, true
	}
	day := cell
	var clock spelled
	if space := strings.LastIndexByte(cell, ' '); space > 0 && clock.readPlainClock(cell[space+1:]) {
		day = cell[:space]
	}
	if day != t.lastDay || day == "" {
		hasDate, ok = s.read(day)
		if !ok || !hasDate || s.hasClock {
			if day != cell {
				hasDate, ok = s.read(cell)
			}
			return s, hasDate, ok
		}
		t.lastDay, t.lastSpelled = strings.Clone(day), s
	}
	s = t.lastSpelled
	if day != cell {
		s.hasClock, s.clock = true, clock.clock
	}
	return s, true, true
}

func (t *Times) parseByFormat(cell string, clock time.Duration) (int64, error) {
	at, err := strftime.Parse(t.Format, cell)
	if err != nil {
		return 0, errors.New("does not fit --time-format")
	}
	at = at.Add(clock)
	if strings.Contains(t.Format, "%z") || strings.Contains(t.Format, "%:z") {
		return at.UnixMicro(), nil
	}
	return t.Local(at)
}

// wallOf returns a time as a clock at Greenwich would show it.
func (t *Times) wallOf(s *spelled, cell string) (time.Time, error) {
	order := s.order
	switch {
	case order == "" && t.Order == "":
		return t.learnOrder(s, cell)
	case order == "", s.shortYear && t.Order == "ymd":
		order = t.Order
	}
	wall, ok := s.wall(order)
	if !ok && s.order == "" {
		return wall, fmt.Errorf("is no date in the order %s", order)
	}
	if !ok {
		return wall, errNoDate
	}
	return wall, nil
}

// readings returns a date in each of the orders that are left, or the zero time where it does not exist.
func (t *Times) readings(s *spelled) (walls [len(orders)]time.Time, left []string) {
	for i, order := range orders {
		if t.ruledOut[i] {
			continue
		}
		left = append(left, order)
		if wall, ok := s.wall(order); ok {
			walls[i] = wall
		}
	}
	return walls, left
}

// learnOrder reads a date that does not show its order, and rules out those in which it does not exist.
func (t *Times) learnOrder(s *spelled, cell string) (first time.Time, err error) {
	walls, left := t.readings(s)
	if walls == [len(orders)]time.Time{} {
		if len(left) == 1 {
			return first, fmt.Errorf("is no date in the order %s of the other rows", left[0])
		}
		return first, errNoDate
	}
	doubtful := false
	for i, wall := range walls {
		switch {
		case wall.IsZero():
			t.Misled = t.Misled || (t.Doubt != "" && !t.ruledOut[i])
			t.ruledOut[i] = true
		case first.IsZero():
			first = wall
		case !wall.Equal(first):
			doubtful = true
		}
	}
	if doubtful && t.Doubt == "" {
		t.Doubt = strings.Clone(cell)
	}
	return first, nil
}

// Question returns the error that asks what Doubt means.
func (t *Times) Question() error {
	var s spelled
	s.read(t.Doubt)
	walls, _ := t.readings(&s)
	var choices []string
	for i, wall := range walls {
		if !wall.IsZero() {
			choices = append(choices, fmt.Sprintf("--date-order=%s for %s", orders[i], wall.Add(-s.clock).Format(time.DateOnly)))
		}
	}
	return Ambiguity(fmt.Sprintf("%q can be read in several ways, and no row settles it; give %s", t.Doubt, strings.Join(choices, ", or ")))
}

// HasPlainYear reports whether a time lies in the years 1 to 9999.
func HasPlainYear(micros int64) bool { return micros >= -62135596800e6 && micros < 253402300800e6 }

// AppendTime appends a time in RFC 3339, in UTC. A year that is not plain has a sign and six digits, as ISO 8601 allows.
func AppendTime(dst []byte, micros int64) []byte {
	at := time.UnixMicro(micros).UTC()
	if HasPlainYear(micros) {
		return at.AppendFormat(dst, time.RFC3339Nano)
	}
	dst = fmt.Appendf(dst, "%+07d", at.Year())
	return at.AppendFormat(dst, strings.TrimPrefix(time.RFC3339Nano, "2006"))
}
