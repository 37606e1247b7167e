package erasure

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// mark writes the marker of a complete delete that has just been published, as a Store would.
func (f *fixture) mark(id keys.ID) {
	marker := cells.Header{ID: id, Span: gts.AllTime(), Version: f.Layout.Packed(f.NextOffset()), Origin: f.Ends()[log.Metadata][0]}
	f.Put(table.Values, marker.Cell(f.Layout))
}

func (f *fixture) remove(family table.Family, cell table.Cell) {
	require.NoError(f.t, f.Table.Delete(f.t.Context(), family, []table.Cell{cell}))
}

// trim empties the data and metadata topics, as the Stores and Directories would.
func (f *fixture) trim() {
	require.NoError(f.t, f.Log.Cut(f.t.Context()))
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		require.NoError(f.t, f.Log.Trim(f.t.Context(), topic, 0, f.Ends()[topic][0]))
	}
}

func TestAnErasureWaitsForItsRowOfNamesAndRemovesItsPostings(t *testing.T) {
	f := newFixture(t)
	s := f.Write("c{}")
	putRow := func(version keys.Version, classes ...labelsets.Class) {
		row := &labelsets.Row{LabelsID: s.ID.Labels, Version: version}
		if len(classes) > 0 {
			row.Sets = []labelsets.Set{{App: s.App, Classes: classes}}
		}
		var writes labelsets.Writes
		writes.Add(f.Ring, f.Layout, row)
		require.NoError(t, writes.Put(t.Context(), f.Table))
	}
	postings := func() (count int) {
		require.NoError(t, periods.Each(t.Context(), f.Table, f.Layout.Salt(s.ID), gts.AllTime(), func(periods.Posting, *table.Cell) error {
			count++
			return nil
		}))
		return count
	}
	before := f.Layout.Delta(-1)
	putRow(before, labelsets.Class{Name: "c", Listed: before})
	f.Put(table.Meta, periods.Posting{Period: periods.Covering(gts.Span{}, gts.Span{})[0], LabelsID: s.ID.Labels}.Cell(f.Layout, before))
	id := f.erase(contract.ErasureRequest{Selector: "c{}"}).ID
	f.mark(s.ID)
	require.ErrorContains(t, f.pass(receipt.Hidden), "the names of 1")

	putRow(f.Layout.Delta(0))
	require.NoError(t, f.pass(receipt.Hidden))
	require.Equal(t, 1, postings())
	f.trim()
	require.NoError(t, f.pass(receipt.Removed))
	require.Equal(t, receipt.Purged, f.state(id))
	require.Zero(t, postings())
}

func TestAStateIsReportedOnlyOnceItIsTrue(t *testing.T) {
	f := newFixture(t)
	s := f.Write("c{}")
	f.mark(s.ID) // of an earlier delete
	points := f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), 1)
	name := table.Cell{Row: f.Layout.SeriesRow(s.ID), Version: f.Layout.Delta(-1), Value: []byte("name")}
	f.Put(table.Meta, name)
	id := f.erase(contract.ErasureRequest{Selector: "c{}"}).ID

	require.ErrorContains(t, f.pass(receipt.Hidden), "1 series have not had its delete")
	require.Equal(t, wholly(s.ID, s.ID), f.Deleted(), "it is published again")

	f.mark(s.ID)
	require.ErrorContains(t, f.pass(receipt.Hidden), "cells of 1 series and the names of 1")
	require.Contains(t, f.Store.Asked(), service.Upkeep{Resweep: []keys.ID{s.ID}})
	f.remove(table.Values, points)
	require.ErrorContains(t, f.pass(receipt.Hidden), "cells of 0 series and the names of 1")
	require.Equal(t, receipt.Hidden, f.state(id))

	f.remove(table.Meta, name)
	f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), 2) // written since
	require.NoError(t, f.pass(receipt.Hidden))
	require.Equal(t, receipt.Removed, f.state(id))

	require.ErrorContains(t, f.pass(receipt.Removed), "starts at offset 0")
	f.trim()
	replayed := f.PutPoints(s.ID, points.Version, 3)
	require.ErrorContains(t, f.pass(receipt.Removed), "cells of 1 series")
	require.Equal(t, receipt.Removed, f.state(id))

	f.remove(table.Values, replayed)
	require.NoError(t, f.pass(receipt.Removed))
	require.Equal(t, receipt.Purged, f.state(id))
}

