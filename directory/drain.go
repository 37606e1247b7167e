package directory

import (
	"context"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/log"
)

// Drain writes to the table all that is left of the metadata topic, while no daemon runs and before the topic
// is replaced. What is left lies from starts up to ends. It reports whether records that the table lacked may be gone.
func Drain(ctx context.Context, d *deploy.Deployment, starts, ends []int64) (lossy bool, err error) {
	dir := New(d, DefaultConfig())
	s, err := dir.load(ctx)
	if err != nil {
		return false, err
	}
	defer s.retire()
	for i, needed := range s.offsets() {
		lossy = lossy || needed < starts[i] || needed > ends[i]
		if err := log.Replay(ctx, d.Log, log.Metadata, int32(i), max(needed, starts[i]), ends[i], s.apply); err != nil {
			return false, err
		} else if err := dir.own(ctx, int32(i)).write(ctx, s); err != nil {
			return false, err
		}
	}
	return lossy, nil
}
