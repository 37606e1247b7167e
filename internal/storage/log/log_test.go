package log

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/proto"
)

func TestCallersShareARequestThatBeganAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var end, requests atomic.Int64
		shared := SharedEnds{Fetch: func(context.Context) (Tips, error) {
			requests.Add(1)
			defer time.Sleep(time.Second)
			return Tips{Ends: Offsets{{end.Load()}}}, nil
		}}
		var callers sync.WaitGroup
		for range 100 {
			time.Sleep(29 * time.Millisecond)
			written := end.Add(1)
			callers.Go(func() {
				tips, err := shared.Tips(t.Context())
				assert.NoError(t, err)
				assert.GreaterOrEqual(t, tips.Ends[Data][0], written)
			})
		}
		callers.Wait()
		require.EqualValues(t, 4, requests.Load())
	})
}

type growingLog struct {
	Log
	end atomic.Int64
}

func (l *growingLog) Ends(context.Context) (Offsets, error) { return Offsets{{l.end.Add(10)}}, nil }

func TestLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var applied atomic.Int64
		lag := NewLag(nil, "store", new(growingLog), Data, func() []*proto.PartitionStatus { return []*proto.PartitionStatus{{Applied: applied.Load()}} })
		go lag.Run(t.Context(), time.Second)
		time.Sleep(5500 * time.Millisecond)
		for _, step := range []struct {
			applied, records int64
			age              time.Duration
		}{{0, 50, 4500 * time.Millisecond}, {35, 15, 1500 * time.Millisecond}, {50, 0, 0}} {
			applied.Store(step.applied)
			records, age := lag.Behind()
			require.Equal(t, step.records, records)
			require.Equal(t, step.age, age)
		}
	})
}
