package history

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	activeSeries = 8
	// seriesOps is how many ops a series gets before another takes its place, so that old series go quiet and stay checked.
	seriesOps  = 40
	timestamps = 12
	timeStep   = int64(36 * time.Hour / time.Microsecond) // so that they span three rows
	// burst is how many points in a row take it out of the series' sparse row.
	burst       = 60
	callTimeout = 20 * time.Second
)

// Workload writes, overwrites, deletes, erases and reads a few series at a time. Its steps may run concurrently.
type Workload struct {
	suite.User
	History
	// Void, if set, says that an answer which has just come does not count, as the server is deemed to have crashed.
	Void func() bool

	mu       sync.Mutex
	active   [activeSeries]struct{ id, ops int }
	created  int
	receipts []receipt.Receipt
}

func nameOf(id int) string { return fmt.Sprintf("h{id=%d}", id) }

func (w *Workload) pick(r *rand.Rand) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	slot := &w.active[r.IntN(activeSeries)]
	if slot.id == 0 || slot.ops >= seriesOps {
		w.created++
		slot.id, slot.ops = w.created, 0
	}
	slot.ops++
	return slot.id
}

// retire stops using a series whose delete got no answer: it may strike at any time, and would excuse every later loss.
func (w *Workload) retire(id int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.active {
		if w.active[i].id == id {
			w.active[i].id = 0
		}
	}
}

func (w *Workload) counts(err error) bool { return err == nil && (w.Void == nil || !w.Void()) }

// Step makes one random request.
func (w *Workload) Step(ctx context.Context, r *rand.Rand) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	id := w.pick(r)
	switch choice := r.IntN(200); {
	case choice < 100:
		w.write(ctx, r, id, w.pick(r))
	case choice < 124:
		first := r.Int64N(timestamps)
		span := gtstest.Pick(r, gts.AllTime(), gts.Span{First: first * timeStep, Last: (first + r.Int64N(8)) * timeStep}, gts.Span{First: 0, Last: first * timeStep})
		w.delete(ctx, id, span, choice == 100)
	case choice < 180:
		_ = w.read(ctx, spanToRead(r), id) // a read that fails shows nothing wrong
	default:
		_ = w.read(ctx, spanToRead(r), 1+r.IntN(id))
	}
}

// spanToRead returns all of time, or one time in two a part, for which a Directory passes over series.
func spanToRead(r *rand.Rand) gts.Span {
	first := r.Int64N(timestamps)
	return gtstest.Pick(r, gts.AllTime(), gts.Span{First: first * timeStep, Last: (first + r.Int64N(4)) * timeStep})
}

// timesToWrite returns two timestamps, and one time in sixteen a burst after the second.
func timesToWrite(r *rand.Rand) []int64 {
	times := []int64{r.Int64N(timestamps) * timeStep, r.Int64N(timestamps) * timeStep}
	if r.IntN(16) == 0 {
		for i := range int64(burst) {
			times = append(times, times[1]+1+i)
		}
	}
	return times
}

func (w *Workload) write(ctx context.Context, r *rand.Rand, ids ...int) {
	var lines strings.Builder
	var ops []*Op
	for _, id := range ids {
		op := w.Invoke(nameOf(id), Op{Times: timesToWrite(r)})
		ops = append(ops, op)
		for _, at := range op.Times {
			fmt.Fprintf(&lines, "%d// %s %d\n", at, nameOf(id), op.Value)
		}
	}
	if w.counts(w.Writer().Update(ctx, strings.NewReader(lines.String()))) {
		w.Acknowledge(ops...)
	}
}

