package plasma

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func onePartition() keys.Layout { return keys.Layout{Partitions: 1, Salts: 1} }

func cpus(count int) []*record.Series {
	all := make([]*record.Series, count)
	for i := range all {
		labels := gts.FromFlat([]string{"host", fmt.Sprint(i)})
		all[i] = &record.Series{ID: keys.ID{Class: 1, Labels: uint64(i)}, Series: gts.Series{App: "app", Class: "cpu", Labels: labels}}
	}
	return all
}

// subscribeAt subscribes to cpu{} with both topics at one end, and finds those pages.
func subscribeAt(t *testing.T, s *subscriptions, end int64, pages ...[]*record.Series) error {
	r := ruleOf(t, "+cpu{}")
	r.start = newStart(log.Offsets{log.Data: {end}, log.Metadata: {end}})
	return s.widen(t.Context(), s.rules.with(r), func(visit func([]*record.Series) error) error {
		for _, page := range pages {
			if err := visit(page); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestSocketsShareTheirSeriesUntilTheLastLeaves(t *testing.T) {
	shared := newRoster(nil, onePartition())
	all := cpus(100)
	first, second := newSubscriptions(shared, onePartition()), newSubscriptions(shared, onePartition())
	require.NoError(t, subscribeAt(t, first, 1, all))
	require.NoError(t, subscribeAt(t, second, 2, all[:40]))
	require.Equal(t, bytesOf(all...), shared.leases["app"].Bytes())
	require.Nil(t, second.wants(all[40].ID, 9))

	first.clear()
	require.Equal(t, bytesOf(all[:40]...), shared.leases["app"].Bytes())
	require.NoError(t, subscribeAt(t, first, 3, all[90:])) // which get the numbers of others
	for i, series := range all {
		require.Equal(t, i >= 90, first.wants(series.ID, 9) != nil, i)
		require.Equal(t, i < 40, second.wants(series.ID, 9) != nil, i)
	}
	first.clear()
	second.clear()
	require.Zero(t, shared.leases["app"].Bytes())
}

func TestWhatCameBeforeASubscriptionDoesNotCount(t *testing.T) {
	s := newSubscriptions(newRoster(nil, onePartition()), onePartition())
	all := cpus(2)
	require.NoError(t, subscribeAt(t, s, 10, all[:1]))
	for end := range int64(5) { // renewals
		require.NoError(t, subscribeAt(t, s, 16+end, all))
	}
	require.Len(t, s.starts, 3)
	require.Nil(t, s.wants(all[0].ID, 9))
	require.NotNil(t, s.wants(all[0].ID, 10))
	require.Nil(t, s.wants(all[1].ID, 15))
	require.NotNil(t, s.wants(all[1].ID, 16))

	require.NoError(t, s.learn(t.Context(), &event{deleted: []keys.ID{all[0].ID}, ends: []int64{20}}))
	require.NotNil(t, s.wants(all[0].ID, 30))
	require.NoError(t, s.learn(t.Context(), &event{deleted: []keys.ID{all[0].ID}, ends: []int64{21}}))
	require.Nil(t, s.wants(all[0].ID, 30))
}

func TestASocketThatLagsDoesNotPutOldAttributesBack(t *testing.T) {
	shared := newRoster(nil, onePartition())
	old, changed := cpus(1), cpus(1)
	changed[0].Attributes = gts.FromFlat([]string{"rack", "7"})
	slow, quick := newSubscriptions(shared, onePartition()), newSubscriptions(shared, onePartition())
	require.NoError(t, subscribeAt(t, slow, 1))
	require.NoError(t, subscribeAt(t, quick, 3, changed))
	require.NoError(t, slow.learn(t.Context(), &event{listed: old, ends: []int64{2}}))
	require.Equal(t, changed[0], quick.wants(old[0].ID, 9))
}

func TestASubscriptionPastTheBoundLeavesNothing(t *testing.T) {
	shared := newRoster(memory.NewPool(size.MiB, time.Second), onePartition())
	s := newSubscriptions(shared, onePartition())
	all := cpus(3000)
	require.ErrorIs(t, subscribeAt(t, s, 1, all[:100], all[100:]), fault.TooLarge)
	require.Empty(t, s.rules)
	require.Nil(t, s.wants(all[0].ID, 9))
	require.Zero(t, shared.leases["app"].Bytes())
}

func TestAnEventCountsOnceUntilTheLastSocketHasTakenIt(t *testing.T) {
	h := newTestHub(nil)
	first, second := h.join(log.Offsets{}), h.join(log.Offsets{})
	defer h.leave(first)
	backlog := new(memory.Holder)
	first.feed.publish(&event{bytes: 6, backlog: backlog})
	_, err := first.inbox.take()
	require.NoError(t, err)
	require.EqualValues(t, 6, backlog.Bytes())
	h.leave(second)
	require.Zero(t, backlog.Bytes())
}
