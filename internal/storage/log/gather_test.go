package log

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// endlessLog has another record of that size for every request, which takes a millisecond.
type endlessLog struct {
	Log
	recordBytes int
	next        int64
}

func (l *endlessLog) Read(Topic, map[int32]int64) (Reader, error) { return endlessReader{l}, nil }

type endlessReader struct{ log *endlessLog }

func (r endlessReader) Next(ctx context.Context) ([]Record, error) {
	time.Sleep(time.Millisecond)
	record := Record{Offset: r.log.next, Value: make([]byte, r.log.recordBytes)}
	r.log.next++
	return []Record{record}, ctx.Err()
}

func (endlessReader) Close() {}

// gathering runs test while a follower with pauses of an hour reads records of that size, on a clock of its own.
func gathering(t *testing.T, recordBytes int, test func(*testing.T, *Progress)) {
	synctest.Test(t, func(t *testing.T) {
		p := NewProgress("the test", Data, 1)
		p.Set(0, 0)
		ctx, cancel := context.WithCancel(t.Context())
		var following sync.WaitGroup
		defer following.Wait()
		defer cancel()
		following.Go(func() {
			err := p.Gather(ctx, &endlessLog{recordBytes: recordBytes}, 0, time.Hour, func(r Record) error {
				p.Set(0, r.Offset+1)
				return nil
			})
			assert.ErrorIs(t, err, context.Canceled)
		})
		test(t, p)
	})
}

func TestGatherPausesAfterASmallBatchUnlessAwaited(t *testing.T) {
	gathering(t, 1, func(t *testing.T, p *Progress) {
		time.Sleep(90 * time.Minute)
		require.EqualValues(t, 2, p.Applied(0))

		began := time.Now()
		require.NoError(t, p.Await(t.Context(), 0, 10))
		require.Equal(t, 8*time.Millisecond, time.Since(began))

		time.Sleep(time.Minute)
		require.EqualValues(t, 10, p.Applied(0), "it pauses again")

		p.Hurry(0, 15)
		p.Hurry(0, 12)
		p.Hurry(0, Unknown)
		time.Sleep(time.Minute)
		require.EqualValues(t, 15, p.Applied(0))
	})
}

func TestGatherDoesNotPauseAfterALargeBatch(t *testing.T) {
	gathering(t, largeBatchBytes, func(t *testing.T, p *Progress) {
		time.Sleep(10*time.Millisecond + time.Microsecond)
		require.EqualValues(t, 10, p.Applied(0))
	})
}
