package directory

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
)

// trimmer trims one partition of the metadata topic. It is safe for concurrent use.
type trimmer struct {
	log       log.Log
	partition int32
	deadline  time.Duration
	now       func() time.Time

	// turn guards the fields below: put a token in it to take it. It is held while the log trims.
	turn chan struct{}
	// The records below trimmed are gone. If planned is above it, those below planned go at due.
	trimmed, planned int64
	due              time.Time
}

func newTrimmer(l log.Log, partition int32, deadline time.Duration, now func() time.Time) *trimmer {
	return &trimmer{log: l, partition: partition, deadline: deadline, now: now, turn: make(chan struct{}, 1)}
}

// trim gives up the records that neither a Directory nor a Store needed any more at a call at least delay ago.
// With no delay that is this call. The checkpoints must be durable.
func (t *trimmer) trim(ctx context.Context, c *state.Checkpoints, delay time.Duration) error {
	t.turn <- struct{}{}
	defer func() { <-t.turn }()

	if delay == 0 || !t.hasPlan() {
		t.planned = min(c[state.Directory].Offset, c.DeletesFrom())
		t.due = t.now().Add(delay)
	}
	if delay > 0 && !t.isDue() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, t.deadline)
	defer cancel()
	if err := t.log.Trim(ctx, log.Metadata, t.partition, t.planned); err != nil {
		return fmt.Errorf("trimming metadata partition %d: %w", t.partition, err)
	}
	t.trimmed = t.planned
	return nil
}

// hasPlan reports whether records are waiting to be trimmed. t.turn must be held.
func (t *trimmer) hasPlan() bool { return t.planned > t.trimmed }

// isDue reports whether records have waited long enough. t.turn must be held.
func (t *trimmer) isDue() bool { return t.hasPlan() && !t.now().Before(t.due) }
