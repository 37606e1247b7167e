package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/width"
)

// spelled is a date and time taken apart, before the order of day and month is known.
type spelled struct {
	date                 [3]int
	order                string // of date: ymd, dmy, mdy, or empty if the cell does not show it
	shortYear            bool
	clock                time.Duration
	hasClock, hasOffset  bool
	offset               int // seconds east of Greenwich
	abbreviation         string
	dashed, monthIsNamed bool
}

var patterns = sync.OnceValue(func() (p struct{ clock, zone, word *regexp.Regexp }) {
	p.clock = regexp.MustCompile(`(?i)(?:^|[ T_,]|\bat )(?:(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]\.?m\b\.?)?|(\d\d?) ?([ap]m)\b)`)
	p.zone = regexp.MustCompile(`^(?i:Z|UTC|GMT|([A-Z]{3,5}))? ?(?:([+-])(\d\d?):?(\d\d)?(?: ?\(?[A-Z]{3,5}\)?|\[[\w/+-]+\])?)?( \d{4})?$`)
	p.word = regexp.MustCompile(`\d+(?:st|nd|rd|th)?|[^\d ,./-]+`)
	return p
})

// number reads a few digits, and returns -1 for anything else.
func number(digits string) (v int) {
	for i := range len(digits) {
		if digits[i]-'0' > 9 || i > 8 {
			return -1
		}
		v = v*10 + int(digits[i]-'0')
	}
	return v
}

func (s *spelled) setClock(hour, minute, second int, fraction string) bool {
	micros := 0
	for i := range 6 {
		if micros *= 10; i < len(fraction) {
			micros += int(fraction[i] - '0')
		}
	}
	s.hasClock, s.clock = true, time.Duration((hour*60+minute)*60+second)*time.Second+time.Duration(micros)*time.Microsecond
	return hour|minute|second >= 0 && minute < 60 && second < 60 && (hour < 24 || s.clock == 24*time.Hour)
}

// readISO is the fast path, for 2026-01-31 12:00:00 and what RFC 3339 adds to it.
func (s *spelled) readISO(c string) bool {
	if len(c) < 19 || c[4] != '-' || c[7] != '-' || (c[10] != 'T' && c[10] != ' ') || c[13] != ':' || c[16] != ':' {
		return false
	}
	s.order, s.date = "ymd", [3]int{number(c[:4]), number(c[5:7]), number(c[8:10])}
	fraction, zone := "", c[19:]
	if strings.HasPrefix(zone, ".") {
		rest := strings.TrimLeft(zone[1:], "0123456789")
		fraction, zone = zone[1:len(zone)-len(rest)], rest
	}
	if s.hasOffset = zone != ""; len(zone) == 6 && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':' {
		if !s.setOffset(zone[0], number(zone[1:3]), number(zone[4:])) {
			return false
		}
	} else if zone != "" && zone != "Z" {
		return false
	}
	return s.date[0]|s.date[1]|s.date[2] >= 0 && s.setClock(number(c[11:13]), number(c[14:16]), number(c[17:19]), fraction)
}

// readExpanded reads a time in UTC whose year has a sign and six digits, such as +010000-01-01T00:00:00Z.
func (s *spelled) readExpanded(c string) bool {
	const yearLength = len("+010000")
	if len(c) < yearLength || (c[0] != '+' && c[0] != '-') || !strings.HasSuffix(c, "Z") {
		return false
	}
	year, err := strconv.Atoi(c[:yearLength])
	if err != nil || !s.readISO("0000"+c[yearLength:]) {
		return false
	}
	s.date[0] = year
	return true
}

func (s *spelled) setOffset(sign byte, hours, minutes int) bool {
	if s.hasOffset, s.offset = true, hours*3600+minutes*60; sign == '-' {
		s.offset = -s.offset
	}
	return hours|minutes >= 0 && hours <= 18 && minutes < 60
}

