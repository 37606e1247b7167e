package suite

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
)

// TryScript runs a script in which $token is the user's.
func (u User) TryScript(script string) (string, error) {
	return Text(u.Reader().Exec(u.Context(), strings.NewReader(script)))
}

// Exec returns the stack that a script leaves.
func (u User) Exec(script string) string {
	u.Helper()
	return u.must(u.TryScript(script))
}

// ExecFails requires a script to fail with those words.
func (u User) ExecFails(script, words string) {
	u.Helper()
	_, err := u.TryScript(script)
	Refused(u, err, http.StatusInternalServerError, words)
}

// ScriptsGolden replays the recorded scripts that read or write series.
func ScriptsGolden(t *testing.T, d *Target) {
	u := d.User(t, "weft")
	tokens := strings.NewReplacer("$READ_TOKEN", d.Token(t, "weft", "read"), "$WRITE_TOKEN", d.Token(t, "weft", "write,delete"))
	cases := slices.DeleteFunc(wstest.Cases(t), func(c wstest.Case) bool { return c.File != "warpscript-storage" })
	require.NotEmpty(t, cases)
	for _, c := range cases {
		stack, err := u.TryScript(tokens.Replace(c.Script))
		failure := ""
		if err != nil {
			failure = err.Error()
		}
		assert.Empty(t, c.Problem(stack, failure), c.Name)
	}
}

// ScriptsUnderTokens shows that a script reaches no further than its tokens do.
func ScriptsUnderTokens(t *testing.T, d *Target) {
	u, other := d.User(t, "scripted"), d.User(t, "scripted-other")
	u.Write("1// t{site=a} 1\n2// t{site=a} 2\n3// t{site=a} 3\n1// t{site=b} 4")
	narrow := u.With(d.Token(t, "scripted", "read,write,delete", "site", "a"))
	const values = " FETCH [] METASORT <% DROP VALUES %> LMAP"
	byName := func(labels string) string {
		return "{ 'token' $token 'gts' [ NEWGTS 't' RENAME { " + labels + " } RELABEL ] 'end' 9 'count' 1 }" + values
	}
	require.Equal(t, "[[[3,2,1],[4]]]", u.Exec("[ $token 't' {} 9 9 ]"+values))
	require.Equal(t, "[[[3]]]", u.Exec("{ 'token' $token 'selectors' [ 't{site=a}' '~.*{site~a}' ] 'end' 9 'count' 1 }"+values))
	require.Equal(t, "[[[4]]]", u.Exec(byName("'site' 'b'")))
	require.Equal(t, "[[[3,2,1]]]", narrow.Exec("[ $token 't' {} 9 9 ]"+values))
	require.Equal(t, "[[]]", narrow.Exec(byName("'site' 'b'")))
	require.Equal(t, "[[]]", other.Exec(byName("'site' 'b' '.app' 'scripted'")))
	require.Equal(t, "[[],0]", other.Exec("$token '~.*{.app=scripted}' NULL NULL 9 DELETE [ $token '~.*' { '.app' 'scripted' } ] FIND"))

	writer, reader := u.With(d.Token(t, "scripted", "write")), u.With(d.Token(t, "scripted", "read"))
	writer.ExecFails("[ $token 't' {} 9 9 ] FETCH", "lacks the read scope")
	writer.ExecFails("$token 't{}' NULL NULL NULL DELETE", "lacks the delete scope")
	reader.ExecFails("NEWGTS 'w' RENAME 1 NaN NaN NaN 1 ADDVALUE $token UPDATE", "lacks the write scope")
	u.ExecFails("$token 't{}' NULL NULL 1 DELETE", "it has deleted nothing")

	set := strings.Trim(u.Exec("[ $token 't' { 'site' 'a' } 2 2 NaN 1 h ] METASET"), "[]")
	require.NotContains(t, set, u.Token)
	require.Equal(t, "[[[2]]]", other.Exec("{ 'metaset' "+set+" 'start' 0 'end' 9 }"+values))
	other.ExecFails("{ 'metaset' "+set+" 'start' 0 'end' 9 'boundary' 1 } FETCH", "boundary")
	u.ExecFails("{ 'metaset' [ $token 't' {} NaN NaN NaN -1 ] METASET 'start' 0 'end' 9 } FETCH", "expired")

	narrow.Exec("NEWGTS 'a b%0A2// x{} 1' RENAME { 'site' 'b' 'k,=' '}' } RELABEL 1 48.0 -4.5 7 'it%27s%0A' ADDVALUE $token UPDATE")
	require.Equal(t, `[[7],["it's\n"],"a","}","a b\n2// x{} 1"]`,
		u.Exec("[ $token '~(?s)a.*|x' {} 9 9 ] FETCH LIST-> 1 == ASSERT 'g' STORE $g NAME $g LABELS 'k,=' GET $g LABELS 'site' GET $g VALUES $g ELEVATIONS"))
}

// Schedule writes a script that stores, five times a second, a point whose time is that of the run and whose value is that of its period.
// The returned function requires that there have been several runs, and no two for one period.
func Schedule(u User, dir string) (check func()) {
	script := fmt.Sprintf("NEWGTS 'runs' RENAME NOW NaN NaN NaN $runner.scheduledat ADDVALUE '%s' UPDATE", u.Token)
	require.NoError(u, os.MkdirAll(filepath.Join(dir, "test", "200"), 0o700))
	require.NoError(u, os.WriteFile(filepath.Join(dir, "new"), []byte(script), 0o600))
	require.NoError(u, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, "test", "200", "runs.mc2")))
	const runs = "[ $token 'runs' {} MAXLONG -100000 ] FETCH <% DROP VALUES %> LMAP FLATTEN "
	return func() {
		before := strings.Trim(u.Exec(runs+"SIZE"), "[]")
		for deadline := time.Now().Add(2 * time.Minute); u.Exec(runs+"SIZE "+before+" 4 + >=") != "[true]"; time.Sleep(100 * time.Millisecond) {
			require.True(u, time.Now().Before(deadline), "the script does not run")
		}
		require.Equal(u, "[[0],0]", u.Exec(runs+"'all' STORE $all SIZE $all UNIQUE SIZE - $all <% DROP 200 % %> LMAP UNIQUE"))
	}
}
