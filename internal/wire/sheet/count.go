package sheet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// compactDate is the Unit of numbers such as 20260131, which are dates without their punctuation.
const compactDate = "digits"

// cutDecimal splits a number at its mark, which is a point or a comma, once any exponent is applied. The whole part keeps its sign.
func cutDecimal(cell string) (whole, fraction string, ok bool) {
	digits := strings.TrimPrefix(cell, "-")
	rest := strings.TrimLeft(digits, "0123456789")
	if len(rest) == len(digits) {
		return "", "", false
	}
	whole = cell[:len(cell)-len(rest)]
	if rest != "" && (rest[0] == '.' || rest[0] == ',') {
		decimals := rest[1:]
		rest = strings.TrimLeft(decimals, "0123456789")
		fraction = decimals[:len(decimals)-len(rest)]
	}
	if rest == "" {
		return whole, fraction, true
	}
	if rest[0] != 'e' && rest[0] != 'E' {
		return "", "", false
	}
	exponent, err := strconv.Atoi(rest[1:])
	if err != nil || exponent < 0 || exponent > 19 {
		return "", "", false
	}
	fraction += strings.Repeat("0", max(0, exponent-len(fraction)))
	return whole + fraction[:exponent], fraction[exponent:], true
}

// IsCount reports whether a cell is a number of the size that a time has: a count since 1970, or a date such as 20260131.
func IsCount(cell string) bool {
	whole, _, ok := cutDecimal(cell)
	if !ok {
		return false
	}
	_, isDate := parseCompact(whole)
	v, err := strconv.ParseInt(whole, 10, 64)
	return isDate || (err == nil && UnitOf(v) != "")
}

// IsRecentCount is IsCount for the years 2000 to 2049, which few other numbers pass for.
func IsRecentCount(cell string) bool {
	if !IsCount(cell) {
		return false
	}
	at, err := new(Times).Parse(cell)
	year := time.UnixMicro(at).UTC().Year()
	return errors.As(err, new(Ambiguity)) || (err == nil && year >= 2000 && year < 2050)
}

// IsCompactDay reports whether a cell is a date such as 20260131.
func IsCompactDay(cell string) bool {
	_, isDate := parseCompact(cell)
	return isDate && len(cell) == len("20260131")
}

// SerialTime returns what a spreadsheet's count of days since 1899-12-30 stands for, as a clock at Greenwich would show it.
// It is good to a millisecond.
func SerialTime(days float64) time.Time {
	const daysBefore1970 = 25569
	return time.UnixMilli(int64(math.Round((days - daysBefore1970) * 86400e3))).UTC()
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

// UnitOf returns the one unit in which a number falls between 1973 and 5138, or "".
func UnitOf(v int64) string {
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

// count reads a time that is a number, and adds clock to it.
func (t *Times) count(whole, fraction string, clock time.Duration) (int64, error) {
	v, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return 0, errTooLarge
	}
	if t.Unit == "" {
		if err := t.learnUnit(whole, v); err != nil {
			return 0, err
		}
	}
	if t.guessedUnit && UnitOf(v) != t.Unit {
		return 0, fmt.Errorf("has not the size of the times before it, which are in %s", t.Unit)
	}

	negative := whole[0] == '-'
	switch t.Unit {
	case compactDate:
		at, ok := parseCompact(whole)
		if !ok || strings.Trim(fraction, "0") != "" {
			return 0, errNoDate
		}
		return t.Local(at.Add(clock))
	case "excel":
		if v < 61 || v > 3e6 {
			return 0, errors.New("is not a spreadsheet's date")
		}
		part, _ := strconv.ParseFloat("0."+fraction, 64)
		return t.Local(SerialTime(float64(v) + part).Add(clock))
	case "ns":
		v = (v - (v%1000+1000)%1000) / 1000
	case "s":
		v, err = scaled(v, fraction, negative, 1e6)
	case "ms":
		v, err = scaled(v, fraction, negative, 1e3)
	}
	return v + clock.Microseconds(), err
}

// learnUnit sets Unit from a column's first number, whose whole part is v.
func (t *Times) learnUnit(whole string, v int64) error {
	_, isDate := parseCompact(whole)
	_, monthErr := time.Parse("200601", whole)
	isSerial := v >= 10_000 && v < 80_000
	switch {
	case isDate && len(whole) == 10:
		return Ambiguity("may be a date and an hour, or seconds since 1970; give --time-format=%Y%m%d%H or --time-unit=s")
	case isDate:
		t.Unit = compactDate
	case isSerial && t.Serials:
		t.Unit = "excel"
	case isSerial:
		return Ambiguity("is too small for a time since 1970; if it is a spreadsheet's count of days, give --time-unit=excel")
	case v >= 1000 && v < 2200:
		return Ambiguity("is too small for a time since 1970; if it is a year, give --time-format=%Y")
	case v >= 1000_00 && v < 2200_00 && monthErr == nil:
		return Ambiguity("is too small for a time since 1970; if it is a year and a month, give --time-format=%Y%m")
	case UnitOf(v) == "":
		return Ambiguity("is a number whose size does not show its unit; only if it counts from 1970, say so with --time-unit")
	default:
		t.Unit = UnitOf(v)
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
