// Package restores records in the table what restores are writing and have written, so that no erasure passes it over.
//
// A restore writes a backup frame by frame. It opens each frame here and then looks for erasures, while an erasure is
// entered and then waits for the open frames. Whichever comes second sees the other: either the restore leaves the
// erased points out, or the erasure finds them and deletes them.
//
// Each frame also records its series for good, for the erasures that a later backup may bring.
package restores

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// A frame stops writing writeDeadlines after it was opened. Erasures wait expiryDeadlines for one that is never closed:
// the difference allows for records that are on their way to the log, and for clocks that disagree.
const (
	writeDeadlines  = 2
	expiryDeadlines = 3
)

func openPrefix() []byte     { return []byte{keys.KindState, 'o'} }
func restoredPrefix() []byte { return []byte{keys.KindState, 'r'} }

// openRow begins the rows of the open frames that expire at that time. They sort by it.
func openRow(expiry time.Time) []byte {
	return binary.BigEndian.AppendUint64(openPrefix(), uint64(expiry.UnixMilli()))
}

// Parts is what Frames works with.
type Parts struct {
	Table    table.Table
	Logger   *slog.Logger
	Deadline time.Duration
	Now      func() time.Time
}

// Frames is the frames of a deployment's restores. All that it knows is in the table. It is safe for concurrent use.
type Frames struct {
	table    table.Table
	logger   *slog.Logger
	deadline time.Duration
	now      func() time.Time
}

// New returns the frames that the table records.
func New(p Parts) *Frames {
	return &Frames{table: p.Table, logger: p.Logger, deadline: p.Deadline, now: p.Now}
}

// Frame is what one part of a backup restores. It is for one goroutine.
type Frame struct {
	restored proto.Restored
}

// Add notes a series that the frame restores, with the span of its points.
func (f *Frame) Add(id keys.ID, span gts.Span, hasAttributes bool) {
	r := &f.restored
	r.Ids = id.Append(r.Ids)
	r.Firsts = append(r.Firsts, span.First)
	r.Lasts = append(r.Lasts, span.Last)
	r.Attributes = append(r.Attributes, hasAttributes)
}

// Write restores one frame, which is open meanwhile.
//
// fill must catch up on the erasures to leave out, add each series to the frame, and publish nothing. publish then sends
// the points to the log, under the context that fill was given. That context ends before the frame expires, and does not
// end with ctx: a client that hangs up would leave points on their way, and erasures waiting.
func (fs *Frames) Write(ctx context.Context, fill func(context.Context, *Frame) error, publish func() error) error {
	opened := fs.now()
	row := append(openRow(opened.Add(expiryDeadlines*fs.deadline)), rand.Text()...)
	open := table.Cell{Row: row, Version: 1}
	if err := fs.table.Put(ctx, table.Meta, []table.Cell{open}); err != nil {
		return fmt.Errorf("telling erasures of the restore: %w", err)
	}
	writing, cancel := context.WithDeadline(context.WithoutCancel(ctx), opened.Add(writeDeadlines*fs.deadline))
	defer cancel()

	if err := fs.prepare(writing, fill); err != nil {
		fs.close(ctx, open)
		return err
	}
	if err := publish(); err != nil {
		// Points may still be on their way to the log, so the frame stays open until it expires.
		return err
	}
	fs.close(ctx, open)
	return nil
}

// prepare has a frame filled, and records it durably. That comes before its points are published, so that no restored
// point is ever without its record.
func (fs *Frames) prepare(ctx context.Context, fill func(context.Context, *Frame) error) error {
	var frame Frame
	if err := fill(ctx, &frame); err != nil {
		return err
	}
	cell := table.Cell{Row: append(restoredPrefix(), rand.Text()...), Version: 1, Value: state.Encode(&frame.restored)}
	if err := fs.table.Put(ctx, table.Meta, []table.Cell{cell}); err != nil {
		return fmt.Errorf("recording what is restored: %w", err)
	}
	if err := fs.table.Sync(ctx); err != nil {
		return fmt.Errorf("recording what is restored: %w", err)
	}
	return nil
}

// close lets the erasures that wait for a frame go on, even if ctx has ended.
func (fs *Frames) close(ctx context.Context, open table.Cell) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fs.deadline)
	defer cancel()
	if err := fs.table.Delete(ctx, table.Meta, []table.Cell{open}); err != nil {
		fs.logger.Warn("erasures wait until a restore's frame has expired", "error", err)
	}
}

// Await returns once the frames that are open at the call have been closed, or have expired.
// It does not wait for later ones, which know of every erasure that was entered before the call.
func (fs *Frames) Await(ctx context.Context) error {
	awaited, err := fs.openRows(ctx)
	if err != nil {
		return err
	}
	var backoff wait.Backoff
	for len(awaited) > 0 {
		if !backoff.Sleep(ctx) {
			return fault.Unavailable.Errorf("a restore is still writing: %w", ctx.Err())
		}
		open, err := fs.openRows(ctx)
		if err != nil {
			return err
		}
		maps.DeleteFunc(awaited, func(row string, _ bool) bool { return !open[row] })
	}
	return nil
}

// openRows returns the rows of the frames that are open and have not expired.
func (fs *Frames) openRows(ctx context.Context) (map[string]bool, error) {
	unexpired := table.Range{Start: openRow(fs.now()), Stop: table.Prefix(openPrefix()).Stop}
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{unexpired}, KeysOnly: true}
	rows := map[string]bool{}
	err := table.Each(ctx, fs.table, scan, func(c table.Cell) error {
		rows[string(c.Row)] = true
		return nil
	})
	return rows, err
}

// Restored is what restores have brought of one series.
type Restored struct {
	// Span runs from the earliest point to the latest, and is empty if there were none.
	Span          gts.Span
	HasAttributes bool
}

// Restored returns what restores have brought of the wanted series. It leaves out those that none has brought.
func (fs *Frames) Restored(ctx context.Context, wanted map[keys.ID]bool) (map[keys.ID]Restored, error) {
	all := map[keys.ID]Restored{}
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(restoredPrefix())}}
	err := table.Each(ctx, fs.table, scan, func(c table.Cell) error {
		var frame proto.Restored
		if err := state.Decode(c, &frame); err != nil {
			return err
		}
		ids, err := keys.ParseIDs(frame.Ids)
		n := len(ids)
		if err != nil || len(frame.Firsts) != n || len(frame.Lasts) != n || len(frame.Attributes) != n {
			return fault.Corrupt.Errorf("row %x: the lists of restored series differ in length", c.Row)
		}
		for i, id := range ids {
			if !wanted[id] {
				continue
			}
			sum, known := all[id]
			if !known {
				sum.Span = gts.Nothing()
			}
			sum.Span = sum.Span.Join(gts.Span{First: frame.Firsts[i], Last: frame.Lasts[i]})
			sum.HasAttributes = sum.HasAttributes || frame.Attributes[i]
			all[id] = sum
		}
		return nil
	})
	return all, err
}
