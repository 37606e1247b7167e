package suite

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/arrow"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// Splits returns the lines of /splits.
func (u User) Splits(selector string, params ...string) []string {
	u.Helper()
	return slices.Collect(strings.Lines(u.must(u.Try("splits", selector, params...))))
}

// TrySplits posts splits to /sfetch as curl would, as if they were a form. The format is fulltext unless params say otherwise.
func (u User) TrySplits(splits []string, params ...string) (string, error) {
	path := "/api/v0/sfetch?" + Params(append([]string{"format", "fulltext"}, params...)...).Encode()
	return Text(u.Reader().Do(u.Context(), http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(strings.Join(splits, ""))))
}

// ParallelReads checks that splits are even, and that together they hold what one fetch does.
func ParallelReads(t *testing.T, d *Target) {
	u := d.User(t, "splits")
	nobody := u.With("")
	write := func(from, to int) {
		var lines []byte
		for i := from; i < to; i++ {
			lines = fmt.Appendf(lines, "%d// long{} %d\n%[1]d// short{n=%[3]d} %[2]d.5\n", int64(i)*100_000_000, i, i%60)
		}
		u.Write(string(lines))
	}
	write(0, 9000)
	u.Compact()
	write(9000, 12_000)
	const all = "~.*{}"

	splits := u.Splits(all+" long{}", "start", "0", "points", "4000")
	var got []string
	var sizes []int
	for _, line := range splits {
		require.Regexp(t, `^\S+ (standalone|[0-9a-f]{32}) [\w-]+\n$`, line)
		part := sortedLines(nobody.must(nobody.TrySplits([]string{line})))
		got, sizes = append(got, part...), append(sizes, len(part))
	}
	slices.Sort(got)
	require.True(t, slices.Equal(sortedLines(u.Fetch(all, "format", "fulltext")), got))
	require.Greater(t, slices.Min(sizes), 2500, sizes)
	require.Less(t, slices.Max(sizes), 5000, sizes)
	require.Equal(t, sortedLines(u.Fetch(all, "format", "fulltext", "start", "50", "end", "400000000000")),
		sortedLines(u.must(u.TrySplits(u.Splits(all, "end", "400000000000", "parts", "5"), "start", "50"))))

	_, err := u.TrySplits(splits, "count", "1")
	Refused(t, err, http.StatusBadRequest, "with 'whole'")
	_, err = u.TrySplits(u.Splits("long{}", "start", "5", "whole", ""), "boundary.pre", "1")
	Refused(t, err, http.StatusBadRequest, "without 'start'")
	whole := u.Splits(all, "points", "4000")
	require.Equal(t, sortedLines(u.Fetch(all, "format", "fulltext", "count", "2")), sortedLines(u.must(u.TrySplits(whole, "count", "2"))))
	require.True(t, strings.HasSuffix(u.must(u.TrySplits(whole, "format", "arrow")), arrow.End))

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.Readers[0]+"/api/v0/sfetch", strings.NewReader(strings.Fields(u.Splits("long{}")[0])[2]))
	require.NoError(t, err)
	request.Header = http.Header{"X-Warp10-Now": {"300000000"}, "X-Warp10-Timespan": {"100000001"}, "X-Warp10-Preboundary": {"1"}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // Text does
	require.NoError(t, err)
	_, wrappers := exportedLines(t, u.must(Text(response.Body, nil)))
	w, err := wrapper.Parse(wrappers[0], wrapper.Limit(1<<20))
	require.NoError(t, err)
	var points gts.Points
	require.NoError(t, w.Points(&points, wrapper.Limit(1<<20)))
	require.Equal(t, []uint64{3, 2, 1}, points.Values)
}

// SplitsUnderTokens checks that a split reaches no further, and lasts no longer, than its token.
func SplitsUnderTokens(t *testing.T, d *Target) {
	u := d.User(t, "split-tokens")
	u.Write("1// t{site=a} 1\n1// t{site=b} 2\n1// gone{site=a} 3")
	narrow := u.With(d.Token(t, "split-tokens", "read", "site", "a"))
	splits := narrow.Splits("~.*{}")
	u.Delete("gone{}", gts.AllTime())
	u.Write("2// t{site=a} 4")
	require.Equal(t, "2// t{.app=split-tokens,site=a} 4\n=1// 1\n", u.must(u.TrySplits(splits, "format", "text")))
	require.Empty(t, d.User(t, "split-other").Splits("~.*{}"))

	_, err := u.With(d.Token(t, "split-tokens", "write")).Try("splits", "t{}")
	Refused(t, err, http.StatusForbidden, "lacks the read scope")
	_, err = u.TrySplits(append(slices.Clone(splits), splits[0][:len(splits[0])-9]))
	Refused(t, err, http.StatusForbidden, fmt.Sprintf("line %d: the split is altered", len(splits)+1))
	_, err = u.TrySplits([]string{u.Token})
	Refused(t, err, http.StatusForbidden, "the split is altered")
	_, err = u.TrySplits(u.Splits("t{}", "ttl", "1"))
	Refused(t, err, http.StatusForbidden, "expired")
	_, err = u.TrySplits(nil)
	Refused(t, err, http.StatusBadRequest, "no split")
	for _, params := range [][]string{{"points", "999"}, {"parts", "0"}, {"ttl", "P31D"}, {"start", "2", "end", "1"}} {
		_, err = u.Try("splits", "t{}", params...)
		Refused(t, err, http.StatusBadRequest, "'"+params[0]+"'")
	}
	require.NoError(t, u.Reader().JSON(t.Context(), "tokens/revoke", map[string]string{"token": narrow.Token}, new(any)))
	_, err = u.TrySplits(splits)
	Refused(t, err, http.StatusForbidden, "revoked")
}

// SplitsThroughMacros checks what a macro is given, and what it may leave.
func SplitsThroughMacros(t *testing.T, d *Target) {
	u := d.User(t, "m")
	u.Write("1// n{k=a} 1\n=2// 2\n1// n{k=b} 5\n1// mixed{} 1\n=2// 2.5\n=3// hex:ff")
	numbers, mixed := u.Splits("n{}"), u.Splits("mixed{}")
	const doubled = "[ SWAP 2 mapper.mul 0 0 0 ] MAP 'twice' RENAME"
	for _, macro := range []string{doubled, "<% " + doubled + " %>"} {
		require.Equal(t, []string{"1// twice{.app=m,k=a} 2\n", "1// twice{.app=m,k=b} 10\n", "2// twice{.app=m,k=a} 4\n"}, sortedLines(u.must(u.TrySplits(numbers, "macro", macro))))
	}
	require.Equal(t, "[]", u.must(u.TrySplits(numbers, "macro", "DROP", "format", "json")))
	require.Equal(t, strings.Repeat(u.Fetch("mixed{}"), 2), u.must(u.TrySplits(mixed, "macro", "DUP", "format", "text")))
	for macro, phrase := range map[string]string{"42": "left a LONG", "NOSUCH": "failed on mixed{", "[] DUP DUP +!": "failed on mixed{"} {
		_, err := u.TrySplits(mixed, "macro", macro)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
}
