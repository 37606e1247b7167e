package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

// Ambiguity is the error of a cell that is sound, but needs a flag to say what it means.
type Ambiguity string

func (a Ambiguity) Error() string { return string(a) }

var (
	errNoTime   = errors.New("is not a date or time that Weft knows (see --time-format)")
	errNoDate   = errors.New("is no date of the calendar")
	errTooLarge = errors.New("is too large for a time")
)

// Times reads the times of one column. The exported fields are settings, and all but Zone may be empty.
type Times struct {
	// Zone is that of times which name none.
	Zone *time.Location
	// Order is dmy, mdy or ymd. A date that can be read in only one way sets it.
	Order string
	// Unit is that of times which are numbers: s, ms, us, ns or excel. The first such time sets it.
	Unit string
	// Format is a strftime format, used instead of all else.
	Format string
	// Twice says which is meant by a local time that occurs twice: first, second, or order to go by the rows.
	Twice string
	// Serials lets a number of the right size be a spreadsheet's count of days.
	Serials bool

	// Doubt is the first date that needed an Order while there was none. From then on the times are guesses.
	Doubt string

	guessedUnit bool
	last        time.Time
}

// Rewind prepares for reading the column again, with what has been learnt.
func (t *Times) Rewind() {
	t.Doubt = ""
	t.last = time.Time{}
}

// Parse reads a trimmed cell as microseconds since 1970. What is finer is cut.
func (t *Times) Parse(cell string) (int64, error) {
	if t.Format != "" {
		return t.parseByFormat(cell)
	}
	if whole, fraction, ok := cutDecimal(cell); ok {
		return t.count(whole, fraction)
	}
	var s spelled
	hasDate, ok := s.read(cell)
	if !ok {
		return 0, errNoTime
	}
	if !hasDate {
		return 0, errors.New("has no date")
	}
	order := s.order
	if order == "" || (order == "dmy" && !s.monthIsNamed && t.Order != "") {
		var err error
		order, err = t.orderOf(&s, cell)
		if err != nil {
			return 0, err
		}
	}
	wall, ok := s.wall(order)
	switch {
	case !ok && s.order == "":
		return 0, fmt.Errorf("is no date in the order %s of the other rows (see --date-order)", order)
	case !ok:
		return 0, errNoDate
	case !time.UnixMicro(wall.UnixMicro()).Equal(wall):
		return 0, errTooLarge
	case s.hasOffset:
		return wall.UnixMicro() - int64(s.offset)*1e6, nil
	case t.Doubt != "":
		return wall.UnixMicro(), nil
	}
	return t.local(wall, s.abbreviation)
}

func (t *Times) parseByFormat(cell string) (int64, error) {
	at, err := strftime.Parse(t.Format, cell)
	if err != nil {
		return 0, errors.New("does not fit --time-format")
	}
	if strings.Contains(t.Format, "%z") || strings.Contains(t.Format, "%:z") {
		return at.UnixMicro(), nil
	}
	return t.Local(at)
}

// orderOf returns the order of a date that does not show its own, and learns the column's from it if it can.
func (t *Times) orderOf(s *spelled, cell string) (string, error) {
	if t.Order != "" && (t.Order != "ymd" || s.shortYear) {
		return t.Order, nil
	}
	if s.shortYear && s.dashed {
		return "", Ambiguity("may start with the day, the month or the year; give --date-order dmy, mdy or ymd")
	}
	_, dayFirst := s.wall("dmy")
	_, monthFirst := s.wall("mdy")
	switch {
	case dayFirst && !monthFirst:
		t.Order = "dmy"
	case monthFirst && !dayFirst:
		t.Order = "mdy"
	case !dayFirst:
		return "", errNoDate
	case s.date[0] != s.date[1] && t.Doubt == "":
		t.Doubt = strings.Clone(cell)
	}
	return cmp.Or(t.Order, "dmy"), nil
}

// Local returns the time at which the clocks of Zone show what wall shows in UTC.
func (t *Times) Local(wall time.Time) (int64, error) { return t.local(wall, "") }

// local is Local for a time that may also name its zone by an abbreviation.
func (t *Times) local(wall time.Time, abbreviation string) (int64, error) {
	if t.Zone == time.UTC && abbreviation == "" {
		return wall.UnixMicro(), nil
	}
	found := appendMoments(make([]time.Time, 0, 2), t.Zone, wall, abbreviation)
	switch {
	case len(found) == 0 && abbreviation != "":
		return 0, Ambiguity("has an abbreviation for its zone, which several places may share; " +
			"give the --zone that uses it, such as Europe/Paris")
	case len(found) == 0:
		return 0, fmt.Errorf("does not occur in %s, whose clocks skip it (see --zone)", t.Zone)
	case len(found) == 2 && t.Twice == "":
		const twice = "occurs twice in %s, as the clocks go back; give --twice first or second, or order if the rows go forward in time"
		return 0, Ambiguity(fmt.Sprintf(twice, t.Zone))
	case len(found) == 2 && t.meansSecond(found[0], found[1]):
		t.last = found[1]
	default:
		t.last = found[0]
	}
	return t.last.UnixMicro(), nil
}

// appendMoments appends to an empty list the moments, up to two, at which a zone's clocks show what wall shows in UTC.
func appendMoments(found []time.Time, zone *time.Location, wall time.Time, abbreviation string) []time.Time {
	for _, side := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		name, offset := wall.Add(side).In(zone).Zone()
		if abbreviation != "" && !strings.EqualFold(abbreviation, name) {
			continue
		}
		at := wall.Add(-time.Duration(offset) * time.Second)
		_, offsetThen := at.In(zone).Zone()
		if offsetThen == offset && (len(found) == 0 || !found[0].Equal(at)) {
			found = append(found, at)
		}
	}
	return found
}

// meansSecond reports which of two moments a time that occurs twice stands for.
func (t *Times) meansSecond(first, second time.Time) bool {
	if t.Twice == "order" {
		return !first.After(t.last) && t.last.Before(second)
	}
	return t.Twice == "second"
}

// ParseZone reads a name such as Europe/Paris, or an offset such as +05:30.
func ParseZone(text string) (*time.Location, error) {
	if at, err := time.Parse("-07:00", text); err == nil {
		_, offset := at.Zone()
		return time.FixedZone(text, offset), nil
	}
	return time.LoadLocation(text)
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
