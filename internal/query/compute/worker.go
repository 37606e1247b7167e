package compute

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/base/fair"
)

// Worker is one goroutine's place in a pool.
//
// A worker takes its place first, and then whatever a Batch needs to read. So one that must wait for a place
// in the middle of a read does so inside Batch.Pause: else two workers could each hold what the other waits for.
type Worker struct {
	job *Job
	ctx context.Context
	// pool is nil while it has no place. Its turn lasts until then.
	pool  *fair.Slots
	until time.Time
}

// proceed is called between bounded pieces of work. It waits for the worker's turn, and fails once the job is over.
func (w *Worker) proceed() error {
	if w.hasTurn() {
		return w.ctx.Err()
	}
	return w.awaitTurn()
}

// Context returns the context of its work, which ends when another worker fails.
func (w *Worker) Context() context.Context { return w.ctx }

// ProceedIn is called by a visitor of that batch after each block. It waits for the worker's turn, and fails once the job is over.
func (w *Worker) ProceedIn(batch Pauser) error {
	if w.hasTurn() {
		return w.ctx.Err()
	}
	return batch.Pause(w.ctx, w.awaitTurn)
}

func (w *Worker) hasTurn() bool { return w.pool != nil && w.job.engine.now().Before(w.until) }

// awaitTurn goes to the back of the queue of the pool that the job's age calls for.
func (w *Worker) awaitTurn() error {
	w.leave()
	engine := w.job.engine
	pool := engine.brief
	if !w.job.isBrief() {
		pool = engine.long
	}
	if err := pool.Acquire(w.ctx, w.job.app); err != nil {
		return err
	}
	w.pool = pool
	w.until = engine.now().Add(turn)
	return nil
}

func (w *Worker) leave() {
	if w.pool != nil {
		w.pool.Release(w.job.app)
		w.pool = nil
	}
}

// Parallel does tasks 0 to n-1, and stops at the first error.
func (j *Job) Parallel(ctx context.Context, n int, do func(w *Worker, task int) error) error {
	var taken atomic.Int64
	work := func(ctx context.Context) error {
		w := &Worker{job: j, ctx: ctx}
		defer w.leave()
		for {
			task := int(taken.Add(1)) - 1
			if task >= n {
				return nil
			}
			if err := w.proceed(); err != nil {
				return err
			}
			if err := do(w, task); err != nil {
				return err
			}
		}
	}
	if n == 1 { // waking another core would take longer than a small task
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(n, j.engine.workers) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
