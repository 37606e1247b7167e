package gts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestTimesAndDurations(t *testing.T) {
	check := func(parse func(string) (int64, error), good map[string]int64, bad ...string) {
		for text, want := range good {
			got, err := parse(text)
			assert.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
		for _, text := range bad {
			_, err := parse(text)
			assert.Error(t, err, text)
		}
	}
	check(gts.ParseTime, map[string]int64{
		"-5": -5, "1970-01-01T00:00:01.000002Z": 1_000_002, "1970-01-01T01:01+01:00": 60e6, "1969-12-31T23:00:00-01": 0,
	},
		"", "1970-01-01", "1970-01-01T00:00:00", "9223372036854775808")
	check(gts.ParseDuration, map[string]int64{"7": 7, "PT0.5S": 500_000, "P1DT2H": 26 * 3600e6, "-pt1m": -60e6, "P1W": 7 * 86400e6},
		"", "P", "PT", "P1M", "P1Y", "P999999999999D", "1h")
}

func FuzzTimesAndDurations(f *testing.F) {
	f.Add("2026-01-31T12:00:00.5+02:00")
	f.Add("P1W2DT3H4M5.6S")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (int64, error){gts.ParseTime, gts.ParseDuration} {
			if v, err := parse(text); err == nil {
				again, err := parse(fmt.Sprint(v))
				require.NoError(t, err)
				require.Equal(t, v, again)
			}
		}
	})
}
