package server_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

func stored(t *testing.T, d *deploy.Deployment, family table.Family, prefix []byte) (all []table.Cell) {
	scan := table.Scan{Family: family, Ranges: []table.Range{table.Prefix(prefix)}, AsStored: true}
	require.NoError(t, table.Each(t.Context(), d.Table, scan, func(c table.Cell) error { all = append(all, c); return nil }))
	return all
}

func TestFsckFindsAndRepairs(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened }, "--flush-size=1", "--deadline=1s")
	u := l.User(t, "app")
	id := func(class string) keys.ID { return d.Ring.ID(&gts.Series{App: "app", Class: class}) }
	damage := func(family table.Family, row []byte) {
		cell := stored(t, d, family, row)[0]
		cell.Value[len(cell.Value)/2] ^= 1
		require.NoError(t, d.Table.Put(t.Context(), family, []table.Cell{cell}))
	}
	repaired := func(phrase string) {
		t.Helper()
		summary, problems := u.Fsck(contract.FsckOptions{})
		require.Contains(t, problems, phrase)
		require.Equal(t, []int64{1, 0}, []int64{summary.Problems, summary.Repaired})
		summary, _ = u.Fsck(contract.FsckOptions{Repair: true})
		require.EqualValues(t, 1, summary.Repaired)
	}
	u.Write("1// c{} 1\n=2// 2")
	u.Compact()
	u.Write("2// c{} 20\n=3// 30")
	u.Fetch("c{}")
	u.Sound()

	damage(table.Values, d.Layout.MarkerRow(id("c")))
	_, err := u.Try("fetch", "c{}", "start", "0", "end", "9")
	suite.Refused(t, err, http.StatusInternalServerError, fmt.Sprintf("row %x", d.Layout.MarkerRow(id("c"))))
	repaired("from 2 to 3, cannot be read")
	require.Equal(t, "1// c{.app=app} 1\n", u.Fetch("c{}"), "the value that was overwritten must not show again")

	orphan := cells.Batch{Table: d.Table, Layout: d.Layout}
	var one gts.Points
	one.Append(&gts.Point{Time: 1})
	require.NoError(t, orphan.AddPoints(t.Context(), cells.Header{ID: id("orphan")}, one, nil))
	require.NoError(t, orphan.Write(t.Context()))
	summary, problems := u.Fsck(contract.FsckOptions{Repair: true})
	require.Contains(t, problems, "1 series have points and are not listed")
	require.Equal(t, []int64{0, 1, 1}, []int64{summary.Repaired, summary.UnlistedSeries, summary.UnlistedPoints}, "points that can be read go only on request")
	summary, _ = u.Fsck(contract.FsckOptions{Repair: true, DeleteUnlisted: 1})
	require.Equal(t, []int64{1, 0}, []int64{summary.Repaired, summary.UnlistedPoints})
	u.Write("2// orphan{} 2")
	require.Equal(t, "2// orphan{.app=app} 2\n", u.Fetch("orphan{}"))

	// A series with attributes has a cell of its own beside its row.
	u.Write("1// named{n=1}{a=b} 1")
	u.Compact()
	named := d.Ring.ID(&gts.Series{App: "app", Class: "named", Labels: gts.Labels{{Key: "n", Value: "1"}}})
	for _, c := range []struct {
		row    []byte
		phrase string
	}{
		{row: d.Layout.SeriesRow(named), phrase: "the name of a series cannot be read"},
		{row: d.Layout.NamesRow(named.Labels), phrase: "the names of a label set cannot be read"},
	} {
		damage(table.Meta, c.row)
		repaired(c.phrase)
		u.Sound()

		damage(table.Meta, c.row) // and now no Directory has it
		require.NoError(t, l.Stop())
		require.NoError(t, l.Listen())
		suite.Eventually(t, func() bool { _, err := u.Call(http.MethodGet, "status", ""); return err == nil })
		repaired(c.phrase)
		suite.Eventually(t, func() bool { _, err := suite.Get(t.Context(), l.URL(), "/ready"); return err == nil })
		u.Write("2// named{n=1} 2")
		require.Equal(t, "2// named{.app=app,n=1} 2\n=1// 1\n", u.Fetch("named{}"))
		u.Compact()
		u.Sound()
	}
}

func TestADamagedTableFileSaysWhere(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened })
	u := l.User(t, "app")
	text := lines(1 << 20)
	u.Write(text)
	u.Compact()
	require.NoError(t, l.Stop())

	// Of the last series in the table. The first shares its block with the server's own state, which the start reads.
	idOf := func(n int) keys.ID {
		return d.Ring.ID(&gts.Series{App: "app", Class: "c", Labels: gts.Labels{{Key: "n", Value: fmt.Sprint(n)}}})
	}
	last := slices.MaxFunc([]int{0, 1, 2, 3, 4, 5, 6}, func(a, b int) int { return d.Layout.Compare(idOf(a), idOf(b)) })
	// Compression breaks some stretches of it up.
	line := strings.Split(text, "\n")[last]
	var value string
	var paths []string
	for at := 300; len(paths) == 0; at += 40 {
		require.Less(t, at+40, len(line), "no file holds the value")
		value = line[at : at+40]
		paths = l.FilesHolding(t, value)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		data[bytes.Index(data, []byte(value))] ^= 1
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	require.NoError(t, l.Start())
	_, err := u.Try("fetch", fmt.Sprintf("c{n=%d}", last), "start", "0", "end", "9")
	suite.Refused(t, err, http.StatusInternalServerError, ".sst is damaged")
	_, problems := u.Fsck(contract.FsckOptions{})
	require.Contains(t, problems, ".sst is damaged")
}

