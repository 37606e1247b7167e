package retention

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
	"github.com/weftdb/weft/store"
)

const (
	week     = 7 * day
	deadline = 10 * time.Second
)

// roles is a real Ingress, Store and Directory, with an Enforcer whose passes the test makes, and a clock that it can move on.
type roles struct {
	tb      testing.TB
	log     log.Log
	table   table.Table
	ring    *keys.Ring
	layout  keys.Layout
	logger  *slog.Logger
	format  *format.InUse
	skipped atomic.Int64

	topic     *control.Topic
	rules     *Rules
	querier   *query.Querier
	deletes   *deletes.Publisher
	ingress   *ingress.Ingress
	store     *store.Store
	directory *restartable
	enforcer  *Enforcer

	stopDirectory, stopFollower func()
}

// restartable is the Directory that is up.
type restartable struct{ *directory.Directory }

func startRoles(tb testing.TB, l log.Log, t table.Table, salts int32, inUse format.Number) *roles {
	r := &roles{
		tb: tb, log: l, table: t, ring: keys.NewRing(), logger: slog.New(slog.DiscardHandler), format: format.At(inUse),
		layout:    keys.Layout{Partitions: l.Partitions(), Salts: salts, RowSpan: week.Microseconds()},
		directory: &restartable{}, stopDirectory: func() {}, stopFollower: func() {},
	}
	r.restartDirectory()
	r.store = store.New(store.DefaultConfig(), store.Parts{
		Log: l, Table: t, Ring: r.ring, Layout: r.layout, Logger: r.logger, Deadline: deadline, Now: r.now,
	})
	_, assigned := r.store.Partitions()
	deploytest.Run(tb, r.store.Run)
	<-assigned

	r.topic = control.New(control.Parts{Log: l, Ring: r.ring, Logger: r.logger, Deadline: deadline})
	r.rules = NewRules(r.topic)
	r.querier = query.New(2, query.Parts{Directory: r.directory, Store: r.store, Table: t, Layout: r.layout})
	r.deletes = &deletes.Publisher{Log: l, Ring: r.ring, Layout: r.layout, Logger: r.logger, Deadline: deadline}
	ledger := erasure.NewLedger(erasure.LedgerParts{Topic: r.topic, Ring: r.ring, Deadline: deadline, Now: r.now})
	r.ingress = ingress.New(ingress.DefaultConfig(), ingress.Parts{
		Log: l, Ring: r.ring, Layout: r.layout, Format: r.format, Logger: r.logger, Deadline: deadline, Now: r.now,
		Topic: r.topic, Guard: auth.NewGuard(r.topic, r.ring), Limits: limits.New(r.topic, nil), Blocks: erasure.NewBlocks(r.topic, ledger),
		Querier: r.querier, Deletes: r.deletes, Written: new(meter.Meter),
		Ingresses: func() int { return 1 },
		KeepsUp:   func(context.Context, []int64) error { return nil },
	})
	deploytest.Run(tb, r.ingress.Run)
	deploytest.Run(tb, func(ctx context.Context) error {
		r.topic.Run(ctx)
		return nil
	})
	r.restartEnforcer()
	return r
}

func (r *roles) now() time.Time { return time.Now().Add(time.Duration(r.skipped.Load())) }

func (r *roles) ago(d time.Duration) int64 { return r.now().Add(-d).UnixMicro() }

// skip has the Directory write what it holds, as it would meanwhile, and moves the clock on.
func (r *roles) skip(d time.Duration) {
	for partition := range r.layout.Partitions {
		require.NoError(r.tb, r.directory.Checkpoint(r.tb.Context(), partition))
	}
	r.skipped.Add(int64(d))
}

// restartDirectory starts one that keeps no idle series in memory.
func (r *roles) restartDirectory() {
	r.stopDirectory()
	config := directory.DefaultConfig()
	config.IndexCache = 0
	config.IndexIdle = 0
	r.directory.Directory = directory.New(config, directory.Parts{
		Log: r.log, Table: r.table, Ring: r.ring, Layout: r.layout, Logger: r.logger, Deadline: deadline, Now: r.now,
	})
	_, assigned := r.directory.Partitions()
	r.stopDirectory = deploytest.Run(r.tb, r.directory.Run)
	<-assigned
}

