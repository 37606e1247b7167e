package suite

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// IdleSeries checks that a read of a short time answers as if it had looked at every series, though it passes over the idle ones.
func IdleSeries(t *testing.T, d *Target) {
	const (
		start = 1_600_000_000_000_000
		weeks = 9
		now   = start + 4*week
	)
	u := d.User(t, "idle")
	for n := range int64(weeks) {
		u.Write(fmt.Sprintf("%d// c{week=%d} %d\n", start+n*week, n, n))
	}
	u.Write(fmt.Sprintf("%d// c{week=0} 100\n", now)) // long after it was last announced
	around := Range(gts.Span{First: now - 1, Last: now + 1})

	perRequest := regexp.MustCompile(`"i":"-?\d+"`)
	fetch := func(params []string) string { return perRequest.ReplaceAllString(u.Fetch("c{}", params...), "") }
	for _, format := range []string{"text", "json", "tsv", "arrow", "pack"} {
		params := append([]string{"format", format}, around...)
		paged := append([]string{"gcount", "100"}, params...) // which looks at every series
		require.Equal(t, fetch(paged), fetch(params), format)
	}
	points := func(params ...string) int { return strings.Count(u.Fetch("c{}", append(params, around...)...), "\n") }
	require.Equal(t, 2, points())
	require.Equal(t, 2, points("format", "wrapper", "gcount", "100"))
	require.Equal(t, 6, points("boundary.pre", "1"))
	require.Equal(t, 6, points("boundary.post", "1"))

	fetched := func(params string) string {
		return u.Exec(fmt.Sprintf("{ 'token' '%s' 'selector' 'c{}' 'end' %d 'timespan' 2 %s } FETCH SIZE", u.Token, now, params))
	}
	require.Equal(t, "[2]", fetched(""))
	require.Equal(t, "[9]", fetched("'keepempty' true"))
	require.Equal(t, "[8]", fetched("'keepempty' false 'boundary' 1 'gskip' 1"))
	require.Equal(t, "[9]", fetched("'boundary' 1"))

	seconds := now / 1_000_000
	require.Contains(t, u.TSDB(fmt.Sprintf("GET /api/query?start=%d&end=%d&m=sum:c", seconds-1, seconds+1), ""), fmt.Sprintf(`{"%d":104}`, seconds))
	require.Equal(t, weeks, strings.Count(u.Find("c{}"), "\n"))
}
