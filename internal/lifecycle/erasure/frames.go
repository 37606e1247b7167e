package erasure

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// A restore opens a frame in the table and then looks for erasures. An erasure is entered and then looks for open frames.
// So either the restore leaves the erased points out, or the erasure waits for them and deletes them.

func openFramesPrefix() []byte { return []byte{keys.KindState, 'o'} }
func restoredPrefix() []byte   { return []byte{keys.KindState, 'r'} }

func openFramesFrom(expiry time.Time) []byte {
	return binary.BigEndian.AppendUint64(openFramesPrefix(), uint64(expiry.UnixMilli()))
}

// Frame is a part of a backup that is being restored. It is for one goroutine.
type Frame struct {
	deployment *deploy.Deployment
	cell       table.Cell
	deadline   time.Time
	restored   proto.Restored
	// unsettled says that points may still be on their way to the log.
	unsettled bool
}

// OpenFrame begins a frame, which must be closed. Only after it may the caller catch up on the erasures to leave out.
func OpenFrame(ctx context.Context, d *deploy.Deployment) (*Frame, error) {
	now := time.Now()
	row := append(openFramesFrom(now.Add(takeOverDeadlines*d.Deadline)), rand.Text()...)
	f := &Frame{deployment: d, cell: table.Cell{Row: row, Version: 1}, deadline: now.Add(hideDeadlines * d.Deadline)}
	if err := d.Table.Put(ctx, table.Meta, []table.Cell{f.cell}); err != nil {
		return nil, fmt.Errorf("telling erasures of the restore: %w", err)
	}
	return f, nil
}

// Context returns the context in which the frame's points are written. A client that hangs up does not end it.
func (f *Frame) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithDeadline(context.WithoutCancel(ctx), f.deadline)
}

// Add notes a series that the frame restores, with the span of its points.
func (f *Frame) Add(id keys.ID, span gts.Span, hasAttributes bool) {
	r := &f.restored
	r.Ids = id.Append(r.Ids)
	r.Firsts = append(r.Firsts, span.First)
	r.Lasts = append(r.Lasts, span.Last)
	r.Attributes = append(r.Attributes, hasAttributes)
}

// Commit records for good what the frame restores, for the erasures that a later backup may bring, and then calls publish.
func (f *Frame) Commit(ctx context.Context, publish func() error) error {
	t := f.deployment.Table
	cell := table.Cell{Row: append(restoredPrefix(), rand.Text()...), Version: 1, Value: state.Encode(&f.restored)}
	if err := errors.Join(t.Put(ctx, table.Meta, []table.Cell{cell}), t.Sync(ctx)); err != nil {
		return fmt.Errorf("recording what is restored: %w", err)
	}
	err := publish()
	f.unsettled = err != nil
	return err
}

// Close lets erasures go on. After a failure they wait until the frame has expired.
func (f *Frame) Close(ctx context.Context) {
	if f.unsettled {
		return
	}
	ctx, cancel := f.deployment.Within(context.WithoutCancel(ctx))
	defer cancel()
	if err := f.deployment.Table.Delete(ctx, table.Meta, []table.Cell{f.cell}); err != nil {
		f.deployment.Logger.Warn("erasures wait until a restore's frame has expired", "error", err)
	}
}

// awaitFrames returns once the frames that are open now have been closed, or have expired.
func awaitFrames(ctx context.Context, d *deploy.Deployment) error {
	var awaited map[string]bool
	for backoff := new(wait.Backoff); ; {
		open := map[string]bool{}
		rows := table.Range{Start: openFramesFrom(time.Now()), Stop: table.Prefix(openFramesPrefix()).Stop}
		err := table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}, KeysOnly: true}, func(c table.Cell) error {
			if awaited == nil || awaited[string(c.Row)] {
				open[string(c.Row)] = true
			}
			return nil
		})
		if err != nil || len(open) == 0 {
			return err
		}
		awaited = open
		if !backoff.Sleep(ctx) {
			return fault.Unavailable.Errorf("a restore is still writing: %w", ctx.Err())
		}
	}
}

// restored is what restores have brought of one series.
type restored struct {
	span          gts.Span
	hasAttributes bool
}

// restoredOf returns what restores have brought of the wanted series.
func restoredOf(ctx context.Context, d *deploy.Deployment, wanted map[keys.ID]bool) (map[keys.ID]restored, error) {
	all := map[keys.ID]restored{}
	return all, table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(restoredPrefix())}}, func(c table.Cell) error {
		var frame proto.Restored
		if err := state.Decode(c, &frame); err != nil {
			return err
		}
		ids, err := keys.ParseIDs(frame.Ids)
		if err != nil || len(frame.Firsts) != len(ids) || len(frame.Lasts) != len(ids) || len(frame.Attributes) != len(ids) {
			return fault.Corrupt.Errorf("row %x: the lists of restored series differ in length", c.Row)
		}
		for i, id := range ids {
			if !wanted[id] {
				continue
			}
			sum, known := all[id]
			if !known {
				sum.span = gts.Nothing()
			}
			all[id] = restored{sum.span.Join(gts.Span{First: frame.Firsts[i], Last: frame.Lasts[i]}), sum.hasAttributes || frame.Attributes[i]}
		}
		return nil
	})
}
