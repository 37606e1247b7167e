package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a container may have no zone files
)

// ParseZone reads a name such as Europe/Paris, or an offset such as +05:30 or UTC+2.
func ParseZone(text string) (*time.Location, error) {
	var s spelled
	rest, ok := s.readZone(text, true)
	if ok && rest == "" && s.hasOffset {
		return fixedZone(s.offset), nil
	}
	return time.LoadLocation(text)
}

// fixedZone returns the zone that is always so many seconds east of Greenwich, under a name that ParseZone reads.
func fixedZone(offset int) *time.Location {
	if offset == 0 {
		return time.UTC
	}
	name := time.Time{}.In(time.FixedZone("", offset)).Format("-07:00")
	return time.FixedZone(name, offset)
}

var zonePatterns = sync.OnceValue(func() (p struct{ place, offset *regexp.Regexp }) {
	p.place = regexp.MustCompile(`[A-Z][a-z]+/[A-Z][\w/+-]+`)
	p.offset = regexp.MustCompile(`(?i)(?:UTC|GMT|UT) ?[+-]\d\d?(?::?\d\d)?|[+-]\d\d:\d\d`)
	return p
})

// ZoneIn returns the zone that a header or a note names, as in "Time, GMT+02:00", or nil.
// An abbreviation such as EST does not settle it, and gives an Ambiguity.
func ZoneIn(text string) (*time.Location, error) {
	for _, place := range zonePatterns().place.FindAllString(text, 4) {
		if zone, err := time.LoadLocation(place); err == nil {
			return zone, nil
		}
	}
	if offset := zonePatterns().offset.FindString(text); offset != "" {
		return ParseZone(offset[strings.IndexAny(offset, "+-"):])
	}
	for _, word := range Words(text) {
		if word == "utc" || word == "gmt" {
			return time.UTC, nil
		}
		if place, offset := placeUsing(word); place != "" {
			const advice = "names its zone by the abbreviation %s; give --zone=%s if that holds all year, or a place whose clocks change, as in --zone=%s"
			return nil, Ambiguity(fmt.Sprintf(advice, strings.ToUpper(word), fixedZone(offset), place))
		}
	}
	return nil, nil
}

// StatedZone reads the value of a column or a detail that is known to be a zone. A bare number is an offset, in hours or in seconds.
func StatedZone(value string) (*time.Location, error) {
	zone, err := ParseZone(value)
	if err == nil && value != "" && value != "Local" {
		return zone, nil
	}
	offset, err := strconv.ParseFloat(value, 64)
	if math.Abs(offset) <= 14 {
		offset *= 3600
	}
	if err == nil && math.Abs(offset) <= 14*3600 && math.Mod(offset, 900) == 0 {
		return fixedZone(int(offset)), nil
	}
	zone, err = ZoneIn(value)
	if zone == nil && err == nil {
		return nil, ErrNoZone
	}
	return zone, err
}

// placeUsing returns a well-known place that has an abbreviation, and the offset that it stands for there. Any other word gives "".
func placeUsing(abbreviation string) (place string, offset int) {
	const hour = 3600
	for _, known := range [...]struct {
		winter, summer, place string
		offset                int
	}{
		{"WET", "WEST", "Europe/Lisbon", 0},
		{"GMT", "BST", "Europe/London", 0},
		{"CET", "CEST", "Europe/Paris", hour},
		{"MEZ", "MESZ", "Europe/Berlin", hour},
		{"EET", "EEST", "Europe/Athens", 2 * hour},
		{"SAST", "", "Africa/Johannesburg", 2 * hour},
		{"MSK", "", "Europe/Moscow", 3 * hour},
		{"IST", "", "Asia/Kolkata", 5*hour + hour/2},
		{"HKT", "", "Asia/Hong_Kong", 8 * hour},
		{"AWST", "", "Australia/Perth", 8 * hour},
		{"JST", "", "Asia/Tokyo", 9 * hour},
		{"KST", "", "Asia/Seoul", 9 * hour},
		{"ACST", "ACDT", "Australia/Adelaide", 9*hour + hour/2},
		{"AEST", "AEDT", "Australia/Sydney", 10 * hour},
		{"NZST", "NZDT", "Pacific/Auckland", 12 * hour},
		{"AST", "ADT", "America/Halifax", -4 * hour},
		{"EST", "EDT", "America/New_York", -5 * hour},
		{"CST", "CDT", "America/Chicago", -6 * hour},
		{"MST", "MDT", "America/Denver", -7 * hour},
		{"PST", "PDT", "America/Los_Angeles", -8 * hour},
		{"AKST", "AKDT", "America/Anchorage", -9 * hour},
		{"HST", "", "Pacific/Honolulu", -10 * hour},
	} {
		switch strings.ToUpper(abbreviation) {
		case known.winter:
			return known.place, known.offset
		case known.summer:
			return known.place, known.offset + hour
		}
	}
	return "", 0
}

