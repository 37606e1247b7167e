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
	date                [3]int
	order               string // of date: ymd, dmy, mdy, or empty if the cell does not show it
	shortYear           bool
	mayStartWithYear    bool // as 26/03/08 may
	clock               time.Duration
	hasClock, hasOffset bool
	offset              int // seconds east of Greenwich
	abbreviation        string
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

// setClock reports whether that is a time of day, which 24:00 is too.
func (s *spelled) setClock(hour, minute, second int, fraction string) bool {
	seconds := (hour*60+minute)*60 + second
	s.hasClock = true
	s.clock = time.Duration(seconds)*time.Second + time.Duration(fractionOf(1e6, fraction))*time.Microsecond
	return min(hour, minute, second) >= 0 && max(minute, second) < 60 && (hour < 24 || s.clock == 24*time.Hour)
}

// readPlainClock is the fast path for 12:00 and 12:00:00.
func (s *spelled) readPlainClock(c string) bool {
	switch {
	case len(c) == len("12:00") && c[2] == ':':
		return s.setClock(number(c[:2]), number(c[3:]), 0, "")
	case len(c) == len("12:00:00") && c[2] == ':' && c[5] == ':':
		return s.setClock(number(c[:2]), number(c[3:5]), number(c[6:]), "")
	default:
		return false
	}
}

// readISO is the fast path, for 2026-01-31 12:00:00 and what RFC 3339 adds to it.
func (s *spelled) readISO(c string) bool {
	if len(c) < len("2026-01-31 12:00:00") || !hasISOPunctuation(c) {
		return false
	}
	s.order = "ymd"
	s.date = [3]int{number(c[:4]), number(c[5:7]), number(c[8:10])}
	if min(s.date[0], s.date[1], s.date[2]) < 0 {
		return false
	}
	fraction := ""
	zone := c[19:]
	if decimals, ok := strings.CutPrefix(zone, "."); ok {
		zone = strings.TrimLeft(decimals, "0123456789")
		fraction = decimals[:len(decimals)-len(zone)]
	}
	return s.readISOZone(zone) && s.setClock(number(c[11:13]), number(c[14:16]), number(c[17:19]), fraction)
}

func hasISOPunctuation(c string) bool {
	date := c[4] == '-' && c[7] == '-'
	clock := c[13] == ':' && c[16] == ':'
	return date && clock && (c[10] == 'T' || c[10] == ' ')
}

// readISOZone reads nothing, Z or +01:00.
func (s *spelled) readISOZone(zone string) bool {
	s.hasOffset = zone != ""
	if len(zone) == 6 && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':' {
		return s.setOffset(zone[0], number(zone[1:3]), number(zone[4:]))
	}
	return zone == "" || zone == "Z"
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
	s.hasOffset = true
	s.offset = hours*3600 + minutes*60
	if sign == '-' {
		s.offset = -s.offset
	}
	return min(hours, minutes) >= 0 && hours <= 18 && minutes < 60
}

// read takes a cell apart. hasDate is false for a time of day alone.
func (s *spelled) read(cell string) (hasDate, ok bool) {
	*s = spelled{}
	if s.readISO(cell) || s.readExpanded(cell) {
		return true, true
	}
	*s = spelled{}
	if len(cell) > 80 {
		return false, false
	}
	cell = strings.Join(strings.Fields(width.Narrow.String(cell)), " ")
	cell = withPunctuation(cell)
	at := patterns().clock.FindStringSubmatchIndex(cell)
	if at == nil {
		return true, s.readDate(cell)
	}
	if !s.readClock(cell, at) {
		return false, false
	}
	before := cell[:at[0]]
	rest, ok := s.readZone(strings.TrimSpace(cell[at[1]:]), before != "")
	if !ok {
		return false, false
	}
	date := strings.TrimSpace(before + rest)
	if date == "" {
		return false, true
	}
	return true, s.readDate(date)
}

// withPunctuation spells out a time such as 20260131T120000 or 20260131_1200, and returns any other as it is.
func withPunctuation(cell string) string {
	if len(cell) < len("20260131T1200") || !IsCompactDay(cell[:8]) || !strings.ContainsAny(cell[8:9], "T _:-") || !allDigits(cell[9:13]) {
		return cell
	}
	rest := cell[13:]
	if len(rest) >= 2 && allDigits(rest[:2]) {
		rest = ":" + rest
	}
	return cell[:4] + "-" + cell[4:6] + "-" + cell[6:8] + "T" + cell[9:11] + ":" + cell[11:13] + rest
}

