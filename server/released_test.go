package server_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/server"
)

var newFixture = flag.String("new-fixture", "", "write testdata/NAME, for a format that is being released; never replace one")

// answers returns all that a fixture's app can read.
func answers(u suite.User) string {
	text := suite.Export(u, u.Target, "app") + u.TSDB(suite.Query("sum:m")+"&global_annotations", "")
	for _, endpoint := range []string{"erasures/chain", "blocks", "retention", "limits"} {
		more, err := u.Call(http.MethodGet, endpoint, "")
		require.NoError(u, err)
		text += more
	}
	return text
}

// TestWriteFixture leaves a directory as a crash would: with cells of every kind and coding, and records that only the log has.
func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("-new-fixture runs this")
	}
	l := suite.Standalone(t, suite.LazyStore()...)
	u, r := l.User(t, "app"), gtstest.Rand(1)
	write := func(from int64) {
		var lines []byte
		for i := from; i < from+150; i++ {
			lines = new(gtstest.Point(r, i*1e9)).AppendLine(lines, []byte("any{k=é}{a=b}"))
			lines = fmt.Appendf(lines, "%d// m{k=v} %d\n%[1]d// gauge{k=v} %.2[3]f\n", i*1e6, 50*i+r.Int64N(40), 20+r.NormFloat64())
		}
		u.Write(string(lines))
	}
	write(0)
	u.Write("1// erased{} 1")
	u.TSDB("POST /api/annotation", `{"startTime":10,"description":"note"}`)
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}", Ref: "ref", Block: true}))
	write(100)
	call(t, u, http.MethodPost, "retention", `{"keep":"200y","selector":"gauge{}"}`)
	call(t, u, http.MethodPost, "limits", `{"app":"app","series":1000}`)
	u.Compact()
	write(200)
	u.Delete("m{}", gts.Span{First: 20e6, Last: 30e6})
	u.Delete("any{}", gts.Span{First: 0, Last: 5e9})

	dir := filepath.Join("testdata", *newFixture)
	require.NoError(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(l.Config.Dir)))
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "data", "reserve")))
	for name, content := range map[string]string{"token": u.Token, "backup": string(u.Backup()), "answers": answers(u)} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
}

func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	t.Parallel()
	dirs, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		read := func(name string) string {
			content, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			return string(content)
		}
		l := suite.NewLocal(t)
		require.NoError(t, os.CopyFS(l.Config.Dir, os.DirFS(filepath.Join(dir, "data"))))
		require.NoError(t, l.Start())
		u := l.User(t, "app").With(read("token"))
		suite.SameLines(t, read("answers"), answers(u), dir)
		var status contract.Status
		require.NoError(t, u.Reader().JSON(t.Context(), "status", nil, &status))
		require.EqualValues(t, format.Latest, status.Format, dir)
		u.Compact()
		u.Sound()
		suite.SameLines(t, read("answers"), answers(u), dir+", compacted")

		var recorded format.Number
		l.Prepare = func(s *server.Server) {
			s.Wrap = func(d *deploy.Deployment) { recorded, _ = d.RecordedFormat(t.Context()) }
		}
		l.Restart()
		require.Equal(t, format.Latest, recorded, dir)
		u = l.User(t, "app").With(read("token"))
		u.Sound()
		suite.SameLines(t, read("answers"), answers(u), dir+", restarted")

		restored := sibling(t, l).User(t, "app")
		restored.Restore([]byte(read("backup")))
		require.True(t, strings.HasPrefix(read("answers"), suite.Export(t, restored.Target, "app")+`[{"metric":"m"`), dir+", restored")
	}
}
