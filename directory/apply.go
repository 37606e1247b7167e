package directory

import (
	"context"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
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
		if err := r.apply(ctx, next); err != nil {
			return err
		}
		r.progress.Set(next.Partition, next.Offset+1)
	}
	return nil
}

// apply takes in the next record of a metadata partition.
func (r *replica) apply(ctx context.Context, next log.Record) error {
	m, err := record.OpenMetadata(r.ring, next)
	if err != nil {
		return err
	}
	// Only these parts depend on whether a series is listed already. An announcement is applied without a look at the table.
	var edited []keys.ID
	for _, c := range m.Changes {
		edited = append(edited, c.ID)
	}
	for _, d := range m.Datings {
		edited = append(edited, d.ID)
	}
	release, err := r.recallSeries(ctx, edited)
	if err != nil {
		return err
	}
	defer release()

	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[next.Partition]
	a := applier{replica: r, index: r.index, partition: p, offset: next.Offset, version: r.layout.Delta(next.Offset), time: m.Time}
	for i := range m.Announced {
		if err := a.announce(&m.Announced[i]); err != nil {
			opened := record.Opened{Record: next}
			return opened.Corrupt(err)
		}
	}
	for i := range m.Changes {
		a.changeAttributes(&m.Changes[i])
	}
	for _, d := range m.Datings {
		a.date(d)
	}
	for _, id := range m.Deleted {
		a.delete(id)
	}
	p.applied = next.Offset + 1
	if p.applied >= r.loadedEnds[next.Partition] {
		p.ahead = nil // no loaded cell can be newer than this
	}
	r.countMemory()
	return nil
}

// applier applies the parts of one record. The replica's lock must be held.
//
// The table may be ahead of the replica, and so may what was read from it. A series that is listed only as of a later record
// is left alone, and so is one whose own cell held the effect of this record.
type applier struct {
	replica   *replica
	index     *index.Index
	partition *partitionState
	// These are the record's.
	offset, time int64
	version      keys.Version
}

// wasLoaded reports whether the series' own cell already held the effect of this record.
func (a *applier) wasLoaded(id keys.ID) bool {
	offset, ok := a.partition.ahead[id]
	return ok && a.offset <= offset
}

// editable returns a series that the record may edit, or index.None.
func (a *applier) editable(id keys.ID) index.Ref {
	ref := a.index.Get(id)
	if ref == index.None || a.wasLoaded(id) || a.index.State(ref).Listed > a.version {
		return index.None
	}
	return ref
}

// touch notes that the record shows a series to be active.
func (a *applier) touch(ref index.Ref) {
	state := a.index.State(ref)
	state.Activity = max(state.Activity, a.time)
	state.Revision = a.offset + 1
	a.partition.renewed.Add(uint32(ref))
}

// changed returns the unwritten changes of a label set, to which the record adds.
func (a *applier) changed(labelsID uint64) *changedSet {
	return a.partition.change(labelsID, a.offset)
}

// setApart has a series' own cell written.
func (a *applier) setApart(id keys.ID, ref index.Ref) {
	a.replica.apart.Add(uint32(ref))
	a.changed(id.Labels).setOwnCell(id.Class, ownCellChange{offset: a.offset})
}

func (a *applier) announce(announced *record.Announcement) error {
	app, labels, err := encoder.ParseLabels(announced.Labels)
	if err != nil {
		return err
	}
	// sibling is one of the series that is known to have these very labels.
	sibling := index.None
	for i, class := range announced.Classes.IDs {
		id := keys.ID{Class: class, Labels: announced.LabelsID}
		ref := a.index.Get(id)
		isNew := ref == index.None
		switch {
		case isNew && a.wasLoaded(id):
			continue
		case isNew && sibling != index.None:
			ref = a.index.AddBeside(sibling, class, announced.Classes.Names[i])
		case isNew:
			ref = a.index.Add(id, &gts.Series{App: app, Class: announced.Classes.Names[i], Labels: labels})
			sibling = ref
		case sibling == index.None && a.index.HasLabels(ref, app, labels):
			sibling = ref
		case sibling == index.None:
			a.replica.logger.Error("two series of one class have the same id, and so share their points", "id", id)
		}
		if isNew {
			a.partition.series++
			a.index.State(ref).Listed = a.version
		}
		a.announceOne(id, ref, isNew, announced)
	}
	if !announced.Undated {
		a.addDates(announced.LabelsID, announced.Span)
	}
	return nil
}

