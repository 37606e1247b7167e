package directory

import (
	"context"
	"log/slog"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// hardAttributeChars bounds what merges can pile onto a series. An Ingress refuses a merge that
// passes gts.MaxAttributeChars, but cannot see merges that race with it.
const hardAttributeChars = 16 * gts.MaxAttributeChars

// follow applies what a feed reads, which must begin at the replica's offsets, until something fails.
// It calls serve once it has applied what the feed held at the start.
func (r *replica) follow(ctx context.Context, records *feed, serve func()) error {
	for partition, offset := range r.offsets() {
		r.progress.Set(int32(partition), offset)
	}
	for range records.batchCount() {
		if err := r.applyNext(ctx, records); err != nil {
			return err
		}
	}
	serve()
	for {
		if err := r.applyNext(ctx, records); err != nil {
			return err
		}
	}
}

// applyNext waits for a feed's next batch, and applies it.
func (r *replica) applyNext(ctx context.Context, records *feed) error {
	batch, err := records.next(ctx)
	if err != nil {
		return err
	}
	for _, next := range batch {
		if err := r.apply(next); err != nil {
			return err
		}
		r.progress.Set(next.Partition, next.Offset+1)
	}
	return nil
}

// apply takes in the next record of a metadata partition.
func (r *replica) apply(next log.Record) error {
	m, err := record.OpenMetadata(r.ring, next)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[next.Partition]
	a := applier{index: r.index, partition: p, logger: r.logger, offset: next.Offset, time: m.Time}
	for i := range m.Announced {
		if err := a.announce(&m.Announced[i]); err != nil {
			opened := record.Opened{Record: next}
			return opened.Corrupt(err)
		}
	}
	for i := range m.Changes {
		a.changeAttributes(&m.Changes[i])
	}
	for _, id := range m.Deleted {
		a.delete(id)
	}
	p.applied = next.Offset + 1
	if p.applied >= r.loadedEnds[next.Partition] {
		p.ahead = nil // no loaded cell can be newer than this
	}
	if r.unwrittenLimit > 0 && len(p.unwritten) > r.unwrittenLimit {
		p.unwritten = nil
		p.forgotten = p.applied
	}
	r.countMemory()
	return nil
}

// applier applies the parts of one record. The replica's lock must be held.
type applier struct {
	index     *index.Index
	partition *partitionState
	logger    *slog.Logger
	// offset and time are those of the record.
	offset, time int64
}

// wasLoaded reports whether the series' cell already held the effect of this record.
func (a *applier) wasLoaded(id keys.ID) bool {
	offset, ok := a.partition.ahead[id]
	return ok && a.offset <= offset
}

// touch notes that the record changed a listed series.
func (a *applier) touch(id keys.ID, ref index.Ref) {
	if a.index.Touch(ref, a.time, a.offset+1) {
		a.needsWriting(id)
	}
}

func (a *applier) needsWriting(id keys.ID) {
	a.partition.unwritten = append(a.partition.unwritten, change{id: id, offset: a.offset})
}

func (a *applier) announce(announced *record.Announcement) error {
	app, labels, err := encoder.ParseLabels(announced.Labels)
	if err != nil {
		return err
	}
	series := gts.Series{App: app, Labels: labels}
	for i, class := range announced.Classes.IDs {
		id := keys.ID{Class: class, Labels: announced.LabelsID}
		if a.wasLoaded(id) {
			continue
		}
		ref := a.index.Get(id)
		if ref == index.None {
			series.Class = announced.Classes.Names[i]
			ref = a.index.Add(id, &series)
			a.partition.series++
		}
		a.touch(id, ref)
	}
	return nil
}

func (a *applier) changeAttributes(c *record.Change) {
	ref := a.index.Get(c.ID)
	if ref == index.None || a.wasLoaded(c.ID) {
		return
	}
	attributes := c.Attributes
	if c.Merge {
		attributes = a.index.Attributes(ref).Merged(c.Attributes)
		if attributes.Chars() > hardAttributeChars {
			a.logger.Warn("a merge that makes a series' attributes far too long is not applied", "offset", a.offset)
			return
		}
	}
	a.index.SetAttributes(ref, attributes)
	a.touch(c.ID, ref)
}

// delete has the empty cell written even for a series that is not there: a stale writer may yet put it.
func (a *applier) delete(id keys.ID) {
	if a.wasLoaded(id) {
		return
	}
	if ref := a.index.Get(id); ref != index.None {
		a.index.Remove(ref)
		a.partition.series--
	}
	a.needsWriting(id)
}
