package peer

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

func testParts(t *testing.T) Parts {
	logger := slog.New(slog.DiscardHandler)
	authorities, err := certs.Open(certs.Files{}, logger)
	require.NoError(t, err)
	return Parts{
		Log: memory.NewLog(2), Ring: keys.NewRing(), Layout: keys.Layout{Partitions: 2, Salts: 2},
		Authorities: authorities, Logger: logger, Deadline: time.Minute, Now: time.Now,
	}
}

func testSelf(role, url string) Self {
	return Self{Role: role, URL: url, Ready: func() error { return nil }, Written: new(meter.Meter), Served: new(meter.Meter)}
}

// start runs a daemon until it is killed or the test ends.
func start(t *testing.T, parts Parts, self Self) (p *Peers, kill func()) {
	ctx, cancel := context.WithCancel(t.Context())
	p = New(parts)
	go p.Run(ctx, self)
	return p, cancel
}

// slowReads is a log whose readers take a while to find their place, as Kafka's do.
type slowReads struct{ log.Log }

func (s slowReads) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	time.Sleep(beatEvery / 10)
	return s.Log.Read(topic, from)
}

func TestANewcomerKnowsTheOthersBeforeTheirNextHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		start(t, parts, testSelf(service.RoleStore, "store"))
		time.Sleep(beatEvery / 4)

		parts.Log = slowReads{parts.Log}
		egress, _ := start(t, parts, testSelf(service.RoleEgress, "egress"))
		time.Sleep(beatEvery / 4)
		require.Equal(t, 1, egress.Count(service.RoleStore))
	})
}

func TestADaemonIsGoneOnceItLeavesFallsSilentOrIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		egress, _ := start(t, parts, testSelf(service.RoleEgress, "egress"))
		leaver, _ := start(t, parts, testSelf(service.RoleStore, "a"))
		_, killSilent := start(t, parts, testSelf(service.RoleStore, "b"))
		_, killReplaced := start(t, parts, testSelf(service.RoleStore, "c"))
		synctest.Wait()
		require.Equal(t, 3, egress.Count(service.RoleStore))

		leaver.Leave(t.Context())
		killReplaced()
		start(t, parts, testSelf(service.RoleIngress, "c"))
		synctest.Wait()
		require.Equal(t, 1, egress.Count(service.RoleStore))

		killSilent()
		time.Sleep(expireAfter)
		require.Equal(t, 1, egress.Count(service.RoleStore))
		time.Sleep(3 * beatEvery)
		require.Zero(t, egress.Count(service.RoleStore))
	})
}

// outage is a log that takes no record for a time.
type outage struct {
	log.Log
	from, to time.Time
}

func (o outage) Append(ctx context.Context, records []log.Record) error {
	if now := time.Now(); now.After(o.from) && now.Before(o.to) {
		return fault.Unavailable
	}
	return o.Log.Append(ctx, records)
}

func TestNobodyExpiresWhileTheLogIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		parts.Log = outage{Log: parts.Log, from: time.Now().Add(time.Second), to: time.Now().Add(time.Minute)}
		egress, _ := start(t, parts, testSelf(service.RoleEgress, "egress"))
		start(t, parts, testSelf(service.RoleStore, "store"))
		for range 200 {
			time.Sleep(beatEvery / 2)
			require.Equal(t, 1, egress.Count(service.RoleStore))
		}
	})
}

func TestNobodyExpiresForFindingTheNewBrokerLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := testParts(t)
		shared, from := parts.Log, time.Now().Add(time.Second)
		parts.Log = outage{Log: shared, from: from, to: from.Add(7 * time.Second)}
		egress, _ := start(t, parts, testSelf(service.RoleEgress, "egress"))
		parts.Log = outage{Log: shared, from: from, to: from.Add(11 * time.Second)}
		start(t, parts, testSelf(service.RoleStore, "store"))
		for range 40 {
			time.Sleep(beatEvery / 2)
			require.Equal(t, 1, egress.Count(service.RoleStore))
		}
	})
}
