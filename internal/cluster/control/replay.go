package control

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// replayer visits the records from an offset up to end.
type replayer func(ctx context.Context, from, end int64, visit func(log.Record) error) error

// replay is the replayer that reads the topic, and turns to the table only for the records that the topic cannot give:
// those that are trimmed, and those of a retired key, which come back if Kafka forgets a trim.
func (c Copy) replay(ctx context.Context, from, end int64, visit func(log.Record) error) error {
	for {
		lack := log.Replay(ctx, c.Log, log.Control, 0, from, end, func(r log.Record) error {
			if c.Ring.IsRetired(keys.ForRecord, r.Value) {
				return fmt.Errorf("control record %d is encrypted with a key that the key ring lacks: %w", r.Offset, keys.ErrRetired)
			}
			from = r.Offset + 1
			if err := visit(r); err != nil {
				return visitError{err}
			}
			return nil
		})
		if failed, isVisit := errors.AsType[visitError](lack); isVisit {
			return failed.error
		}
		if !errors.Is(lack, log.ErrOutOfRange) && !errors.Is(lack, keys.ErrRetired) {
			return lack
		}

		// Past the topic's end the copy holds only what the topic has lost.
		ends, err := log.EndsOf(ctx, c.Log, log.Control)
		if err != nil {
			return err
		}
		next, err := c.each(ctx, from, min(end, ends[log.Control][0]), func(r copied) error { return visit(r.Record) })
		if err != nil {
			return err
		}
		if next == from {
			return lack
		}
		from = next
	}
}

// visitError tells the error of a visitor from that of the topic.
type visitError struct{ error }

// replayStored is the replayer that reads only the table.
func (c Copy) replayStored(ctx context.Context, from, end int64, visit func(log.Record) error) error {
	next, err := c.each(ctx, from, end, func(r copied) error { return visit(r.Record) })
	if err == nil && next < end {
		return errLacks(next)
	}
	return err
}
