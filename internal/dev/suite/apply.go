package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// AppliedMacros checks that /apply gives a macro the series of its body, and answers with what that leaves.
func AppliedMacros(t *testing.T, d *Target) {
	u := d.User(t, "apply")
	apply := func(macro, format, lines string) (string, error) {
		path := "/api/v0/apply?" + Params("macro", macro, "format", format, "showattr", "").Encode()
		return Text(u.Reader().Do(u.Context(), http.MethodPost, path, "text/plain", strings.NewReader(lines)))
	}
	const exact = "2/45.0:-90.0/7 a{.app=apply,x=1}{u=c} NaN(7ff8000000000123)\n=1// -0.0\n1// b{.app=apply}{} b64:AP8\n=2// 'text'\n"
	require.Equal(t, exact, u.must(apply("NOOP", "exact", exact)))
	require.Equal(t, "1// sum{.app=apply}{} 3\n=2// 4\n",
		u.must(apply("[ SWAP [] reducer.sum ] REDUCE 'sum' RENAME SORT", "exact", "1// a{x=1,y=1} 1\n1// a{x=2} 2\n2// a{y=1,x=1} 4")))
	require.JSONEq(t, "[]", u.must(apply("NOOP", "json", "")))
	require.Empty(t, u.Find("~.*{}"))

	for phrase, request := range map[string][2]string{
		"'macro' is missing":           {"", "1// a{} 1"},
		"Line 2, '2// a{} oops'":       {"NOOP", "1// a{} 1\n2// a{} oops"},
		"needs a series":               {"NOOP", "=1// 1"},
		"must leave series":            {"SIZE", "1// a{} 1"},
		"no type for its native histo": {"NOOP", "1// a{} H:count=1;positive=0(1)"},
	} {
		_, err := apply(request[0], "text", request[1])
		Refused(t, err, http.StatusBadRequest, phrase)
	}
}