// Course is where the times of one series have got to. It tells which is meant by a local time that occurs twice.
type Course struct {
	last      time.Time
	backwards bool
}

// Local returns the time at which the clocks of Zone show what wall shows in UTC.
func (t *Times) Local(wall time.Time) (int64, error) { return t.local(wall, "") }

// local is Local for a time that may also name its zone by an abbreviation.
func (t *Times) local(wall time.Time, abbreviation string) (int64, error) {
	zone := t.Zone
	if zone == nil {
		zone = time.UTC
	}
	if zone == time.UTC && abbreviation == "" {
		return wall.UnixMicro(), nil
	}
	if t.Course == nil {
		t.Course = new(Course)
	}
	found := appendMoments(make([]time.Time, 0, 2), zone, wall, abbreviation)
	switch {
	case len(found) == 0 && abbreviation != "":
		return 0, askForZone(abbreviation)
	case len(found) == 0:
		return 0, fmt.Errorf("does not occur in %s, whose clocks skip it", zone)
	case len(found) == 1:
		t.Course.reach(found[0])
	case t.Twice == "":
		const twice = "occurs twice in %s, as the clocks go back; give --twice=order if the rows are in order of time, or else first or second"
		return 0, Ambiguity(fmt.Sprintf(twice, zone))
	case t.Twice == "second" || (t.Twice == "order" && t.Course.leadsToSecond(found[0], found[1])):
		t.Course.last = found[1]
	default:
		t.Course.last = found[0]
	}
	return t.Course.last.UnixMicro(), nil
}

func askForZone(abbreviation string) error {
	advice := "has an abbreviation for its zone, which several places may share; give the --zone that uses it"
	if place, _ := placeUsing(abbreviation); place != "" {
		advice += ", such as --zone=" + place
	}
	return Ambiguity(advice)
}

// appendMoments appends to an empty list the moments, up to two, at which a zone's clocks show what wall shows in UTC.
func appendMoments(found []time.Time, zone *time.Location, wall time.Time, abbreviation string) []time.Time {
	for _, side := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		name, offset := wall.Add(side).In(zone).Zone()
		if abbreviation != "" && !abbreviatesZone(abbreviation, name, offset) {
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

// abbreviatesZone reports whether an abbreviation stands for a zone's time of that name and offset.
func abbreviatesZone(abbreviation, name string, offset int) bool {
	if strings.EqualFold(abbreviation, name) {
		return true
	}
	place, usual := placeUsing(abbreviation)
	return place != "" && usual == offset
}

// reach notes a time that can mean only one moment.
func (c *Course) reach(at time.Time) {
	if !at.Equal(c.last) {
		c.backwards = at.Before(c.last)
	}
	c.last = at
}

// leadsToSecond reports whether the next of two moments on the course is the second.
func (c *Course) leadsToSecond(first, second time.Time) bool {
	if c.backwards || c.last.After(second) {
		c.backwards = true
		return second.Before(c.last)
	}
	return !first.After(c.last)
}