func (r *roles) restartEnforcer() {
	r.stopFollower()
	r.enforcer = NewEnforcer(DefaultConfig(), EnforcerParts{
		Rules: r.rules, Topic: r.topic, Querier: r.querier, Deletes: r.deletes, Log: r.log, Table: r.table, Ring: r.ring, Layout: r.layout,
		Logger: r.logger, Deadline: deadline, Now: r.now,
	})
	r.stopFollower = follow(r.tb, r.enforcer)
}

func (r *roles) set(selector string, keep time.Duration) {
	rule := &proto.Retention{App: app, Selector: selector, Keep: keep.Milliseconds()}
	require.NoError(r.tb, r.topic.Publish(r.tb.Context(), &proto.Control{Retention: rule}))
}

func (r *roles) token() string {
	grant, err := auth.NewGrant(app, []auth.Scope{auth.Write}, nil, 0)
	require.NoError(r.tb, err)
	return grant.Token(r.ring)
}

// write gives the series class{host=HOST} of each host a point at each time.
func (r *roles) write(class string, hosts []string, times ...int64) {
	var points gts.Points
	for _, t := range times {
		points.Append(&gts.Point{Time: t, Value: gts.Long(t)})
	}
	var series []service.SeriesPoints
	for _, host := range hosts {
		series = append(series, service.SeriesPoints{Class: class, Labels: labelsOf(host), Points: &points})
	}
	require.NoError(r.tb, r.ingress.Update(r.tb.Context(), r.token(), series))
}

func labelsOf(host string) gts.Labels { return gts.Labels{{Key: "host", Value: host}} }

func (r *roles) idOf(class, host string) keys.ID {
	return r.ring.ID(&gts.Series{App: app, Class: class, Labels: labelsOf(host)})
}

// pass makes one, and returns how many series it has checked.
func (r *roles) pass() int {
	before := testutil.ToFloat64(r.enforcer.metrics.checked)
	require.Empty(r.tb, r.enforcer.enforceAll(r.tb.Context()))
	return int(testutil.ToFloat64(r.enforcer.metrics.checked) - before)
}

// passFor lets some time go by, with a pass at each interval.
func (r *roles) passFor(d time.Duration) {
	interval := DefaultConfig().Interval
	for range d / interval {
		r.skip(interval)
		r.pass()
	}
}

func (r *roles) ends() log.Offsets {
	ends, err := r.log.Ends(r.tb.Context())
	require.NoError(r.tb, err)
	return ends
}

func (r *roles) view() query.View { return r.querier.ForApp(app, nil, r.ends()) }

func (r *roles) find(selection query.Selection) []keys.ID {
	ids, err := r.view().IDs(r.tb.Context(), selection)
	require.NoError(r.tb, err)
	return ids
}

func (r *roles) isListed(id keys.ID) bool { return len(r.find(query.Among([]keys.ID{id}))) > 0 }

// times returns those of a series' points, in any order.
func (r *roles) times(id keys.ID) (times []int64) {
	err := r.view().Read(r.tb.Context(), []keys.ID{id}, gts.AllTime(), query.Hints{}, func(_ int, block *gts.Points) (bool, error) {
		times = append(times, block.Times...)
		return true, nil
	})
	require.NoError(r.tb, err)
	return times
}

// posted returns the periods for which the table posts a series' label set.
func (r *roles) posted(id keys.ID) (spans []gts.Span) {
	err := periods.Each(r.tb.Context(), r.table, r.layout.Salt(id), gts.AllTime(), func(p periods.Posting, _ *table.Cell) error {
		if p.LabelsID == id.Labels {
			spans = append(spans, p.Period.Span())
		}
		return nil
	})
	require.NoError(r.tb, err)
	return spans
}
