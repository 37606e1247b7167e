package listing

import (
	"sync"

	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/pkg/keys"
)

// partition is what a Follower knows of one metadata partition. It counts in fences: one past the offset of a record.
type partition struct {
	rememberedDeletes int

	// mu guards the fields below, and the Listed of every name whose series are in the partition.
	mu      sync.Mutex
	applied int64
	// deleted holds, by labels id, the last delete above horizon. Up to horizon, any series may have been deleted.
	deleted map[uint64]int64
	horizon int64
	// lastDelete is the last record that may have deleted anything.
	lastDelete int64
	// suspect is the last record that may have given a series an attribute that a block follows.
	suspect int64
}

// restartAt goes on from an offset, knowing nothing of the records below it.
func (p *partition) restartAt(offset int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = offset
	p.deleted = map[uint64]int64{}
	p.horizon = offset
	p.lastDelete = offset
	p.suspect = offset
}

// apply takes in the record at an offset.
func (p *partition) apply(offset int64, deleted []keys.ID, suspect bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = offset + 1
	if len(p.deleted) > p.rememberedDeletes {
		p.deleted = map[uint64]int64{}
		p.horizon = p.lastDelete
	}
	for _, id := range deleted {
		p.deleted[id.Labels] = p.applied
		p.lastDelete = p.applied
	}
	if suspect {
		p.suspect = p.applied
	}
}

// noDeleteAfter reports whether it is certain that no series with a labels id was deleted after a fence. p.mu must be held.
func (p *partition) noDeleteAfter(fence int64, labelsID uint64) bool {
	if fence >= p.lastDelete {
		return true
	}
	return fence >= p.horizon && fence >= p.deleted[labelsID]
}

// stillListed reports whether the classes in n.Listed were announced at cutoff or later, and not deleted since. p.mu must be held.
func (p *partition) stillListed(n *names.Name, cutoff int64) bool {
	return !n.Listed.Classes.Empty() && n.Listed.AnnouncedAt >= cutoff && p.noDeleteAfter(n.Listed.AsOf, n.LabelsID)
}
