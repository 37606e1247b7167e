// Package control follows and writes the control topic, which holds what every daemon must know: revoked and adopted
// tokens, blocks, holds, receipts, retention rules and limits. It is copied to the table, and trimmed only to be rid of records that
// Rewrite has changed in that copy. A server starts from a snapshot of the records that still matter, if the table has one,
// and follows the topic from there.
//
// Subscribe first, then call Run once. The other methods of a Topic are safe for concurrent use.
package control

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Handler takes in one record.
type Handler func(offset int64, c *proto.Control) error

// Parts is what a Topic works on.
type Parts struct {
	Log   log.Log
	Table table.Table
	Ring  *keys.Ring
	// Watch may be nil.
	Watch  *deploy.Watch
	Logger *slog.Logger
	// Deadline bounds a wait for the log.
	Deadline time.Duration
	// SnapshotEvery is how many records come between snapshots. It is 4,096 unless set.
	SnapshotEvery int64
}

// Topic is this server's place in the control topic.
type Topic struct {
	log      log.Log
	ring     *keys.Ring
	logger   *slog.Logger
	deadline time.Duration

	progress *log.Progress
	handlers []Handler

	copy Copy
	// copied is how far the table's copy is known to be.
	copied atomic.Int64

	snapshots     snapshots
	snapshotEvery int64
	// rewriting is held to change the snapshots, or records in the copy.
	rewriting sync.Mutex

	// mu guards problem, which is why the subscribers cannot be trusted.
	mu      sync.Mutex
	problem error
}

// New returns a topic that is not followed yet.
func New(p Parts) *Topic {
	tableCopy := Copy{Log: p.Log, Table: p.Table, Ring: p.Ring, Watch: p.Watch}
	return &Topic{
		log:      p.Log,
		ring:     p.Ring,
		logger:   p.Logger,
		deadline: p.Deadline,
		progress: log.NewProgress("this server's copy of the control topic", log.Control, 1),
		copy:     tableCopy,
		problem:  fault.Unavailable.Errorf("still reading the control topic"),

		snapshots:     snapshots{copy: tableCopy, table: p.Table, ring: p.Ring},
		snapshotEvery: cmp.Or(p.SnapshotEvery, defaultSnapshotEvery),
	}
}

// Subscribe has h given the records in order: those that a snapshot has kept, and every later one. Call it before Run.
func (t *Topic) Subscribe(h Handler) { t.handlers = append(t.handlers, h) }

// Run follows the topic until ctx ends. While the log is merely away, what the subscribers know stays trusted.
func (t *Topic) Run(ctx context.Context) {
	wait.Restart(ctx, func() error { return t.follow(ctx) }, func(err error) {
		t.logger.Error("cannot follow the control topic", "error", err)
		if !errors.Is(err, fault.Unavailable) {
			t.setProblem(fault.Unavailable.Errorf("cannot follow the control topic: %w", err))
		}
	})
}

// follow goes on from the last record applied. The topic is ready once that has reached the end that it had at the start.
func (t *Topic) follow(ctx context.Context) error {
	ends, err := log.EndsOf(ctx, t.log, log.Control)
	if err != nil {
		return err
	}
	from := max(0, t.Applied())
	end := ends[log.Control][0]
	if from == 0 && end >= t.snapshotEvery {
		from, err = t.applySnapshot(ctx, end)
		if err != nil {
			return err
		}
	}
	if from == end {
		t.setProblem(nil)
	}
	t.progress.Set(0, from)
	return t.copy.replay(ctx, from, math.MaxInt64, func(r log.Record) error {
		if err := handle(t.ring, r, t.handlers...); err != nil {
			return err
		}
		if r.Offset+1 == end {
			t.setProblem(nil)
		}
		t.progress.Set(0, r.Offset+1)
		return nil
	})
}

// handle opens a record, and gives it to each handler in turn.
func handle(ring *keys.Ring, r log.Record, handlers ...Handler) error {
	c, err := open(ring, r)
	if err != nil {
		return err
	}
	return deliver(r.Offset, c, handlers)
}

func open(ring *keys.Ring, r log.Record) (*proto.Control, error) {
	opened, err := record.Open(ring, r)
	if err != nil {
		return nil, err
	}
	var c proto.Control
	if err := opened.Decode(&c); err != nil {
		return nil, err
	}
	if c == (proto.Control{}) {
		return nil, opened.Corrupt(errors.New("a later release wrote it"))
	}
	return &c, nil
}

func deliver(offset int64, c *proto.Control, handlers []Handler) error {
	for _, h := range handlers {
		if err := h(offset, c); err != nil {
			return err
		}
	}
	return nil
}

func (t *Topic) setProblem(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.problem = err
}

// Ready returns nil once the subscribers know all that was published before the start.
func (t *Topic) Ready() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.problem
}

// Applied returns the offset of the next record that the subscribers will get.
func (t *Topic) Applied() int64 { return t.progress.Applied(0) }

// Await returns once the subscribers have got every record below end.
func (t *Topic) Await(ctx context.Context, end int64) error { return t.progress.Await(ctx, 0, end) }

// CatchUp returns the log's end offsets, once the subscribers have got that far.
func (t *Topic) CatchUp(ctx context.Context) (log.Offsets, error) {
	return t.catchUp(ctx, log.Data, log.Metadata, log.Control)
}

// CatchUpPartly is CatchUp for a caller that may not need every partition: the end of one without a leader is log.Unknown.
func (t *Topic) CatchUpPartly(ctx context.Context) (log.Offsets, error) {
	return t.catchUp(ctx, log.Control)
}

// catchUp waits two deadlines, since Kafka may take one to notice a dead broker, and longer if that was its controller too.
func (t *Topic) catchUp(ctx context.Context, needed ...log.Topic) (log.Offsets, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*t.deadline)
	defer cancel()
	ends, err := log.EndsOf(ctx, t.log, needed...)
	if err != nil {
		return ends, err
	}
	return ends, t.Await(ctx, ends[log.Control][0])
}

// Publish returns once c is durable and the subscribers here have got it.
func (t *Topic) Publish(ctx context.Context, c *proto.Control) error {
	ctx, cancel := context.WithTimeout(ctx, t.deadline)
	defer cancel()
	records := []log.Record{record.SealMessage(t.ring, record.Control, 0, c)}
	if err := t.log.Append(ctx, records); err != nil {
		return err
	}
	return t.Await(ctx, records[0].Offset+1)
}

// Replay reads the records from an offset up to end again.
func (t *Topic) Replay(ctx context.Context, from, end int64, h Handler) error {
	return t.copy.replay(ctx, from, end, func(r log.Record) error { return handle(t.ring, r, h) })
}

// Pick reads the records at some offsets again, in the topic's order. It passes over those between them without opening them.
func (t *Topic) Pick(ctx context.Context, offsets []int64, h Handler) error {
	if len(offsets) == 0 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(offsets))
	return t.copy.replay(ctx, sorted[0], sorted[len(sorted)-1]+1, func(r log.Record) error {
		if _, wanted := slices.BinarySearch(sorted, r.Offset); !wanted {
			return nil
		}
		return handle(t.ring, r, h)
	})
}
