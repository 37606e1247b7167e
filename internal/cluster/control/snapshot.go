package control

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

const defaultSnapshotEvery = 4096

// Condenser returns records that leave the subscribers as the given ones do, whatever comes after them. It may be given its own result.
type Condenser func([]*proto.KeptControl) ([]*proto.KeptControl, error)

// applySnapshot gives the subscribers the latest snapshot of a topic that ends at end, and returns the offset to follow it from.
// A snapshot only saves time, so if none can be had that offset is 0.
func (t *Topic) applySnapshot(ctx context.Context, end int64) (from int64, err error) {
	loading, cancel := context.WithTimeout(ctx, t.deadline)
	defer cancel()
	snapshot, _, err := t.snapshots.load(loading, end)
	if err != nil {
		t.logger.Warn("the control topic is read whole, since its snapshot cannot be had", "error", err)
		return 0, nil
	}
	for _, r := range snapshot.Records {
		if err := deliver(r.Offset, r.Control, t.handlers); err != nil {
			return 0, err
		}
	}
	t.logger.Info("following the control topic", "from", snapshot.EndOffset, "kept", len(snapshot.Records))
	return snapshot.EndOffset, nil
}

// KeepSnapshot renews the table's snapshot as records come, until ctx ends. Format 1 has none. condense is for the records of erasures.
func (t *Topic) KeepSnapshot(ctx context.Context, inUse *format.InUse, condense Condenser) {
	wait.Restart(ctx, func() error {
		for due := t.snapshotEvery; ; {
			if err := t.Await(ctx, due); err != nil {
				return err
			}
			applied := t.Applied()
			if inUse.Get() < format.Two {
				due = applied + 1 // which may be the record that raises it
				continue
			}
			end, err := t.renewSnapshot(ctx, applied, condense)
			if err != nil {
				return err
			}
			due = end + t.snapshotEvery
		}
	}, func(err error) { t.logger.Warn("cannot write a snapshot of the control topic", "error", err) })
}

// renewSnapshot replaces the table's snapshots by one of the records below end, unless the latest is recent. It returns where the latest ends.
func (t *Topic) renewSnapshot(ctx context.Context, end int64, condense Condenser) (int64, error) {
	t.rewriting.Lock()
	defer t.rewriting.Unlock()
	snapshot, stored, err := t.snapshots.load(ctx, end)
	if err != nil {
		return 0, err
	}
	if end-snapshot.EndOffset < t.snapshotEvery {
		return snapshot.EndOffset, nil
	}
	if err := t.extend(ctx, snapshot, end, t.copy.replay, condense); err != nil {
		return 0, fmt.Errorf("condensing the records below %d: %w", end, err)
	}
	return end, t.snapshots.replace(ctx, stored, snapshot)
}

// extend adds the records up to end to a snapshot. It condenses as it goes, so that a long topic is never held whole.
func (t *Topic) extend(ctx context.Context, snapshot *proto.ControlSnapshot, end int64, replay replayer, condense Condenser) error {
	condensed := len(snapshot.Records)
	return replay(ctx, snapshot.EndOffset, end, func(r log.Record) error {
		c, err := open(t.ring, r)
		if err != nil {
			return err
		}
		snapshot.Records = append(snapshot.Records, &proto.KeptControl{Offset: r.Offset, Control: c})
		snapshot.EndOffset = r.Offset + 1
		snapshot.LastDigest = digestOf(r)
		if snapshot.EndOffset < end && len(snapshot.Records) < 2*condensed+int(t.snapshotEvery) {
			return nil
		}
		snapshot.Records, err = condense(dropReplaced(snapshot.Records))
		condensed = len(snapshot.Records)
		return err
	})
}
