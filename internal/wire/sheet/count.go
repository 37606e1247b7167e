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

// cutDecimal splits a number at its mark, which is a point or a comma. The whole part keeps its sign.
func cutDecimal(cell string) (whole, fraction string, ok bool) {
	digits := strings.TrimPrefix(cell, "-")
	rest := strings.TrimLeft(digits, "0123456789")
	whole = cell[:len(cell)-len(rest)]
	switch {
	case len(rest) == len(digits):
		return "", "", false
	case rest == "":
		return whole, "", true
	case rest[0] == '.' || rest[0] == ',':
		return whole, rest[1:], allDigits(rest[1:])
	default:
		return "", "", false
	}
}

func parseCompact(digits string) (time.Time, bool) {
	const layout = "20060102150405"
	if n := len(digits); n < 8 || n > len(layout) || n%2 != 0 {
		return time.Time{}, false
	}
	if century := digits[:2]; century != "19" && century != "20" {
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
		return 0, errTooLarge
	}
	if t.Unit == "" {
		if err := t.learnUnit(whole, v); err != nil {
			return 0, err
		}
	}
	if t.guessedUnit && unitOf(v) != t.Unit {
		return 0, fmt.Errorf("has not the size of the times before it, which are in %s (see --time-unit)", t.Unit)
	}

	negative := whole[0] == '-'
	switch t.Unit {
	case compactDate:
		if at, ok := parseCompact(whole); ok && strings.Trim(fraction, "0") == "" {
			return t.Local(at)
		}
		return 0, errNoDate
	case "excel": // days since 1899-12-30 on a local clock, good to a millisecond
		if v < 61 || v > 3e6 {
			return 0, errors.New("is not a spreadsheet's date")
		}
		part, _ := strconv.ParseFloat("0."+fraction, 64)
		return t.Local(time.UnixMilli((v-25569)*86400e3 + int64(math.Round(part*86400e3))).UTC())
	case "ns":
		return (v - (v%1000+1000)%1000) / 1000, nil
	case "s":
		return scaled(v, fraction, negative, 1e6)
	case "ms":
		return scaled(v, fraction, negative, 1e3)
	default:
		return v, nil
	}
}

// learnUnit sets Unit from a column's first number, whose whole part is v.
func (t *Times) learnUnit(whole string, v int64) error {
	_, isDate := parseCompact(whole)
	switch {
	case isDate && len(whole) == 10:
		return Ambiguity("may be seconds since 1970 or a date and an hour; give --time-unit s or --time-format %Y%m%d%H")
	case isDate:
		t.Unit = compactDate
	case t.Serials && v >= 10_000 && v < 80_000:
		t.Unit = "excel"
	case unitOf(v) == "":
		return Ambiguity("is a number whose size does not show its unit; " +
			"give --time-unit s, ms, us or ns since 1970, excel for a spreadsheet's days, or --time-format")
	default:
		t.Unit = unitOf(v)
		t.guessedUnit = true
	}
	return nil
}

// scaled returns the microseconds in a number of units that have scale of them each.
func scaled(whole int64, fraction string, negative bool, scale int64) (int64, error) {
	if whole >= math.MaxInt64/scale || whole <= math.MinInt64/scale {
		return 0, errTooLarge
	}
	micros := fractionOf(scale, fraction)
	if negative {
		micros = -micros
	}
	return whole*scale + micros, nil
}

// fractionOf returns the part of a power of ten that some decimals stand for. What is finer than 1 is cut.
func fractionOf(scale int64, decimals string) int64 {
	var part int64
	for i := 0; i < len(decimals) && scale > 1; i++ {
		scale /= 10
		part += int64(decimals[i]-'0') * scale
	}
	return part
}
