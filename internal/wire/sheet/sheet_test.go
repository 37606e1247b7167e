package sheet

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfTimes(t *testing.T) {
	for want, cells := range map[string]string{
		"2026-01-31T13:05:00Z": "2026-01-31 13:05|2026-01-31T14:05:00+01:00|2026-01-31T08:05-0500|2026/1/31 1:05 PM|" +
			"31.01.2026 13:05:00|1/31/26 13:05|20260131:1305|20260131_130500|1.7698647E+09|1.7698647e12|1/31/2026, 1:05:00\u202fp.m.|" +
			"31-Jan-26 13:05|January 31st, 2026 at 1:05pm|Sat, 31 Jan 2026 13:05:00 GMT|" +
			"Sat Jan 31 13:05:00 UTC 2026|Sat Jan 31 13:05:00 2026|20260131T130500Z|202601311305|" +
			"2026-01-31 14:05:00 +0100 CET|2026-01-31 18:35:00 UTC+5:30|13:05 31/01/2026|" +
			"1769864700|1769864700000|1769864700000000|1769864700000000999|2026年1月31日 13:05",
		"2026-01-31T00:00:00Z":        "2026-01-31|20260131|31 January 2026|2026-01-30 24:00|1/31/2026 12:00 AM",
		"2026-01-31T13:05:00.123456Z": "2026-01-31T13:05:00.123456789Z|31.1.2026 13:05:00,123456|1769864700.123456",
		"": "|x|12:00|2026-02-30|2026-01-31 25:00|31/31/2026|2026-01-31 13:05 soon after|" +
			"1.7E+99|12|2026|2026-01-31 13:05 CET|2026013113|1.2.3",
	} {
		for cell := range strings.SplitSeq(cells, "|") {
			var times Times
			got, err := times.Parse(cell)
			assert.Empty(t, times.Doubt, cell)
			if want == "" {
				assert.Error(t, err, cell)
			} else if assert.NoError(t, err, cell) {
				assert.Equal(t, want, string(AppendTime(nil, got)), cell)
			}
		}
	}
}

func TestADateThatCanBeReadInSeveralWays(t *testing.T) {
	for cell, want := range map[string]string{
		"03.04.2026": "dmy for 2026-04-03, or --date-order=mdy for 2026-03-04",
		"03-04-2026": "dmy for 2026-04-03, or --date-order=mdy for 2026-03-04",
		"31/01/26":   "dmy for 2026-01-31, or --date-order=ymd for 2031-01-26",
		"26-01-31":   "dmy for 2031-01-26, or --date-order=ymd for 2026-01-31",
		"01/02/03":   "dmy for 2003-02-01, or --date-order=mdy for 2003-01-02, or --date-order=ymd for 2001-02-03",
	} {
		var times Times
		_, err := times.Parse(cell)
		require.NoError(t, err)
		require.Equal(t, cell, times.Doubt)
		assert.Regexp(t, "give --date-order="+want+"$", times.Question())
	}
}

func TestZonesInHeaders(t *testing.T) {
	for header, want := range map[string]string{
		"Date Time, GMT+02:00": "+02:00", "time (UTC-5)": "-05:00", "ts_utc+0530": "+05:30", "Time (+01:00)": "+01:00", "timestampUtc": "UTC",
		"Date/Time (Europe/Paris)": "Europe/Paris", "Date/Time": "", "local time": "",
	} {
		zone, err := ZoneIn(header)
		require.NoError(t, err)
		if want == "" {
			assert.Nil(t, zone, header)
		} else {
			assert.Equal(t, want, zone.String(), header)
		}
	}
	_, err := ZoneIn("Time (EDT)")
	require.ErrorContains(t, err, "--zone=-04:00")
}

func TestWhenClocksChange(t *testing.T) {
	paris, err := ParseZone("Europe/Paris")
	require.NoError(t, err)
	for twice, want := range map[string]string{
		"first": "00:00 00:30 00:00 00:30 ", "second": "01:00 01:30 01:00 01:30 ", "order": "00:00 00:30 01:00 01:30 ",
	} {
		times, got := Times{Zone: paris, Twice: twice}, ""
		for _, clock := range []string{"02:00", "02:30", "02:00", "02:30"} {
			at, err := times.Parse("2026-10-25 " + clock)
			require.NoError(t, err)
			got += time.UnixMicro(at).UTC().Format("15:04 ")
		}
		require.Equal(t, want, got)
	}
	times := Times{Zone: paris}
	_, err = times.Parse("2026-03-29 02:30")
	require.ErrorContains(t, err, "does not occur")
	at, err := times.Parse("2026-10-25 02:30 CET")
	require.NoError(t, err)
	require.Equal(t, "2026-10-25T01:30:00Z", string(AppendTime(nil, at)))
}

func TestSpellingsOfNumbers(t *testing.T) {
	for want, cells := range map[string]string{
		"-1234.5": "-1234.5|-1234,5|-1,234.5|-1.234,5|−1\u00a0234,5|(1'234.50)|1234.5-|-1,2345E+03",
		"1234567": "+1234567|1,234,567|1.234.567|12,34,567|１２３４５６７",
		"0.125":   ".125|0,125",
		"":        "|-|.|e|1,23,4|1.2.3|1_0|0x10|1e|1.5_0|--1|9223372036854775808|1e999|5%",
	} {
		for cell := range strings.SplitSeq(cells, "|") {
			var n Numbers
			if got, err := n.Parse(cell); want == "" {
				assert.Error(t, err, cell)
			} else if assert.NoError(t, err, cell) {
				assert.Equal(t, want, string(got.AppendText(nil)), cell)
				assert.Empty(t, n.Doubt)
			}
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"", "'=1", "1.234,5", "31 Jan 2026 1:05 pm +01", "2026-01-31T13:05:00.5Z", "-1769864700.5", "$5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		_, _ = (&Times{Zone: time.UTC, Serials: true}).Parse(cell)
		Shape(cell)
		CutUnit(cell)
		_, _ = StatedZone(cell)
		SubjectOf(cell)
		OrderIn(cell)
		IsRecentCount(cell)
		require.Equal(t, cell, UnguardName(GuardName(cell)))
		require.Equal(t, cell, UnguardValue(GuardValue(cell)))
		require.NotRegexp(t, `^[=+@\t\r-]`, GuardValue(cell))
	})
}
