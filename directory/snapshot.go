package directory

import (
	"slices"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// snapshot is what the table must be given of some label sets, as they are between two records.
type snapshot struct {
	// applied is the offset of the later record.
	applied int64
	// own is the series' own cells, but for those of the series that have moved to a row, which are in moved.
	own, moved []ownCell
	rows       []*labelsets.Row
	postings   []periods.Posting
	// posted gives, by labels id, the span that is posted once the postings are in the table.
	posted map[uint64]gts.Span
}

// ownCell is a series' own cell as of the record at an offset.
type ownCell struct {
	id     keys.ID
	series *record.Series // nil if the cell is empty
	dated  bool
	offset int64
}

// needsRow reports whether a backlog has a label set's row of names written. r.mu must be held.
func (r *replica) needsRow(b *backlog, labelsID uint64) bool {
	if changed := r.partitionOf(labelsID).unwritten[labelsID]; changed != nil && changed.names {
		return true
	}
	return slices.ContainsFunc(b.idle[labelsID], func(class uint64) bool {
		ref := r.index.Get(keys.ID{Class: class, Labels: labelsID})
		return ref != index.None && !r.apart.Contains(uint32(ref))
	})
}

// snapshot takes some of a backlog's sets. It takes the rows of those in whole, which must have been recalled, and says for each
// whether the table has pages of it.
func (r *replica) snapshot(partition int32, b *backlog, labelsIDs []uint64, whole map[uint64]bool) *snapshot {
	r.mu.RLock()
	defer r.mu.RUnlock()
	p := &r.partitions[partition]
	s := &snapshot{applied: p.applied, posted: map[uint64]gts.Span{}}
	for _, labelsID := range labelsIDs {
		if hasPages, isWhole := whole[labelsID]; isWhole {
			row := &labelsets.Row{LabelsID: labelsID, Version: r.layout.Delta(p.applied - 1), Sets: r.setsOf(labelsID), HasPages: hasPages}
			s.rows = append(s.rows, row)
		}
		changed := p.unwritten[labelsID]
		if changed == nil {
			changed = &changedSet{dates: gts.Nothing()}
		}
		r.takeOwnCells(s, labelsID, changed, b.idle[labelsID])
		r.takePostings(s, labelsID, changed.dates)
	}
	return s
}

// setsOf returns what belongs in the row of a labels id: all its series but the undated. r.mu must be held.
func (r *replica) setsOf(labelsID uint64) []labelsets.Set {
	var sets []labelsets.Set
	for first := range r.index.Sets(labelsID) {
		series := r.index.Series(first)
		set := labelsets.Set{App: series.App, Labels: series.Labels}
		for ref := range r.index.Members(first) {
			if state := r.index.State(ref); !r.index.Undated().Contains(uint32(ref)) {
				set.Classes = append(set.Classes, labelsets.Class{Name: r.index.Class(ref), Activity: state.Activity, Listed: state.Listed})
			}
		}
		if len(set.Classes) > 0 {
			sets = append(sets, set)
		}
	}
	return sets
}

// takeOwnCells adds the own cells of a label set that have changed, and those of its idle classes. r.mu must be held.
func (r *replica) takeOwnCells(s *snapshot, labelsID uint64, changed *changedSet, idle []uint64) {
	// takeApart reports whether the series has a cell of its own.
	takeApart := func(id keys.ID) bool {
		ref := r.index.Get(id)
		if !r.apart.Contains(uint32(ref)) {
			return false
		}
		s.own = append(s.own, ownCell{
			id: id, series: &record.Series{ID: id, Series: r.index.Series(ref)},
			dated: !r.index.Undated().Contains(uint32(ref)), offset: r.index.State(ref).Revision - 1,
		})
		return true
	}
	for class, change := range changed.ownCells {
		id := keys.ID{Class: class, Labels: labelsID}
		switch {
		case takeApart(id):
		case change.moved:
			s.moved = append(s.moved, ownCell{id: id, offset: change.offset})
		default:
			s.own = append(s.own, ownCell{id: id, offset: change.offset})
		}
	}
	for _, class := range idle {
		if _, taken := changed.ownCells[class]; !taken {
			takeApart(keys.ID{Class: class, Labels: labelsID})
		}
	}
}

// takePostings adds those that a label set lacks for a span, unless it is gone. r.mu must be held.
func (r *replica) takePostings(s *snapshot, labelsID uint64, span gts.Span) {
	isOld := periods.IsOld(span, r.residency.now())
	for ref := range r.index.Sets(labelsID) {
		set := r.index.SetOf(ref)
		posted := gts.Nothing()
		for _, period := range periods.Covering(span, set.Dates) {
			posted = posted.Join(period.Span())
			if isOld || !set.Posted.Covers(period.Span()) {
				s.postings = append(s.postings, periods.Posting{Period: period, LabelsID: labelsID})
			}
		}
		if !posted.Empty() {
			s.posted[labelsID] = posted
		}
	}
}

// noteWritten spares later writes what a snapshot has put in the table.
func (r *replica) noteWritten(partition int32, s *snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	for labelsID, posted := range s.posted {
		if changed := p.unwritten[labelsID]; changed == nil || changed.shrunk { // a delete may have come after the snapshot
			continue
		}
		for ref := range r.index.Sets(labelsID) {
			r.index.SetOf(ref).Posted = posted
		}
	}
	for _, row := range s.rows {
		for first := range r.index.Sets(row.LabelsID) {
			for ref := range r.index.Members(first) {
				if r.index.State(ref).Revision <= s.applied && !r.apart.Contains(uint32(ref)) {
					p.renewed.Remove(uint32(ref))
				}
			}
		}
	}
}
