package erasure

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// trimmedLog is a log whose data partitions start where the test says.
type trimmedLog struct {
	log.Log
	data []int64
}

func (l trimmedLog) Starts(ctx context.Context) (log.Offsets, error) {
	starts, err := l.Log.Starts(ctx)
	starts[log.Data] = l.data
	return starts, err
}

func TestAPurgeEmptiesOnlyItsOwnPartitions(t *testing.T) {
	const partitions = 4
	d := deploytest.New(t, partitions)
	topic := control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Logger: d.Logger, Deadline: d.Deadline})
	f := lifecycletest.New(t)
	f.Follow(topic)
	for partition := range int32(partitions) {
		require.NoError(t, d.Log.Append(t.Context(), []log.Record{record.Stamp(d.Ring, partition, 0)}))
	}
	erased, deleted := keys.ID{Labels: 1}, keys.ID{Labels: 3}
	require.EqualValues(t, 1, d.Layout.Partition(erased))
	require.EqualValues(t, 3, d.Layout.Partition(deleted))

	empty := func(sharedFiles bool, starts ...int64) (flushed []int32, err error) {
		store := new(lifecycletest.Store)
		s := &settler{
			topic: topic, log: trimmedLog{Log: d.Log, data: starts}, layout: d.Layout,
			store: store, directory: f.Directory, sharedFiles: sharedFiles,
		}
		_, err = s.emptyLog(t.Context(), s.partitionsOf([]Erasure{{parts: []part{{span: gts.AllTime(), ids: []keys.ID{erased}}}}}, spans{deleted: gts.AllTime()}))
		for _, u := range store.Asked() {
			require.True(t, u.Flush)
			flushed = append(flushed, u.Partition)
		}
		slices.Sort(flushed)
		return flushed, err
	}

	flushed, err := empty(false, 0, 1, 0, 1)
	require.NoError(t, err)
	require.Equal(t, []int32{1, 3}, flushed)
	_, err = empty(false, 1, 1, 1, 0)
	require.ErrorContains(t, err, "data partition 3 starts at offset 0")

	flushed, err = empty(true, 1, 1, 1, 1)
	require.NoError(t, err)
	require.Equal(t, []int32{0, 1, 2, 3}, flushed)
}

// applyingStore leaves the cell of a complete delete when it is asked for upkeep, as a Store does that had yet to apply it.
type applyingStore struct {
	service.Store
	apply func()
}

func (s applyingStore) Upkeep(ctx context.Context, u service.Upkeep) error {
	if !u.Flush {
		s.apply()
	}
	return s.Store.Upkeep(ctx, u)
}

func TestAnErasureWaitsForTheCompleteDeletesThatWereNotApplied(t *testing.T) {
	f := newFixture(t)
	nameless := record.Delete{IDs: []keys.ID{{Class: 2}}, Span: gts.AllTime()}
	f.NextOffset()
	id := f.erase(contract.ErasureRequest{Selector: "none{}"}).ID
	require.NoError(t, f.pass(receipt.Hidden))

	aheadOfTheLeader := f.Clock.Now().Add(time.Minute)
	store := applyingStore{Store: f.Store, apply: func() { f.Put(table.Meta, state.Unpurged(nameless, aheadOfTheLeader)) }}
	f.stages = newStages(Config{PurgeDeletesWithin: time.Hour}, DriverParts{
		Topic: f.Topic, Ledger: f.ledger, Blocks: f.blocks, Directory: f.Directory, Store: store,
		Querier: f.Querier, Log: f.Log, Table: f.Table, Layout: f.Layout, Now: f.Clock.Now,
	})
	require.ErrorContains(t, f.pass(receipt.Removed), "starts at offset 0")
	require.Equal(t, receipt.Removed, f.state(id))

	f.trim()
	require.NoError(t, f.pass(receipt.Removed))
	require.Equal(t, receipt.Purged, f.state(id))
}
