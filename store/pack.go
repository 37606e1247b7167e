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
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// surplusRows is how many rows that the dirty rows have no room for a survey gathers, before it packs them.
const surplusRows = 4 * stepSeries

// packer merges the deltas of a partition's rows into packed cells, while records go on being applied. It is safe for
// concurrent use. Its methods work in steps, each in the pacer's turn, or at full speed if the pacer is nil.
type packer struct {
	partition int32
	table     table.Table
	layout    keys.Layout
	// A row is due once it has afterDeltas deltas, or has had no new one for afterIdle.
	afterDeltas int
	afterIdle   time.Duration
	uptime      func() time.Duration
	// postponed may be nil.
	postponed   func() bool
	flusher     *flusher
	dirty       *dirtyRows
	packedCells prometheus.Counter

	// steps guards rewriter.
	steps    *stepLock
	rewriter *cells.Packer
}

// packDue packs the rows that have many deltas, or are no longer written to.
func (p *packer) packDue(ctx context.Context, pacer *pace.Pacer) error {
	if err := p.surveyIfDue(ctx, pacer, p.uptime()-p.afterIdle); err != nil {
		return err
	}
	now := p.uptime()
	due := p.dirty.where(func(_ cells.Row, row dirtyRow) bool {
		return row.deltas >= p.afterDeltas || now-row.touched >= p.afterIdle
	})
	return p.pack(ctx, pacer, due)
}

// packDirty packs every row that waits to be.
func (p *packer) packDirty(ctx context.Context, pacer *pace.Pacer) error {
	if err := p.surveyIfDue(ctx, pacer, p.uptime()); err != nil {
		return err
	}
	return p.pack(ctx, pacer, p.dirty.all())
}

// packAll packs every row that has a delta, whoever wrote it. It goes salt by salt, to hold few rows in memory.
func (p *packer) packAll(ctx context.Context, pacer *pace.Pacer) error {
	due := p.dirty.dueSurvey(p.uptime())
	for _, salt := range p.layout.SaltsOf(p.partition) {
		if err := p.survey(ctx, pacer, salt, 0); err != nil {
			return err
		}
		surveyed := p.dirty.where(func(row cells.Row, _ dirtyRow) bool { return p.layout.Salt(row.ID) == salt })
		if err := p.pack(ctx, pacer, surveyed); err != nil {
			return err
		}
	}
	p.dirty.noteSurveyed(due)
	return nil
}

// surveyIfDue surveys the table for the deltas of earlier consumers, or for those that the dirty rows have left out by an uptime.
func (p *packer) surveyIfDue(ctx context.Context, pacer *pace.Pacer, leftOutBy time.Duration) error {
	from := p.dirty.dueSurvey(leftOutBy)
	if from == noVersion {
		return nil
	}
	for _, salt := range p.layout.SaltsOf(p.partition) {
		if err := p.survey(ctx, pacer, salt, from); err != nil {
			return err
		}
	}
	p.dirty.noteSurveyed(from)
	return nil
}

// survey notes the partition's deltas in the table that have that salt, from a version on. It packs at once the rows for which the
// dirty rows have no room, but for the damaged.
func (p *packer) survey(ctx context.Context, pacer *pace.Pacer, salt byte, from keys.Version) error {
	rest := table.Prefix([]byte{keys.KindValues, salt})
	for rest.Start != nil {
		var surplus []cells.Row
		err := p.steps.do(ctx, pacer, func() (err error) {
			surplus, rest.Start, err = p.surveyInStep(ctx, rest, from)
			return err
		})
		if err != nil {
			return err
		}
		if err := p.pack(ctx, pacer, surplus); err != nil && !errors.Is(err, fault.Corrupt) {
			return err
		}
	}
	return nil
}

// surveyInStep notes the deltas in some rows, and returns the rows that found no room. Once those are many it stops, and returns
// the row at which to go on.
func (p *packer) surveyInStep(ctx context.Context, rows table.Range, from keys.Version) (surplus []cells.Row, next []byte, err error) {
	now := p.uptime()
	enough := errors.New("enough rows")
	err = p.eachToSurvey(ctx, rows, from, func(h cells.Header) error {
		isDelta := !h.Version.IsPacked() && !h.IsMarker()
		if !isDelta || p.layout.Partition(h.ID) != p.partition {
			return nil
		}
		row := cells.RowOf(p.layout, &h)
		switch {
		case len(surplus) > 0 && surplus[len(surplus)-1] == row:
		case len(surplus) == surplusRows:
			next = row.Key(p.layout)
			return enough
		case !p.dirty.noteIfRoom(&h, now):
			surplus = append(surplus, row)
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, nil, fmt.Errorf("looking for rows to pack: %w", err)
	}
	return surplus, next, nil
}

// pack packs rows, which are in the table's order. Those that are postponed stay dirty.
func (p *packer) pack(ctx context.Context, pacer *pace.Pacer, rows []cells.Row) error {
	return p.packInStepsOf(ctx, pacer, rows, stepSeries)
}

func (p *packer) isPostponed() bool { return p.postponed != nil && p.postponed() }

// packInStepsOf packs so many rows in each step. A step that meets a damaged cell is done again in halves, so that only that
// cell's row is left.
func (p *packer) packInStepsOf(ctx context.Context, pacer *pace.Pacer, rows []cells.Row, size int) error {
	return eachDespiteDamage(slices.Chunk(rows, size), func(some []cells.Row) error {
		if p.isPostponed() {
			return nil
		}
		err := p.steps.do(ctx, pacer, func() error { return p.packInStep(ctx, some) })
		if errors.Is(err, fault.Corrupt) && len(some) > 1 {
			return p.packInStepsOf(ctx, pacer, some, (len(some)+1)/2)
		}
		return err
	})
}

// packInStep packs a few rows, which are in the table's order. The stepLock must be held.
//
// It flushes their series first, and packs at the version of that flush. A packed cell speaks for every timestamp in its span,
// so it would hide an older point that was still in a head.
func (p *packer) packInStep(ctx context.Context, rows []cells.Row) error {
	ids := make([]keys.ID, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	version, err := p.flusher.flushToPack(ctx, slices.Compact(ids))
	if err != nil {
		return err
	}
	removed, err := p.rewriter.Pack(ctx, rows, version)
	p.packedCells.Add(float64(removed))
	if err != nil {
		return fmt.Errorf("packing: %w", err)
	}
	p.dirty.notePacked(rows, version)
	return nil
}
