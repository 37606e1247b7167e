package control

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Copy is the table's copy of the control topic: a cell for each record, sealed as in the topic unless it has been rewritten.
// It alone holds the records that the topic was trimmed of.
type Copy struct {
	Log   log.Log
	Table table.Table
	Ring  *keys.Ring
	// Watch may be nil.
	Watch *deploy.Watch
}

// rewrittenMark is the first byte of a cell that holds a proto.RewrittenControl. No sealed message starts with it.
const rewrittenMark = 0xff

// copied is a record as the copy has it.
type copied struct {
	log.Record
	version keys.Version
	// earlier holds the digests of the forms that it had before it was rewritten. The topic may still have one of them.
	earlier [][]byte
}

func copyPrefix() []byte { return []byte{keys.KindState, 'c'} }

func copyRow(offset int64) []byte { return binary.BigEndian.AppendUint64(copyPrefix(), uint64(offset)) }

func scanBetween(from, end int64) table.Scan {
	return table.Scan{Family: table.Meta, Ranges: []table.Range{{Start: copyRow(from), Stop: copyRow(end)}}}
}

func decodeCopied(offset int64, cell table.Cell) (copied, error) {
	r := copied{Record: log.Record{Topic: log.Control, Offset: offset, Value: cell.Value}, version: cell.Version}
	encoded, isRewritten := bytes.CutPrefix(cell.Value, []byte{rewrittenMark})
	if !isRewritten {
		return r, nil
	}
	var rewritten proto.RewrittenControl
	if err := proto.Unmarshal(encoded, &rewritten); err != nil {
		return r, fault.Corrupt.Errorf("the table's copy of control record %d cannot be read: %w", offset, err)
	}
	r.Value = rewritten.Sealed
	r.earlier = rewritten.Earlier
	return r, nil
}

// each visits in order the records that the copy has from an offset up to end. It returns the offset after the last, and at a gap fault.Corrupt too.
func (c Copy) each(ctx context.Context, from, end int64, visit func(copied) error) (int64, error) {
	if from >= end {
		return from, nil
	}
	return c.eachOf(ctx, from, scanBetween(from, end), visit)
}

// eachOf is each for a scan that starts at from.
func (c Copy) eachOf(ctx context.Context, from int64, scan table.Scan, visit func(copied) error) (int64, error) {
	next := from
	err := table.Each(ctx, c.Table, scan, func(cell table.Cell) error {
		if !bytes.Equal(cell.Row, copyRow(next)) {
			return errLacks(next)
		}
		r, err := decodeCopied(next, cell)
		if err != nil {
			return err
		}
		next++
		return visit(r)
	})
	return next, err
}

func errLacks(offset int64) error {
	return fault.Corrupt.Errorf("the table's copy of the control topic lacks record %d", offset)
}

// firstMissing returns the first offset, from one on, that the copy lacks.
func (c Copy) firstMissing(ctx context.Context, from int64) (int64, error) {
	scan := scanBetween(from, math.MaxInt64)
	scan.KeysOnly = true
	next, err := c.eachOf(ctx, from, scan, func(copied) error { return nil })
	if errors.Is(err, fault.Corrupt) {
		return next, nil
	}
	return next, err
}

// put adds a record. It leaves one that has been rewritten as it is.
func (c Copy) put(ctx context.Context, offset int64, value []byte) error {
	return c.Table.Put(ctx, table.Meta, []table.Cell{{Row: copyRow(offset), Version: 1, Value: value}})
}

// write copies the records that the topic still holds from an offset up to end.
func (c Copy) write(ctx context.Context, from, end int64) error {
	if err := c.Watch.Record(ctx, log.Control, 0, end); err != nil {
		return err
	}
	put := func(r log.Record) error { return c.put(ctx, r.Offset, r.Value) }
	for {
		err := log.Replay(ctx, c.Log, log.Control, 0, from, end, put)
		if !errors.Is(err, log.ErrOutOfRange) {
			return err
		}
		starts, err := c.Log.Starts(ctx)
		if err != nil {
			return err
		}
		from = max(from+1, starts[log.Control][0]) // a local log's start may be a few trimmed records early
	}
}

// Salvage adds the topic's records from start up to end that the copy lacks, while no daemon runs. It reports whether the topic
// has forked from the copy, by losing its tail and taking other records. Such a topic must be made anew.
func (c Copy) Salvage(ctx context.Context, start, end int64) (forked bool, err error) {
	copiedAt := map[string]int64{} // no two records are sealed alike
	whole := int64(0)
	next, err := c.each(ctx, 0, math.MaxInt64, func(r copied) error {
		if err := handle(c.Ring, r.Record); err != nil {
			return fault.Corrupt.Errorf("the table's copy of control record %d cannot be read: %w", r.Offset, err)
		}
		whole++
		for _, digest := range append(r.earlier, digestOf(r.Record)) {
			copiedAt[string(digest)] = r.Offset
		}
		return nil
	})
	isDamaged := errors.Is(err, fault.Corrupt)
	switch {
	case err != nil && !isDamaged:
		return false, err
	case whole < start:
		const lost = "record %d is neither in the control topic nor whole in the table's copy of it; " +
			"if this is the latest key ring, restore a backup into a new deployment"
		return false, errors.Join(fault.Mismatch.Errorf(lost, whole), err)
	case isDamaged: // the topic is all that there is to go by
		return false, c.write(ctx, start, end)
	}

	err = log.Replay(ctx, c.Log, log.Control, 0, start, end, func(r log.Record) error {
		offset, isCopied := copiedAt[string(digestOf(r))]
		if !isCopied {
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

// Deliver gives h every record of the copy, in order.
func (c Copy) Deliver(ctx context.Context, h Handler) error {
	_, err := c.each(ctx, 0, math.MaxInt64, func(r copied) error { return handle(c.Ring, r.Record, h) })
	return err
}

// Refill appends to a topic that is new, or has lost its tail, the copied records that it lacks, and returns how many.
// Nobody else may be writing to it.
func (c Copy) Refill(ctx context.Context) (int64, error) {
	ends, err := c.Log.Ends(ctx)
	if err != nil {
		return 0, err
	}
	end := ends[log.Control][0]
	next, err := c.each(ctx, end, math.MaxInt64, func(r copied) error { return c.Log.Append(ctx, []log.Record{r.Record}) })
	return next - end, err
}