func TestMarkersAreNeededUntilTheErasureIsPurged(t *testing.T) {
	f := newFixture(t)
	lowestFloor := func() keys.Version {
		floor, err := f.ledger.LowestFloor(t.Context(), f.Layout, 0)
		require.NoError(t, err)
		return floor
	}
	none := lowestFloor()
	s := f.Write("c{}")
	f.erase(contract.ErasureRequest{Selector: "c{}"})
	marker := cells.Header{ID: s.ID, Span: gts.AllTime(), Version: f.Layout.Packed(f.NextOffset()), Origin: 1}
	f.Put(table.Values, marker.Cell(f.Layout))
	frozen := f.ledger.Waiting(receipt.Hidden)
	require.NoError(t, f.pass(receipt.Hidden))
	require.LessOrEqual(t, lowestFloor(), marker.Version)
	require.Positive(t, lowestFloor())
	f.trim()
	require.NoError(t, f.pass(receipt.Removed))
	require.Equal(t, none, lowestFloor())

	// A Driver that wakes after the marker has expired does not delete what was written since.
	f.remove(table.Values, marker.Cell(f.Layout))
	before := f.Ends()[log.Metadata]
	require.ErrorContains(t, f.stages[1].pass(t.Context(), frozen), "have not had its delete")
	require.Equal(t, before, f.Ends()[log.Metadata])

	f.enter("not hidden yet")
	require.Zero(t, lowestFloor())
}

func TestOneErasureDoesNotHoldUpAnother(t *testing.T) {
	f := newFixture(t)
	f.Write("stuck{}", 1)
	stuck := f.erase(contract.ErasureRequest{Selector: "stuck{}"})
	empty := f.erase(contract.ErasureRequest{Selector: "none{}"})
	require.Error(t, f.pass(receipt.Hidden))
	require.Equal(t, receipt.Hidden, f.state(stuck.ID))
	require.Equal(t, receipt.Removed, f.state(empty.ID))
}

func TestStragglersAreErased(t *testing.T) {
	for _, refused := range []bool{false, true} {
		f := newFixture(t)
		f.erase(contract.ErasureRequest{Selector: "c{user~ad.}", End: new(contract.Time(5)), Block: true, Attributes: true})
		straggler := f.Write("c{user=ada}", 5)
		f.Write("c{user=adi}", 6)
		f.Write("c{}", 1).Attributes = gts.Labels{{Key: "user", Value: "ada"}}
		f.Directory.OnFind = func(q *service.Query) error {
			if refused && len(q.Selector.Matchers) > 0 {
				return fault.Invalid.Errorf("too costly")
			}
			return nil
		}
		require.ErrorContains(t, f.pass(receipt.Hidden), "1 series have not had its delete", "it is checked like the rest")
		require.Len(t, f.Deleted(), 1)
		require.Equal(t, gts.AllTime().Before(6), f.Deleted()[straggler.ID][0])
	}
}

func TestABlockThatIsLiftedDuringTheSearchErasesNoMore(t *testing.T) {
	f := newFixture(t)
	id := f.erase(contract.ErasureRequest{Selector: "c{}", Block: true}).ID
	f.Write("c{}", 1)
	f.Directory.OnFind = func(*service.Query) error { return f.Topic.Publish(t.Context(), &proto.Control{Lifted: &id}) }
	require.NoError(t, f.pass(receipt.Hidden))
	require.Empty(t, f.Deleted())
}

