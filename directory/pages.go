package directory

import (
	"slices"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// pager cuts runs of matches into pages of series.
type pager struct {
	replica *replica
	page    func([]*record.Series) error
	// lent says that each page may take the memory of the one before.
	lent bool

	matches []index.Match
	room    pageRoom
}

// pageRoom is the memory of a page.
type pageRoom struct {
	copies []record.Series
	listed []*record.Series
	labels gts.Labels
}

func (p *pager) add(run []index.Match) error {
	for len(run) > 0 {
		taken := min(len(run), pageSeries-len(p.matches))
		p.matches = append(p.matches, run[:taken]...)
		run = run[taken:]
		if len(p.matches) < pageSeries {
			return nil
		}
		if err := p.flush(); err != nil {
			return err
		}
	}
	return nil
}

// flush hands out those of the gathered series that are still listed, if there are any.
func (p *pager) flush() error {
	if !p.lent {
		p.room = pageRoom{}
	}
	listed := p.replica.describe(p.matches, &p.room)
	p.matches = p.matches[:0]
	if len(listed) == 0 {
		return nil
	}
	return p.page(listed)
}

// describe returns copies, in that room, of those of some series that are listed.
func (r *replica) describe(matches []index.Match, room *pageRoom) []*record.Series {
	room.copies = slices.Grow(room.copies[:0], len(matches))[:len(matches)]
	room.listed = slices.Grow(room.listed[:0], len(matches))
	r.mu.RLock()
	defer r.mu.RUnlock()
	room.labels = slices.Grow(room.labels[:0], r.index.Prefetch(matches))
	for i, m := range matches {
		if ref := r.index.Current(m); ref != index.None {
			copied := &room.copies[i]
			copied.ID = m.ID
			room.labels = r.index.CopySeries(ref, &copied.Series, room.labels)
			room.listed = append(room.listed, copied)
		}
	}
	return room.listed
}
