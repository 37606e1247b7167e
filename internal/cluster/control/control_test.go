package control

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func newParts() Parts {
	return Parts{
		Log: memory.NewLog(1), Table: memory.NewTable(), Ring: keys.NewRing(), Logger: slog.New(slog.DiscardHandler), Deadline: time.Minute,
	}
}

func copyOf(p Parts) Copy { return Copy{Log: p.Log, Table: p.Table, Ring: p.Ring} }

// follow runs a topic until the test ends, and returns it with the revocations that it has got.
func follow(t *testing.T, p Parts) (*Topic, *[]string) {
	topic := New(p)
	var revoked []string
	topic.Subscribe(func(_ int64, c *proto.Control) error {
		revoked = append(revoked, c.GetRevoked())
		return nil
	})
	go topic.Run(t.Context())
	synctest.Wait()
	return topic, &revoked
}

func revoke(t *testing.T, topic *Topic, ids ...string) {
	for _, id := range ids {
		require.NoError(t, topic.Publish(t.Context(), &proto.Control{Revoked: &id}))
	}
}

func TestATopicIsReadyOnceItHasGotAllThatWasPublished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		first, got := follow(t, p)
		revoke(t, first, "a", "b")
		require.Equal(t, []string{"a", "b"}, *got, "Publish waits for the subscribers")

		require.ErrorIs(t, New(p).Ready(), fault.Unavailable)
		second, got := follow(t, p)
		require.NoError(t, second.Ready())
		require.Equal(t, []string{"a", "b"}, *got)
	})
}

func TestARecordOfALaterReleaseIsNeverSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, got := follow(t, p)
		require.NoError(t, p.Log.Append(t.Context(), []log.Record{record.SealMessage(p.Ring, record.Control, 0, &proto.Control{})}))
		require.ErrorIs(t, topic.Publish(t.Context(), &proto.Control{Revoked: new("a")}), fault.Unavailable)
		require.ErrorContains(t, topic.Ready(), "a later release wrote it")
		require.Empty(t, *got)
	})
}

func TestALostTopicIsFilledFromItsCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		revoke(t, topic, "a", "b")
		topic.SecureAndSync(t.Context())
		require.NoError(t, topic.CheckCopy(t.Context()))

		p.Log = memory.NewLog(1)
		topic, got := follow(t, p)
		require.ErrorContains(t, topic.CheckCopy(t.Context()), "has lost its last ones")
		refilled, err := copyOf(p).Refill(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 2, refilled)
		require.NoError(t, topic.CheckCopy(t.Context()))
		require.Equal(t, []string{"a", "b"}, *got)
	})
}

func TestSalvageKeepsBothSidesOfAFork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		revoke(t, topic, "before")
		forked, err := copyOf(p).Salvage(t.Context(), 0, 1)
		require.NoError(t, err)
		require.False(t, forked)

		p.Log = memory.NewLog(1)
		topic, _ = follow(t, p)
		revoke(t, topic, "after")
		forked, err = copyOf(p).Salvage(t.Context(), 0, 1)
		require.NoError(t, err)
		require.True(t, forked)

		p.Log = memory.NewLog(1)
		_, err = copyOf(p).Refill(t.Context())
		require.NoError(t, err)
		_, got := follow(t, p)
		require.Equal(t, []string{"before", "after"}, *got)
	})
}

func TestAGapInTheCopyIsFoundAndFilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		for i := range 3 {
			revoke(t, topic, fmt.Sprint(i))
		}
		topic.Secure(t.Context())
		require.NoError(t, p.Table.Delete(t.Context(), table.Meta, []table.Cell{{Row: copyRow(1), Version: 1}}))
		require.ErrorContains(t, topic.CheckCopy(t.Context()), "lacks record 1")

		restarted, _ := follow(t, p)
		go restarted.KeepCopy(t.Context())
		synctest.Wait()
		require.NoError(t, topic.CheckCopy(t.Context()))
	})
}

func TestDutiesWaitForTheTopicAndEndWithTheLead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topic := New(newParts())
		var running atomic.Bool
		leading, resign := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			ended <- topic.Lead(leading, "group", func(ctx context.Context) {
				running.Store(true)
				<-ctx.Done()
				running.Store(false)
			})
		}()
		time.Sleep(time.Minute)
		require.False(t, running.Load())

		go topic.Run(t.Context())
		time.Sleep(time.Minute)
		require.True(t, running.Load())
		resign()
		require.NoError(t, <-ended)
		require.False(t, running.Load())
	})
}
