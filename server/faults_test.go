package server_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

func wrapped(t *testing.T, wrap func(*deploy.Deployment), flags ...string) *suite.Local {
	l := suite.NewLocal(t, flags...)
	l.Prepare = func(s *server.Server) { s.Wrap = wrap }
	require.NoError(t, l.Start())
	return l
}

// flakyTable fails every so many Puts of values, having written half of the cells.
type flakyTable struct {
	table.Table
	puts *atomic.Int64
}

func (f flakyTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if family == table.Values && f.puts.Add(1)%40 == 0 {
		return fault.Unavailable.Errorf("injected: %w", f.Table.Put(ctx, family, cells[:len(cells)/2]))
	}
	return f.Table.Put(ctx, family, cells)
}

func TestTheStoreRetriesPutsThatFailHalfway(t *testing.T) {
	t.Parallel()
	var puts atomic.Int64
	l := wrapped(t, func(d *deploy.Deployment) { d.Table = flakyTable{d.Table, &puts} }, suite.EagerStore()...)
	load := suite.StartLoad(t, &l.Target, "app")
	suite.Eventually(t, func() bool { return metric(t, l, "weft_store_table_failures_total") >= 10 })
	load.Verify()
	require.Zero(t, metric(t, l, "weft_store_rewinds_total"))
	l.Restart()
	load.Verify()
}

// hookedLog passes the next Append to the data topic to a hook.
type hookedLog struct {
	log.Log
	hook *atomic.Pointer[hook]
}

type hook func(proceed func() error) error

func (h hookedLog) Append(ctx context.Context, records []log.Record) error {
	proceed := func() error { return h.Log.Append(ctx, records) }
	if len(records) > 0 && records[0].Topic == log.Data {
		if once := h.hook.Swap(nil); once != nil {
			return (*once)(proceed)
		}
	}
	return proceed()
}

func hooked(t *testing.T) (*suite.Local, suite.User, func(hook)) {
	var next atomic.Pointer[hook]
	l := wrapped(t, func(d *deploy.Deployment) { d.Log = hookedLog{d.Log, &next} })
	return l, l.User(t, "app"), func(h hook) { next.Store(&h) }
}

func TestADeleteOutlivesItsIngress(t *testing.T) {
	t.Parallel()
	l, u, next := hooked(t)
	u.Write("1// c{} 1")
	u.Compact()
	next(func(func() error) error { return fault.Unavailable.Errorf("the Ingress died between its two records") })
	_, err := u.Try("delete", "c{}", "deleteall", "true")
	suite.Refused(t, err, http.StatusServiceUnavailable, "died")
	require.Empty(t, u.Find("c{}"))
	suite.Eventually(t, func() bool { return metric(t, l, "weft_store_markers_total") == 1 })
	u.Write("2// c{} 2")
	require.Equal(t, "2// c{.app=app} 2\n", u.Fetch("c{}"))
}

func TestAWriteThatOverlapsADeleteLeavesNoUnlistedPoint(t *testing.T) {
	t.Parallel()
	l, u, next := hooked(t)
	u.Write("1// c{} 1")
	next(func(proceed func() error) error {
		_, err := u.Try("delete", "c{}", "deleteall", "true")
		assert.NoError(t, err)
		assert.NoError(t, u.Reader().Compact(t.Context(), nil))
		return proceed()
	})
	u.Write("2// c{} 2")
	require.Empty(t, u.Find("c{}"))
	u.Write("3// c{} 3")
	require.Equal(t, "3// c{.app=app} 3\n", u.Fetch("c{}"))
	require.InDelta(t, 1, metric(t, l, "weft_store_overlapped_writes_total"), 0)
}

func TestAnUnreadableRecordStopsItsPartition(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened }, "--deadline=500ms")
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	u.Compact()
	partition := d.Layout.Partition(d.Ring.ID(&gts.Series{App: "app", Class: "c"}))
	require.NoError(t, d.Log.Append(t.Context(), []log.Record{{Partition: partition, Value: []byte(strings.Repeat("?", 50))}}))
	u.Write("2// c{} 2")

	_, err := u.Try("fetch", "c{}", "start", "0", "end", "9")
	suite.Refused(t, err, http.StatusServiceUnavailable, "the Store")
	_, err = suite.Get(t.Context(), l.URL(), "/ready")
	suite.Refused(t, err, http.StatusServiceUnavailable, "the record at offset 2 of data partition")
	require.InDelta(t, 1, metric(t, l, "weft_store_stopped_partitions"), 0)
	require.Equal(t, "1// c{.app=app} 1\n", u.Fetch("c{}", "consistency", "eventual"))
}

func TestDataThatDoesNotFitIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	for phrase, damage := range map[string]func(dir string) error{
		"holds data but no keyring.json": remove(keys.RingFile), "wrong key ring": keys.NewRing().Save,
		"wrong log": remove("log"), "the table was lost": remove("table"),
	} {
		l := suite.Standalone(t)
		l.User(t, "app").Write("1// c{} 1")
		require.NoError(t, l.Stop())
		require.NoError(t, damage(l.Config.Dir))
		for range 2 { // the first refusal must not have set things up anew
			require.ErrorContains(t, l.Start(), phrase)
		}
	}
}
