package route

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// ask returns the server that answers a call.
func ask(ctx context.Context, r *Router, method string) (string, error) {
	request := func(*Region) proto.Message { return new(emptypb.Empty) }
	_, region, err := r.ToRegion(ctx, []byte("row"), Call{Method: method, Request: request, Response: new(emptypb.Empty)})
	if err != nil {
		return "", err
	}
	return region.Server, nil
}

func (h *hbase) answeredBy(r *Router, want *server) {
	h.Helper()
	ctx, cancel := context.WithTimeout(h.Context(), time.Minute)
	defer cancel()
	got, err := ask(ctx, r, "Get")
	require.NoError(h, err)
	require.Equal(h, want.address, got)
}

func TestACallFollowsItsRegion(t *testing.T) {
	for name, harm := range map[string]func(*server){
		"frozen":  func(s *server) { s.frozen = true },
		"moved":   func(s *server) { s.throws = "NotServingRegionException" },
		"stopped": func(s *server) { s.throws = "regionserver.RegionServerStoppedException" },
		"closed": func(s *server) {
			for _, conn := range s.conns {
				_ = conn.Close()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, router := newHBase(t)
			h.answeredBy(router, h.holder)
			nextHolder, nextMeta := h.start(), h.start()
			h.change(func() {
				harm(h.holder)
				harm(h.meta)
				h.holder, h.meta = nextHolder, nextMeta
			})
			h.answeredBy(router, nextHolder)
		})
	}
}

func TestACallThatIsTooLateIsNotSent(t *testing.T) {
	t.Parallel()
	h, router := newHBase(t)
	_, _, err := router.ToRegion(t.Context(), []byte("row"), Call{
		Method:   "Multi",
		Request:  func(*Region) proto.Message { return new(emptypb.Empty) },
		Response: new(emptypb.Empty),
		TooLate:  func() bool { return true },
	})
	require.ErrorIs(t, err, errTooLate)
	h.change(func() { require.Zero(t, h.holder.calls) })
}

func TestAFrozenServerIsNamedAndGetsNoCallOnANewConnection(t *testing.T) {
	t.Parallel()
	h, router := newHBase(t)
	_, err := router.Find(t.Context(), nil)
	require.NoError(t, err)
	h.change(func() { h.holder.frozen = true })
	ctx, cancel := context.WithTimeout(t.Context(), testSilence/2)
	defer cancel()
	_, err = ask(ctx, router, "Get")
	require.ErrorContains(t, err, "region server "+h.holder.address)
	h.change(func() {
		require.Zero(t, h.holder.calls)
		h.holder.frozen = false
	})
	h.answeredBy(router, h.holder)
}

func TestASlowCallIsWaitedForWhileItsServerAnswersPings(t *testing.T) {
	t.Parallel()
	h, _ := newHBase(t)
	const silence = time.Second // which a busy machine must not reach by itself
	router := New(Config{ZooKeeper: h, Table: "t", Silence: silence})
	defer router.Close()
	h.answeredBy(router, h.holder)
	ctx, cancel := context.WithTimeout(t.Context(), 3*silence/2)
	defer cancel()
	_, err := ask(ctx, router, "Slow")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	h.change(func() { require.Len(t, h.holder.conns, 1) })
}

func TestAMasterThatIsABackupNowIsLeft(t *testing.T) {
	h, router := newHBase(t)
	askMaster := func() {
		_, err := router.ToMaster(t.Context(), "Get", new(emptypb.Empty), new(emptypb.Empty))
		require.NoError(t, err)
	}
	askMaster()
	next := h.start()
	h.change(func() {
		h.master.throws = "ipc.ServerNotRunningYetException"
		h.master = next
	})
	askMaster()
	h.change(func() { require.Positive(t, next.calls) })
}

func TestOnlyWhatMayPassIsRetried(t *testing.T) {
	h, router := newHBase(t)
	h.change(func() { h.holder.throws = "DoNotRetryIOException" })
	_, err := ask(t.Context(), router, "Get")
	require.EqualError(t, err, "region server "+h.holder.address+": DoNotRetryIOException: it says so")
	require.True(t, Threw(err, "DoNotRetryIOException"))
	require.True(t, mayPass(NewException("org.apache.hadoop.hbase.RegionTooBusyException", "")))
}

func TestAClosedRouterEndsItsCalls(t *testing.T) {
	_, router := newHBase(t)
	time.AfterFunc(10*time.Millisecond, router.Close)
	_, err := ask(t.Context(), router, "Slow")
	require.Error(t, err)
}

func TestTheCacheHoldsNoOverlap(t *testing.T) {
	var cache regionCache
	span := func(start, stop string) *Region { return &Region{Start: []byte(start), Stop: []byte(stop)} }
	first, parent, daughter := span("", "c"), span("c", ""), span("m", "")
	cache.add(parent)
	cache.add(first)
	require.Same(t, parent, cache.holding([]byte("c")))
	cache.add(daughter)
	cache.forget(parent)
	require.Same(t, first, cache.holding([]byte("b")))
	require.Nil(t, cache.holding([]byte("c")))
	require.Same(t, daughter, cache.holding([]byte("m")))
}

func FuzzException(f *testing.F) {
	f.Add("HBase Java exception a.b.C:\na.b.C: text\n\tat d")
	f.Fuzz(func(t *testing.T, text string) {
		if e, thrown := errors.AsType[Exception](exceptionOf(errors.New(text))); thrown {
			require.False(t, strings.ContainsAny(e.Message, "\n\t"))
			require.NotContains(t, e.Class, ".")
		}
	})
}

// It goes on serving its old regions until it finds its session gone, without what has been written to them since.
func TestAServerThatWakesIsNotAskedForRegionsThatHaveMoved(t *testing.T) {
	t.Parallel()
	h, router := newHBase(t)
	h.change(func() { h.meta = h.holder })
	h.answeredBy(router, h.holder)
	sleeper, next := h.holder, h.start()
	h.change(func() { sleeper.frozen = true })
	require.Eventually(t, func() bool {
		router.mu.Lock()
		defer router.mu.Unlock()
		return router.connections[endpoint{sleeper.address, clientService}].ended()
	}, time.Minute, time.Millisecond)

	h.change(func() {
		h.holder, h.meta = next, next
		sleeper.frozen = false
		sleeper.names = sleeper
	})
	h.answeredBy(router, next)
}
