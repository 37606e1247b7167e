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
	deadline time.Duration
	now      func() time.Time

	// turn guards the fields below: put a token in it to take it. It is held while the log trims.
	turn chan struct{}
	log  log.Trimmer
	// If planned is above the last trim, the records below it go at due.
	planned int64
	due     time.Time
}

func newTrimmer(l log.Log, partition int32, deadline time.Duration, now func() time.Time) *trimmer {
	return &trimmer{log: log.Trimmer{Log: l, Topic: log.Metadata, Partition: partition}, deadline: deadline, now: now, turn: make(chan struct{}, 1)}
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
	ctx, cancel := context.WithTimeout(ctx, t.deadline)
	defer cancel()
	var err error
	if delay == 0 || t.isDue() {
		err = t.log.Trim(ctx, t.planned)
	} else {
		err = t.log.Renew(ctx)
	}
	if err != nil {
		return fmt.Errorf("trimming metadata partition %d: %w", t.log.Partition, err)
	}
	return nil
}

// hasPlan reports whether records are waiting to be trimmed. t.turn must be held.
func (t *trimmer) hasPlan() bool { return t.planned > t.log.Trimmed() }

// isDue reports whether records have waited long enough. t.turn must be held.
func (t *trimmer) isDue() bool { return t.hasPlan() && !t.now().Before(t.due) }
