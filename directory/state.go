package directory

import (
	"context"
	"sync"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
)

// hardAttributeChars bounds what merges can pile onto a series. An Ingress refuses a merge that
// passes gts.MaxAttributeChars, but cannot see merges that race with it.
const hardAttributeChars = 16 * gts.MaxAttributeChars

// state is the series as of some offsets of the metadata topic.
type state struct {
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
	// unwritten gives the offset of the last change to each series that family m may lack.
	unwritten map[keys.ID]int64
	// ahead gives the offset of each series' cell that was newer than the checkpoint when it was
	// loaded. The replay must not apply those changes a second time, or out of order.
	ahead map[keys.ID]int64
}

func (s *state) offsets() []int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	offsets := make([]int64, len(s.partitions))
	for i, p := range s.partitions {
		offsets[i] = p.applied
	}
	return offsets
}

func (s *state) await(ctx context.Context, ends []int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.retired, cancel)()
	return s.progress.AwaitAll(ctx, ends)
}

// apply takes in one record of the metadata topic.
func (s *state) apply(r log.Record) error {
	m, err := record.OpenMetadata(s.Ring, r)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.partitions[r.Partition]
	update := func(id keys.ID, change func(old *record.Series) *record.Series) {
		if offset, loaded := p.ahead[id]; loaded && r.Offset <= offset {
			return
		}
		old := s.index.get(id)
		if changed := change(old); changed != old {
			p.series += s.index.replace(old, changed)
			p.unwritten[id] = r.Offset
		}
	}
	for _, announced := range m.Announced {
		update(announced.ID, func(old *record.Series) *record.Series {
			if old != nil {
				return touched(old, m.Time, old.Attributes)
			}
			announced.LastActivity = m.Time
			return announced
		})
	}
	for _, c := range m.Changes {
		update(c.ID, func(old *record.Series) *record.Series {
			if old == nil {
				return nil
			} else if !c.Merge {
				return touched(old, m.Time, c.Attributes)
			} else if merged := old.Attributes.Merged(c.Attributes); merged.Chars() <= hardAttributeChars {
				return touched(old, m.Time, merged)
			}
			s.Logger.Warn("a merge that makes a series' attributes far too long is not applied", "partition", r.Partition, "offset", r.Offset)
			return old
		})
	}
	for _, id := range m.Deleted {
		update(id, func(*record.Series) *record.Series { return nil })
	}
	if p.applied = r.Offset + 1; p.applied >= s.loadedEnds[r.Partition] {
		p.ahead = nil
	}
	return nil
}

// touched returns a changed copy, as readers hold the old one.
func touched(old *record.Series, time int64, attributes gts.Labels) *record.Series {
	s := *old
	s.LastActivity, s.Attributes = max(s.LastActivity, time), attributes
	return &s
}
