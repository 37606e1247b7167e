package peer

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/proto"
)

// startOld sends the heartbeats of a Store of format 1 until end is called, with leaving for one that says that it stops.
func startOld(t *testing.T, parts Parts, url string) (end func(leaving bool)) {
	beat := func(leaving bool) {
		heartbeat := &proto.Heartbeat{ID: "old at " + url, Role: service.RoleStore, URL: url, Leaving: leaving}
		_ = parts.Log.Append(t.Context(), []log.Record{record.SealMessage(parts.Ring, record.Heartbeat, 0, heartbeat)})
	}
	ctx, cancel := context.WithCancel(t.Context())
	beat(false)
	go func() {
		for wait.Sleep(ctx, beatEvery) {
			beat(false)
		}
	}()
	return func(leaving bool) {
		cancel()
		synctest.Wait()
		beat(leaving)
	}
}

func TestOldDaemonsAreNamedUntilTheyAreKnownToBeGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		stop := startOld(t, parts, "stopped")
		kill := startOld(t, parts, "replaced")
		freeze := startOld(t, parts, "frozen")
		first, _ := start(t, parts, testSelf(service.RoleEgress, "first"))
		behind, err := first.Behind(t.Context(), format.Two)
		require.NoError(t, err)
		require.Equal(t, []string{"the store at frozen", "the store at replaced", "the store at stopped"}, behind)

		stop(true)
		kill(false)
		freeze(false)
		start(t, parts, testSelf(service.RoleStore, "replaced"))
		time.Sleep(time.Minute)
		later, _ := start(t, parts, testSelf(service.RoleEgress, "later"))
		for _, p := range []*Peers{first, later} {
			behind, err := p.Behind(t.Context(), format.Two)
			require.NoError(t, err)
			require.Empty(t, behind)
			silent, err := p.Unaccounted(t.Context(), format.Two)
			require.NoError(t, err)
			require.Equal(t, []string{"the store at frozen"}, silent)
		}
	})
}

func TestAServerThatHearsNobodyVouchesForNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		parts.Log = outage{Log: parts.Log, from: time.Now().Add(time.Second), to: time.Now().Add(time.Hour)}
		p, _ := start(t, parts, testSelf(service.RoleEgress, "egress"))
		time.Sleep(time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := p.Behind(ctx, format.Two)
		require.ErrorIs(t, err, fault.Unavailable)
	})
}
