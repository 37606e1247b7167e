package suite

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// Follow returns, as full text, a reply of /follow, and its headers. An empty position asks for the present one.
func (u User) Follow(selector, after string, params ...string) (string, http.Header) {
	u.Helper()
	values := Params(append([]string{"selector", selector, "format", "fulltext"}, params...)...)
	if after != "" {
		values.Set("after", after)
	}
	address := u.Readers[rand.IntN(len(u.Readers))] + "/api/v0/follow?" + values.Encode()
	request, err := http.NewRequestWithContext(u.Context(), http.MethodGet, address, nil)
	require.NoError(u, err)
	request.Header.Set("X-Warp10-Token", u.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(u, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(u, err)
	require.Equal(u, http.StatusOK, response.StatusCode, "%s", body)
	return string(body), response.Header
}

// Following checks that /follow gives what was written after a position and is still stored, from the log and without it.
// The Stores must not flush by themselves meanwhile.
func Following(t *testing.T, d *Target) {
	const selector, position = "~t.*{site=a}", "X-Weft-Position"
	u := d.User(t, "follow")
	u.Write("500// t.old{site=a} 0\n100// t{site=a} 0")
	u.Compact()
	text, header := u.Follow(selector, "")
	require.Empty(t, text)
	start := header.Get(position)

	u.Write("900// t{site=a} 9\n=-5// 'late'\n=700// 7\n=800// 1\n1// t{site=b} 1\n1// other{site=a} 1\n1// t.gone{site=a} 1")
	u.Write("800// t{site=a} 8")
	d.User(t, "neighbour").Write("1// t{site=a} 1")
	u.Delete("t{site=a}", gts.Span{First: 700, Last: 700})
	u.Delete("t.gone{}", gts.AllTime())
	u.Write("2// t.gone{site=a} 2")
	const ofT = "-5// t{.app=follow,site=a} 'late'\n800// t{.app=follow,site=a} 8\n900// t{.app=follow,site=a} 9\n"
	written := sortedLines(ofT + "2// t.gone{.app=follow,site=a} 2\n")

	text, header = u.Follow(selector, start)
	require.Equal(t, written, sortedLines(text))
	require.Contains(t, text, ofT, "a series' points come oldest first")
	require.Equal(t, "false", header.Get("X-Weft-Repeats"))
	text, _ = u.Follow(selector, header.Get(position))
	require.Empty(t, text)
	text, _ = u.With(d.Token(t, "follow", "read", "site", "b")).Follow("~.*{}", start)
	require.Equal(t, "1// t{.app=follow,site=b} 1\n", text)

	inParts := func() (all string) {
		for part := range 6 {
			text, _ := u.Follow(selector, start, "part", fmt.Sprint(part), "parts", "6")
			all += text
		}
		return all
	}
	require.Equal(t, written, sortedLines(inParts()))

	// Once the log is trimmed, the points come from cells and heads, with older ones that lie between them.
	u.Write("1// other{site=a} 2") // Kafka keeps the last record of a partition
	u.Compact()
	u.Write("3// t.head{site=a} 3")
	written = append(written, sortedLines("3// t.head{.app=follow,site=a} 3\n")...)
	text, header = u.Follow(selector, start)
	require.Equal(t, "true", header.Get("X-Weft-Repeats"))
	require.ElementsMatch(t, append(written, sortedLines("100// t{.app=follow,site=a} 0\n")...), sortedLines(text))
	require.Subset(t, sortedLines(inParts()), written)
	u.Write("4// t.head{site=a} 4")
	text, _ = u.Follow(selector, header.Get(position))
	require.Equal(t, "4// t.head{.app=follow,site=a} 4\n", text)

	for phrase, params := range map[string][]string{
		"'after' is altered": {"after", strings.Fields(u.Splits(selector)[0])[2]},
		"less than 'parts'":  {"part", "2", "parts", "2"},
		"CSV":                {"format", "csv"},
	} {
		_, err := u.Try("follow", selector, params...)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
	_, err := u.Try("follow", "t{site=a} other{site=a}")
	Refused(t, err, http.StatusBadRequest, "must be one selector")
	_, err = u.With(d.Token(t, "follow", "write")).Try("follow", selector, "after", start)
	Refused(t, err, http.StatusForbidden, "")
}
