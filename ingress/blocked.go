package ingress

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
)

// clearance says that none of a name's classes was blocked, as of a version of its app's blocks.
type clearance struct {
	version int64
	classes *record.Classes
}

// dropBlocked takes out of the chunk what blocks forbid. The request succeeds all the same, or a device would send it for ever.
func (w *write) dropBlocked() error {
	version := w.blocks.Version(w.caller.App)
	if version == 0 {
		return nil
	}
	for _, partition := range w.chunk.touched {
		p := &w.chunk.partitions[partition]
		blocked, err := w.blockedSeries(p.uses, version)
		if err != nil {
			return err
		} else if len(blocked) > 0 {
			dropped := p.drop(blocked)
			w.blockedPoints.Add(float64(dropped))
			w.count -= dropped
		}
	}
	return nil
}

func (w *write) blockedSeries(uses []use, version int64) (blocked map[keys.ID][]gts.Span, err error) {
	var seen map[use]bool
	for _, u := range uses {
		if c := u.name.cleared.Load(); (c != nil && c.version == version && includes(c.classes, u.classes)) || seen[u] {
			continue
		}
		all, err := new(u.announcement()).Series()
		free := true
		for i := 0; i < len(all) && err == nil; i++ {
			var spans []gts.Span
			if spans, err = w.blocks.Spans(&all[i]); len(spans) > 0 {
				if blocked == nil {
					blocked, seen = map[keys.ID][]gts.Span{}, map[use]bool{}
				}
				blocked[all[i].ID], seen[u], free = spans, true, false
			}
		}
		if err != nil {
			return nil, err
		} else if free {
			u.name.cleared.Store(&clearance{version, u.classes})
		}
	}
	return blocked, nil
}

// drop removes the blocked points, and every mention of a series that keeps none. It returns how many points.
func (p *part) drop(blocked map[keys.ID][]gts.Span) (dropped int) {
	var points record.PointsReader
	var kept record.PointsWriter
	survives := map[keys.ID]bool{}
	for points.Reset(p.points.Payload); points.Next(); {
		if spans := blocked[points.ID]; gts.AnyContains(spans, points.Time) {
			dropped++
		} else if kept.AddEncoded(&points); spans != nil {
			survives[points.ID] = true
		}
	}
	gone := func(id keys.ID) bool { return blocked[id] != nil && !survives[id] }
	p.points = kept
	p.changes = slices.DeleteFunc(p.changes, func(c record.Change) bool { return slices.Contains(blocked[c.ID], gts.AllTime()) })

	uses := p.uses[:0]
	for _, u := range p.uses {
		isGone := func(class uint64) bool { return gone(keys.ID{Class: class, Labels: u.name.id}) }
		if all := u.classes; slices.ContainsFunc(all.IDs, isGone) {
			u.classes = new(record.Classes)
			for i, class := range all.IDs {
				if !isGone(class) {
					u.classes.IDs, u.classes.Names = append(u.classes.IDs, class), append(u.classes.Names, all.Names[i])
				}
			}
		}
		if len(u.classes.IDs) > 0 {
			uses = append(uses, u)
		}
	}
	p.uses = uses
	return dropped
}
