package ingress

import (
	"context"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
)

// rememberedDeletes bounds listedPartition.deleted.
const rememberedDeletes = 1 << 16

// listed says whether what this Ingress has announced is still listed, by following the complete deletes.
type listed struct {
	*deploy.Deployment
	progress   *log.Progress
	partitions []listedPartition
	blocks     *erasure.Blocks
}

// listedPartition counts in fences: one past the offset of a record.
type listedPartition struct {
	mu      sync.Mutex
	applied int64
	// deleted holds, by labels id, the last delete above horizon. Of those below it nothing is known.
	deleted         map[uint64]int64
	horizon, latest int64
	// suspect is the last record that may have given a series an attribute that a block follows.
	suspect int64
}

func newListed(d *deploy.Deployment, blocks *erasure.Blocks) *listed {
	return &listed{d, log.NewProgress("this Ingress", log.Metadata, d.Layout.Partitions), make([]listedPartition, d.Layout.Partitions), blocks}
}

// run follows the topic from its end. After any failure, a trim that overtook it for one, it starts afresh.
func (l *listed) run(ctx context.Context) {
	wait.Restart(ctx, func() error {
		ends, err := l.Log.Ends(ctx)
		if err != nil {
			return err
		}
		for i, end := range ends[log.Metadata] {
			p := &l.partitions[i]
			p.mu.Lock()
			p.applied, p.deleted, p.horizon, p.latest, p.suspect = end, map[uint64]int64{}, end, end, end
			p.mu.Unlock()
		}
		return l.progress.Follow(ctx, l.Log, ends[log.Metadata], l.apply)
	}, func(err error) {
		l.Logger.Warn("the Ingress forgets which series are listed", "error", err)
	})
}

func (l *listed) ready() error {
	if l.progress.Applied(l.Layout.Partitions-1) < 0 {
		return fault.Unavailable.Errorf("the Ingress does not follow the metadata topic yet")
	}
	return nil
}

func (l *listed) apply(r log.Record) error {
	decodeAll := l.blocks.FollowsAny()
	m, err := l.open(r, decodeAll)
	if err != nil {
		return err
	}
	p := &l.partitions[r.Partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = r.Offset + 1
	if len(p.deleted) > rememberedDeletes {
		p.deleted, p.horizon = map[uint64]int64{}, p.latest
	}
	for _, id := range m.Deleted {
		p.deleted[id.Labels], p.latest = p.applied, p.applied
	}
	if !decodeAll || slices.ContainsFunc(m.Changes, func(c record.Change) bool { return l.blocks.Follows(c.Attributes) }) {
		p.suspect = p.applied
	}
	return nil
}

// open decodes a record's deletes and, if all is wanted, its changes, which matter only while a block follows attributes.
func (l *listed) open(r log.Record, all bool) (m record.Metadata, err error) {
	if all {
		return record.OpenMetadata(l.Ring, r)
	}
	m.Deleted, err = record.Deleted(l.Ring, r)
	return m, err
}

// attributesAsOf returns how far a partition has been followed, and the last record in it that may have brought a series under a block.
func (l *listed) attributesAsOf(partition int32) (applied, suspect int64) {
	p := &l.partitions[partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.applied, p.suspect
}

// holds reports whether no series with those labels was deleted after an offset.
func (p *listedPartition) holds(labels uint64, fence int64) bool {
	return fence >= p.latest || (fence >= p.horizon && fence >= p.deleted[labels])
}

// pending is an announcement that has been appended below fence.
type pending struct {
	uses  []use
	fence int64
}

// check returns a stamp, and the uses that, as of it, have not been announced since that time.
// It first takes note of announcements made at now, which the stamp must have passed.
func (l *listed) check(partition int32, uses []use, since int64, announced []pending, now int64) (stamp int64, missing []use) {
	p := &l.partitions[partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range announced {
		for _, u := range a.uses {
			if n := u.name; !p.holds(n.id, a.fence) {
				continue
			} else if n.listed == nil || !p.holds(n.id, n.listedFor) || n.listedAt < since || includes(u.classes, n.listed) {
				n.listed, n.listedAt, n.listedFor = u.classes, now, p.applied
			} else {
				n.listed = union(n.listed, u.classes)
			}
		}
	}
	for _, u := range uses {
		if n := u.name; n.listed == nil || n.listedAt < since || !p.holds(n.id, n.listedFor) || !includes(n.listed, u.classes) {
			missing = append(missing, u)
		} else if n.listedFor < p.latest {
			n.listedFor = p.applied
		}
	}
	return p.applied, missing
}

// includes reports whether all has every class of some. Only the ids of either count.
func includes(all, some *record.Classes) bool {
	if all == some || slices.Equal(all.IDs, some.IDs) {
		return true
	}
	sorted := all.IDs
	if all.Names != nil { // not a union, which is sorted
		sorted = slices.Sorted(slices.Values(sorted))
	}
	return !slices.ContainsFunc(some.IDs, func(id uint64) bool { _, found := slices.BinarySearch(sorted, id); return !found })
}

func union(a, b *record.Classes) *record.Classes {
	return &record.Classes{IDs: slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.IDs, b.IDs))))}
}
