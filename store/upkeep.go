package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
)

const (
	// stepSeries is how many series one step of packing or sweeping takes.
	stepSeries = 256
	// restPerMarker is how long new deletes are left to gather after a round of sweeping, for each older marker that it had to
	// read. Every round reads all the markers of its series, so without the rest their cost would grow with the square of their number.
	restPerMarker = 2 * time.Millisecond
	// The expirer works expiryLooks times in each --marker-life, and at least once in longestExpiryPause. A restart loses the
	// time since then.
	expiryLooks        = 16
	longestExpiryPause = 10 * time.Minute
)

// packAndSweep packs and sweeps in the background until the consumer ends. A failure is reported and tried again.
func (c *consumer) packAndSweep() error {
	period := min(c.config.FlushAge, c.config.PackIdle, c.config.ResweepAfter) / 10
	ticker := time.NewTicker(max(period, time.Millisecond))
	defer ticker.Stop()

	// added is nil during a rest, and rested is nil otherwise.
	added := c.sweeps.added
	var rested <-chan time.Time
	sweep := func() error {
		markers, err := c.sweeper.sweepDue(c.ctx, c.sweepPacer)
		if markers > 0 {
			added = nil
			rested = time.After(time.Duration(markers) * restPerMarker)
		}
		return err
	}
	for {
		select {
		case <-c.ctx.Done():
			return nil
		case <-rested:
			added = c.sweeps.added
			rested = nil
		case <-added:
			c.keepUp(sweep)
		case <-ticker.C:
			c.keepUp(func() error {
				sweepErr := sweep()
				packErr := c.packer.packDue(c.ctx, c.packPacer)
				return errors.Join(sweepErr, packErr)
			})
		}
	}
}

// expire takes the expiry of markers further. A failure is reported and tried again.
func (c *consumer) expire() error {
	c.keepUp(func() error { return c.expirer.advance(c.ctx, c.sweepPacer) })
	return nil
}

// keepUp does a round of packing, sweeping or expiry, and reports each failure. One that may pass is tried again for a while, and
// then left to the next round like any other.
func (c *consumer) keepUp(round func() error) {
	_ = retry(c.ctx, c.deadline, func() error { // it has been reported
		err := round()
		if err != nil {
			c.reportUpkeepFailure(err)
		}
		return err
	})
}

// reportUpkeepFailure counts and logs an error of packing, sweeping or expiry, unless the consumer's end explains it.
func (c *consumer) reportUpkeepFailure(err error) {
	if c.ended() {
		return
	}
	c.upkeepFailures.Inc()
	c.logger.Error("packing or sweeping failed", "partition", c.partition, "error", err)
}

// upkeep does the work that a request asks for, on everything that was acknowledged before the call.
func (c *consumer) upkeep(ctx context.Context, u service.Upkeep) error {
	ctx, cancel := wait.AlsoEndedBy(ctx, c.ctx)
	defer cancel()
	pacer := c.sweepPacer
	if u.Pack {
		pacer = nil
	}

	stages := []func() error{
		func() error { return c.catchUp(ctx) },
		func() error {
			_, err := c.sweeper.sweepDue(ctx, pacer)
			return err
		},
		func() error { return c.sweeper.resweep(ctx, pacer, u.Resweep) },
		func() error { return c.resealer.reseal(ctx, pacer, u.Reseal) },
	}
	flush := func() error { return c.flushAll(ctx, pacer) }
	if u.Pack {
		stages = append(stages, flush, func() error { return c.packer.packAll(ctx, pacer) })
	}
	if u.Flush {
		stages = append(stages, flush, func() error { return c.checkpointer.commit(ctx) })
	}

	for _, stage := range stages {
		err := retry(ctx, c.deadline, stage)
		// Even a stage that succeeded counts for nothing after a rewind, since the replay may write again what it removed.
		if c.ended() {
			return fault.Unavailable.Errorf("%w: %w", errConsumerEnded, context.Cause(c.ctx))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// catchUp gives every complete delete in the log its place, and waits until the partition is applied up to there.
func (c *consumer) catchUp(ctx context.Context) error {
	offset, err := c.stamper.stampAll(ctx)
	if err != nil {
		return err
	}
	return c.await(ctx, offset+1, 0)
}

// eachDespiteDamage calls do for each item until it fails. A damaged cell must not hold up the items after it, so an error of
// kind fault.Corrupt is only returned at the end.
func eachDespiteDamage[T any](items iter.Seq[T], do func(T) error) error {
	var damage error
	for item := range items {
		err := do(item)
		switch {
		case errors.Is(err, fault.Corrupt):
			damage = err
		case err != nil:
			return err
		}
	}
	return damage
}
