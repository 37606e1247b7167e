package backup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

type fixture struct {
	*lifecycletest.Fixture
	taker    *Taker
	restorer *Restorer
}

func newFixture(t *testing.T) *fixture {
	base := lifecycletest.New(t)
	ledger := erasure.NewLedger(erasure.LedgerParts{Topic: base.Topic, Ring: base.Ring, Deadline: base.Deadline, Now: base.Clock.Now})
	frames := restores.New(restores.Parts{Table: base.Table, Logger: base.Logger, Deadline: base.Deadline, Now: base.Clock.Now})
	base.Follow(base.Topic)
	return &fixture{
		Fixture:  base,
		taker:    NewTaker(TakerParts{Topic: base.Topic, Querier: base.Querier, Ring: base.Ring, Now: base.Clock.Now}),
		restorer: NewRestorer(RestorerParts{Topic: base.Topic, Ledger: ledger, Frames: frames, Ring: base.Ring}),
	}
}

func (f *fixture) take(t *testing.T, out io.Writer) *proto.LastBackup {
	taken, err := f.taker.Take(t.Context(), out, f.Ends())
	require.NoError(t, err)
	return taken
}

// writeLong writes a series that runs into a second frame, and returns it with its number of points.
func (f *fixture) writeLong(name string) (*record.Series, int) {
	s := f.Write(name)
	version := f.Layout.Delta(f.NextOffset())
	times := make([]int64, 4096)
	points := 0
	for points <= framePoints {
		for i := range times {
			times[i] = int64(points + i)
		}
		f.PutPoints(s.ID, version, times...)
		points += len(times)
	}
	return s, points
}

// counter is a Sink that counts the points of each class.
type counter struct {
	points  map[string]int
	class   string
	onFlush func() error
}

func (c *counter) Series(_ context.Context, s *record.Series) error {
	c.class = s.Class
	c.points[s.Class] += 0
	return nil
}

func (c *counter) Point(*gts.Point) error {
	c.points[c.class]++
	return nil
}

func (c *counter) Flush() error { return c.onFlush() }

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestABackupHoldsNoScannerWhileItWrites(t *testing.T) {
	f := newFixture(t)
	long, points := f.writeLong("long{}")
	f.Write("empty{}")
	var file bytes.Buffer
	readsFirst := writerFunc(func(p []byte) (int, error) {
		ctx, cancel := context.WithTimeout(t.Context(), f.Deadline)
		defer cancel()
		if _, err := f.Querier.ForAllApps(f.Ends()).Occupied(ctx, []keys.ID{long.ID}, gts.AllTime()); err != nil {
			return 0, err
		}
		return file.Write(p)
	})
	f.take(t, readsFirst)

	sink := &counter{points: map[string]int{}, onFlush: func() error { return nil }}
	outcome, err := f.restorer.Restore(t.Context(), &file, sink, Options{})
	require.NoError(t, err)
	require.Equal(t, map[string]int{"long": points, "empty": 0}, sink.points)
	require.Equal(t, []int64{f.Clock.Now().UnixMilli(), 2, int64(points)}, []int64{outcome.Time, outcome.Series, outcome.Points})
}

func TestABackupFailsWhereverItsClientHangsUp(t *testing.T) {
	f := newFixture(t)
	f.writeLong("long{}")
	require.NoError(t, f.Topic.Publish(t.Context(), &proto.Control{Revoked: new("id")}))
	for allowed := 0; ; allowed++ {
		writes := 0
		_, err := f.taker.Take(t.Context(), writerFunc(func(p []byte) (int, error) {
			writes++
			if writes == allowed+1 {
				return 0, io.ErrClosedPipe
			}
			return len(p), nil
		}), f.Ends())
		if writes <= allowed {
			require.NoError(t, err)
			require.GreaterOrEqual(t, writes, 6, "the header and five frames")
			return
		}
		require.ErrorIs(t, err, io.ErrClosedPipe, "at write %d", allowed)
	}
}

