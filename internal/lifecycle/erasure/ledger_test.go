package erasure

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func TestAnErasureExistsFromItsFirstEntryAndForgetsItsSeriesOncePurged(t *testing.T) {
	f := newFixture(t)
	early, late := keys.ID{Class: 2}, keys.ID{Class: 4}
	require.NoError(t, f.ledger.logSeries(t.Context(), "e", 0, []keys.ID{early}))
	require.False(t, f.ledger.taken("e"))

	f.enter("e")
	e, _ := f.ledger.Get("e")
	require.NoError(t, f.ledger.addSeries(t.Context(), &e, 0, []keys.ID{early, late}))
	require.Equal(t, []keys.ID{early, late}, f.ledger.Waiting(receipt.Requested)[0].parts[0].ids)

	_, err := f.ledger.advance(t.Context(), e, receipt.Purged)
	require.NoError(t, err)
	require.Empty(t, f.ledger.Waiting(receipt.Requested))
	require.Empty(t, f.ledger.Of(app)[0].parts[0].ids)
	require.Empty(t, f.ledger.Of("other"))
}

func TestAStateIsEnteredOnceAndNeverTakenBack(t *testing.T) {
	f := newFixture(t)
	f.enter("e")
	removed, err := f.ledger.advance(t.Context(), f.requested("e"), receipt.Removed)
	require.NoError(t, err)
	for _, state := range []receipt.State{receipt.Hidden, receipt.Removed} {
		latest, err := f.ledger.advance(t.Context(), f.requested("e"), state)
		require.NoError(t, err)
		require.Equal(t, removed, latest)
	}
	require.Len(t, f.chain(), 2)
}

func TestOfAWithdrawalAndAnEntryTheFirstCounts(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.ledger.withdraw(t.Context(), "withdrawn"))
	_, err := f.ledger.enter(t.Context(), f.requested("withdrawn"))
	require.ErrorIs(t, err, fault.Conflict)
	// A server that had not heard of the withdrawal publishes the entry all the same.
	late := f.requested("withdrawn")
	require.NoError(t, late.Sign(f.Ring, nil))
	f.publish(&proto.Control{Entry: &proto.Entry{App: app, Receipt: late.JSON()}})
	require.Empty(t, f.ledger.Of(app))

	f.enter("entered")
	f.publish(&proto.Control{Withdrawn: new("entered")})
	_, err = f.ledger.advance(t.Context(), f.requested("entered"), receipt.Hidden)
	require.NoError(t, err)
	require.Len(t, f.chain(), 2)
	require.NoError(t, receipt.Verify(receipt.PublicKey(f.Ring), f.chain(), nil))
}

func TestOfTwoEntriesWithOneNumberTheFirstCounts(t *testing.T) {
	f := newFixture(t)
	f.enter("first")
	second := f.requested("second")
	require.NoError(t, second.Sign(f.Ring, nil))
	f.publish(blockRecord("second", "c{}", false))
	f.publish(&proto.Control{Entry: &proto.Entry{App: app, Receipt: second.JSON()}})
	require.False(t, f.ledger.taken("second"))
	require.Len(t, f.chain(), 1)
	require.Zero(t, f.blocks.Len())
}

func TestServersThatRaceMakeOneChain(t *testing.T) {
	const each = 10
	f := newFixture(t)
	topic := f.OtherTopic()
	other := ledgerOf(f.Fixture, topic)
	f.Follow(topic)
	var servers sync.WaitGroup
	for server, ledger := range []*Ledger{f.ledger, other} {
		servers.Go(func() {
			for i := range each {
				_, err := ledger.enter(t.Context(), f.requested(fmt.Sprint(server, "-", i)))
				assert.NoError(t, err)
			}
		})
	}
	servers.Wait()
	require.Len(t, f.chain(), 2*each)
	require.NoError(t, receipt.Verify(receipt.PublicKey(f.Ring), f.chain(), nil))
}

func TestAnEntryFromALaterReleaseIsNotSkipped(t *testing.T) {
	_, err := newBook().apply(0, &proto.Control{Entry: &proto.Entry{App: app, Receipt: []byte(`{"id":"e","new":1}`)}})
	require.ErrorIs(t, err, fault.Corrupt)
}
