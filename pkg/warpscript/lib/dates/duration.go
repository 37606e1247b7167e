package dates

import (
	"fmt"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func durations() []ws.Function {
	return []ws.Function{
		{Name: "DURATION", Signature: "STRING → LONG", Help: "Reads a duration in ISO 8601. It has no years or months, since their length varies.",
			Example: "'PT1M0.5S' DURATION", Gives: "[60500000]", Run: func(s *ws.Stack) {
				text := s.Text("a duration")
				p := ParsePeriod(s, text)
				if p.Years != 0 || p.Months != 0 {
					s.Expect("a duration without years or months", text)
				}
				s.PushLong(addProduct(s, p.Micros, p.Days, day))
			}},
		{Name: "ISODURATION", Signature: "LONG → STRING", Help: "Writes a duration in ISO 8601, from hours down to milliseconds.",
			Example: "1.5 d 250 ms + ISODURATION", Gives: `["PT36H0.250S"]`, Run: func(s *ws.Stack) { s.Push(isoDuration(s.Long("a duration"))) }},
		{Name: "HUMANDURATION", Signature: "LONG → STRING", Help: "Writes a duration in days, hours, minutes and seconds.",
			Example: "90 m HUMANDURATION", Gives: `["1h30m0.000000s"]`, Run: func(s *ws.Stack) { s.Push(humanDuration(s.Long("a duration"))) }},
	}
}

func signAndSize(d int64) (string, uint64) {
	if d < 0 {
		return "-", uint64(-d)
	}
	return "", uint64(d)
}

func isoDuration(d int64) string {
	sign, size := signAndSize(d / millisecond * millisecond)
	text := []byte("PT")
	if hours := size / hour; hours > 0 {
		text = fmt.Appendf(text, "%s%dH", sign, hours)
	}
	if minutes := size % hour / minute; minutes > 0 {
		text = fmt.Appendf(text, "%s%dM", sign, minutes)
	}
	if seconds := size % minute / second; size%second > 0 {
		text = fmt.Appendf(text, "%s%d.%03dS", sign, seconds, size%second/millisecond)
	} else if seconds > 0 || size == 0 {
		text = fmt.Appendf(text, "%s%dS", sign, seconds)
	}
	return string(text)
}

// humanDuration leaves out leading zeros, though as in Warp 10 a negative duration always has hours and minutes.
func humanDuration(d int64) string {
	text, size := signAndSize(d)
	if size >= day {
		text += fmt.Sprint(size/day, "d")
	}
	if size >= hour || d < 0 {
		text += fmt.Sprint(size%day/hour, "h")
	}
	if size >= minute || d < 0 {
		text += fmt.Sprint(size%hour/minute, "m")
	}
	return fmt.Sprintf("%s%d.%06ds", text, size%minute/second, size%second)
}
