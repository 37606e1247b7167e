package store

import (
	"context"
	"errors"
	"time"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/wait"
)

// upkeepSeries is how many series one step of packing or sweeping takes.
const upkeepSeries = 256

// chore is a stretch of packing or sweeping. If paced, it leaves the table alone half of the time.
type chore struct {
	*session
	ctx   context.Context
	paced bool
}

// step does one bounded piece of the chore. Its failure does not end the session: reads are right without it.
func (c chore) step(do func() error) error {
	began := time.Now()
	c.upkeep.Lock()
	err := c.ctx.Err()
	if err == nil {
		err = do()
	}
	c.upkeep.Unlock()
	if err == nil && c.paced {
		wait.Sleep(c.ctx, time.Since(began))
	}
	return err
}

// keepUp packs and sweeps in the background.
func (s *session) keepUp() error {
	c := chore{s, s.ctx, true}
	ticker := time.NewTicker(max(time.Millisecond, min(s.config.FlushAge, s.config.PackIdle, s.config.ResweepAfter)/10))
	defer ticker.Stop()
	var backoff wait.Backoff
	for {
		var err error
		select {
		case <-s.ctx.Done():
			return nil
		case <-s.sweepDue:
			err = c.sweepAll()
		case <-ticker.C:
			err = errors.Join(c.sweepAll(), c.packDue())
		}
		if err == nil {
			backoff = wait.Backoff{}
		} else if s.ctx.Err() == nil {
			s.metrics.upkeepFailures.Inc()
			s.Logger.Error("packing or sweeping failed", "partition", s.partition, "error", err)
			backoff.Sleep(s.ctx)
		}
	}
}

// compact brings everything that was acknowledged before the call into sealed cells.
func (s *session) compact(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	c := chore{s, ctx, false}
	for _, stage := range []func() error{c.catchUp, s.flushAll, c.sweepAll, c.packAll, s.flushAll, s.commit} {
		if err := stage(); s.ctx.Err() != nil {
			return fault.Unavailable.Errorf("%w: %w", errSessionEnded, context.Cause(s.ctx))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// catchUp gives every complete delete its place, and waits until the partition is applied up to there.
func (c chore) catchUp() error {
	ctx, cancel := c.Within(c.ctx)
	defer cancel()
	ends, err := c.Log.Ends(ctx)
	if err != nil {
		return err
	}
	stamp := []log.Record{record.Stamp(c.Ring, c.partition, ends[log.Metadata][c.partition])}
	if err := c.Log.Append(ctx, stamp); err != nil {
		return err
	}
	return c.await(c.ctx, stamp[0].Offset+1, 0)
}