func TestAnErasureDuringARestoreHoldsFromTheNextFrame(t *testing.T) {
	f := newFixture(t)
	long, points := f.writeLong("long{}")
	var file bytes.Buffer
	f.take(t, &file)

	entry := receipt.Receipt{ID: "e", State: receipt.Requested}
	require.NoError(t, entry.Sign(f.Ring, nil))
	sink := &counter{points: map[string]int{}, onFlush: func() error {
		return errors.Join(
			f.Topic.Publish(t.Context(), &proto.Control{Erased: &proto.Erased{Erasure: "e", Ids: long.ID.Append(nil)}}),
			f.Topic.Publish(t.Context(), &proto.Control{Entry: &proto.Entry{App: lifecycletest.App, Receipt: entry.JSON()}}),
		)
	}}
	outcome, err := f.restorer.Restore(t.Context(), &file, sink, Options{})
	require.NoError(t, err)
	require.Equal(t, framePoints, sink.points["long"])
	require.EqualValues(t, points-framePoints, outcome.ErasedPoints)
	require.Equal(t, 1, outcome.Erasures)
}

func TestABackupOfAnotherKeyRingNeedsItsIdentity(t *testing.T) {
	f := newFixture(t)
	var file bytes.Buffer
	w, err := newWriter(&file, f.Ring, magic, format.Latest)
	require.NoError(t, err)
	require.NoError(t, w.write(frameStart, &proto.BackupStart{KeyFingerprint: "other"}))
	_, err = f.restorer.Restore(t.Context(), &file, &counter{}, Options{})
	require.ErrorIs(t, err, fault.Invalid)
	require.ErrorContains(t, err, "encrypted anew")
}

func TestOnlyLaterDecisionsAreRestored(t *testing.T) {
	controlsOf := func(records ...*proto.Control) *controls {
		cs := newControls()
		for _, c := range records {
			require.NoError(t, cs.apply(c))
		}
		return cs
	}
	rule := func(selector string, decided int64) *proto.Control {
		return &proto.Control{Retention: &proto.Retention{App: "app", Selector: selector, Decided: decided}}
	}
	block := func(id string) *proto.Control { return &proto.Control{Block: &proto.Block{ID: id}} }
	lift := func(id string) *proto.Control { return &proto.Control{Lifted: &id} }
	adopted := &proto.Control{Adopted: &proto.Adoption{Digest: []byte("digest")}}

	ours := controlsOf(rule("older", 2), rule("same", 2), rule("newer", 2), lift("lifted here"), block("lifted there"))
	theirs := controlsOf(
		rule("older", 1), rule("same", 2), rule("newer", 1), rule("newer", 3),
		block("lifted here"), block("lifted there"), lift("lifted there"), adopted,
	)
	later, skipped := theirs.laterThan(ours, true)
	require.Equal(t, []*proto.Control{rule("newer", 3), lift("lifted there"), adopted}, later)
	require.Zero(t, skipped)

	later, skipped = theirs.laterThan(ours, false)
	require.NotContains(t, later, adopted)
	require.Equal(t, 1, skipped)
}

func TestTheFormatIsNotRestored(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Topic.Publish(t.Context(), &proto.Control{Format: new(int32(format.Two))}))
	var file bytes.Buffer
	f.take(t, &file)

	theirs := newControls()
	require.NoError(t, theirs.apply(&proto.Control{Format: new(int32(format.Two))}))
	later, _ := theirs.laterThan(newControls(), true)
	require.Empty(t, later)

	before := f.Ends()
	_, err := f.restorer.Restore(t.Context(), &file, nil, Options{})
	require.NoError(t, err)
	require.Equal(t, before, f.Ends())
}

func TestARestoreWaitsForTheUpgrade(t *testing.T) {
	f := newFixture(t)
	ledger := erasure.NewLedger(erasure.LedgerParts{Topic: f.OtherTopic(), Format: format.At(format.One)})
	_, err := NewRestorer(RestorerParts{Ledger: ledger}).Restore(t.Context(), nil, nil, Options{})
	require.ErrorIs(t, err, fault.Conflict)
	require.ErrorContains(t, err, "weft upgrade")
}
