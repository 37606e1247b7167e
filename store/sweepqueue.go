package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// queuedSweep is a delete that has yet to be swept once or twice.
type queuedSweep struct {
	series int
	// secondAt is when the second sweep is due. It is zero until the first is done.
	secondAt time.Time
}

func (s queuedSweep) sweptOnce() bool { return !s.secondAt.IsZero() }

// sweepQueue holds the deletes of a partition that are yet to be swept. Each is swept twice: at once, and again later for what
// a stale Store wrote after that. The table keeps a to-do cell until then, but not the count, so a new consumer does both again.
// It is safe for concurrent use.
type sweepQueue struct {
	table        table.Table
	partition    int32
	resweepAfter time.Duration
	now          func() time.Time
	// added holds a signal if a sweep has been queued since it was last received from.
	added chan struct{}

	// mu guards sweeps.
	mu     sync.Mutex
	sweeps map[sweepKey]queuedSweep
}

func newSweepQueue(t table.Table, partition int32, resweepAfter time.Duration, now func() time.Time) *sweepQueue {
	return &sweepQueue{
		table:        t,
		partition:    partition,
		resweepAfter: resweepAfter,
		now:          now,
		added:        make(chan struct{}, 1),
		sweeps:       map[sweepKey]queuedSweep{},
	}
}

// load queues the sweeps that earlier consumers left.
func (q *sweepQueue) load(ctx context.Context) error {
	err := eachTodo(ctx, q.table, table.Prefix(todoPrefixOf(q.partition)), func(left todo) error {
		q.enqueue(left.key, left.deleted)
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading the sweeps that are to do: %w", err)
	}
	return nil
}

// add queues the sweeps of some deletes, and leaves the cells that ask for their bytes to be purged from the table's files. The to-do
// cells are written first: the sweeper reads the series from them, and would take a missing one for a sweep that is finished.
func (q *sweepQueue) add(ctx context.Context, deletes []*appliedDelete) error {
	var cells []table.Cell
	for _, d := range deletes {
		cells = append(cells, todoCell(q.partition, d.key, d.Delete), state.Unpurged(d.Delete, q.now()))
	}
	if err := q.table.Put(ctx, table.Meta, cells); err != nil {
		return fmt.Errorf("recording that a delete is to be swept: %w", err)
	}
	for _, d := range deletes {
		q.enqueue(d.key, d.Delete)
	}
	return nil
}

func (q *sweepQueue) enqueue(key sweepKey, d record.Delete) {
	q.mu.Lock()
	q.sweeps[key] = queuedSweep{series: len(d.IDs)}
	q.mu.Unlock()
	select {
	case q.added <- struct{}{}:
	default:
	}
}

// due returns the sweeps that are to be done now and whose version is upTo or lower, oldest first.
func (q *sweepQueue) due(upTo keys.Version) []sweepKey {
	var due []sweepKey
	now := q.now()
	q.mu.Lock()
	for key, sweep := range q.sweeps {
		if key.version > upTo {
			continue
		}
		if !sweep.sweptOnce() || sweep.secondAt.Before(now) {
			due = append(due, key)
		}
	}
	q.mu.Unlock()
	slices.SortFunc(due, func(a, b sweepKey) int { return cmp.Compare(a.version, b.version) })
	return due
}

// read returns what a sweep is to remove. That is nothing if another Store has finished it.
func (q *sweepQueue) read(ctx context.Context, key sweepKey) (record.Delete, error) {
	var d record.Delete
	err := eachTodo(ctx, q.table, table.Row(key.address(q.partition).Row), func(stored todo) error {
		d = stored.deleted
		return nil
	})
	return d, err
}

// noteSwept notes that a sweep was done, and reports whether that was its last. The caller then calls removeTodo.
func (q *sweepQueue) noteSwept(key sweepKey) (finished bool) {
	now := q.now()
	q.mu.Lock()
	defer q.mu.Unlock()
	sweep, queued := q.sweeps[key]
	switch {
	case !queued:
		return false
	case !sweep.sweptOnce():
		sweep.secondAt = now.Add(q.resweepAfter)
		q.sweeps[key] = sweep
		return false
	case sweep.secondAt.Before(now):
		delete(q.sweeps, key)
		return true
	default:
		return false
	}
}

// removeTodo removes the to-do cell of a sweep that is finished.
func (q *sweepQueue) removeTodo(ctx context.Context, key sweepKey) error {
	return q.table.Delete(ctx, table.Meta, []table.Cell{key.address(q.partition)})
}

// unsweptSeries counts the series of the deletes that wait for their first sweep.
func (q *sweepQueue) unsweptSeries() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	total := 0
	for _, sweep := range q.sweeps {
		if !sweep.sweptOnce() {
			total += sweep.series
		}
	}
	return total
}
