package control

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/proto"
)

func keepAll(records []*proto.KeptControl) ([]*proto.KeptControl, error) { return records, nil }

// leadSnapshots follows a topic and keeps a snapshot of it every four records, until stop is called.
func leadSnapshots(t *testing.T, p *Parts, inUse *format.InUse) (topic *Topic, stop func()) {
	p.SnapshotEvery = 4
	topic, _ = follow(t, *p)
	ctx, cancel := context.WithCancel(t.Context())
	go topic.KeepSnapshot(ctx, inUse, keepAll)
	return topic, func() {
		synctest.Wait()
		cancel()
	}
}

// atStart returns the revocations that a server is given as it starts.
func atStart(t *testing.T, p Parts) []string {
	topic, got := follow(t, p)
	require.NoError(t, topic.Ready())
	return *got
}

func snapshotCells(t *testing.T, p Parts) []table.Cell {
	_, cells, err := New(p).snapshots.load(t.Context(), 0)
	require.NoError(t, err)
	return cells
}

func TestAServerStartsFromTheSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, stop := leadSnapshots(t, &p, nil)
		defer stop()
		for _, step := range []struct{ published, want string }{
			{"a a b", "a a b"},
			{"a", "b a"},
			{"b b", "b a b b"},
			{"c b", "a c b"},
		} {
			revoke(t, topic, strings.Fields(step.published)...)
			synctest.Wait()
			require.Equal(t, strings.Fields(step.want), atStart(t, p))
		}
		require.Len(t, snapshotCells(t, p), 1, "older snapshots are removed")
	})
}

func TestFormatOneHasNoSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		inUse := format.At(format.One)
		topic, stop := leadSnapshots(t, &p, inUse)
		revoke(t, topic, strings.Fields("a a a a a a a a a a a a a")...)
		synctest.Wait()
		require.Empty(t, snapshotCells(t, p))

		inUse.Raise(format.Two)
		revoke(t, topic, "b")
		stop()
		require.Equal(t, []string{"a", "b"}, atStart(t, p))
	})
}

func TestASnapshotThatLacksAPageIsPassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, stop := leadSnapshots(t, &p, nil)
		long := strings.Repeat("x", snapshotPageBytes)
		revoke(t, topic, "a", "a", "a", long)
		stop()
		require.Len(t, atStart(t, p), 2)

		cells := snapshotCells(t, p)
		require.Len(t, cells, 2)
		require.NoError(t, p.Table.Delete(t.Context(), table.Meta, cells[1:]))
		require.Len(t, atStart(t, p), 4)

		_, stop = leadSnapshots(t, &p, nil)
		stop()
		require.Len(t, atStart(t, p), 2, "the next leader writes it anew")
		require.Len(t, snapshotCells(t, p), 2)
	})
}

func TestASnapshotOfRecordsThatTheTopicHasLostIsPassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, stop := leadSnapshots(t, &p, nil)
		for range 2 {
			revoke(t, topic, "a", "a", "a", "a")
			synctest.Wait()
		}
		stop()

		p.Log = memory.NewLog(1)
		forked, _ := follow(t, p)
		var want []string
		for i := range 9 { // so that it ends before the snapshot does, at the same offset, and after it
			want = append(want, fmt.Sprint(i))
			revoke(t, forked, want[i])
			require.Equal(t, want, atStart(t, p))
		}
	})
}

func TestOnlyReplacedDecisionsAreDropped(t *testing.T) {
	block := func(id string) *proto.Control { return &proto.Control{Block: &proto.Block{ID: id}} }
	rule := func(selector string) *proto.Control {
		return &proto.Control{Retention: &proto.Retention{App: "a", Selector: selector}}
	}
	var records, want []*proto.KeptControl
	for offset, c := range []struct {
		control *proto.Control
		stays   bool
	}{
		{&proto.Control{Limit: &proto.Limit{App: "a", Rate: 1}}, false},
		{&proto.Control{Limit: &proto.Limit{App: "b", Rate: 1}}, true},
		{&proto.Control{Limit: &proto.Limit{App: "a"}}, true},
		{rule("c{}"), false},
		{rule(""), true},
		{rule("c{}"), true},
		{block("lifted"), false},
		{block("twice"), true},
		{&proto.Control{Lifted: new("lifted")}, true},
		{block("lifted"), true},
		{block("twice"), true},
		{&proto.Control{Format: new(int32(format.Two))}, true},
		{&proto.Control{Withdrawn: new("lifted")}, true},
	} {
		records = append(records, &proto.KeptControl{Offset: int64(offset), Control: c.control})
		if c.stays {
			want = append(want, records[offset])
		}
	}
	require.Equal(t, want, dropReplaced(records))
}

func FuzzDecodeSnapshot(f *testing.F) {
	for _, c := range []*proto.Control{{Revoked: new("a")}, {}} {
		f.Add(proto.Append(nil, &proto.ControlSnapshot{EndOffset: 1, Records: []*proto.KeptControl{{Control: c}}}))
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		snapshot, err := decodeSnapshot(plain)
		if err != nil {
			return
		}
		require.Positive(t, snapshot.EndOffset)
		for _, r := range dropReplaced(snapshot.Records) {
			require.NotZero(t, *r.Control)
		}
	})
}
