package control

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// rewrittenAtOnce is how many records one Put rewrites.
const rewrittenAtOnce = 256

// Redactor returns what is to stand for a record that names somebody and need not any more, or else nil. With it in the record's place,
// the records that the topic has applied must leave the subscribers as they are. It returns nil for its own result.
type Redactor func(*proto.Control) *proto.Control

// Rewrite redacts the records so far, and encrypts them with the key in use. A topic cannot be changed, so it does that in the table's
// copy, and then trims the topic. It returns nil once neither holds their old forms, and can be called again after an error.
// It needs format 2: earlier daemons cannot follow a trimmed topic.
func (t *Topic) Rewrite(ctx context.Context, condense Condenser, redactors ...Redactor) error {
	t.rewriting.Lock()
	defer t.rewriting.Unlock()
	end, err := t.updateCopy(ctx)
	if err != nil {
		return fmt.Errorf("copying the control topic: %w", err)
	}
	mark, err := loadRewriteMark(ctx, t.copy.Table)
	if err != nil {
		return err
	}
	rewrittenBelow, err := t.rewriteCopy(ctx, end, mark, redactors)
	if err != nil {
		return fmt.Errorf("rewriting the control topic's copy: %w", err)
	}
	if mark.unfinished {
		if err := t.rewriteSnapshot(ctx, end, condense); err != nil {
			return fmt.Errorf("rewriting the control topic's snapshot: %w", err)
		}
		if err := t.purgeOldForms(ctx); err != nil {
			return fmt.Errorf("purging the old forms of control records: %w", err)
		}
		if err := mark.set(ctx, false); err != nil {
			return err
		}
	}
	if rewrittenBelow == 0 {
		return nil
	}
	return t.trimPast(ctx, rewrittenBelow, end)
}

// trimPast has the topic start at an offset or later. The copy must be whole up to end.
// A log gives up only whole files, so it is trimmed as far as can be, even if it has been trimmed past the offset before.
func (t *Topic) trimPast(ctx context.Context, offset, end int64) error {
	if err := t.copy.Table.Sync(ctx); err != nil {
		return err
	}
	if err := t.log.Trim(ctx, log.Control, 0, end); err != nil {
		return err
	}
	starts, err := t.log.Starts(ctx)
	if err != nil {
		return fmt.Errorf("asking where the control topic starts: %w", err)
	}
	if start := starts[log.Control][0]; start < offset {
		return fault.Unavailable.Errorf("the control topic starts at offset %d, not yet at %d", start, offset)
	}
	return nil
}

// rewriteCopy opens each of the copy's records below end, and rewrites those that need it.
// It returns the offset after the last that has ever been rewritten.
func (t *Topic) rewriteCopy(ctx context.Context, end int64, mark *rewriteMark, redactors []Redactor) (rewrittenBelow int64, err error) {
	var batch []table.Cell
	next, err := t.copy.each(ctx, 0, end, func(r copied) error {
		c, err := open(t.ring, r.Record)
		if err != nil {
			return err
		}
		redacted := redact(c, redactors)
		mustRewrite := redacted != c || !t.ring.IsCurrent(keys.ForRecord, r.Value)
		if mustRewrite || len(r.earlier) > 0 {
			rewrittenBelow = r.Offset + 1
		}
		if !mustRewrite {
			return nil
		}
		if err := mark.set(ctx, true); err != nil {
			return err
		}
		batch = append(batch, t.rewrittenCell(r, redacted))
		if len(batch) < rewrittenAtOnce {
			return nil
		}
		full := batch
		batch = nil
		return t.copy.Table.Put(ctx, table.Meta, full)
	})
	switch {
	case err != nil:
		return 0, err
	case next < end:
		return 0, errLacks(next)
	case len(batch) == 0:
		return rewrittenBelow, nil
	}
	return rewrittenBelow, t.copy.Table.Put(ctx, table.Meta, batch)
}

// redact returns c itself if no redactor has anything to put in its place.
func redact(c *proto.Control, redactors []Redactor) *proto.Control {
	for _, redactor := range redactors {
		if redacted := redactor(c); redacted != nil {
			return redacted
		}
	}
	return c
}

// rewrittenCell returns the cell that puts c in the place of r.
func (t *Topic) rewrittenCell(r copied, c *proto.Control) table.Cell {
	rewritten := &proto.RewrittenControl{
		Sealed:  record.SealMessage(t.ring, record.Control, 0, c).Value,
		Earlier: append(slices.Clip(r.earlier), digestOf(r.Record)),
	}
	return table.Cell{Row: copyRow(r.Offset), Version: r.version + 1, Value: proto.Append([]byte{rewrittenMark}, rewritten)}
}

// rewriteSnapshot replaces the snapshots, if there are any, by one of the copy's records below end.
func (t *Topic) rewriteSnapshot(ctx context.Context, end int64, condense Condenser) error {
	_, stored, err := t.snapshots.load(ctx, end)
	if err != nil || len(stored) == 0 {
		return err
	}
	snapshot := new(proto.ControlSnapshot)
	if err := t.extend(ctx, snapshot, end, t.copy.replayStored, condense); err != nil {
		return err
	}
	return t.snapshots.replace(ctx, stored, snapshot)
}

// purgeOldForms takes what has been replaced in it and in the snapshots out of the table's files.
func (t *Topic) purgeOldForms(ctx context.Context) error {
	rows := []table.Range{table.Prefix(copyPrefix()), table.Prefix(snapshotPrefix())}
	return t.copy.Table.Purge(ctx, table.Meta, rows, func([]byte) keys.Version { return math.MaxInt64 })
}
