package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Each delete leaves a cell that lists its series, so that its sweep outlives a crash. The cell
// goes after a second sweep, which catches what a stale Store wrote after the first.

type sweepKey struct {
	version keys.Version
	fence   int64
}

func sweepPrefix(partition int32) []byte {
	return binary.BigEndian.AppendUint32([]byte{keys.KindState, 's'}, uint32(partition))
}

func (k sweepKey) cell(partition int32) table.Cell {
	row := binary.BigEndian.AppendUint64(sweepPrefix(partition), uint64(k.version))
	return table.Cell{Row: binary.BigEndian.AppendUint64(row, uint64(k.fence)), Version: k.version}
}

// sweep is one that is yet to be finished.
type sweep struct {
	series int
	again  time.Time // when the second sweep is due; zero before the first
}

// eachSweep visits the to-do cells in some rows.
func eachSweep(ctx context.Context, t table.Table, rows table.Range, visit func(table.Cell, sweepKey, record.Delete) error) error {
	return table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}}, func(c table.Cell) error {
		var p proto.Delete
		if len(c.Row) != len(sweepPrefix(0))+16 {
			return fault.Corrupt.Errorf("row %x is not that of a sweep", c.Row)
		} else if err := state.Decode(c, &p); err != nil {
			return err
		}
		d, err := record.DeleteOf(&p)
		if err != nil {
			return err
		}
		return visit(c, sweepKey{c.Version, int64(binary.BigEndian.Uint64(c.Row[len(c.Row)-8:]))}, d)
	})
}

func (s *session) loadSweeps(ctx context.Context) error {
	return eachSweep(ctx, s.Table, table.Prefix(sweepPrefix(s.partition)), func(_ table.Cell, key sweepKey, d record.Delete) error {
		s.queueSweep(key, d)
		return nil
	})
}

func (s *session) addSweep(key sweepKey, d record.Delete) error {
	cell := key.cell(s.partition)
	cell.Value = state.Encode(d.Proto())
	if err := s.Table.Put(s.ctx, table.Meta, []table.Cell{cell, state.Unpurged(d, time.Now())}); err != nil {
		return err
	}
	s.queueSweep(key, d)
	return nil
}

func (s *session) queueSweep(key sweepKey, d record.Delete) {
	s.mu.Lock()
	s.sweeps[key] = sweep{series: len(d.IDs)}
	s.mu.Unlock()
	select {
	case s.sweepDue <- struct{}{}:
	default:
	}
}

// appliedVersion bounds what may be swept. A delete that an earlier session applied must wait until this one has, for packing needs the flush.
func (s *session) appliedVersion() keys.Version {
	s.work.Lock()
	defer s.work.Unlock()
	return s.Layout.Packed(s.next - 1)
}

func (c chore) sweepBeneath(ids []keys.ID, span gts.Span, version keys.Version) error {
	return c.step(func() error {
		partial, err := cells.SweepRows(c.ctx, c.Table, c.Layout, ids, span, version)
		if err != nil {
			return err
		}
		return c.pack(partial)
	})
}

// resweep sweeps beneath every marker of some series, whether or not that was done before.
func (c chore) resweep(ids []keys.ID) error {
	applied := c.appliedVersion()
	markers, err := cells.Markers(c.ctx, c.Table, c.Layout, c.Layout.Sorted(ids))
	for id, all := range markers {
		for _, m := range all {
			if m.Version <= applied && err == nil {
				err = c.sweepBeneath([]keys.ID{id}, m.Span, m.Version)
			}
		}
	}
	return err
}

// sweepAll does the sweeps that are due, oldest first.
func (c chore) sweepAll() error {
	c.sweeper.Lock()
	defer c.sweeper.Unlock()
	applied := c.appliedVersion()
	var due []sweepKey
	now := time.Now()
	c.mu.RLock()
	for key, sweep := range c.sweeps {
		if key.version <= applied && sweep.again.Before(now) {
			due = append(due, key)
		}
	}
	c.mu.RUnlock()
	slices.SortFunc(due, func(a, b sweepKey) int { return cmp.Compare(a.version, b.version) })

	var damage error // must not hold up the deletes after it
	for _, key := range due {
		if err := c.sweep(key); errors.Is(err, fault.Corrupt) {
			damage = err
		} else if err != nil {
			return err
		}
	}
	return damage
}

func (c chore) sweep(key sweepKey) error {
	cell := key.cell(c.partition)
	var d record.Delete // stays empty if another Store has finished with it
	err := c.step(func() error {
		return eachSweep(c.ctx, c.Table, table.Row(cell.Row), func(_ table.Cell, _ sweepKey, stored record.Delete) error { d = stored; return nil })
	})
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(c.Layout.Sorted(d.IDs), upkeepSeries) {
		if err := c.sweepBeneath(ids, d.Span, key.version); err != nil {
			return err
		}
	}

	c.mu.Lock()
	state, queued := c.sweeps[key]
	again := state.again
	finished := queued && !again.IsZero() && again.Before(time.Now())
	if finished {
		delete(c.sweeps, key)
	} else if queued && again.IsZero() {
		c.sweeps[key] = sweep{again: time.Now().Add(c.config.ResweepAfter)}
	}
	c.mu.Unlock()
	if !finished {
		return nil
	}
	return c.step(func() error { return c.Table.Delete(c.ctx, table.Meta, []table.Cell{cell}) })
}
