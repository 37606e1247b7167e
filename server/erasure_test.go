package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestPurgedBytesLeaveTheDirectory(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, suite.LazyStore()...)
	s := suite.WriteSubject(t, &l.Target)
	require.NotEmpty(t, l.FilesHolding(t, s.Markers...))
	before := suite.DirSize(t, l.Config.Dir)
	s.Purged(s.Erase(contract.ErasureRequest{Selector: "~.*{user=subject}"}))
	after := suite.DirSize(t, l.Config.Dir)
	t.Logf("the directory went from %d to %d bytes", before, after)
	require.GreaterOrEqual(t, before-after, int64(suite.SubjectBytes))
	require.Empty(t, l.FilesHolding(t, s.Markers...))
	require.NotEmpty(t, l.FilesHolding(t, s.Neighbour[500:532]))
	s.CheckNeighbour()
}

// idle is a table and a log that claim to do one kind of work, and do not.
type idle struct{ what *atomic.Value }

type idleTable struct {
	table.Table
	idle
}

func (t idleTable) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	if t.what.Load() == "sweep" {
		return nil
	}
	return t.Table.DeleteRows(ctx, ranges, upTo)
}

func (t idleTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if t.what.Load() == "unlist" && family == table.Meta && len(cells) > 0 && cells[0].Row[0] != keys.KindState {
		return nil
	}
	return t.Table.Put(ctx, family, cells)
}

type idleLog struct {
	log.Log
	idle
}

func (l idleLog) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	if l.what.Load() == "trim "+topic.String() {
		return nil
	}
	return l.Log.Trim(ctx, topic, partition, before)
}

func TestAStateIsReportedOnlyOnceItWasChecked(t *testing.T) {
	for what, stuck := range map[string]receipt.State{"sweep": receipt.Hidden, "unlist": receipt.Hidden, "trim data": receipt.Removed, "trim metadata": receipt.Removed} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			i := idle{new(atomic.Value)}
			l := wrapped(t, func(d *deploy.Deployment) { d.Table, d.Log = idleTable{d.Table, i}, idleLog{d.Log, i} })
			u := l.User(t, "app")
			u.Write("1// c{} 1")
			u.Compact()
			u.Write("2// c{} 2")
			i.what.Store(what)
			r := u.Erase(contract.ErasureRequest{Selector: "c{}"})
			suite.Eventually(t, func() bool { return metric(t, l, "weft_erasure_retries_total") >= 3 })
			require.InDelta(t, 1, metric(t, l, `weft_erasures_waiting{state="`+string(stuck)+`"}`), 0)
			if i.what.Store(""); what != "unlist" { // a write that was acknowledged and dropped is not made again
				u.Purged(r)
			}
		})
	}
}

// cutOff is a log that takes no delete.
type cutOff struct{ log.Log }

func (c cutOff) Append(ctx context.Context, records []log.Record) error {
	if len(records) > 0 && records[0].Topic == log.Metadata {
		return fault.Unavailable.Errorf("the server died here")
	}
	return c.Log.Append(ctx, records)
}

func TestAnErasureGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	run := 0
	l := wrapped(t, func(d *deploy.Deployment) {
		if run++; run == 2 {
			d.Log = cutOff{d.Log}
		}
	}, "--deadline=1s")
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	l.Restart()
	_, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "c{}"})
	suite.Refused(t, err, http.StatusServiceUnavailable, "will go on by itself")
	require.NotEmpty(t, u.Fetch("c{}"))
	l.Restart()
	u.Purged(u.Chain()[0])
	require.Empty(t, u.Find("c{}"))
}

func TestAWriteUnderWayDoesNotGetPastABlock(t *testing.T) {
	t.Parallel()
	var hold atomic.Bool
	var next atomic.Pointer[hook]
	l := wrapped(t, func(d *deploy.Deployment) { d.Log = hookedLog{holding{d.Log, &hold}, &next} })
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	var r receipt.Receipt
	next.Store(new(hook(func(proceed func() error) (err error) {
		hold.Store(true)
		defer hold.Store(false)
		r, err = u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "c{}", End: new(contract.Time(5)), Block: true})
		assert.NoError(t, err)
		return proceed()
	})))
	u.Write("2// c{} 2\n=6// 6")
	u.Purged(r)
	require.Equal(t, "6// c{.app=app} 6\n", u.Fetch("c{}"))
}

// holding is a log that cannot be cut for a while, which keeps a purge from starting.
type holding struct {
	log.Log
	hold *atomic.Bool
}

func (h holding) Cut(ctx context.Context) error {
	if h.hold.Load() {
		return errors.New("held")
	}
	return h.Log.Cut(ctx)
}

func held(t *testing.T) (*suite.Local, *atomic.Bool) {
	var hold atomic.Bool
	return wrapped(t, func(d *deploy.Deployment) { d.Log = holding{d.Log, &hold} }), &hold
}

const tellingValue = "f3Zk8Qw1LrT0xVb7NcYeHs5Jd2Mp9GaU"

// amongMany puts tellingValue in the table's files, in series c, beside so much else that no compaction comes by itself.
func amongMany(t *testing.T, l *suite.Local) suite.User {
	u := l.User(t, "app")
	var neighbours strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&neighbours, "1// other{n=%d} 1\n", i)
	}
	u.Write(neighbours.String() + "1// c{user=ada} '" + tellingValue + "'\n// c{user=ada} 'now'")
	u.Compact()
	require.NotEmpty(t, l.FilesHolding(t, tellingValue))
	return u
}

func TestDeletedBytesLeaveTheDirectory(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(suite.User){
		"a series":  func(u suite.User) { u.Delete("c{}", gts.AllTime()) },
		"a range":   func(u suite.User) { u.Delete("c{}", gts.Span{First: 0, Last: 5}) },
		"retention": func(u suite.User) { call(t, u, http.MethodPost, "retention", `{"keep":"1d","selector":"c{}"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := suite.Standalone(t, "--purge-deletes-within=1s")
			u := amongMany(t, l)
			remove(u)
			suite.Eventually(t, func() bool { return len(l.FilesHolding(t, tellingValue)) == 0 })
			require.Empty(t, u.Chain())
		})
	}
}

func TestAnErasureAlsoPurgesSeriesThatWereDeletedBeforeIt(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := amongMany(t, l)
	u.Delete("c{}", gts.AllTime())
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}"}))
	require.Empty(t, l.FilesHolding(t, tellingValue))
}

func TestManyErasuresAtOnceMakeOneChain(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	receipts := make(chan receipt.Receipt, 30)
	for i := range cap(receipts) {
		go func() {
			r, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "c{n=" + strings.Repeat("x", i+1) + "}"})
			assert.NoError(t, err)
			receipts <- r
		}()
	}
	var all []receipt.Receipt
	for range cap(receipts) {
		all = append(all, u.Purged(<-receipts))
	}
	require.NoError(t, receipt.Verify(receipt.PublicKey(l.Ring), u.Chain(), all))
}
