package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// recordInterval is how often KeepRecord writes how far the log has reached.
const recordInterval = time.Second

// Watch is a log that refuses all work, for good, once the log beneath it has lost records that it once held.
// Their offsets would be handed out again, and cells are ordered by offset: a later write or delete could lose to an earlier one.
//
// It checks at the start, and whenever a partition has a new term, against what it has seen itself and what the
// table records. It is safe for concurrent use.
type Watch struct {
	log.Log
	deployment *Deployment
	// checking is held for a whole check, and is taken before mu.
	checking chan struct{}

	// mu guards the rest.
	mu sync.Mutex
	// seen is the furthest position of each partition, and recorded how much of it is known to be in the table.
	seen     [log.Presence][]proto.Position
	recorded log.Offsets
	// unchecked holds the partitions about which the table has not been consulted since their last new term.
	unchecked map[place]bool
	loss      error
}

// place is one partition of one topic.
type place struct {
	topic     log.Topic
	partition int32
}

// WatchLog puts a Watch in the place of d.Log. It fails with fault.Mismatch if the log has lost records already.
func (d *Deployment) WatchLog(ctx context.Context) error {
	tips, err := d.Log.Tips(ctx)
	if err != nil {
		return err
	}
	w := &Watch{Log: d.Log, deployment: d, checking: make(chan struct{}, 1), unchecked: map[place]bool{}}
	for topic, ends := range tips.Ends {
		w.recorded[topic] = make([]int64, len(ends))
		for partition, end := range ends {
			if end == log.Unknown { // any term will be new, and be checked
				end = 0
			}
			w.seen[topic] = append(w.seen[topic], proto.Position{Offset: end, Term: tips.Terms[topic][partition]})
		}
	}
	err = w.checkTable(ctx, tips)
	if w.loss != nil {
		return fault.Mismatch.Errorf("%w", w.loss)
	}
	if err != nil {
		return err
	}
	d.Log = w
	d.Watch = w
	return nil
}

// Ready returns nil unless the log has lost records.
func (w *Watch) Ready() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refusal()
}

// refusal is Ready with w.mu held.
func (w *Watch) refusal() error {
	if w.loss == nil {
		return nil
	}
	return fault.Unavailable.Errorf("%w", w.loss)
}

// Ends implements log.Log.
func (w *Watch) Ends(ctx context.Context) (log.Offsets, error) {
	return log.EndsOf(ctx, w, log.Data, log.Metadata, log.Control)
}

// Tips implements log.Log.
func (w *Watch) Tips(ctx context.Context) (log.Tips, error) {
	tips, err := w.Log.Tips(ctx)
	if err != nil {
		return log.Tips{}, err
	}
	if !w.adoptTips(tips, false) {
		if err := w.check(ctx); err != nil {
			return log.Tips{}, err
		}
	}
	return tips, nil
}

// Append implements log.Log. It does not acknowledge a record that was given the offset of a lost one.
func (w *Watch) Append(ctx context.Context, records []log.Record) error {
	lowest := make([]int64, len(records))
	w.mu.Lock()
	for i, r := range records {
		if r.Topic != log.Presence {
			lowest[i] = w.seen[r.Topic][r.Partition].Offset
		}
	}
	err := w.refusal()
	w.mu.Unlock()
	// Heartbeats go on, so that the status can say what is wrong.
	if err != nil && slices.ContainsFunc(records, func(r log.Record) bool { return r.Topic != log.Presence }) {
		return err
	}

	if err := w.Log.Append(ctx, records); err != nil {
		return err
	}
	for i, r := range records {
		if r.Offset < lowest[i] {
			return w.check(ctx)
		}
	}
	return nil
}

// Read implements log.Log. Its reader gives no record of a new term before that has been checked.
func (w *Watch) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	reader, err := w.Log.Read(topic, from)
	if err != nil || topic == log.Presence {
		return reader, err
	}
	return watchedReader{Reader: reader, watch: w}, nil
}

type watchedReader struct {
	log.Reader
	watch *Watch
}

func (r watchedReader) Next(ctx context.Context) ([]log.Record, error) {
	records, err := r.Reader.Next(ctx)
	if errors.Is(err, log.ErrOutOfRange) { // which a lost tail would explain
		if _, cause := r.watch.Tips(ctx); cause != nil {
			return nil, cause
		}
	}
	if err != nil {
		return nil, err
	}
	var backoff wait.Backoff
	for !r.watch.adoptRecords(records) {
		if err := r.watch.check(ctx); err != nil {
			return nil, err
		}
		if !backoff.Sleep(ctx) { // a broker may give the new term later than it gave these records
			return nil, ctx.Err()
		}
	}
	return records, nil
}

