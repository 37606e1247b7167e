package restores

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func newFrames(t *testing.T) (*Frames, *lifecycletest.Fixture) {
	f := lifecycletest.New(t)
	return New(Parts{Table: f.Table, Logger: f.Logger, Deadline: f.Deadline, Now: f.Clock.Now}), f
}

func countOpen(t *testing.T, frames *Frames) int {
	rows, err := frames.openRows(t.Context())
	require.NoError(t, err)
	return len(rows)
}

func TestAFrameIsOpenBeforeItIsFilledAndRecordedBeforeItIsPublished(t *testing.T) {
	frames, _ := newFrames(t)
	id, unwanted := keys.ID{Class: 2}, keys.ID{Class: 4}
	for i, want := range []Restored{
		{Span: gts.Span{First: 0, Last: 5}, HasAttributes: true},
		{Span: gts.Span{First: 0, Last: 15}, HasAttributes: true},
	} {
		request, hangUp := context.WithCancel(t.Context())
		fill := func(ctx context.Context, frame *Frame) error {
			hangUp()
			require.NoError(t, ctx.Err())
			require.Equal(t, 1, countOpen(t, frames))
			frame.Add(id, gts.Span{First: int64(10 * i), Last: int64(10*i + 5)}, i == 0)
			frame.Add(unwanted, gts.Nothing(), false)
			return nil
		}
		require.NoError(t, frames.Write(request, fill, func() error {
			require.Equal(t, 1, countOpen(t, frames))
			restored, err := frames.Restored(t.Context(), map[keys.ID]bool{id: true})
			require.Equal(t, map[keys.ID]Restored{id: want}, restored)
			return err
		}))
		require.Zero(t, countOpen(t, frames))
	}
}

func TestOnlyAFrameWhosePointsMayBeOnTheirWayStaysOpen(t *testing.T) {
	frames, f := newFrames(t)
	failure := errors.New("down")
	err := frames.Write(t.Context(), func(context.Context, *Frame) error { return failure }, nil)
	require.ErrorIs(t, err, failure)
	require.Zero(t, countOpen(t, frames))

	err = frames.Write(t.Context(), func(context.Context, *Frame) error { return nil }, func() error { return failure })
	require.ErrorIs(t, err, failure)
	f.Clock.Advance(expiryDeadlines * f.Deadline)
	require.Equal(t, 1, countOpen(t, frames))

	f.Clock.Advance(time.Millisecond)
	require.Zero(t, countOpen(t, frames))
}

func TestAnErasureWaitsOnlyForTheFramesThatWereOpen(t *testing.T) {
	frames, f := newFrames(t)
	leaveOpen := func() {
		err := frames.Write(t.Context(), func(context.Context, *Frame) error { return nil }, func() error { return errors.New("down") })
		require.Error(t, err)
	}
	leaveOpen()

	// Each look at the table asks for the time. At the third, the first frame has expired and another is open.
	looks := 0
	erasures := New(Parts{Table: f.Table, Now: func() time.Time {
		looks++
		if looks == 3 {
			f.Clock.Advance(expiryDeadlines*f.Deadline + time.Millisecond)
			leaveOpen()
		}
		return f.Clock.Now()
	}})
	ctx, cancel := context.WithTimeout(t.Context(), f.Deadline)
	defer cancel()
	require.NoError(t, erasures.Await(ctx))
	require.Equal(t, 3, looks)
	require.Equal(t, 1, countOpen(t, frames))
}
