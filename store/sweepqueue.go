package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
)

const (
	// batchSeries is about how many series the deletes of one batch may name, counting each as often as it is named.
	batchSeries = 16384
	// resweepSlots is into how many parts --resweep-after is cut. Batches whose second sweeps fall in the same part are joined.
	resweepSlots = 64
)

// sweepBatch is consecutive deletes that have yet to be swept once or twice. They are swept together, so that a row which many of
// them touch is packed once. Only the table lists them, in the to-do cells from first to last.
type sweepBatch struct {
	first, last sweepKey
	series      int
	// secondAt is when the second sweep is due. It is zero until the first is done.
	secondAt time.Time
	// taken says that the sweeper has been given it, and that no delete has entered it since.
	taken bool
	// damaged says that it has met a cell that cannot be read, and so must not hold up another.
	damaged bool
}

func (b *sweepBatch) sweptOnce() bool { return !b.secondAt.IsZero() }

// dueSweeps is a batch as it was when the sweeper took it.
type dueSweeps struct {
	batch       *sweepBatch
	first, last sweepKey
	series      int
	// second says that this is their last sweep.
	second bool
}

func (b *sweepBatch) due() dueSweeps {
	return dueSweeps{batch: b, first: b.first, last: b.last, series: b.series, second: b.sweptOnce()}
}

// sweepQueue holds the deletes of a partition that are yet to be swept. Each is swept twice: at once, and again later for what
// a stale Store wrote after that. The table keeps a to-do cell until then, but not the count, so a new consumer does both again.
// It is safe for concurrent use, but only one sweeper at a time may take from it.
type sweepQueue struct {
	table        table.Table
	partition    int32
	resweepAfter time.Duration
	now          func() time.Time
	// added holds a signal if a sweep has been queued since it was last received from.
	added chan struct{}

	// mu guards batches, which are in the order of their keys and do not overlap.
	mu      sync.Mutex
	batches []*sweepBatch
}

func newSweepQueue(t table.Table, partition int32, resweepAfter time.Duration, now func() time.Time) *sweepQueue {
	return &sweepQueue{table: t, partition: partition, resweepAfter: resweepAfter, now: now, added: make(chan struct{}, 1)}
}

// load queues the sweeps that earlier consumers left.
func (q *sweepQueue) load(ctx context.Context) error {
	err := eachTodo(ctx, q.table, table.Prefix(todoPrefixOf(q.partition)), func(left todo) error {
		q.enqueue(left.key, len(left.deleted.IDs))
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
		q.enqueue(d.key, len(d.IDs))
	}
	return nil
}

// enqueue puts the delete with a key, of so many series, in a batch that waits for its first sweep.
func (q *sweepQueue) enqueue(key sweepKey, series int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i, _ := slices.BinarySearchFunc(q.batches, key, func(b *sweepBatch, key sweepKey) int { return b.last.compare(key) })
	switch {
	case i < len(q.batches) && q.batches[i].first.compare(key) <= 0:
		// A replay has met it again, and may have written again what was swept.
		q.batches[i].secondAt = time.Time{}
		q.batches[i].taken = false
	case i > 0 && q.batches[i-1].canTake(series):
		q.batches[i-1].last = key
		q.batches[i-1].series += series
	default:
		q.batches = slices.Insert(q.batches, i, &sweepBatch{first: key, last: key, series: series})
	}
	select {
	case q.added <- struct{}{}:
	default:
	}
}

// canTake reports whether a new delete of so many series may enter the batch.
func (b *sweepBatch) canTake(series int) bool {
	return !b.taken && !b.damaged && !b.sweptOnce() && b.series+series <= batchSeries
}

// takeDue returns the sweeps that are to be done now, oldest first. They stay due until noteSwept is called.
func (q *sweepQueue) takeDue() []dueSweeps {
	now := q.now()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.joinNeighbours()
	var due []dueSweeps
	for _, b := range q.batches {
		if b.sweptOnce() && !b.secondAt.Before(now) {
			continue
		}
		b.taken = true
		due = append(due, b.due())
	}
	return due
}

// joinNeighbours joins the batches that are due at about the same time, which keeps the queue short. q.mu must be held.
func (q *sweepQueue) joinNeighbours() {
	slot := func(b *sweepBatch) time.Time { return b.secondAt.Truncate(q.resweepAfter / resweepSlots) }
	canJoin := func(a, b *sweepBatch) bool {
		return !a.damaged && !b.damaged && a.series+b.series <= batchSeries && slot(a).Equal(slot(b))
	}
	var joined []*sweepBatch
	var previous *sweepBatch
	for _, b := range q.batches {
		if previous == nil || !canJoin(previous, b) {
			joined = append(joined, b)
			previous = b
			continue
		}
		previous.last = b.last
		previous.series += b.series
		if b.secondAt.After(previous.secondAt) {
			previous.secondAt = b.secondAt
		}
	}
	q.batches = joined
}

// split cuts in two a batch that has met damage, given its to-do cells. If it cannot, it keeps the batch apart and returns nil.
func (q *sweepQueue) split(due dueSweeps, todos []todo) []dueSweeps {
	q.mu.Lock()
	defer q.mu.Unlock()
	early := due.batch
	if len(todos) < 2 || !early.taken {
		early.damaged = true
		return nil
	}
	half := len(todos) / 2
	early.damaged = false
	late := new(*early)
	early.last = todos[half-1].key
	early.series = seriesOf(todos[:half])
	late.first = todos[half].key
	late.series = seriesOf(todos[half:])
	q.batches = slices.Insert(q.batches, slices.Index(q.batches, early)+1, late)
	return []dueSweeps{early.due(), late.due()}
}

func seriesOf(todos []todo) (total int) {
	for _, t := range todos {
		total += len(t.deleted.IDs)
	}
	return total
}

// read returns what some sweeps are to remove. It lacks those that another Store has finished.
func (q *sweepQueue) read(ctx context.Context, due dueSweeps) ([]todo, error) {
	rows := table.Range{Start: due.first.address(q.partition).Row, Stop: table.Row(due.last.address(q.partition).Row).Stop}
	var todos []todo
	err := eachTodo(ctx, q.table, rows, func(stored todo) error {
		todos = append(todos, stored)
		return nil
	})
	return todos, err
}

// removeTodos removes the to-do cells of sweeps that are finished, unless a replay has queued one of them again.
func (q *sweepQueue) removeTodos(ctx context.Context, due dueSweeps, todos []todo) error {
	q.mu.Lock()
	finished := due.batch.taken
	q.mu.Unlock()
	if !finished {
		return nil
	}
	cells := make([]table.Cell, len(todos))
	for i, t := range todos {
		cells[i] = t.cell
	}
	return q.table.Delete(ctx, table.Meta, cells)
}

// noteSwept notes that some sweeps were done. After their second, removeTodos must have been called.
func (q *sweepQueue) noteSwept(due dueSweeps) {
	now := q.now()
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !due.batch.taken:
	case due.second:
		q.batches = slices.DeleteFunc(q.batches, func(b *sweepBatch) bool { return b == due.batch })
	default:
		due.batch.secondAt = now.Add(q.resweepAfter)
	}
}

// unsweptSeries counts the series of the deletes that wait for their first sweep.
func (q *sweepQueue) unsweptSeries() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	total := 0
	for _, b := range q.batches {
		if !b.sweptOnce() {
			total += b.series
		}
	}
	return total
}