// adoptRecords notes that records exist. It reports false if one is of a term that has not been checked, or if records were lost.
func (w *Watch) adoptRecords(records []log.Record) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range records {
		seen := &w.seen[r.Topic][r.Partition]
		if r.Term > seen.Term {
			return false
		}
		if r.Term == seen.Term {
			seen.Offset = max(seen.Offset, r.Offset+1)
		}
	}
	return w.loss == nil
}

// adoptTips is adoptRecords for end offsets. With checked it takes on their terms.
func (w *Watch) adoptTips(tips log.Tips, checked bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for topic, terms := range tips.Terms {
		for partition, term := range terms {
			seen := &w.seen[topic][partition]
			switch {
			case term == log.NoTerm:
			case term < seen.Term: // from a broker that has yet to hear that it leads no more
			case term > seen.Term && !checked:
				return false
			default:
				*seen = proto.Position{Offset: max(seen.Offset, tips.Ends[topic][partition]), Term: term}
			}
		}
	}
	return w.loss == nil
}

// Record returns once the table records that a partition has reached an offset, which this Watch has given out.
// Call it before writing a cell whose version comes from the records below that offset. A nil Watch records nothing.
func (w *Watch) Record(ctx context.Context, topic log.Topic, partition int32, offset int64) error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	recorded := w.recorded[topic][partition]
	unchecked := len(w.unchecked) > 0
	reached := Reached{Topic: topic, Partition: partition, Position: w.seen[topic][partition]}
	w.mu.Unlock()
	if recorded >= offset && !unchecked {
		return w.Ready()
	}
	return w.record(ctx, []Reached{reached})
}

// KeepRecord records how far every partition has reached until ctx ends, so that a loss is noticed
// although no cell speaks of it and no server remembers. One server of a deployment should run it.
func (w *Watch) KeepRecord(ctx context.Context) {
	for wait.Sleep(ctx, recordInterval) {
		if err := w.recordAll(ctx); err != nil {
			w.deployment.Logger.Debug("cannot record how far the log has reached", "error", err)
		}
	}
}

func (w *Watch) recordAll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, w.deployment.Deadline)
	defer cancel()
	if _, err := w.Tips(ctx); err != nil {
		return err
	}
	w.mu.Lock()
	moved := slices.DeleteFunc(w.positions(), func(r Reached) bool { return r.Offset <= w.recorded[r.Topic][r.Partition] })
	w.mu.Unlock()
	if len(moved) == 0 {
		return nil
	}
	return w.record(ctx, moved)
}

// record replaces what the table holds, which must therefore have been checked.
func (w *Watch) record(ctx context.Context, all []Reached) error {
	if err := w.checkTableAgain(ctx, all); err != nil {
		return err
	}
	if err := w.Ready(); err != nil {
		return err
	}
	if err := w.deployment.putReached(ctx, all); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range all {
		w.recorded[r.Topic][r.Partition] = max(w.recorded[r.Topic][r.Partition], r.Offset)
	}
	return nil
}

// positions returns w.seen as a list. w.mu must be held.
func (w *Watch) positions() []Reached {
	var all []Reached
	for topic, positions := range w.seen {
		for partition, position := range positions {
			all = append(all, Reached{Topic: log.Topic(topic), Partition: int32(partition), Position: position})
		}
	}
	return all
}

// stop makes the Watch refuse all work, and every server refuse to start until weft recover, because a
// partition lacks records that it once held. It returns that refusal.
func (w *Watch) stop(ctx context.Context, lost Reached) error {
	w.mu.Lock()
	first := w.loss == nil
	if first {
		w.loss = fmt.Errorf("the log has lost its tail: %s partition %d once reached offset %d, and lacks some of those records; "+
			"stop every server and run weft recover", lost.Topic, lost.Partition, lost.Offset)
	}
	refusal := w.refusal()
	w.mu.Unlock()
	if !first || lost.Lost {
		return refusal
	}

	d := w.deployment
	d.Logger.Error("no more is written or read", "reason", refusal)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), d.Deadline)
	defer cancel()
	lost.Lost = true
	if err := errors.Join(d.putReached(ctx, []Reached{lost}), d.Table.Sync(ctx)); err != nil {
		d.Logger.Error("cannot tell the other servers that the log has lost its tail", "error", err)
	}
	return refusal
}
