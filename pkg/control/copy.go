package control

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/table"
	"github.com/weftdb/weft/pkg/wait"
)

// The copy in the table is a cell for each record, sealed as in the topic.

func copyPrefix() []byte { return []byte{keys.KindState, 'c'} }

// eachCopy visits the copied records in order, and returns how many there are.
func eachCopy(ctx context.Context, d *deploy.Deployment, keysOnly bool, visit func(log.Record) error) (n int64, err error) {
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(copyPrefix())}, KeysOnly: keysOnly}
	err = table.Each(ctx, d.Table, scan, func(c table.Cell) error {
		if string(c.Row) != string(binary.BigEndian.AppendUint64(copyPrefix(), uint64(n))) {
			return fault.Corrupt.Errorf("the table's copy of the control topic lacks record %d", n)
		}
		n++
		return visit(log.Record{Topic: log.Control, Offset: n - 1, Value: c.Value})
	})
	return n, err
}

// Copy brings the table's copy up to an offset of the topic. from is how far it is known to be, or -1.
// It returns how far it is then.
func Copy(ctx context.Context, d *deploy.Deployment, from, end int64) (_ int64, err error) {
	if from < 0 {
		if from, err = eachCopy(ctx, d, true, func(log.Record) error { return nil }); err != nil && !errors.Is(err, fault.Corrupt) {
			return -1, err
		}
	}
	err = log.Replay(ctx, d.Log, log.Control, 0, from, end, func(r log.Record) error {
		row := binary.BigEndian.AppendUint64(copyPrefix(), uint64(r.Offset))
		return d.Table.Put(ctx, table.Meta, []table.Cell{{Row: row, Version: 1, Value: r.Value}})
	})
	if err != nil {
		return -1, err
	}
	return max(from, end), nil
}

// KeepCopy copies records to the table as they come, until ctx ends.
func (t *Topic) KeepCopy(ctx context.Context) {
	wait.Restart(ctx, func() (err error) {
		for copied := int64(-1); err == nil; {
			if copied, err = Copy(ctx, t.Deployment, copied, t.Applied()); err == nil {
				err = t.Await(ctx, copied+1)
			}
		}
		return err
	}, func(err error) { t.Logger.Warn("cannot copy the control topic to the table", "error", err) })
}

// CopyAgain writes the whole copy anew.
func (t *Topic) CopyAgain(ctx context.Context) error {
	_, err := Copy(ctx, t.Deployment, 0, t.Applied())
	return err
}

// Refill appends to a topic that was made anew the copied records that it lacks, and returns how many there are.
func Refill(ctx context.Context, d *deploy.Deployment) (int64, error) {
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return 0, err
	}
	return eachCopy(ctx, d, false, func(r log.Record) error {
		if r.Offset < ends[log.Control][0] {
			return nil
		}
		return d.Log.Append(ctx, []log.Record{r})
	})
}

// CheckCopy fails if the table's copy holds a record that cannot be read, or more records than the topic.
func (t *Topic) CheckCopy(ctx context.Context) error {
	copied, err := eachCopy(ctx, t.Deployment, false, func(r log.Record) error { return handle(t.Ring, r) })
	if err != nil {
		return err
	} else if ends, err := t.CatchUp(ctx); err != nil {
		return err
	} else if end := ends[log.Control][0]; copied > end {
		return fault.Corrupt.Errorf("the control topic has %d records and its copy in the table %d: the topic has lost its last ones", end, copied)
	}
	return nil
}