// read takes a cell apart. hasDate is false for a time of day alone.
func (s *spelled) read(cell string) (hasDate, ok bool) {
	if s.readISO(cell) || s.readExpanded(cell) {
		return true, true
	} else if *s = (spelled{}); len(cell) > 80 {
		return false, false
	}
	cell = strings.Join(strings.Fields(width.Narrow.String(cell)), " ")
	if len(cell) >= 15 && cell[8] == 'T' && allDigits(cell[:8]) && allDigits(cell[9:15]) {
		cell = cell[:4] + "-" + cell[4:6] + "-" + cell[6:11] + ":" + cell[11:13] + ":" + cell[13:]
	}
	if at := patterns().clock.FindStringSubmatchIndex(cell); at != nil {
		part := func(i int) string { return cell[max(at[2*i], 0):max(at[2*i+1], 0)] }
		hour := number(part(1) + part(6))
		if half := strings.ToLower(part(5) + part(7)); half != "" {
			if hour > 12 {
				return false, false
			} else if hour %= 12; half[0] == 'p' {
				hour += 12
			}
		}
		if !s.setClock(hour, number(part(2)), number(part(3)), part(4)) {
			return false, false
		}
		after := strings.TrimSpace(cell[at[1]:])
		if zone := patterns().zone.FindStringSubmatch(after); zone != nil {
			s.abbreviation, s.hasOffset = zone[1], zone[1] == "" && after != ""
			if zone[2] != "" && !s.setOffset(zone[2][0], number(zone[3]), number(zone[4])) {
				return false, false
			}
			after = zone[5]
		} else if after = " " + after; at[0] > 0 && (len(after) != 5 || !allDigits(after[1:])) { // only a year may follow, as in C's asctime
			return false, false
		}
		if cell = strings.TrimSpace(cell[:at[0]] + after); cell == "" {
			return false, true
		}
	}
	return true, s.readDate(cell)
}

func (s *spelled) readDate(text string) bool {
	var digits []string
	month := 0
	for _, word := range patterns().word.FindAllString(text, -1) {
		if word[0]-'0' <= 9 {
			digits = append(digits, strings.TrimRight(word, "stndrh"))
		} else if m := monthNamed(word); m > 0 && month == 0 {
			month = m
		} else if !isFiller(word) {
			return false
		}
	}
	yearFirst := len(digits) > 0 && len(digits[0]) == 4
	switch s.monthIsNamed, s.dashed = month > 0, strings.Contains(text, "-"); {
	case month > 0 && len(digits) == 2 && yearFirst:
		digits = []string{digits[0], strconv.Itoa(month), digits[1]}
	case month > 0 && len(digits) == 2:
		digits, s.order = []string{digits[0], strconv.Itoa(month), digits[1]}, "dmy"
	case month > 0 && len(digits) == 1 && yearFirst:
		digits = []string{digits[0], strconv.Itoa(month), "1"}
	case month > 0 || strings.HasPrefix(text, "-"):
		return false
	case len(digits) == 1 && len(digits[0]) == 8 && s.hasClock:
		digits, yearFirst = []string{digits[0][:4], digits[0][4:6], digits[0][6:]}, true
	case len(digits) == 2 && yearFirst && s.dashed && len(text) == len("2026-01"):
		digits = append(digits, "1")
	case len(digits) != 3:
		return false
	case strings.Count(text, ".") >= 2:
		s.order = "dmy"
	}
	if yearFirst {
		s.order = "ymd"
	} else if s.shortYear = len(digits[2]) == 2; len(digits[0]) > 2 || (!s.shortYear && len(digits[2]) != 4) {
		return false
	}
	s.date = [3]int{number(digits[0]), number(digits[1]), number(digits[2])}
	return len(digits[1]) <= 2 && s.date[2] >= 0
}

func monthNamed(word string) int {
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(m)
		}
	}
	return 0
}

func isFiller(word string) bool {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if name := d.String(); len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return true
		}
	}
	return word == "of" || word == "at" || word == "年" || word == "月" || word == "日"
}

// wall returns the time as a clock at Greenwich would show it, if the date exists in that order.
func (s *spelled) wall(order string) (time.Time, bool) {
	year, month, day := s.date[0], s.date[1], s.date[2]
	switch order {
	case "dmy":
		year, day = day, year
	case "mdy":
		year, month, day = day, year, month
	}
	if s.shortYear {
		if year += 1900; year < 1969 {
			year += 100
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Add(s.clock), month >= 1 && month <= 12 && day >= 1 && (day <= 28 || date.Day() == day)
}

// Shape says which parts of a time a cell spells out.
func Shape(cell string) (date, clock bool) {
	var s spelled
	date, ok := s.read(cell)
	return ok && date, ok && s.hasClock
}
