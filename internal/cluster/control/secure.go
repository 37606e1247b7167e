package control

import (
	"context"
	"math"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// secureTimeout is how long an answer waits for the table's copy.
const secureTimeout = time.Second

// updateCopy brings the table's copy up to what the subscribers have got, and returns that offset.
func (t *Topic) updateCopy(ctx context.Context) (int64, error) {
	applied := t.Applied()
	copied := t.copied.Load()
	if applied <= copied {
		return applied, nil
	}
	from, err := t.copy.firstMissing(ctx, copied) // another server may have got further
	if err != nil {
		return 0, err
	}
	if err := t.copy.write(ctx, from, applied); err != nil {
		return 0, err
	}
	t.copied.Store(applied)
	return applied, nil
}

// KeepCopy copies records to the table as they come, until ctx ends.
func (t *Topic) KeepCopy(ctx context.Context) {
	wait.Restart(ctx, func() error {
		for {
			copied, err := t.updateCopy(ctx)
			if err != nil {
				return err
			}
			if err := t.Await(ctx, copied+1); err != nil {
				return err
			}
		}
	}, func(err error) { t.logger.Warn("cannot copy the control topic to the table", "error", err) })
}

// Secure copies to the table what has been published, so that it outlives the loss of the log's tail. It is for before an
// answer that must never be taken back. If the table is away it leaves the work to KeepCopy: a token must be revocable then too.
func (t *Topic) Secure(ctx context.Context) {
	t.secure(ctx, func(context.Context) error { return nil })
}

// SecureAndSync is Secure, and syncs the table. That costs a standalone server a flush, and guards it against damage
// to its log's last frame.
func (t *Topic) SecureAndSync(ctx context.Context) { t.secure(ctx, t.copy.Table.Sync) }

func (t *Topic) secure(ctx context.Context, afterCopy func(context.Context) error) {
	const warning = "the control topic's last records are only in the log for now"
	ctx, cancel := context.WithTimeout(ctx, secureTimeout)
	defer cancel()
	if _, err := t.updateCopy(ctx); err != nil {
		t.logger.Warn(warning, "error", err)
		return
	}
	if err := afterCopy(ctx); err != nil {
		t.logger.Warn(warning, "error", err)
	}
}

// CopyAgain copies anew all that the topic still holds.
func (t *Topic) CopyAgain(ctx context.Context) error { return t.copy.write(ctx, 0, t.Applied()) }

// CheckCopy fails if the table's copy holds a record that cannot be read, or more records than the topic.
func (t *Topic) CheckCopy(ctx context.Context) error {
	held, err := t.copy.each(ctx, 0, math.MaxInt64, func(r copied) error { return handle(t.ring, r.Record) })
	if err != nil {
		return err
	}
	ends, err := t.CatchUpPartly(ctx)
	if err != nil {
		return err
	}
	if end := ends[log.Control][0]; held > end {
		const lost = "the control topic has %d records and its copy in the table %d: the topic has lost its last ones"
		return fault.Corrupt.Errorf(lost, end, held)
	}
	return nil
}
