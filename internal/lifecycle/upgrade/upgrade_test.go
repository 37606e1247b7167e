package upgrade

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// cluster is at format 1 when it is made. It implements Daemons.
type cluster struct {
	t              *testing.T
	stored         deploy.Deployment
	log            *flakyLog
	behind, silent []string
}

func (c *cluster) Behind(context.Context, format.Number) ([]string, error) { return c.behind, nil }

func (c *cluster) Unaccounted(context.Context, format.Number) ([]string, error) { return c.silent, nil }

// flakyLog takes no record while it is away.
type flakyLog struct {
	log.Log
	away atomic.Bool
}

func (l *flakyLog) Append(ctx context.Context, records []log.Record) error {
	if l.away.Load() {
		return fault.Unavailable
	}
	return l.Log.Append(ctx, records)
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, log: &flakyLog{Log: memory.NewLog(1)}}
	c.stored = deploy.Deployment{Log: c.log, Table: memory.NewTable(), Ring: keys.NewRing()}
	require.NoError(t, c.stored.Record(t.Context(), &proto.Layout{
		Format: int32(format.One), Partitions: 1, Salts: 1, RowSpan: 1, LogID: c.log.ID(), KeyFingerprint: c.stored.Ring.Fingerprint(),
	}))
	return c
}

type daemon struct {
	topic    *control.Topic
	inUse    *format.InUse
	upgrader *Upgrader
}

func (c *cluster) start() daemon {
	d := &deploy.Deployment{Log: c.log, Table: c.stored.Table, Ring: c.stored.Ring}
	require.NoError(c.t, d.Load(c.t.Context()))
	logger := slog.New(slog.DiscardHandler)
	topic := control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Logger: logger, Deadline: time.Minute})
	upgrader := New(Parts{Announcements: Follow(topic, d.Format), Layout: d, Table: d.Table, Daemons: c, Logger: logger, Deadline: time.Minute})
	go topic.Run(c.t.Context())
	go upgrader.Run(c.t.Context())
	return daemon{topic: topic, inUse: d.Format, upgrader: upgrader}
}

// seen returns the format that a request to a daemon finds.
func (c *cluster) seen(d daemon) format.Number {
	_, err := d.topic.CatchUp(c.t.Context())
	require.NoError(c.t, err)
	return d.inUse.Get()
}

func (c *cluster) recorded() format.Number {
	n, err := c.stored.RecordedFormat(c.t.Context())
	require.NoError(c.t, err)
	return n
}

func TestTheFormatIsRaisedOnlyOnceEveryDaemonReadsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		asked, other := c.start(), c.start()
		refused := func(request contract.UpgradeRequest, naming string) {
			_, err := asked.upgrader.Raise(t.Context(), request)
			require.ErrorIs(t, err, fault.Conflict)
			require.ErrorContains(t, err, naming)
			time.Sleep(2 * layoutInterval)
			synctest.Wait() // for the daemons' looks at the layout, which are due just now
			require.Equal(t, format.One, c.recorded())
			require.Equal(t, format.One, c.seen(other))
		}
		confirmed := contract.UpgradeRequest{SilentAreGone: true}
		c.behind = []string{"the store at a", "the egress at b"}
		refused(confirmed, "the store at a, the egress at b")
		c.behind = nil
		c.silent = []string{"the store at c"}
		refused(contract.UpgradeRequest{}, "the store at c")

		upgraded, err := asked.upgrader.Raise(t.Context(), confirmed)
		require.NoError(t, err)
		require.Equal(t, contract.Upgraded{From: 1, Format: 2}, upgraded)
		require.Equal(t, format.Two, c.recorded())
		require.Equal(t, format.Two, c.seen(other))
		require.Equal(t, format.Two, c.start().inUse.Get())
		_, err = state.LoadCheckpoints(t.Context(), c.stored.Table, c.stored.Layout)
		require.NoError(t, err, "the lockout holds only for the old release")

		upgraded, err = other.upgrader.Raise(t.Context(), contract.UpgradeRequest{})
		require.NoError(t, err)
		require.Equal(t, contract.Upgraded{From: 2, Format: 2}, upgraded)
		require.EqualValues(t, 1, other.topic.Applied())
	})
}

func TestAnUpgradeThatIsCutOffFinishesByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		asked, other := c.start(), c.start()
		c.log.away.Store(true)
		_, err := asked.upgrader.Raise(t.Context(), contract.UpgradeRequest{})
		require.ErrorIs(t, err, fault.Unavailable)
		time.Sleep(2 * layoutInterval)
		require.Equal(t, format.One, c.seen(other))

		c.log.away.Store(false)
		time.Sleep(2 * layoutInterval)
		require.Equal(t, format.Two, c.seen(asked))
		require.Equal(t, format.Two, c.seen(other))
	})
}

func TestALayoutThatWasReadEarlierDoesNotLowerTheFormat(t *testing.T) {
	c := newCluster(t)
	stale, err := c.stored.Recorded(t.Context())
	require.NoError(t, err)
	require.NoError(t, c.stored.RecordFormat(t.Context(), format.Two))
	stale.Revision++
	require.NoError(t, c.stored.Record(t.Context(), stale))
	require.Equal(t, format.Two, c.recorded())
}

func TestADaemonStopsAtAFormatThatItCannotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newCluster(t).start()
		require.Error(t, d.topic.Publish(t.Context(), &proto.Control{Format: new(int32(format.Latest + 1))}))
		require.ErrorContains(t, d.topic.Ready(), "which this release cannot read")
		require.Equal(t, format.One, d.inUse.Get())
	})
}
