package backup

import (
	"context"
	"io"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// isForLedger reports whether a record is of a kind that a ledger has. None but a block names anybody.
func isForLedger(c *proto.Control) bool {
	switch {
	case c.Erased != nil, c.Entry != nil, c.Withdrawn != nil, c.Knowledge != nil:
		return true
	case c.Block != nil, c.Lifted != nil, c.Hold != nil, c.LiftedHold != nil:
		return true
	default:
		return c.Revoked != nil || c.Revocation != nil
	}
}

// TakeLedger writes a ledger of all that was acknowledged before the call. Of the blocks it has only those in force.
func (t *Taker) TakeLedger(ctx context.Context, out io.Writer) error {
	start := t.start()
	ends, err := t.topic.CatchUpPartly(ctx)
	if err != nil {
		return err
	}
	w, err := newWriter(out, t.ring, ledgerMagic, format.Two)
	if err != nil {
		return err
	}
	if err := w.write(frameStart, start); err != nil {
		return err
	}
	err = t.topic.Replay(ctx, 0, ends[log.Control][0], func(_ int64, c *proto.Control) error {
		if !isForLedger(c) || (c.Block != nil && !t.isBlocking(c.Block.ID)) {
			return nil
		}
		return w.write(frameControl, c)
	})
	if err != nil {
		return err
	}
	return w.write(frameEnd, new(proto.BackupEnd))
}
