// Package control follows and writes the control topic, which holds what every daemon must know:
// revoked and adopted tokens, blocks, receipts, retention rules and limits. It is never trimmed, and is copied to the table.
package control

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Handler takes in one record.
type Handler func(offset int64, c *proto.Control) error

// Topic is safe for concurrent use once its subscribers are set, and needs Run.
type Topic struct {
	*deploy.Deployment
	progress *log.Progress
	handlers []Handler
	// copied is how far the table's copy is known to be.
	copied atomic.Int64

	mu      sync.Mutex
	problem error // why the subscribers cannot be trusted
}

// New returns a topic that is not followed yet.
func New(d *deploy.Deployment) *Topic {
	return &Topic{
		Deployment: d, progress: log.NewProgress("this server's copy of the control topic", log.Control, 1),
		problem: fault.Unavailable.Errorf("still reading the control topic"),
	}
}

// Subscribe has h given every record, in order. Call it before Run.
func (t *Topic) Subscribe(h Handler) { t.handlers = append(t.handlers, h) }

// Run follows the topic until ctx ends.
func (t *Topic) Run(ctx context.Context) {
	wait.Restart(ctx, func() error {
		ends, err := t.Log.Ends(ctx)
		if err != nil {
			return err
		}
		from, end := max(0, t.Applied()), ends[log.Control][0]
		if from == end {
			t.setProblem(nil)
		}
		return t.progress.Follow(ctx, t.Log, []int64{from}, func(r log.Record) error {
			err := handle(t.Ring, r, t.handlers...)
			if err == nil && r.Offset+1 == end {
				t.setProblem(nil)
			}
			return err
		})
	}, func(err error) {
		t.Logger.Error("cannot follow the control topic", "error", err)
		if !errors.Is(err, fault.Unavailable) {
			t.setProblem(fault.Unavailable.Errorf("cannot follow the control topic: %w", err))
		}
	})
}

func handle(ring *keys.Ring, r log.Record, handlers ...Handler) error {
	var c proto.Control
	o, err := record.Open(ring, r)
	if err == nil {
		err = o.Decode(&c)
	}
	if err == nil && c == (proto.Control{}) {
		err = o.Corrupt(errors.New("a later release wrote it"))
	}
	for i := 0; i < len(handlers) && err == nil; i++ {
		err = handlers[i](r.Offset, &c)
	}
	return err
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
	ctx, cancel := t.Within(ctx)
	defer cancel()
	ends, err := t.Log.Ends(ctx)
	if err != nil {
		return ends, err
	}
	return ends, t.Await(ctx, ends[log.Control][0])
}

// Publish returns once c is durable and the subscribers here have got it.
func (t *Topic) Publish(ctx context.Context, c *proto.Control) error {
	ctx, cancel := t.Within(ctx)
	defer cancel()
	records := []log.Record{record.SealMessage(t.Ring, record.Control, 0, c)}
	if err := t.Log.Append(ctx, records); err != nil {
		return err
	}
	return t.Await(ctx, records[0].Offset+1)
}

// Replay reads the records from an offset up to end again.
func (t *Topic) Replay(ctx context.Context, from, end int64, h Handler) error {
	return log.Replay(ctx, t.Log, log.Control, 0, from, end, func(r log.Record) error { return handle(t.Ring, r, h) })
}
