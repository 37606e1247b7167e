package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/store"
)

const (
	app       = "app"
	ingresses = 2
	deadline  = 10 * time.Minute
	// Like the other periods, it is a prime number of milliseconds, so that no two timers fire at the same moment.
	stampAfter = 5003 * time.Millisecond
)

// seriesName is class{room=ROOM}.
type seriesName struct{ class, room string }

// allSeries has two series that share their labels, since an Ingress remembers deletes by those.
func allSeries() []seriesName { return []seriesName{{"a", "1"}, {"b", "1"}, {"a", "2"}} }

func (n seriesName) String() string     { return fmt.Sprintf("%s{room=%s}", n.class, n.room) }
func (n seriesName) labels() gts.Labels { return gts.Labels{{Key: "room", Value: n.room}} }

// cluster is the daemons of a deployment with one partition, in which everything meets.
type cluster struct {
	t         *testing.T
	scheduler *scheduler
	log       *memory.Log
	table     *memory.Table
	ring      *keys.Ring
	layout    keys.Layout
	logger    *slog.Logger

	ingresses [ingresses]*ingressDaemon
	egress    *egressDaemon
	store     atomic.Pointer[daemon[*store.Store]]
	directory atomic.Pointer[daemon[*directory.Directory]]
}

type daemon[Role any] struct {
	process *process
	role    Role
}

// ingressDaemon is an Ingress, with a token that it takes.
type ingressDaemon struct {
	process *process
	role    service.Ingress
	token   string
}

// egressDaemon is what an Egress reads with.
type egressDaemon struct {
	process *process
	log     log.Log
	querier *query.Querier
	ring    *keys.Ring
}

func newCluster(t *testing.T, s *scheduler) *cluster {
	c := &cluster{
		t: t, scheduler: s, log: memory.NewLog(1), table: memory.NewTable(), ring: keys.NewRing(),
		layout: keys.Layout{Partitions: 1, Salts: 1, RowSpan: 50}, logger: slog.New(slog.DiscardHandler),
	}
	c.startStore()
	c.startDirectory()
	for i := range ingresses {
		c.startIngress(i)
	}
	p := newProcess(s, "the Egress")
	c.egress = &egressDaemon{process: p, log: gatedLog{Log: c.log, process: p, purpose: "to read"}, querier: c.querierOf(p), ring: c.ring}
	return c
}

func (c *cluster) stop() {
	c.egress.process.kill()
	for _, in := range c.ingresses {
		in.process.kill()
	}
	c.store.Load().process.kill()
	c.directory.Load().process.kill()
}

func (c *cluster) kill(p *process) {
	c.scheduler.begin("%s is killed, and starts again", p.name)
	p.kill()
	synctest.Wait()
}

func (c *cluster) restartStore() {
	c.kill(c.store.Load().process)
	c.startStore()
}

func (c *cluster) restartDirectory() {
	c.kill(c.directory.Load().process)
	c.startDirectory()
}

func (c *cluster) restartIngress(i int) {
	c.kill(c.ingresses[i].process)
	c.startIngress(i)
}

func (c *cluster) startStore() {
	config := store.DefaultConfig()
	config.RememberedSeries = 1
	config.StampAfter = stampAfter
	config.FlushSize = 24
	config.FlushAge = 60 * 211 * time.Millisecond
	config.CommitInterval = 7001 * time.Millisecond
	config.PackDeltas = 2
	config.PackIdle = 10 * 907 * time.Millisecond
	config.ResweepAfter = 20011 * time.Millisecond

	p := newProcess(c.scheduler, "the Store")
	role := store.New(config, store.Parts{
		Log: gatedLog{Log: c.log, process: p}, Table: mortalTable{Table: c.table, process: p},
		Ring: c.ring, Layout: c.layout, Logger: c.logger, Deadline: deadline, Now: time.Now,
	})
	c.store.Store(&daemon[*store.Store]{process: p, role: role})
	p.run(role.Run)
}

func (c *cluster) startDirectory() {
	config := directory.DefaultConfig()
	config.CheckpointInterval = 11003 * time.Millisecond
	config.TrimDelay = 0

	p := newProcess(c.scheduler, "the Directory")
	role := directory.New(config, directory.Parts{
		Log: gatedLog{Log: c.log, process: p, purpose: "to load or write"}, Table: mortalTable{Table: c.table, process: p},
		Ring: c.ring, Layout: c.layout, Logger: c.logger, Deadline: deadline, Now: time.Now,
	})
	c.directory.Store(&daemon[*directory.Directory]{process: p, role: role})
	p.run(role.Run)
}

