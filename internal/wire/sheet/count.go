package sheet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files
)

// compactDate is the Unit of numbers such as 20260131, which are dates without their punctuation.
const compactDate = "digits"

func cutDecimal(cell string) (whole, fraction string, ok bool) {
	digits := strings.TrimPrefix(cell, "-")
	rest := strings.TrimLeft(digits, "0123456789")
	if whole = cell[:len(cell)-len(rest)]; rest != "" && (rest[0] == '.' || rest[0] == ',') {
		fraction, rest = rest[1:], ""
	}
	return whole, fraction, rest == "" && digits != "" && digits[0]-'0' <= 9 && allDigits(fraction)
}

func parseCompact(digits string) (time.Time, bool) {
	const layout = "20060102150405"
	if n := len(digits); n < 8 || n > len(layout) || n%2 != 0 || (digits[:2] != "19" && digits[:2] != "20") {
		return time.Time{}, false
	}
	at, err := time.Parse(layout[:len(digits)], digits)
	return at, err == nil
}

// unitOf returns the one unit in which a number falls between 1973 and 5138.
func unitOf(v int64) string {
	switch {
	case v >= 1e17:
		return "ns"
	case v >= 1e14:
		return "us"
	case v >= 1e11:
		return "ms"
	case v >= 1e8:
		return "s"
	}
	return ""
}

// count reads a time that is a number.
func (t *Times) count(whole, fraction string) (int64, error) {
	v, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return 0, errors.New("is too large for a time")
	}
	if t.Unit == "" {
		switch _, isDate := parseCompact(whole); {
		case isDate && len(whole) == 10:
			return 0, Ambiguity("may be seconds since 1970 or a date and an hour; give --time-unit s or --time-format %Y%m%d%H")
		case isDate:
			t.Unit = compactDate
		case t.Serials && v >= 10_000 && v < 80_000:
			t.Unit = "excel"
		case unitOf(v) == "":
			return 0, Ambiguity("is a number whose size does not show its unit; give --time-unit s, ms, us or ns since 1970, excel for a spreadsheet's days, or --time-format")
		default:
			t.Unit, t.guessedUnit = unitOf(v), true
		}
	} else if t.guessedUnit && unitOf(v) != t.Unit {
		return 0, fmt.Errorf("has not the size of the times before it, which are in %s (see --time-unit)", t.Unit)
	}

	scale := int64(1)
	switch t.Unit {
	case compactDate:
		if at, ok := parseCompact(whole); ok && strings.Trim(fraction, "0") == "" {
			return t.Local(at)
		}
		return 0, errors.New("is no date of the calendar")
	case "excel": // days since 1899-12-30 on a local clock, good to a millisecond
		if v < 61 || v > 3e6 {
			return 0, errors.New("is not a spreadsheet's date")
		}
		part, _ := strconv.ParseFloat("0."+fraction, 64)
		return t.Local(time.UnixMilli((v-25569)*86400e3 + int64(math.Round(part*86400e3))).UTC())
	case "ns":
		return (v - (v%1000+1000)%1000) / 1000, nil
	case "s":
		scale = 1e6
	case "ms":
		scale = 1e3
	}
	if scale > 1 && (v >= math.MaxInt64/scale || v <= math.MinInt64/scale) {
		return 0, errors.New("is too large for a time")
	}
	micros := int64(0)
	for i, unit := 0, scale/10; i < len(fraction) && unit > 0; i, unit = i+1, unit/10 {
		micros += int64(fraction[i]-'0') * unit
	}
	if whole[0] == '-' {
		micros = -micros
	}
	return v*scale + micros, nil
}
