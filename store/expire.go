package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// expirer removes a partition's old markers and empty name cells, in rounds. It is for one goroutine. A round:
//
//  1. sets the cutoffs to the checkpoints. From then on state.Guarded refuses what a stale Store or Directory writes below them.
//  2. waits for a life, in which the writes that were under way arrive or are given up.
//  3. waits until the checkpoint is past every record of that time, and no erasure or purge needs what is below the cutoffs.
//  4. raises the horizon, which keeps listing rule 5 without the markers.
//  5. removes the markers and the empty cells below the cutoffs, after a last sweep of any cell that is still beneath a marker.
//
// The table records how far the round has got. The cells are found by a scan, so nothing is kept for each delete.
type expirer struct {
	partition int32
	table     table.Table
	log       log.Log
	layout    keys.Layout
	format    *format.InUse
	life      time.Duration
	now       func() time.Time
	// erasuresFrom may be nil.
	erasuresFrom func(ctx context.Context, partition int32) (keys.Version, error)
	checkpointer *checkpointer
	recent       *recentFences
	sweeper      *sweeper
	steps        *stepLock
	// These count what has been removed.
	markers, names prometheus.Counter

	// round is nil until it has been read or begun. Its age is as of agedAt.
	round  *proto.ExpiryRound
	agedAt time.Time
	// dataEnd is where the data partition ended once the round had lasted a life, or nil.
	dataEnd *int64
}

// advance takes the round as far as it can go now. It removes cells in the pacer's turns, unless that is nil.
func (e *expirer) advance(ctx context.Context, pacer *pace.Pacer) error {
	if e.format.Get() < format.Two { // a daemon of format 1 heeds no cutoff
		return nil
	}
	if e.round == nil {
		return e.resume(ctx)
	}
	if time.Duration(e.round.Age) < e.life {
		if err := e.age(ctx); err != nil || time.Duration(e.round.Age) < e.life {
			return err
		}
	}
	if due, err := e.isDue(ctx); err != nil || !due {
		return err
	}

	if err := state.PutHorizon(ctx, e.table, e.layout, e.partition, e.round, *e.dataEnd); err != nil {
		return fmt.Errorf("raising the horizon: %w", err)
	}
	e.recent.expired.Store(e.round.Fence)
	salts := e.layout.SaltsOf(e.partition)
	err := eachDespiteDamage(slices.Values(salts[min(len(salts), int(e.round.Salts)):]), func(salt byte) error {
		return e.removeOf(ctx, pacer, salt)
	})
	if err != nil && !errors.Is(err, fault.Corrupt) {
		return err
	}
	return errors.Join(err, e.begin(ctx)) // what damage has kept is left to the next round
}

// resume takes up the round of an earlier consumer, or begins the first.
func (e *expirer) resume(ctx context.Context) error {
	expiry, err := state.LoadExpiry(ctx, e.table, e.layout, e.partition)
	if err != nil {
		return err
	}
	if expiry.Round == nil {
		return e.begin(ctx)
	}
	e.round = expiry.Round
	e.agedAt = e.now()
	return nil
}

// begin starts a round at the checkpoints. It holds the stepLock, so that the cutoff refuses no step of this consumer.
func (e *expirer) begin(ctx context.Context) error {
	return e.steps.do(ctx, nil, func() error {
		all, err := state.LoadCheckpoints(ctx, e.table, e.layout)
		if err != nil {
			return fmt.Errorf("reading the checkpoints: %w", err)
		}
		checkpoints := &all[e.partition]
		round := &proto.ExpiryRound{
			DataOffset: checkpoints[state.StoreData].Offset,
			Fence:      checkpoints[state.StoreData].Fence,
			// A delete that has emptied a name below this has its markers below the other cutoff, so what keeps those keeps both.
			MetadataOffset: min(checkpoints[state.Directory].Offset, checkpoints.DeletesFrom()),
		}
		if err := state.PutCutoffs(ctx, e.table, e.layout, e.partition, round); err != nil {
			return fmt.Errorf("setting the cutoffs: %w", err)
		}
		e.round = round
		e.agedAt = e.now()
		e.dataEnd = nil
		return e.record(ctx)
	})
}

// age adds the time that this consumer has seen pass on the monotonic clock. So no wall clock can shorten a round, and nor can two
// owners at once, since each adds only to the age that it has read.
func (e *expirer) age(ctx context.Context) error {
	now := e.now()
	e.round.Age += int64(now.Sub(e.agedAt))
	e.agedAt = now
	return e.record(ctx)
}

func (e *expirer) record(ctx context.Context) error {
	if err := state.PutRound(ctx, e.table, e.layout, e.partition, e.round); err != nil {
		return fmt.Errorf("recording a round of expiry: %w", err)
	}
	return nil
}