// readClock reads the time of day that the clock's pattern has found at those indexes.
func (s *spelled) readClock(cell string, at []int) bool {
	part := func(i int) string { return cell[max(at[2*i], 0):max(at[2*i+1], 0)] }
	hour := number(part(1) + part(6))
	if half := strings.ToLower(part(5) + part(7)); half != "" {
		if hour > 12 {
			return false
		}
		hour %= 12
		if half[0] == 'p' {
			hour += 12
		}
	}
	return s.setClock(hour, number(part(2)), number(part(3)), part(4))
}

// readZone reads what follows the time of day, and returns the part of it that belongs to the date.
// If the date has begun, that can only be a year, as in C's asctime.
func (s *spelled) readZone(after string, dateBegun bool) (rest string, ok bool) {
	zone := patterns().zone.FindStringSubmatch(after)
	if zone == nil {
		isYear := len(after) == 4 && allDigits(after)
		return " " + after, isYear || !dateBegun
	}
	s.abbreviation = zone[1]
	s.hasOffset = zone[1] == "" && after != ""
	if zone[2] == "" {
		return zone[5], true
	}
	return zone[5], s.setOffset(zone[2][0], number(zone[3]), number(zone[4]))
}

func (s *spelled) readDate(text string) bool {
	digits, month, ok := wordsOf(text)
	if !ok {
		return false
	}
	yearFirst := len(digits) > 0 && len(digits[0]) == 4
	switch {
	case month > 0 && len(digits) == 2 && yearFirst:
		digits = []string{digits[0], strconv.Itoa(month), digits[1]}
	case month > 0 && len(digits) == 2:
		digits = []string{digits[0], strconv.Itoa(month), digits[1]}
		s.order = "dmy"
	case month > 0 && len(digits) == 1 && yearFirst:
		digits = []string{digits[0], strconv.Itoa(month), "1"}
	case month > 0 || strings.HasPrefix(text, "-"):
		return false
	case len(digits) == 1 && len(digits[0]) == 8 && s.hasClock:
		digits = []string{digits[0][:4], digits[0][4:6], digits[0][6:]}
		yearFirst = true
	case len(digits) == 2 && yearFirst && strings.Contains(text, "-") && len(text) == len("2026-01"):
		digits = append(digits, "1")
	case len(digits) != 3:
		return false
	}
	if yearFirst {
		s.order = "ymd"
	} else {
		s.shortYear = len(digits[2]) == 2
		s.mayStartWithYear = s.shortYear && len(digits[0]) == 2
		if len(digits[0]) > 2 || (!s.shortYear && len(digits[2]) != 4) {
			return false
		}
	}
	s.date = [3]int{number(digits[0]), number(digits[1]), number(digits[2])}
	return len(digits[1]) <= 2 && s.date[2] >= 0
}

// wordsOf returns the numbers in a date, and the month that it names or 0. It fails on a word that has no place in a date.
func wordsOf(text string) (digits []string, month int, ok bool) {
	for _, word := range patterns().word.FindAllString(text, -1) {
		switch {
		case word[0]-'0' <= 9:
			digits = append(digits, strings.TrimRight(word, "stndrh"))
		case month == 0 && MonthNamed(word) > 0:
			month = MonthNamed(word)
		case !isFiller(word):
			return nil, 0, false
		}
	}
	return digits, month, true
}

// abbreviates reports whether a word is at least the first three letters of a name.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// MonthNamed returns the number of the month that an English word names, or 0.
func MonthNamed(word string) int {
	for m := time.January; m <= time.December; m++ {
		if abbreviates(word, m.String()) {
			return int(m)
		}
	}
	return 0
}

func isFiller(word string) bool {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(word, d.String()) {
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
	default:
		if s.order != "ymd" && !s.mayStartWithYear {
			return time.Time{}, false
		}
	}
	if s.shortYear {
		year = FullYear(year)
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Add(s.clock), month >= 1 && month <= 12 && day >= 1 && (day <= 28 || date.Day() == day)
}

// Shape says which parts of a time a cell spells out.
func Shape(cell string) (date, clock bool) {
	if _, _, isNumber := cutDecimal(cell); isNumber {
		return false, false
	}
	var s spelled
	date, ok := s.read(cell)
	return ok && date, ok && s.hasClock
}

// IsDay reports whether a cell spells out a date, and at most the local midnight that starts it.
func IsDay(cell string) bool {
	var s spelled
	date, ok := s.read(cell)
	return ok && date && s.clock == 0 && !s.hasOffset
}

// ParseClock reads a time of day that has neither a date nor a zone.
func ParseClock(cell string) (clock time.Duration, ok bool) {
	var s spelled
	if s.readPlainClock(cell) {
		return s.clock, true
	}
	date, ok := s.read(cell)
	return s.clock, ok && !date && !s.hasOffset && s.abbreviation == ""
}

// FullYear returns the year from 1969 to 2068 that ends in two digits.
func FullYear(short int) int {
	if short < 69 {
		return 2000 + short
	}
	return 1900 + short
}
