package dates

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// lazily compiles a pattern on its first use, which spares the commands that run no script.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var isoDate = lazily(`^(?i)(-?\d{4}|[+-]\d{5,6})-(\d\d)-(\d\d)T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?(Z|[+-]\d\d(?::\d\d){0,2})(?:\[[\w/+:-]+\])?$`)

func isoDates() []ws.Function {
	return []ws.Function{
		{Name: "ISO8601", Signature: "timestamp:LONG → STRING | timestamp:LONG zone:STRING → STRING", Help: "Writes a timestamp in ISO 8601, in UTC or in a zone.",
			Example: "90 s 'Asia/Tokyo' ISO8601", Gives: `["1970-01-01T09:01:30.000000+09:00"]`, Run: func(s *ws.Stack) { s.Push(formatTime(popTime(s))) }},
		{Name: "TOTIMESTAMP", Signature: "STRING → LONG", Help: "Reads a date and time in ISO 8601, which ends with Z or an offset.",
			Example: "'1970-01-01T01:00:01.5+01:00' TOTIMESTAMP", Gives: "[1500000]", Run: func(s *ws.Stack) { s.PushLong(ParseTimestamp(s, s.Text("a date"))) }},
	}
}

func formatTime(t time.Time) string {
	if _, offset := t.Zone(); offset%60 != 0 {
		return t.Format("2006-01-02T15:04:05.000000-07:00:00")
	}
	return t.Format("2006-01-02T15:04:05.000000Z07:00")
}

// ParseTimestamp is TOTIMESTAMP.
func ParseTimestamp(s *ws.Stack, text string) int64 {
	const what = "a date such as '2026-01-31T12:00:00Z'"
	parts := isoDate().FindStringSubmatch(text)
	if parts == nil {
		s.Expect(what, text)
	}
	f := fields{6: microseconds(parts[7])}
	for i := range 6 {
		f[i], _ = strconv.ParseInt(parts[i+1], 10, 64) // absent seconds are 0
	}
	wall, valid := f.wall()
	offset, known := parseOffset(parts[8])
	if !valid || (!known && len(parts[8]) > 1) || max(offset, -offset) > 18*3600 {
		s.Expect(what, text)
	}
	return timestamp(s, wall.Add(time.Duration(-offset)*time.Second))
}

// microseconds reads the digits of a fraction of a second.
func microseconds(digits string) int64 {
	micros, _ := strconv.ParseInt((digits + strings.Repeat("0", 6))[:6], 10, 64)
	return micros
}

func deadlines() []ws.Function {
	return []ws.Function{
		{Name: "NOTAFTER", Signature: "timestamp:LONG → | date:STRING →", Help: "Fails if the present is past a time.",
			Example: "'2001-01-01T00:00:00Z' NOTAFTER", Fails: "runs after 2001", Run: func(s *ws.Stack) {
				if limit := popInstant(s); time.Now().After(limit) {
					s.Failf("runs after %s", formatTime(limit))
				}
			}},
		{Name: "NOTBEFORE", Signature: "timestamp:LONG → | date:STRING →", Help: "Fails if the present has not reached a time.",
			Example: "'2999-01-01T00:00:00Z' NOTBEFORE", Fails: "runs before 2999", Run: func(s *ws.Stack) {
				if limit := popInstant(s); time.Now().Before(limit) {
					s.Failf("runs before %s", formatTime(limit))
				}
			}},
	}
}

func popInstant(s *ws.Stack) time.Time {
	if ws.Is[string](s) {
		s.PushLong(ParseTimestamp(s, s.Text("a date")))
	}
	return time.UnixMicro(s.Long("a date or a timestamp")).UTC()
}
