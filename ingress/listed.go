package ingress

import (
	"context"
	"sync"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/wait"
)

// The bounds on the series known to be listed: in all, and at least per partition, which is above
// what one chunk can name.
const (
	listedSeries          = 8 << 20
	listedPartitionSeries = 4 * chunkBytes / entryOverhead
)

// listed is the series that the metadata topic has been seen to announce and not to delete.
// Forgetting one only costs another announcement.
type listed struct {
	*deploy.Deployment
	progress   *log.Progress
	partitions []listedPartition
}

type listedPartition struct {
	mu      sync.RWMutex
	applied int64
	active  map[keys.ID]int64 // the time of the last announcement
}

func newListed(d *deploy.Deployment) *listed {
	return &listed{d, log.NewProgress("this Ingress", log.Metadata, d.Layout.Partitions), make([]listedPartition, d.Layout.Partitions)}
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
			p.applied, p.active = end, map[keys.ID]int64{}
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
	m, err := record.OpenMetadata(l.Ring, r)
	if err != nil {
		return err
	}
	p := &l.partitions[r.Partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	if most := max(listedSeries/len(l.partitions), listedPartitionSeries); len(p.active) > most {
		for id := range p.active {
			if delete(p.active, id); len(p.active) < most/8*7 {
				break
			}
		}
	}
	for _, s := range m.Announced {
		p.active[s.ID] = max(p.active[s.ID], m.Time)
	}
	for _, id := range m.Deleted {
		delete(p.active, id)
	}
	p.applied = r.Offset + 1
	return nil
}

// check returns a stamp, and those of a partition's entries that, as of it, have not been announced since that time.
func (l *listed) check(partition int32, entries []*entry, since int64) (stamp int64, missing []*entry) {
	p := &l.partitions[partition]
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, e := range entries {
		if active, ok := p.active[e.id]; !ok || active < since {
			missing = append(missing, e)
		}
	}
	return p.applied, missing
}
