package server_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/server"
)

// inMemory is a server whose log and table can be copied as they stand at one moment.
type inMemory struct {
	*suite.Local
	disk       *vfs.MemFS
	deployment *deploy.Deployment
}

func startInMemory(t *testing.T, flags ...string) *inMemory {
	m := &inMemory{Local: suite.NewLocal(t, flags...), disk: vfs.NewCrashableMem()}
	m.Prepare = func(s *server.Server) {
		s.FS = m.disk
		s.Wrap = func(d *deploy.Deployment) { m.deployment = d }
	}
	require.NoError(t, m.Start())
	return m
}

// snapshot returns the disk as kill -9 would leave it now.
func (m *inMemory) snapshot() *vfs.MemFS {
	return m.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(1, 1))})
}

// stop drains the server or, with kill, leaves the disk as it was before that.
func (m *inMemory) stop(t *testing.T, kill bool) {
	before := m.snapshot()
	require.NoError(t, m.Stop())
	if kill {
		m.disk = before
	}
}

func TestAnOlderCopyOfTheLogStopsTheServerUntilItIsRecovered(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]bool{"behind the checkpoint": false, "behind cells alone": true} {
		t.Run(name, func(t *testing.T) {
			m := startInMemory(t, "--flush-size=1", "--commit-interval=1h", "--checkpoint-interval=1h")
			u := m.User(t, "app")
			u.Write("1// c{} 1")
			m.Restart()
			older := m.snapshot()
			for _, line := range []string{"2// c{} 2", "3// c{} 3", "4// c{} 4", "5// c{} 5"} {
				u.Write(line)
			}
			u.Fetch("c{}")
			require.NoError(t, m.deployment.Table.Sync(t.Context()))
			m.stop(t, kill)
			dir := filepath.Join(m.Config.Dir, "log")
			require.NoError(t, m.disk.RemoveAll(dir))
			_, err := vfs.Clone(older, m.disk, dir, dir)
			require.NoError(t, err)

			for range 2 {
				require.ErrorContains(t, m.Start(), "lost its tail")
			}
			require.Contains(t, rebuild(t, m.Local, 0).Lost, log.Data)
			u.Write("5// c{} 50")
			u.Purged(u.Erase(contract.ErasureRequest{Selector: "c{}", Start: new(contract.Time(2)), End: new(contract.Time(4))}))
			require.Equal(t, "5// c{.app=app} 50\n=1// 1\n", u.Fetch("c{}"))
		})
	}
}

func TestADamagedLastControlRecordIsPutBackFromTheTable(t *testing.T) {
	t.Parallel()
	m := startInMemory(t)
	u := m.User(t, "app")
	revoked := m.Token(t, "app", "read")
	call(t, u, http.MethodPost, "tokens/revoke", `{"token":"`+revoked+`"}`)
	m.stop(t, true)

	file, err := m.disk.OpenReadWrite(filepath.Join(m.Config.Dir, "log", "control-0000000001.log"), vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	data, err := io.ReadAll(file)
	require.NoError(t, err)
	last := len(data) - 1
	_, err = file.WriteAt([]byte{data[last] ^ 1}, int64(last))
	require.NoError(t, errors.Join(err, file.Close()))

	require.NoError(t, m.Start())
	require.Contains(t, m.Logs(), "put back from the table")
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

	request := contract.ErasureRequest{Selector: "c{}", End: new(contract.Time(5))}
	_, err := u.Writer().Erase(t.Context(), request)
	suite.Refused(t, err, http.StatusServiceUnavailable, "lost its tail")
	require.NoError(t, l.Stop())
	require.ErrorContains(t, l.Start(), "lost its tail")
	rebuild(t, l, 0)
	require.Empty(t, u.Chain())
	u.Purged(u.Erase(request))
	require.Empty(t, u.Fetch("c{}"))
}
