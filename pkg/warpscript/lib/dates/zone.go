package dates

import (
	"math"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have no zone files

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// mostZones bounds those that a script keeps loaded.
const mostZones = 64

type loadedZones map[string]*time.Location

// Zone returns the time zone with a name such as Europe/Paris, or an offset such as +05:30. It fails the function if there is none.
func Zone(s *ws.Stack, name string) *time.Location {
	loaded := ws.State[loadedZones](s)
	zone := (*loaded)[name]
	if zone != nil {
		return zone
	} else if name == "Z" {
		return time.UTC
	} else if offset, ok := parseOffset(name); ok {
		return time.FixedZone(name, offset)
	} else if name != "" && name[0] >= 'A' && name[0] <= 'Z' && name != "Local" && len(name) < 64 {
		zone, _ = time.LoadLocation(name) // nil if it is unknown
	}
	if zone == nil {
		s.Expect("a time zone such as 'Europe/Paris' or '+05:30'", name)
	}
	if len(*loaded)%mostZones == 0 {
		*loaded = loadedZones{}
	}
	(*loaded)[name] = zone
	return zone
}

// optionalZone pops a zone if a string is on top, and otherwise returns UTC.
func optionalZone(s *ws.Stack) *time.Location {
	if ws.Is[string](s) {
		return Zone(s, s.Text("a time zone"))
	}
	return time.UTC
}

// parseOffset reads a sign and hours, then perhaps minutes and seconds, with or without colons.
func parseOffset(text string) (seconds int, ok bool) {
	if len(text) < 3 || (text[0] != '+' && text[0] != '-') {
		return 0, false
	}
	rest := text[1:]
	for unit, most := 3600, uint64(23); unit > 0 && len(rest) >= 2; unit, most = unit/60, 59 {
		n, err := strconv.ParseUint(rest[:2], 10, 8)
		if err != nil || n > most {
			return 0, false
		}
		seconds, rest = seconds+int(n)*unit, strings.TrimPrefix(rest[2:], ":")
	}
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, rest == "" && !strings.HasSuffix(text, ":")
}

// wallClock returns what clocks show at t, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// resolve is the inverse of wallClock. Of a time that clocks show twice it returns the first. One that they skip
// does not exist, and moves forward by the length of the gap.
func resolve(wall time.Time, zone *time.Location) (t time.Time, exists bool) {
	withOffsetAt := func(distance time.Duration) time.Time {
		_, offset := wall.Add(distance).In(zone).Zone()
		return wall.Add(time.Duration(-offset) * time.Second).In(zone)
	}
	if t = withOffsetAt(-24 * time.Hour); wallClock(t).Equal(wall) {
		return t, true
	} else if later := withOffsetAt(24 * time.Hour); wallClock(later).Equal(wall) {
		return later, true
	}
	return t, false
}

// timestamp returns a time in microseconds, which must fit a long.
func timestamp(s *ws.Stack, t time.Time) int64 {
	if t.Before(time.UnixMicro(math.MinInt64)) || t.After(time.UnixMicro(math.MaxInt64)) {
		outOfRange(s)
	}
	return t.UnixMicro()
}

func outOfRange(s *ws.Stack) { s.Failf("reaches a time that a LONG cannot hold") }