func (w *Workload) delete(ctx context.Context, id int, span gts.Span, erase bool) (r receipt.Receipt, ok bool) {
	op := w.Invoke(nameOf(id), Op{Span: span, Lingers: erase})
	var err error
	if erase {
		r, err = w.Writer().Erase(ctx, contract.ErasureRequest{Selector: nameOf(id), Start: new(contract.Time(span.First)), End: new(contract.Time(span.Last))})
	} else {
		_, err = suite.Text(w.Writer().Form(ctx, "delete", suite.Params(append(suite.Range(span), "selector", nameOf(id))...)))
	}
	if !w.counts(err) {
		w.retire(id)
		return r, false
	}
	if w.Acknowledge(op); erase {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.receipts = append(w.receipts, r)
	}
	return r, true
}

// EraseAndWait erases one of the series in use, and returns once that is purged.
func (w *Workload) EraseAndWait(ctx context.Context, r *rand.Rand) error {
	for ctx.Err() == nil {
		id := w.pick(r)
		if erased, ok := w.delete(ctx, id, gts.AllTime(), true); ok {
			w.retire(id) // so that whatever comes back stays to be seen
			_, err := w.Reader().AwaitPurged(ctx, erased, nil)
			return err
		}
	}
	return ctx.Err()
}

// read checks a span of one series or more.
func (w *Workload) read(ctx context.Context, span gts.Span, id int, more ...int) error {
	points, selectors := map[string]map[int64]int64{}, ""
	for _, id := range append(more, id) {
		points[nameOf(id)], selectors = map[int64]int64{}, selectors+" "+nameOf(id)
	}
	began := w.Now()
	text, err := suite.Text(w.Reader().Form(ctx, "fetch", suite.Params(append(suite.Range(span), "selector", selectors, "format", "fulltext")...)))
	if !w.counts(err) {
		return fmt.Errorf("no answer that counts: %w", err)
	}
	for line := range strings.Lines(text) {
		var t, value int64
		if _, err := fmt.Sscanf(line, "%d// h{.app=history,id=%d} %d", &t, &id, &value); err != nil || points[nameOf(id)] == nil {
			w.Report(Invented, line)
		} else {
			points[nameOf(id)][t] = value
		}
	}
	for name, shown := range points {
		w.CheckWithin(name, span, began, shown)
	}
	return nil
}

// NewWorkload returns a workload on a deployment.
func NewWorkload(tb testing.TB, d *suite.Target) *Workload {
	return &Workload{User: d.User(tb, "history")}
}

// ReadAll checks every series there has been.
func (w *Workload) ReadAll(ctx context.Context) error {
	w.mu.Lock()
	created := w.created
	w.mu.Unlock()
	for first := 1; first <= created; first += 100 {
		var more []int
		for id := first + 1; id < first+100 && id <= created; id++ {
			more = append(more, id)
		}
		late := gts.Span{First: timestamps / 2 * timeStep, Last: timestamps * timeStep}
		if err := errors.Join(w.read(ctx, late, first, more...), w.read(ctx, gts.AllTime(), first, more...)); err != nil {
			return err
		}
	}
	return nil
}

// Finish is for when all is well again and no step runs. It requires every erasure to be purged and in its chain. It checks
// that no point lacks a listed series, and reads everything before and after a compaction.
func (w *Workload) Finish() {
	ctx, cancel := context.WithTimeout(w.Context(), 5*time.Minute)
	defer cancel()
	require.NoError(w, w.ReadAll(ctx))
	for _, r := range w.receipts {
		_, err := w.Reader().AwaitPurged(ctx, r, nil)
		require.NoError(w, err, "erasure %s", r.ID)
	}
	require.NoError(w, receipt.Verify(receipt.PublicKey(w.Ring), w.Chain(), w.receipts))
	w.Compact()
	_, err := w.Reader().Fsck(ctx, contract.FsckOptions{}, func(e contract.FsckEvent) {
		if e.Problem != "" {
			w.Report(Unlisted, e.Problem)
		}
	})
	require.NoError(w, err)
	require.NoError(w, w.ReadAll(ctx))
}

// Erasures returns how many were acknowledged.
func (w *Workload) Erasures() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.receipts)
}
