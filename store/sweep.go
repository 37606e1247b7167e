package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/table"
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

func (s *session) loadSweeps(ctx context.Context) error {
	prefix := sweepPrefix(s.partition)
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(prefix)}, KeysOnly: true}
	return table.Each(ctx, s.Table, scan, func(c table.Cell) error {
		if len(c.Row) != len(prefix)+16 {
			return fault.Corrupt.Errorf("row %x is not that of a sweep", c.Row)
		}
		s.queueSweep(sweepKey{c.Version, int64(binary.BigEndian.Uint64(c.Row[len(prefix)+8:]))})
		return nil
	})
}

func (s *session) addSweep(key sweepKey, d record.Delete) error {
	cell := key.cell(s.partition)
	cell.Value = deploy.EncodeState(d.Proto())
	if err := s.Table.Put(s.ctx, table.Meta, []table.Cell{cell}); err != nil {
		return err
	}
	s.queueSweep(key)
	return nil
}

func (s *session) queueSweep(key sweepKey) {
	s.mu.Lock()
	s.sweeps[key] = time.Time{}
	s.mu.Unlock()
	select {
	case s.sweepDue <- struct{}{}:
	default:
	}
}

// sweepAll does the sweeps that are due, oldest first.
func (c chore) sweepAll() error {
	// A delete that an earlier session applied must wait until this one has, for packing needs the flush.
	c.work.Lock()
	applied := c.Layout.Sealed(c.next - 1)
	c.work.Unlock()
	var due []sweepKey
	now := time.Now()
	c.mu.RLock()
	for key, again := range c.sweeps {
		if key.version <= applied && again.Before(now) {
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
		return table.Each(c.ctx, c.Table, table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(cell.Row)}}, func(stored table.Cell) error {
			var p proto.Delete
			err := deploy.DecodeState(stored, &p)
			if err == nil {
				d, err = record.DeleteOf(&p)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(c.Layout.Sorted(d.IDs), upkeepSeries) {
		if err := c.step(func() error {
			partial, err := cells.SweepRows(c.ctx, c.Table, c.Layout, ids, d.Span, key.version)
			if err != nil {
				return err
			}
			return c.pack(partial)
		}); err != nil {
			return err
		}
	}

	c.mu.Lock()
	again, queued := c.sweeps[key]
	finished := queued && !again.IsZero() && again.Before(time.Now())
	if finished {
		delete(c.sweeps, key)
	} else if queued && again.IsZero() {
		c.sweeps[key] = time.Now().Add(c.config.ResweepAfter)
	}
	c.mu.Unlock()
	if !finished {
		return nil
	}
	return c.step(func() error { return c.Table.Delete(c.ctx, table.Meta, []table.Cell{cell}) })
}
