package gts

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"time"
)

// ParseTime reads microseconds since 1970, or an ISO 8601 date and time with a zone.
func ParseTime(text string) (int64, error) {
	if t, err := strconv.ParseInt(text, 10, 64); err == nil {
		return t, nil
	}
	for _, clock := range [...]string{"15:04:05", "15:04"} {
		for _, zone := range [...]string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse("2006-01-02T"+clock+zone, text); err == nil {
				return t.UnixMicro(), nil
			}
		}
	}
	return 0, errors.New("want microseconds since 1970, or a date with a time and a zone such as 2026-01-31T12:00:00Z")
}

var isoDuration = regexp.MustCompile(`^(?i)(-)?P(?:(-?\d{1,19})W)?(?:(-?\d{1,19})D)?` +
	`(?:T(?:(-?\d{1,19})H)?(?:(-?\d{1,19})M)?(?:(-?\d{1,19}(?:\.\d{1,9})?)S)?)?$`)

// ParseDuration reads microseconds, or an ISO 8601 duration without months or years, such as P1DT2.5S.
func ParseDuration(text string) (int64, error) {
	if d, err := strconv.ParseInt(text, 10, 64); err == nil {
		return d, nil
	}
	if d, ok := parseISODuration(text); ok {
		return d, nil
	}
	return 0, errors.New("want microseconds, or an ISO duration without months or years such as P1DT2H")
}

// parseISODuration reports false for a text that is none, has no part, or is too long for 64 bits of microseconds.
func parseISODuration(text string) (int64, bool) {
	groups := isoDuration.FindStringSubmatch(text)
	if groups == nil {
		return 0, false
	}
	sign, parts := groups[1], groups[2:]
	var sum big.Rat
	hasPart := false
	for i, seconds := range [...]int64{7 * 86400, 86400, 3600, 60, 1} {
		if part, ok := new(big.Rat).SetString(parts[i]); ok {
			sum.Add(&sum, part.Mul(part, big.NewRat(seconds*1e6, 1)))
			hasPart = true
		}
	}
	if sign != "" {
		sum.Neg(&sum)
	}
	micros := new(big.Int).Quo(sum.Num(), sum.Denom())
	return micros.Int64(), hasPart && micros.IsInt64()
}
