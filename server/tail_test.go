package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/suite"
	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/erasure"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/log"
)

// snapshot copies a folder, and returns a function that puts the copy back in its place.
func snapshot(t *testing.T, dir string) (putBack func()) {
	kept := t.TempDir()
	require.NoError(t, os.CopyFS(kept, os.DirFS(dir)))
	return func() {
		require.NoError(t, os.RemoveAll(dir))
		require.NoError(t, os.CopyFS(dir, os.DirFS(kept)))
	}
}

func TestAnOlderCopyOfTheLogStopsTheServerUntilItIsRecovered(t *testing.T) {
	for name, committed := range map[string]bool{"behind the checkpoint": true, "behind cells alone": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var d *deploy.Deployment
			l := wrapped(t, func(opened *deploy.Deployment) { d = opened }, "--flush-size=1", "--commit-interval=1h", "--checkpoint-interval=1h")
			u := l.User(t, "app")
			u.Write("1// c{} 1")
			l.Restart()
			putLogBack := snapshot(t, filepath.Join(l.Config.Dir, "log"))
			for _, line := range []string{"2// c{} 2", "3// c{} 3", "4// c{} 4", "5// c{} 5"} {
				u.Write(line)
			}
			u.Fetch("c{}")
			require.NoError(t, d.Table.Sync(t.Context()))
			putTableBack := snapshot(t, filepath.Join(l.Config.Dir, "table")) // as kill -9 would leave it
			require.NoError(t, l.Stop())
			putLogBack()
			if !committed {
				putTableBack()
			}

			for range 2 {
				require.ErrorContains(t, l.Start(), "lost its tail")
			}
			require.Contains(t, rebuild(t, l, 0).Lost, log.Data)
			u.Write("5// c{} 50")
			u.Purged(u.Erase(erasure.Request{Selector: "c{}", Start: new(erasure.Time(2)), End: new(erasure.Time(4))}))
			require.Equal(t, "5// c{.app=app} 50\n=1// 1\n", u.Fetch("c{}"))
		})
	}
}

func TestADamagedLastControlRecordIsPutBackFromTheTable(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	revoked := l.Token(t, "app", "read")
	call(t, u, http.MethodPost, "tokens/revoke", `{"token":"`+revoked+`"}`)
	putBack := snapshot(t, l.Config.Dir) // as kill -9 would leave it
	require.NoError(t, l.Stop())
	putBack()

	path := filepath.Join(l.Config.Dir, "log", "control-0000000001.log")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[len(data)-5] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o600))
	require.NoError(t, l.Start())
	_, err = u.With(revoked).Try("find", "c{}")
	suite.Refused(t, err, http.StatusForbidden, "revoked")
}

func TestAnErasureDoesNotTrustOffsets(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened })
	u := l.User(t, "app")
	u.Write("1// c{} 1")

	// A cell of a lost tail, of which nothing else tells.
	var points gts.Points
	points.Append(&gts.Point{Time: 2})
	batch := cells.Batch{Table: d.Table, Layout: d.Layout}
	header := cells.Header{ID: d.Ring.ID(&gts.Series{App: "app", Class: "c"}), Version: d.Layout.Delta(1000)}
	require.NoError(t, batch.AddPoints(t.Context(), header, points, nil))
	require.NoError(t, batch.Write(t.Context()))

	request := erasure.Request{Selector: "c{}", End: new(erasure.Time(5))}
	_, err := u.Writer().Erase(t.Context(), request)
	suite.Refused(t, err, http.StatusServiceUnavailable, "lost its tail")
	require.NoError(t, l.Stop())
	require.ErrorContains(t, l.Start(), "lost its tail")
	rebuild(t, l, 0)
	require.Empty(t, u.Chain())
	u.Purged(u.Erase(request))
	require.Empty(t, u.Fetch("c{}"))
}
