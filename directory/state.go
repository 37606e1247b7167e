package directory

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// hardAttributeChars bounds what merges can pile onto a series. An Ingress refuses a merge that
// passes gts.MaxAttributeChars, but cannot see merges that race with it.
const hardAttributeChars = 16 * gts.MaxAttributeChars

// replica is the series as of some offsets of the metadata topic.
type replica struct {
	*deploy.Deployment
	progress *log.Progress
	// loadedEnds is where the topic ended once the table had been read.
	loadedEnds []int64
	// retired ends when a newer state is to replace this one.
	retired context.Context
	retire  context.CancelFunc

	mu         sync.RWMutex
	index      index
	partitions []partition
}

type partition struct {
	applied, committed int64
	series             int64
	// unwritten lists the changes that family m may lack, oldest first. A series may have changed again since.
	unwritten []change
	// ahead gives the offset of each series' cell that was newer than the checkpoint when it was
	// loaded. The replay must not apply those changes a second time, or out of order.
	ahead map[keys.ID]int64
}

type change struct {
	id     keys.ID
	offset int64
}

func (s *replica) offsets() []int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	offsets := make([]int64, len(s.partitions))
	for i, p := range s.partitions {
		offsets[i] = p.applied
	}
	return offsets
}

func (s *replica) await(ctx context.Context, ends []int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.retired, cancel)()
	return s.progress.AwaitAll(ctx, ends)
}

// apply takes in one record of the metadata topic.
func (s *replica) apply(r log.Record) error {
	m, err := record.OpenMetadata(s.Ring, r)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a := applying{s, &s.partitions[r.Partition], r.Offset, m.Time, map[*record.Classes][]uint32{}}
	for i := range m.Announced {
		if err := a.announce(&m.Announced[i]); err != nil {
			return (&record.Opened{Record: r}).Corrupt(err)
		}
	}
	for _, c := range m.Changes {
		a.change(c)
	}
	for _, id := range m.Deleted {
		a.delete(id)
	}
	if a.p.applied = r.Offset + 1; a.p.applied >= s.loadedEnds[r.Partition] {
		a.p.ahead = nil
	}
	return nil
}

// applying is one record being applied.
type applying struct {
	*replica
	p            *partition
	offset, time int64
	classes      map[*record.Classes][]uint32 // their pairs, or 0 where not looked up yet
}

// loaded reports whether the series' cell already held the effect of this record.
func (a *applying) loaded(id keys.ID) bool {
	offset, ok := a.p.ahead[id]
	return ok && a.offset <= offset
}

func (a *applying) touch(slot uint32) {
	s := a.index.series.at(slot)
	if s.activity = max(s.activity, a.time); s.changed != a.offset+1 {
		s.changed, a.p.unwritten = a.offset+1, append(a.p.unwritten, change{s.id, a.offset})
	}
}

func (a *applying) announce(announced *record.Announcement) error {
	app, labels, err := encoder.ParseLabels(announced.Labels)
	if err != nil {
		return err
	}
	x, classes := &a.index, a.classes[announced.Classes]
	if classes == nil {
		classes = make([]uint32, len(announced.Classes.IDs))
		a.classes[announced.Classes] = classes
	}
	set := x.setOf(announced.LabelsID)
	for i, class := range announced.Classes.IDs {
		id := keys.ID{Class: class, Labels: announced.LabelsID}
		if a.loaded(id) {
			continue
		}
		slot := x.get(id)
		if slot == 0 {
			if set == 0 {
				set = x.addSet(id.Labels, app, labels)
			}
			if classes[i] == 0 {
				classes[i] = x.pairs.intern(app, "", announced.Classes.Names[i])
			}
			slot = x.addSeries(id, set, classes[i])
			a.p.series++
		}
		a.touch(slot)
	}
	return nil
}

// delete has the empty cell written even for a series that is not there: a stale writer may yet put it.
func (a *applying) delete(id keys.ID) {
	if a.loaded(id) {
		return
	}
	if slot := a.index.get(id); slot != 0 {
		a.index.remove(slot)
		a.p.series--
	}
	a.p.unwritten = append(a.p.unwritten, change{id, a.offset})
}

func (a *applying) change(c record.Change) {
	slot := a.index.get(c.ID)
	if slot == 0 || a.loaded(c.ID) {
		return
	}
	if c.Merge {
		if c.Attributes = a.index.labelsOf(a.index.attributes[slot]).Merged(c.Attributes); c.Attributes.Chars() > hardAttributeChars {
			a.Logger.Warn("a merge that makes a series' attributes far too long is not applied", "offset", a.offset)
			return
		}
	}
	a.index.setAttributes(slot, c.Attributes)
	a.touch(slot)
}