// announceOne does what an announcement does to each of its series, once that is in the index.
func (a *applier) announceOne(id keys.ID, ref index.Ref, isNew bool, announced *record.Announcement) {
	if a.wasLoaded(id) {
		return
	}
	a.touch(ref)
	switch {
	case announced.Undated && a.index.Undated().CheckedAdd(uint32(ref)):
		a.setApart(id, ref)
	case isNew:
		a.changed(id.Labels).names = true
	}
}

// addDates notes that the series with a labels id may have points in a span.
func (a *applier) addDates(labelsID uint64, span gts.Span) {
	isOld := periods.IsOld(span, a.replica.residency.now())
	for ref := range a.index.Sets(labelsID) {
		set := a.index.SetOf(ref)
		set.Dates = set.Dates.Join(span)
		if isOld || !set.Posted.Covers(span) {
			changed := a.changed(labelsID)
			changed.dates = changed.dates.Join(span)
		}
	}
}

func (a *applier) changeAttributes(c *record.Change) {
	ref := a.editable(c.ID)
	if ref == index.None {
		return
	}
	attributes := c.Applied(a.index.Attributes(ref))
	if c.Merge && attributes.Chars() > hardAttributeChars {
		a.replica.logger.Warn("a merge that makes a series' attributes far too long is not applied", "offset", a.offset)
		return
	}
	a.index.SetAttributes(ref, attributes)
	a.touch(ref)
	if len(attributes) > 0 || a.replica.apart.Contains(uint32(ref)) {
		a.setApart(c.ID, ref)
	}
}

// date gives an undated series its dates. Unless it has attributes, it then joins its label set's row and gives up its own cell.
func (a *applier) date(d record.Dating) {
	a.addDates(d.ID.Labels, d.Span)
	ref := a.editable(d.ID)
	if ref == index.None || !a.index.Undated().CheckedRemove(uint32(ref)) {
		return
	}
	a.index.State(ref).Revision = a.offset + 1
	changed := a.changed(d.ID.Labels)
	changed.names = true
	if len(a.index.Attributes(ref)) > 0 {
		a.setApart(d.ID, ref)
		return
	}
	a.replica.apart.Remove(uint32(ref))
	changed.setOwnCell(d.ID.Class, ownCellChange{offset: a.offset, moved: true})
}

// delete has the row of names written even for a series that is not in memory: it may be in the table, or a stale writer may yet put it.
func (a *applier) delete(id keys.ID) {
	p := a.partition
	if p.deleted == nil {
		p.deleted = map[keys.ID]keys.Version{}
	}
	p.deleted[id] = a.version
	changed := a.changed(id.Labels)
	changed.names = true
	changed.shrunk = true
	for ref := range a.index.Sets(id.Labels) { // a purge removes the postings of a row that it finds empty
		a.index.SetOf(ref).Posted = gts.Nothing()
	}

	ref := a.index.Get(id)
	if ref == index.None {
		return
	}
	state := a.index.State(ref)
	isApart := a.replica.apart.Contains(uint32(ref))
	if state.Listed > a.version || (isApart && a.wasLoaded(id)) { // it has been listed again since
		state.Listed = max(state.Listed, a.replica.layout.Delta(a.offset+1))
		return
	}
	if isApart {
		changed.setOwnCell(id.Class, ownCellChange{offset: a.offset})
	}
	a.replica.remove(ref)
}
