package suite

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// EagerRetention returns flags for a Store, and for an Ingress, under which retention acts within a second.
func EagerRetention() (store, ingress []string) {
	return []string{"--retention-interval=100ms", "--retention-idle=1s"}, []string{"--activity-window=0"}
}

// Retention checks rules, their dry run, and the unlisting of what they leave empty. It needs EagerRetention.
func Retention(t *testing.T, d *Target) {
	u, other := d.User(t, "kept"), d.User(t, "ruleless")
	var lines strings.Builder
	for _, series := range []string{"app{}", "short{}", "long{}"} {
		for _, days := range []int{1, 20, 50, 200} {
			fmt.Fprintf(&lines, "%d// %s %d\n", time.Now().AddDate(0, 0, -days).UnixMicro(), series, days)
		}
	}
	lines.WriteString("1// old{} 1\n")
	u.Write(lines.String())
	other.Write(lines.String())
	left := func(u User, class string) int { return strings.Count(u.Fetch(class+"{}"), "\n") }
	set := func(body string) string { return u.must(u.Call(http.MethodPost, "retention", body)) }

	require.JSONEq(t, `{"rules":[{"keep":"30d"}],"series":4,"points":7}`, set(`{"keep":"30d","dryRun":true}`))
	require.Equal(t, "[]\n", u.must(u.Call(http.MethodGet, "retention", "")))
	for body, phrase := range map[string]string{`{"keep":"3m"}`: "m is minutes", `{}`: "'keep' is ''", `{"keep":"1d","selectr":"a{}"}`: "unknown field", `{"keep":"1d","selector":"a"}`: "Invalid selector"} {
		_, err := u.Call(http.MethodPost, "retention", body)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
	set(`{"keep":"100d","selector":"long{}"}`)
	set(`{"keep":"10d","selector":"~short|long{}"}`)
	set(`{"keep":"30d"}`)
	Eventually(t, func() bool {
		return left(u, "app") == 2 && left(u, "short") == 1 && left(u, "long") == 3 && u.Find("old{}") == ""
	})
	require.Equal(t, 3, strings.Count(u.Find("~.*{}"), "\n"))
	require.Equal(t, 13, left(other, "~.*"))

	set(`{"keep":"forever"}`)
	require.JSONEq(t, `[{"selector":"long{}","keep":"100d"},{"selector":"~short|long{}","keep":"10d"}]`, u.must(u.Call(http.MethodGet, "retention", "")))
	u.Write("1// old{} 2\n1// short{} 2")
	Eventually(t, func() bool { return left(u, "short") == 1 })
	require.Equal(t, "1// old{.app=kept} 2\n", u.Fetch("old{}"))
}

// Fill writes series of every kind to two apps: in the table and in heads, with attributes, overwritten, partly deleted and empty.
func Fill(t *testing.T, d *Target) {
	r := gtstest.Rand(7)
	for round, app := range []string{"first", "second", "first"} {
		u := d.User(t, app)
		var body []byte
		for i := range 30_000 {
			p := gtstest.Point(r, r.Int64N(40_000)*week/10_000-week)
			body = p.AppendLine(body, fmt.Appendf(nil, "c%d{n=%d}{round=%d}", i%3, i%7*(i%5), round))
		}
		u.Write(string(body) + "1// empty{} 1")
		u.Delete("~c1|empty{}", gts.Span{First: 0, Last: week})
		u.Delete("c2{n=0}", gts.AllTime())
		if round == 0 {
			u.Compact()
		}
	}
}

// Export returns all that some apps hold, in an order that does not depend on the key ring.
func Export(tb testing.TB, d *Target, apps ...string) string {
	var lines []string
	for _, app := range apps {
		u := d.User(tb, app)
		lines = slices.AppendSeq(lines, strings.Lines(u.Find("~.*{}", "showattr", "true")+u.Fetch("~.*{}", "format", "fulltext")))
	}
	require.NotEmpty(tb, lines)
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// Backup returns a backup.
func (u User) Backup() []byte { return []byte(u.must(u.Call(http.MethodGet, "backup", ""))) }

// Restore restores one, without asking for a ledger.
func (u User) Restore(file []byte) contract.RestoreOutcome {
	u.Helper()
	outcome, err := u.Reader().RestoreWithoutLedger(u.Context(), bytes.NewReader(file))
	require.NoError(u, err)
	return outcome
}

// Fsck returns the summary, and the problems with what was done about them.
func (u User) Fsck(options contract.FsckOptions) (summary contract.FsckSummary, problems string) {
	u.Helper()
	summary, err := u.Reader().Fsck(u.Context(), options, func(e contract.FsckEvent) {
		if e.Problem != "" {
			problems += e.Problem + " -> " + e.Repaired + "\n"
		}
	})
	require.NoError(u, err)
	return summary, problems
}

// Sound requires fsck to find no problem.
func (u User) Sound() {
	u.Helper()
	_, problems := u.Fsck(contract.FsckOptions{})
	require.Empty(u, problems)
}
