package directory

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// DrainParts is what Drain works with.
type DrainParts struct {
	Log    log.Log
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	Logger *slog.Logger
}

// Drain writes to the table all that remains of the metadata topic, while no daemon runs and before the topic is replaced.
// What came after a fork goes into the next epoch. It reports whether records that the table lacked may be gone.
func Drain(ctx context.Context, p DrainParts, remains *deploy.Remains) (lossy bool, err error) {
	starts := remains.Starts[log.Metadata]
	forks := remains.Forks[log.Metadata]
	ends := remains.Ends[log.Metadata]

	l := loader{
		log: p.Log, table: p.Table, ring: p.Ring, layout: p.Layout, logger: p.Logger,
		shard: service.Shard{Of: 1}, holders: newHolders(nil),
	}
	r, err := l.load(ctx)
	if err != nil {
		return false, err
	}
	defer r.retire()

	// drain applies what the log has of some offsets, and writes the outcome in the versions of a layout.
	drain := func(layout keys.Layout, partition int32, from, end int64) error {
		from = max(from, starts[partition])
		if err := log.Replay(ctx, p.Log, log.Metadata, partition, from, end, r.apply); err != nil {
			return fmt.Errorf("replaying metadata partition %d: %w", partition, err)
		}
		w := writer{log: p.Log, table: p.Table, ring: p.Ring, layout: layout}
		return w.write(ctx, r, partition)
	}

	for partition, checkpoint := range r.offsets() {
		if checkpoint < starts[partition] || checkpoint > ends[partition] {
			lossy = true
		}
		if err := drain(p.Layout, int32(partition), checkpoint, forks[partition]); err != nil {
			return false, err
		}
	}

	nextEpoch := p.Layout
	nextEpoch.Epoch++
	for partition, fork := range forks {
		r.restartAt(int32(partition), fork)
		if err := drain(nextEpoch, int32(partition), fork, ends[partition]); err != nil {
			return false, err
		}
	}
	return lossy, nil
}