// isDue reports whether nothing needs the cells of a round any more, which has lasted a life.
func (e *expirer) isDue(ctx context.Context) (bool, error) {
	// A record that is in the log by now may have been acknowledged with any stamp, and a replay of it would need the markers.
	if e.dataEnd == nil {
		ends, err := log.EndsOf(ctx, e.log, log.Data)
		if err != nil {
			return false, fmt.Errorf("asking where the data topic ends: %w", err)
		}
		e.dataEnd = new(ends[log.Data][e.partition])
	}
	if e.checkpointer.committed.Load() < *e.dataEnd {
		return false, nil
	}

	// An erasure that missed its marker would delete again, and so take later writes.
	if e.erasuresFrom != nil {
		floor, err := e.erasuresFrom(ctx, e.partition)
		if err != nil {
			return false, fmt.Errorf("looking for erasures under way: %w", err)
		}
		if cutoff, _ := state.CutoffsOf(e.layout, e.round); floor < cutoff {
			return false, nil
		}
	}

	// The purge of a complete delete tells by an empty row of names that the postings may go.
	unpurged := errors.New("one is not purged")
	err := state.EachUnpurged(ctx, e.table, true, e.now().Add(-e.life), func(table.Cell, record.Delete) error { return unpurged })
	if err != nil && !errors.Is(err, unpurged) {
		return false, fmt.Errorf("looking for deletes that are not purged: %w", err)
	}
	return err == nil, nil
}

// removeOf removes the round's cells that have a salt, and records that.
func (e *expirer) removeOf(ctx context.Context, pacer *pace.Pacer, salt byte) error {
	for _, prefix := range [][]byte{{keys.KindSeries, salt}, keys.NamesPrefix(salt)} {
		if err := e.removeNames(ctx, pacer, table.Prefix(prefix)); err != nil {
			return fmt.Errorf("removing empty names: %w", err)
		}
	}
	if err := e.removeMarkers(ctx, pacer, table.Prefix([]byte{keys.KindValues, salt})); err != nil {
		return fmt.Errorf("removing old markers: %w", err)
	}
	e.round.Salts = int32(slices.Index(e.layout.SaltsOf(e.partition), salt) + 1)
	return e.record(ctx)
}

// removeMarkers removes the round's markers in some rows. A marker goes only once a scan has seen nothing beneath it, since a
// sweep may be put off, or meet damage.
func (e *expirer) removeMarkers(ctx context.Context, pacer *pace.Pacer, rest table.Range) error {
	var damage error
	for rest.Start != nil {
		found, err := e.removeBare(ctx, pacer, rest)
		if err != nil {
			return err
		}
		if len(found.Unswept) > 0 {
			err = e.sweepAndRemove(ctx, pacer, found.Unswept)
		}
		if errors.Is(err, fault.Corrupt) {
			damage = err
		} else if err != nil {
			return err
		}
		rest.Start = found.Next
	}
	return damage
}

// sweepAndRemove sweeps some series a last time, and then removes those of the round's markers that are bare.
func (e *expirer) sweepAndRemove(ctx context.Context, pacer *pace.Pacer, ids []keys.ID) error {
	return eachDespiteDamage(slices.Values(ids), func(id keys.ID) error {
		if err := e.sweeper.resweep(ctx, pacer, []keys.ID{id}); err != nil {
			return err
		}
		_, err := e.removeBare(ctx, pacer, table.Prefix(e.layout.MarkerRow(id)))
		return err
	})
}

// removeBare removes those of the round's markers, at the start of some rows, that have nothing beneath them.
func (e *expirer) removeBare(ctx context.Context, pacer *pace.Pacer, rows table.Range) (found cells.Expired, err error) {
	cutoff, _ := state.CutoffsOf(e.layout, e.round)
	err = pacer.Do(ctx, func() error {
		found, err = cells.FindExpired(ctx, e.table, e.layout, e.partition, rows, cutoff)
		if err != nil {
			return err
		}
		return e.remove(ctx, table.Values, found.Bare, e.markers)
	})
	return found, err
}

// removeNames removes the round's empty name cells in some rows.
func (e *expirer) removeNames(ctx context.Context, pacer *pace.Pacer, rest table.Range) error {
	_, cutoff := state.CutoffsOf(e.layout, e.round)
	for rest.Start != nil {
		err := pacer.Do(ctx, func() error {
			expired, next, err := labelsets.FindExpired(ctx, e.table, e.layout, e.partition, rest, cutoff)
			if err != nil {
				return err
			}
			rest.Start = next
			return e.remove(ctx, table.Meta, expired, e.names)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *expirer) remove(ctx context.Context, family table.Family, expired []table.Cell, count prometheus.Counter) error {
	if len(expired) == 0 {
		return nil
	}
	if err := e.table.Delete(ctx, family, expired); err != nil {
		return err
	}
	count.Add(float64(len(expired)))
	return nil
}
