package deploy

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// tableShare is the part of the deadline for which a check waits for the table.
const tableShare = 4

// check adopts the log's present terms, if the partitions that have new ones still hold what they held.
//
// Writes go on while the table is away, so it then judges by what it has seen itself. The table takes no cell from this
// server until it has been consulted, and weft recover saves what was acknowledged meanwhile.
func (w *Watch) check(ctx context.Context) error {
	unlock, err := w.lockChecking(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := w.Ready(); err != nil {
		return err
	}
	tips, err := w.Log.Tips(ctx)
	if err != nil {
		return err
	}
	if w.adoptTips(tips, false) { // another caller has checked them
		return nil
	}

	w.mu.Lock()
	seen := w.positions()
	for _, r := range seen {
		if tips.Terms[r.Topic][r.Partition] > r.Term {
			w.unchecked[r.place()] = true
		}
	}
	w.mu.Unlock()
	if err := w.checkHeld(ctx, tips, seen); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, w.deployment.Deadline/tableShare)
	defer cancel()
	if err := w.checkTable(brief, tips); err != nil {
		if refusal := errors.Join(w.Ready(), ctx.Err()); refusal != nil {
			return fault.Unavailable.Errorf("%w", refusal)
		}
		w.deployment.Logger.Warn("the log has new leaders, and the table cannot say yet whether they lack records", "error", err)
	}
	w.adoptTips(tips, true)
	return w.Ready()
}

func (w *Watch) lockChecking(ctx context.Context) (unlock func(), err error) {
	select {
	case w.checking <- struct{}{}:
		return func() { <-w.checking }, nil
	case <-ctx.Done():
		return nil, fault.Unavailable.Errorf("the log's new leaders are still being checked: %w", ctx.Err())
	}
}

// checkTableAgain makes up for a check that could not reach the table. It fails if that cannot be done for one of some
// partitions, because it has no leader by now.
func (w *Watch) checkTableAgain(ctx context.Context, needed []Reached) error {
	if w.allChecked() {
		return nil
	}
	unlock, err := w.lockChecking(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if w.allChecked() {
		return nil
	}
	tips, err := w.Log.Tips(ctx)
	if err != nil {
		return err
	}
	if err := w.checkTable(ctx, tips); err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range needed {
		if w.unchecked[r.place()] {
			return log.NoLeader(r.Topic, r.Partition)
		}
	}
	return nil
}

func (w *Watch) allChecked() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.unchecked) == 0
}

// Require stops the Watch unless a partition holds the records below an offset, of which the caller has found a trace.
func (w *Watch) Require(ctx context.Context, topic log.Topic, partition int32, offset int64) error {
	unlock, err := w.lockChecking(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	tips, err := log.TipsOf(ctx, w.Log, topic)
	if err != nil {
		return err
	}
	// The table first: it knows a later term if the broker that answers has yet to hear that it leads no more.
	if err := w.checkTable(ctx, tips); err != nil {
		return err
	}
	position := proto.Position{Offset: offset, Term: tips.Terms[topic][partition]}
	return w.checkHeld(ctx, tips, []Reached{{Topic: topic, Partition: partition, Position: position}})
}

// checkTable is checkHeld for what the table records. w.checking must be held, unless w is not shared yet.
func (w *Watch) checkTable(ctx context.Context, tips log.Tips) error {
	recorded, err := w.deployment.Reached(ctx, tips.Terms)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(recorded, func(r Reached) bool { return r.Lost }); i >= 0 {
		return w.stop(ctx, recorded[i])
	}
	if err := w.checkHeld(ctx, tips, recorded); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.unchecked, func(p place, _ bool) bool { return tips.Ends[p.topic][p.partition] != log.Unknown })
	return nil
}

// checkHeld stops the Watch unless the log holds all that it has reached.
func (w *Watch) checkHeld(ctx context.Context, tips log.Tips, reached []Reached) error {
	for _, r := range reached {
		if tips.Ends[r.Topic][r.Partition] == log.Unknown { // it can lose records only with a new term, which brings another check
			continue
		}
		held, err := r.Held(ctx, w.Log, tips)
		if err != nil {
			return err
		}
		if held < r.Offset {
			return w.stop(ctx, r)
		}
	}
	return nil
}

// Held returns the offset, at most r's, below which the log still has the records that r speaks of. tips may be out of date.
func (r Reached) Held(ctx context.Context, l log.Log, tips log.Tips) (int64, error) {
	sameTerm := r.Term == tips.Terms[r.Topic][r.Partition]
	if r.Offset == 0 || (sameTerm && r.Offset <= tips.Ends[r.Topic][r.Partition]) {
		return r.Offset, nil
	}
	end, err := l.TermEnd(ctx, r.Topic, r.Partition, r.Term)
	return min(end, r.Offset), err
}