func TestAPlainDeleteIsPurgedAfterHalfOfItsTime(t *testing.T) {
	f := newFixture(t)
	f.Put(table.Meta, state.Unpurged(record.Delete{IDs: []keys.ID{{Class: 2}}, Span: gts.Span{First: 1, Last: 2}}, f.Clock.Now()))
	todo := func() int {
		found, err := (&purger{table: f.Table, now: f.Clock.Now}).gather(t.Context(), rangeDeletes)
		require.NoError(t, err)
		return len(found.cells)
	}
	f.Clock.Advance(29 * time.Minute)
	require.NoError(t, f.pass(receipt.Removed))
	require.Equal(t, 1, todo())
	require.Empty(t, f.Store.Asked())

	f.Clock.Advance(time.Minute)
	require.NoError(t, f.pass(receipt.Removed))
	require.Zero(t, todo())
	require.Equal(t, []service.Upkeep{{Flush: true}}, f.Store.Asked())
}

func TestABackupsErasureTakesOnlyWhatIsOlder(t *testing.T) {
	there := newFixture(t)
	there.Clock.Advance(10 * time.Hour)
	there.erase(contract.ErasureRequest{Selector: "c{}"})
	absent := there.erase(contract.ErasureRequest{Selector: "absent{}"})
	require.NoError(t, there.pass(receipt.Hidden))
	history := NewHistory()
	require.NoError(t, there.Topic.Replay(t.Context(), 0, there.Topic.Applied(), func(_ int64, c *proto.Control) error {
		return history.Apply(c)
	}))

	here := newFixture(t)
	older := here.Write("c{n=older}", 1)
	here.Clock.Advance(20 * time.Hour)
	here.Write("c{n=newer}", 1)
	imported := make(chan int)
	go func() {
		reapplied, err := here.ledger.Import(t.Context(), history, Source{Identity: there.Ring.Identity(), Origin: "there"})
		assert.NoError(t, err)
		imported <- reapplied
	}()
	require.True(t, here.ledger.awaitUnpurged(t.Context(), time.Minute, func(e *Erasure) bool { return e.ID == absent.ID }))
	require.NoError(t, here.pass(receipt.Requested))

	require.Equal(t, 1, <-imported)
	require.Equal(t, wholly(older.ID), here.Deleted())
	require.Len(t, here.ledger.Waiting(receipt.Hidden), 1, "what it has deleted here is yet to be checked")
	require.Equal(t, receipt.Removed, here.state(absent.ID))
	require.NoError(t, receipt.Verify(receipt.PublicKey(here.Ring), here.chain(), there.chain()))
}

func TestSpanToDelete(t *testing.T) {
	all, part, older := gts.AllTime(), gts.Span{First: 0, Last: 100}, gts.Span{First: 0, Last: 10}
	points := func(first, last int64) cells.Count {
		return cells.Count{Points: 2, Span: gts.Span{First: first, Last: last}}
	}
	for name, c := range map[string]struct {
		erased gts.Span
		has    cells.Count
		want   []gts.Span
	}{
		"only a name":            {erased: all, want: []gts.Span{all}},
		"nothing in the range":   {erased: part},
		"only older points":      {erased: all, has: points(1, 10), want: []gts.Span{all}},
		"older and newer points": {erased: all, has: points(1, 11), want: []gts.Span{older}},
		"only newer points":      {erased: all, has: points(11, 12)},
	} {
		var got []gts.Span
		if span, needed := spanToDelete(c.erased, older, c.has); needed {
			got = append(got, span)
		}
		require.Equal(t, c.want, got, name)
	}
}

func TestOwnMarkerIsTheNewestThatCanBeTheErasures(t *testing.T) {
	older, newer := &cells.Header{Version: 11}, &cells.Header{Version: 21}
	for highest, want := range map[keys.Version]*cells.Header{5: older, 11: older, 21: newer} {
		require.Same(t, want, ownMarker(older, newer, highest))
		require.Same(t, want, ownMarker(newer, older, highest))
	}
}
