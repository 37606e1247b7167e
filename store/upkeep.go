package store

import (
	"context"
	"errors"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
)

const (
	// upkeepSeries is how many series one step of packing or sweeping takes.
	upkeepSeries = 256
	// packShare is the fraction of the time that packing may take. It has to keep up with the writes.
	packShare = 0.5
)

// chore is a stretch of packing or sweeping. Without a pacer it goes at full speed.
type chore struct {
	*session
	ctx   context.Context
	pacer *pace.Pacer
}

// step does one bounded piece of the chore. Its failure does not end the session: reads are right without it.
func (c chore) step(do func() error) error {
	return c.pacer.Do(c.ctx, func() error {
		c.upkeep.Lock()
		defer c.upkeep.Unlock()
		if err := c.ctx.Err(); err != nil {
			return err
		}
		return do()
	})
}

// keepUp packs and sweeps in the background.
func (s *session) keepUp() error {
	sweeping, packing := chore{s, s.ctx, s.sweeping}, chore{s, s.ctx, s.packing}
	ticker := time.NewTicker(max(time.Millisecond, min(s.config.FlushAge, s.config.PackIdle, s.config.ResweepAfter)/10))
	defer ticker.Stop()
	var backoff wait.Backoff
	for {
		var err error
		select {
		case <-s.ctx.Done():
			return nil
		case <-s.sweepDue:
			err = sweeping.sweepAll()
		case <-ticker.C:
			err = errors.Join(sweeping.sweepAll(), packing.packDue())
		}
		if err == nil {
			backoff = wait.Backoff{}
		} else {
			s.upkeepFailed(err)
			backoff.Sleep(s.ctx)
		}
	}
}

func (s *session) upkeepFailed(err error) {
	if s.ctx.Err() == nil {
		s.metrics.upkeepFailures.Inc()
		s.Logger.Error("packing or sweeping failed", "partition", s.partition, "error", err)
	}
}

// tend does the upkeep asked for, on everything that was acknowledged before the call.
func (s *session) tend(ctx context.Context, u service.Upkeep) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	c := chore{s, ctx, s.sweeping}
	if u.Pack {
		c.pacer = nil
	}
	stages := []func() error{c.catchUp, c.sweepAll, func() error { return c.resweep(u.Resweep) }}
	if len(u.Reseal) > 0 {
		stages = append(stages, func() error { return c.reseal(u.Reseal) })
	}
	if u.Pack {
		stages = append(stages, s.flushAll, c.packAll)
	}
	if u.Flush {
		stages = append(stages, func() error { return s.flushWhere(ctx, c.pacer, nil) }, s.commit)
	}
	for _, stage := range stages {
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
