package control

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// The copy in the table is a cell for each record, sealed as in the topic.

func copyPrefix() []byte { return []byte{keys.KindState, 'c'} }

func copyRow(offset int64) []byte { return binary.BigEndian.AppendUint64(copyPrefix(), uint64(offset)) }

// eachCopy visits the copied records in order, from an offset on. It returns the offset after the last.
func eachCopy(ctx context.Context, d *deploy.Deployment, from int64, keysOnly bool, visit func(log.Record) error) (int64, error) {
	next := from
	rows := table.Range{Start: copyRow(from), Stop: table.Prefix(copyPrefix()).Stop}
	err := table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}, KeysOnly: keysOnly}, func(c table.Cell) error {
		if !bytes.Equal(c.Row, copyRow(next)) {
			return fault.Corrupt.Errorf("the table's copy of the control topic lacks record %d", next)
		}
		next++
		return visit(log.Record{Topic: log.Control, Offset: next - 1, Value: c.Value})
	})
	return next, err
}

func putCopy(ctx context.Context, d *deploy.Deployment, offset int64, value []byte) error {
	return d.Table.Put(ctx, table.Meta, []table.Cell{{Row: copyRow(offset), Version: 1, Value: value}})
}

// copyRecords writes the topic's records from an offset up to end to the table.
func copyRecords(ctx context.Context, d *deploy.Deployment, from, end int64) error {
	if err := d.Watch.Record(ctx, log.Control, 0, end); err != nil {
		return err
	}
	return log.Replay(ctx, d.Log, log.Control, 0, from, end, func(r log.Record) error { return putCopy(ctx, d, r.Offset, r.Value) })
}

// Salvage adds to the table's copy the topic's records below end that it lacks, while no daemon runs. It reports whether
// the topic has forked from the copy, by losing its tail and taking other records. Such a topic must be made anew.
func Salvage(ctx context.Context, d *deploy.Deployment, end int64) (forked bool, err error) {
	offsets := map[[sha256.Size]byte]int64{} // no two records are sealed alike
	next, err := eachCopy(ctx, d, 0, false, func(r log.Record) error {
		if handle(d.Ring, r) != nil {
			return fault.Corrupt.Errorf("the table's copy of control record %d cannot be read", r.Offset)
		}
		offsets[sha256.Sum256(r.Value)] = r.Offset
		return nil
	})
	if errors.Is(err, fault.Corrupt) { // the topic is all that there is to go by
		return false, copyRecords(ctx, d, 0, end)
	}
	if err != nil {
		return false, err
	}
	err = log.Replay(ctx, d.Log, log.Control, 0, 0, end, func(r log.Record) error {
		offset, copied := offsets[sha256.Sum256(r.Value)]
		if copied {
			forked = forked || offset != r.Offset
			return nil
		}
		forked = forked || next != r.Offset
		next++
		return putCopy(ctx, d, next-1, r.Value)
	})
	return forked, err
}

// securePatience is how long Secure waits for the table.
const securePatience = time.Second

// copyApplied brings the table's copy up to what the subscribers have got, and returns that offset.
func (t *Topic) copyApplied(ctx context.Context) (int64, error) {
	applied, known := t.Applied(), t.copied.Load()
	if applied <= known {
		return applied, nil
	}
	// Another server may have got further. A gap is copied again.
	from, err := eachCopy(ctx, t.Deployment, known, true, func(log.Record) error { return nil })
	if err != nil && !errors.Is(err, fault.Corrupt) {
		return 0, err
	}
	if err := copyRecords(ctx, t.Deployment, from, applied); err != nil {
		return 0, err
	}
	t.copied.Store(applied)
	return applied, nil
}

// KeepCopy copies records to the table as they come, until ctx ends.
func (t *Topic) KeepCopy(ctx context.Context) {
	wait.Restart(ctx, func() error {
		for {
			applied, err := t.copyApplied(ctx)
			if err != nil {
				return err
			}
			if err := t.Await(ctx, applied+1); err != nil {
				return err
			}
		}
	}, func(err error) { t.Logger.Warn("cannot copy the control topic to the table", "error", err) })
}

// Secure copies to the table what has been published, so that it outlives the loss of the log's tail. It is for before an
// answer that must never be taken back. If the table is away it leaves the work to KeepCopy: a token must be revocable then too.
//
// With sync the table is synced too. That costs a standalone server a flush, and guards it against damage to its log's last frame.
func (t *Topic) Secure(ctx context.Context, sync bool) {
	ctx, cancel := context.WithTimeout(ctx, securePatience)
	defer cancel()
	_, err := t.copyApplied(ctx)
	if err == nil && sync {
		err = t.Table.Sync(ctx)
	}
	if err != nil {
		t.Logger.Warn("the control topic's last records are only in the log for now", "error", err)
	}
}

// CopyAgain writes the whole copy anew.
func (t *Topic) CopyAgain(ctx context.Context) error {
	return copyRecords(ctx, t.Deployment, 0, t.Applied())
}

// Refill appends to a topic that is new, or has lost its tail, the copied records that it lacks. Nobody else may be writing to it.
// It returns how many it appended.
func Refill(ctx context.Context, d *deploy.Deployment) (int64, error) {
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return 0, err
	}
	end := ends[log.Control][0]
	copied, err := eachCopy(ctx, d, end, false, func(r log.Record) error { return d.Log.Append(ctx, []log.Record{r}) })
	return copied - end, err
}

// CheckCopy fails if the table's copy holds a record that cannot be read, or more records than the topic.
func (t *Topic) CheckCopy(ctx context.Context) error {
	copied, err := eachCopy(ctx, t.Deployment, 0, false, func(r log.Record) error { return handle(t.Ring, r) })
	if err != nil {
		return err
	} else if ends, err := t.CatchUp(ctx); err != nil {
		return err
	} else if end := ends[log.Control][0]; copied > end {
		return fault.Corrupt.Errorf("the control topic has %d records and its copy in the table %d: the topic has lost its last ones", end, copied)
	}
	return nil
}
