package control

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Copy is the table's copy of the control topic: a cell for each record, sealed as in the topic.
type Copy struct {
	Log   log.Log
	Table table.Table
	Ring  *keys.Ring
	// Watch may be nil.
	Watch *deploy.Watch
}

func copyPrefix() []byte { return []byte{keys.KindState, 'c'} }

func copyRow(offset int64) []byte { return binary.BigEndian.AppendUint64(copyPrefix(), uint64(offset)) }

func scanFrom(offset int64) table.Scan {
	rows := table.Range{Start: copyRow(offset), Stop: table.Prefix(copyPrefix()).Stop}
	return table.Scan{Family: table.Meta, Ranges: []table.Range{rows}}
}

// each visits the records of a scanFrom(from) in order. It returns the offset after the last, and at a gap fault.Corrupt too.
func (c Copy) each(ctx context.Context, from int64, scan table.Scan, visit func(log.Record) error) (int64, error) {
	next := from
	err := table.Each(ctx, c.Table, scan, func(cell table.Cell) error {
		if !bytes.Equal(cell.Row, copyRow(next)) {
			return fault.Corrupt.Errorf("the table's copy of the control topic lacks record %d", next)
		}
		r := log.Record{Topic: log.Control, Offset: next, Value: cell.Value}
		next++
		return visit(r)
	})
	return next, err
}

// firstMissing returns the first offset, from one on, that the copy lacks.
func (c Copy) firstMissing(ctx context.Context, from int64) (int64, error) {
	scan := scanFrom(from)
	scan.KeysOnly = true
	next, err := c.each(ctx, from, scan, func(log.Record) error { return nil })
	if errors.Is(err, fault.Corrupt) {
		return next, nil
	}
	return next, err
}

func (c Copy) put(ctx context.Context, offset int64, value []byte) error {
	return c.Table.Put(ctx, table.Meta, []table.Cell{{Row: copyRow(offset), Version: 1, Value: value}})
}

// write copies the topic's records from an offset up to end.
func (c Copy) write(ctx context.Context, from, end int64) error {
	if err := c.Watch.Record(ctx, log.Control, 0, end); err != nil {
		return err
	}
	return log.Replay(ctx, c.Log, log.Control, 0, from, end, func(r log.Record) error { return c.put(ctx, r.Offset, r.Value) })
}

// Salvage adds the topic's records below end that the copy lacks, while no daemon runs. It reports whether the topic
// has forked from the copy, by losing its tail and taking other records. Such a topic must be made anew.
func (c Copy) Salvage(ctx context.Context, end int64) (forked bool, err error) {
	copiedAt := map[[sha256.Size]byte]int64{} // no two records are sealed alike
	next, err := c.each(ctx, 0, scanFrom(0), func(r log.Record) error {
		if handle(c.Ring, r) != nil {
			return fault.Corrupt.Errorf("the table's copy of control record %d cannot be read", r.Offset)
		}
		copiedAt[sha256.Sum256(r.Value)] = r.Offset
		return nil
	})
	if errors.Is(err, fault.Corrupt) { // the topic is all that there is to go by
		return false, c.write(ctx, 0, end)
	}
	if err != nil {
		return false, err
	}

	err = log.Replay(ctx, c.Log, log.Control, 0, 0, end, func(r log.Record) error {
		offset, copied := copiedAt[sha256.Sum256(r.Value)]
		if !copied {
			offset = next
			next++
			if err := c.put(ctx, offset, r.Value); err != nil {
				return err
			}
		}
		if offset != r.Offset {
			forked = true
		}
		return nil
	})
	return forked, err
}

// Refill appends to a topic that is new, or has lost its tail, the copied records that it lacks, and returns how many.
// Nobody else may be writing to it.
func (c Copy) Refill(ctx context.Context) (int64, error) {
	ends, err := c.Log.Ends(ctx)
	if err != nil {
		return 0, err
	}
	end := ends[log.Control][0]
	next, err := c.each(ctx, end, scanFrom(end), func(r log.Record) error { return c.Log.Append(ctx, []log.Record{r}) })
	return next - end, err
}
