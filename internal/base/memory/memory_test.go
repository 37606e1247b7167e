package memory

import (
	"context"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
)

const mib = 1 << 20

// withPool gives a test a pool with 96 MiB of room, of which one app may have 72.
func withPool(t *testing.T, test func(*testing.T, *Pool)) {
	synctest.Test(t, func(t *testing.T) { test(t, NewPool(128*size.MiB, time.Minute)) })
}

func leased(t *testing.T, p *Pool, app string, bytes int64) *Lease {
	l := p.Lease(t.Context(), app)
	require.True(t, l.TryGrow(bytes))
	return l
}

// growing returns once the lease has grown, is refused or waits.
func growing(ctx context.Context, l *Lease, bytes int64) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- l.Grow(ctx, bytes) }()
	synctest.Wait()
	return outcome
}

func TestALeaseWaitsUntilTheDeadlineOrItsClientLeaves(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		first := leased(t, p, "a", 72*mib)
		second := p.Lease(t.Context(), "a")
		began := time.Now()
		require.ErrorIs(t, second.Grow(t.Context(), mib), fault.Unavailable)
		require.Equal(t, time.Minute, time.Since(began))

		ctx, leave := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, leave)
		require.ErrorIs(t, second.Grow(ctx, mib), context.Canceled)
		require.Zero(t, second.Bytes())

		time.AfterFunc(time.Second, first.Release)
		require.NoError(t, second.Cover(t.Context(), 72*mib))
		require.ErrorIs(t, second.Grow(t.Context(), mib), fault.TooLarge)
		require.ErrorIs(t, second.GrowNow(mib), fault.TooLarge)
		require.ErrorIs(t, first.GrowNow(mib), fault.Unavailable)
	})
}

func TestCrowdsLeaveRoomForAnotherApp(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		for app, want := range []int{72, 18, 4} {
			got := 0
			for l := p.Lease(t.Context(), strconv.Itoa(app)); l.TryGrow(mib); {
				got++
			}
			require.Equal(t, want, got)
		}
		leased(t, p, "other", mib)
	})
}

func TestACrowdLeavesRoomForThoseOfItThatHaveBegun(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		first := leased(t, p, "a", 23*mib)
		require.True(t, first.TryGrowIfAmple(mib))
		require.False(t, first.TryGrowIfAmple(1))
		leased(t, p, "a", 24*mib)
		require.False(t, p.Lease(t.Context(), "a").TryGrow(mib))
		require.True(t, first.TryGrow(24*mib))
	})
}

func TestTheYoungestGivesWayInADeadlock(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		older, younger := leased(t, p, "a", 24*mib), leased(t, p, "a", 24*mib)
		require.NoError(t, p.LastingLease("a").GrowNow(mib))
		// A later lease of the same request waits for all of it.
		inner := p.Lease(younger.Attach(t.Context()), "a")
		began := time.Now()
		refused := growing(t.Context(), inner, 30*mib)
		granted := growing(t.Context(), older, 30*mib)
		require.ErrorIs(t, <-refused, fault.Unavailable)
		younger.Release()
		require.NoError(t, <-granted)
		require.Zero(t, time.Since(began))
	})
}

func TestTheLargestAppGivesWayInADeadlockAmongApps(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		large, small := leased(t, p, "a", 60*mib), leased(t, p, "b", 20*mib)
		began := time.Now()
		refused := growing(t.Context(), large, 10*mib)
		granted := growing(t.Context(), small, 10*mib)
		require.ErrorIs(t, <-refused, fault.Unavailable)
		large.Release()
		require.NoError(t, <-granted)
		require.Zero(t, time.Since(began))
	})
}

func TestOnlySmallRequestsPassOneThatWaits(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		first := leased(t, p, "a", 40*mib)
		granted := growing(t.Context(), p.Lease(t.Context(), "a"), 40*mib)
		require.False(t, p.Lease(t.Context(), "a").TryGrow(mib))
		leased(t, p, "a", smallLease)
		leased(t, p, "b", mib)
		first.Release()
		require.NoError(t, <-granted)
	})
}

func TestHoldersTakeRoomButNotAllOfIt(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		p.Holder("index").Set(80 * mib)
		require.False(t, p.Full())
		require.NoError(t, p.Outgrown())
		p.Holder("index").Add(20 * mib)
		require.ErrorContains(t, p.Outgrown(), "raise it to 160MiB")
		require.True(t, p.Full())
		require.Equal(t, 160*size.MiB, p.Needed())
		require.NoError(t, testutil.CollectAndCompare(p.Collector(), strings.NewReader(`
# HELP weft_memory_used_bytes Memory that is counted against the bound.
# TYPE weft_memory_used_bytes gauge
weft_memory_used_bytes{by="index"} 104857600
weft_memory_used_bytes{by="requests"} 0
`), "weft_memory_used_bytes"))

		granted := growing(t.Context(), leased(t, p, "a", 12*mib), mib)
		require.Empty(t, granted)
		p.Holder("index").Set(0)
		require.NoError(t, <-granted)
	})
}

func TestABrakeHoldsOnlyRequestsThatAreLargeOrLong(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		long := p.Lease(t.Context(), "a")
		time.Sleep(briefRequest)
		large := leased(t, p, "b", 2*mib)
		var garbage atomic.Bool
		garbage.Store(true)
		collected := make(chan struct{})
		p.SetBrake(garbage.Load, func() { <-collected })

		require.NoError(t, p.Lease(t.Context(), "c").Grow(t.Context(), mib))
		outcomes := []<-chan error{growing(t.Context(), long, 0), growing(t.Context(), large, mib)}
		require.Empty(t, outcomes[0])
		require.Empty(t, outcomes[1])
		garbage.Store(false)
		close(collected)
		require.NoError(t, <-outcomes[0])
		require.NoError(t, <-outcomes[1])
	})
}

func TestRandomRequestsStayWithinTheRoomAndGiveAllBack(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		var group sync.WaitGroup
		began := time.Now()
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 0))
			group.Go(func() {
				l := p.Lease(t.Context(), strconv.Itoa(random.IntN(3)))
				defer l.Release()
				for i := 0; i < 8 && l.Grow(t.Context(), random.Int64N(8*mib)) == nil; i++ {
					p.mu.Lock()
					assert.Less(t, p.leased, p.room())
					p.mu.Unlock()
					time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
				}
			})
		}
		group.Wait()
		require.Less(t, time.Since(began), time.Minute, "one waited out the deadline")
		require.Zero(t, p.leased)
		require.Empty(t, p.apps)
		require.Empty(t, p.queue)
	})
}

func TestANilPoolHasNoBound(t *testing.T) {
	var p *Pool
	p.Holder("index").Set(1 << 50)
	require.False(t, p.Full())
	l := p.Lease(t.Context(), "a")
	require.NoError(t, l.Grow(l.Attach(t.Context()), 1<<50))
	l.Release()
	require.Zero(t, l.Bytes())
}

func TestTheDefaultFollowsTheContainerOrElseTheMachine(t *testing.T) {
	require.Equal(t, 3*size.GiB, boundOf(16<<30, 4<<30))
	require.Equal(t, 8*size.GiB, boundOf(16<<30, 0))
	require.Equal(t, 8*size.GiB, boundOf(16<<30, 64<<30))
	require.Equal(t, unknownMachine, boundOf(0, 0))
}