func (c *cluster) startIngress(i int) {
	config := ingress.DefaultConfig()
	config.RememberedDeletes = 1
	config.ActivityWindow = time.Minute

	p := newProcess(c.scheduler, fmt.Sprint("Ingress ", i))
	topic := control.New(control.Parts{
		Log: gatedLog{Log: c.log, process: p, purpose: "to admit"}, Ring: c.ring, Logger: c.logger, Deadline: deadline,
	})
	ledger := erasure.NewLedger(erasure.LedgerParts{Topic: topic, Ring: c.ring, Deadline: deadline, Now: time.Now})
	gated := gatedLog{Log: c.log, process: p, purpose: "to follow"}
	role := ingress.New(config, ingress.Parts{
		Log: gated, Ring: c.ring, Layout: c.layout, Logger: c.logger, Deadline: deadline, Now: time.Now,
		Topic: topic, Guard: auth.NewGuard(topic, c.ring), Limits: limits.New(topic, nil), Blocks: erasure.NewBlocks(topic, ledger),
		Querier:   c.querierOf(p),
		Deletes:   &deletes.Publisher{Log: gated, Ring: c.ring, Layout: c.layout, Logger: c.logger, Deadline: deadline},
		Written:   new(meter.Meter),
		Ingresses: func() int { return ingresses },
		KeepsUp:   func(context.Context, []int64) error { return nil },
	})
	grant, err := auth.NewGrant(app, []auth.Scope{auth.Write, auth.Delete}, nil, 0)
	require.NoError(c.t, err)
	c.ingresses[i] = &ingressDaemon{process: p, role: role, token: grant.Token(c.ring)}
	p.run(role.Run)
	p.run(func(ctx context.Context) error {
		topic.Run(ctx)
		return nil
	})
}

func (c *cluster) querierOf(p *process) *query.Querier {
	calls := gatedCalls{cluster: c, caller: p}
	return query.New(mostRequests, query.Parts{Directory: calls, Store: calls, Table: c.table, Layout: c.layout})
}

// deletesWithoutPlace returns how many series the Store reads as empty only because their deletes are waiting.
func (c *cluster) deletesWithoutPlace() int {
	var read service.PartitionRead
	for _, name := range allSeries() {
		read.IDs = append(read.IDs, c.egress.idOf(name))
	}
	heads, err := c.store.Load().role.Heads(c.t.Context(), []service.PartitionRead{read})
	require.NoError(c.t, err)
	waiting := 0
	for _, head := range heads {
		if head.Deleted {
			waiting++
		}
	}
	return waiting
}

func (e *egressDaemon) idOf(name seriesName) keys.ID {
	return e.ring.ID(&gts.Series{App: app, Class: name.class, Labels: name.labels()})
}

// gatedCalls carries a process's calls to the Directory and the Store that are up when they arrive.
type gatedCalls struct {
	service.Directory // of which only Find is called
	service.Store     // and only Heads
	cluster           *cluster
	caller            *process
}

func (g gatedCalls) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	var found []*record.Series
	err := g.caller.call(ctx, "asks the Directory", func() error {
		to := g.cluster.directory.Load()
		ctx, done := wait.AlsoEndedBy(ctx, to.process.alive)
		defer done()
		return to.role.Find(ctx, q, func(page []*record.Series) error {
			found = append(found, page...)
			return nil
		})
	})
	if err != nil || len(found) == 0 {
		return err
	}
	return page(found)
}

// Heads takes the answer at a step of its own, once the Store has caught up. The record that ends the wait may set more work going.
func (g gatedCalls) Heads(ctx context.Context, reads []service.PartitionRead) (heads []service.Head, err error) {
	var to *daemon[*store.Store]
	ask := func() (err error) {
		ctx, done := wait.AlsoEndedBy(ctx, to.process.alive)
		defer done()
		heads, err = to.role.Heads(ctx, reads)
		return err
	}
	if err := g.caller.pass(ctx, "waits for the Store"); err != nil {
		return nil, err
	}
	to = g.cluster.store.Load()
	if err := ask(); err != nil {
		return nil, err
	}
	err = g.caller.call(ctx, "asks for heads", ask)
	return heads, err
}
