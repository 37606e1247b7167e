package directory

import (
	"context"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
)

// Drain writes to the table all that remains of the metadata topic, while no daemon runs and before the topic is replaced.
// What came after a fork goes into the next epoch. It reports whether records that the table lacked may be gone.
func Drain(ctx context.Context, d *deploy.Deployment, remains *deploy.Remains) (lossy bool, err error) {
	starts, forks, ends := remains.Starts[log.Metadata], remains.Forks[log.Metadata], remains.Ends[log.Metadata]
	dir := New(d.InEpoch(d.Layout.Epoch), DefaultConfig())
	s, err := dir.load(ctx)
	if err != nil {
		return false, err
	}
	defer s.retire()
	replay := func(partition int, from, end int64) error {
		if err := log.Replay(ctx, d.Log, log.Metadata, int32(partition), max(from, starts[partition]), end, s.apply); err != nil {
			return err
		}
		return dir.own(ctx, int32(partition)).write(ctx, s)
	}
	for partition, needed := range s.offsets() {
		lossy = lossy || needed < starts[partition] || needed > ends[partition]
		if err := replay(partition, needed, forks[partition]); err != nil {
			return false, err
		}
	}

	dir.Layout.Epoch++
	for i, fork := range forks {
		s.partitions[i] = partition{applied: fork, committed: fork, series: s.partitions[i].series}
		if err := replay(i, fork, ends[i]); err != nil {
			return false, err
		}
	}
	return lossy, nil
}