func TestValuesAreEncryptedOnRequestAndKeysRotate(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened })
	u := l.User(t, "app")
	const before, after = "f3Zk8Qw1LrT0xVb7NcYe", "Hs5Jd2Mp9GaU4oKi6ByW"
	u.Write("1// a{} '" + before + "'")
	l.Config.EncryptValues = true
	l.Restart()
	u.Write("1// b{} '" + after + "'")
	u.Compact()
	require.NotEmpty(t, l.FilesHolding(t, before))
	require.Empty(t, l.FilesHolding(t, after))

	load := suite.StartLoad(t, &l.Target, "load")
	rotate := func(next *keys.Ring) {
		require.NoError(t, next.Save(l.Config.Dir))
		suite.Eventually(t, func() bool { return l.Ring.Summary() == next.Summary() })
		load.Advance(10)
	}
	staged, err := l.Ring.Staged()
	require.NoError(t, err)
	rotate(staged)
	rotate(staged.Activated())
	load.Verify()
	require.Zero(t, load.Refused.Load())
	u.Compact()
	summary, _ := u.Fsck(contract.FsckOptions{Reseal: true})
	require.GreaterOrEqual(t, summary.Resealed, int64(3), "two cells of points, and their row of names")
	for _, c := range slices.Concat(stored(t, d, table.Values, []byte{keys.KindValues}), stored(t, d, table.Meta, []byte{keys.KindValues})) {
		if len(c.Value) == 0 { // a posting
			continue
		}
		require.True(t, l.Ring.IsCurrent(keys.ForValues, c.Value) || l.Ring.IsCurrent(keys.ForValues, table.Sealed(c.Value)))
	}
	u.Compact()
	require.Empty(t, l.FilesHolding(t, before))

	fresh := l.User(t, "app")
	rotate = func(next *keys.Ring) { require.NoError(t, next.Save(l.Config.Dir)) }
	rotate(keys.NewRing())
	suite.Eventually(t, func() bool { return bytes.Contains([]byte(l.Logs()), []byte("file is ignored")) })
	rotate(l.Ring.WithoutOldTokenKeys())
	suite.Eventually(t, func() bool { _, err := u.Try("find", "a{}"); return err != nil })
	l.Config.EncryptValues = false
	l.Restart()
	require.Contains(t, fresh.Fetch("a{}")+fresh.Fetch("b{}"), before+"'\n1// b{.app=app} '"+after)
}

func TestAFullDiskGives503AndPasses(t *testing.T) {
	t.Parallel()
	var tableFull, full atomic.Bool
	l := suite.NewLocal(t, append(suite.EagerStore(), "--deadline=500ms")...)
	l.Prepare = func(s *server.Server) {
		s.FS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if (full.Load() || (tableFull.Load() && strings.HasSuffix(op.Path, ".sst"))) && (op.Kind == errorfs.OpCreate || op.Kind == errorfs.OpFileWrite) {
				return syscall.ENOSPC
			}
			return nil
		}))
	}
	require.NoError(t, l.Start())
	load := suite.StartLoad(t, &l.Target, "app")
	for range 3 {
		load.Advance(50)
		logged := len(l.Logs())
		tableFull.Store(true) // first, while points still come that it must write
		suite.Eventually(t, func() bool { return strings.Contains(l.Logs()[logged:], "the table waits for space") })
		full.Store(true)
		suite.Refused(t, load.Writer().Update(t.Context(), bytes.NewBufferString("1// c{} 1")), http.StatusServiceUnavailable, "no space left")
		tableFull.Store(false)
		full.Store(false)
		suite.Eventually(t, func() bool { return load.Reader().Compact(t.Context(), nil) == nil })
	}
	load.Advance(50)
	load.Verify()
	l.Restart()
	load.Verify()
}

func tryRebuild(t *testing.T, l *suite.Local, partitions int32) (server.Rebuilt, error) {
	s := &server.Server{Config: l.Config, Logger: slog.New(slog.DiscardHandler)}
	if l.Prepare != nil {
		l.Prepare(s)
	}
	return s.Rebuild(t.Context(), partitions, 0)
}

func rebuild(t *testing.T, l *suite.Local, partitions int32) server.Rebuilt {
	done, err := tryRebuild(t, l, partitions)
	require.NoError(t, err)
	require.NoError(t, l.Start())
	return done
}

func TestRepartitioningKeepsEverything(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, suite.EagerStore()...)
	counts := []int32{7, 2, 16}
	l.Restart = func() {
		require.NoError(t, l.Stop())
		require.Equal(t, server.Rebuilt{Partitions: counts[0]}, rebuild(t, l, counts[0]))
		counts = counts[1:]
	}
	suite.Model(t, &l.Target, 11, 400, 3)
	require.Empty(t, counts)
	l.User(t, "ops").Sound()
}

func TestRecoveringFromALostLog(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	u.Write("1// c{} 1\n=2// 2\n1// erased{} 1")
	r := u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}", Block: true}))
	suite.Eventually(t, func() bool { summary, _ := u.Fsck(contract.FsckOptions{}); return summary.Problems == 0 })
	require.NoError(t, l.Stop())
	require.NoError(t, os.RemoveAll(filepath.Join(l.Config.Dir, "log")))
	require.ErrorContains(t, l.Start(), "run weft recover")
	require.Equal(t, []log.Topic{log.Data, log.Metadata, log.Control}, rebuild(t, l, 0).Lost)

	u.Write("2// c{} 20\n2// erased{} 2")
	require.Equal(t, "2// c{.app=app} 20\n=1// 1\n", u.Fetch("~.*{}"), "a new write outranks the old log's, and the block holds")
	require.NoError(t, receipt.Verify(receipt.PublicKey(l.Ring), u.Chain(), []receipt.Receipt{r}))
}
