package store

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// dirtyRows are the rows that have had deltas since they were last packed.
type dirtyRows struct {
	rows map[cells.Row]dirtyRow
	// Until complete, deltas from version lost on, which an earlier session wrote, may be missing from rows.
	lost     keys.Version
	complete bool
}

type dirtyRow struct {
	deltas          int
	lowest, highest keys.Version
	touched         time.Duration // after the session began
}

func (d *dirtyRows) note(layout keys.Layout, delta *cells.Header, now time.Duration) {
	key := cells.RowOf(layout, delta)
	row, known := d.rows[key]
	if !known {
		row.lowest = delta.Version
	}
	d.rows[key] = dirtyRow{row.deltas + 1, min(row.lowest, delta.Version), max(row.highest, delta.Version), now}
}

// packed forgets the deltas of a row that are below version.
func (d *dirtyRows) packed(key cells.Row, version keys.Version) {
	if row := d.rows[key]; row.highest < version {
		delete(d.rows, key)
	} else {
		d.rows[key] = dirtyRow{1, max(version, row.lowest), row.highest, row.touched}
	}
}

// lowest returns a version below which no delta awaits packing.
func (d *dirtyRows) lowest() keys.Version {
	lowest := keys.Version(math.MaxInt64)
	if !d.complete {
		lowest = d.lost
	}
	for _, row := range d.rows {
		lowest = min(lowest, row.lowest)
	}
	return lowest
}

// packDue packs the rows that have many deltas, or are no longer written to.
func (c chore) packDue() error {
	c.work.Lock()
	complete, lost := c.dirty.complete, c.dirty.lost
	c.work.Unlock()
	if !complete {
		for _, salt := range c.Layout.SaltsOf(c.partition) {
			if err := c.survey(salt, lost); err != nil {
				return err
			}
		}
		c.work.Lock()
		c.dirty.complete = true
		c.work.Unlock()
	}
	now := time.Since(c.began)
	return c.packWhere(func(row dirtyRow) bool {
		return row.deltas >= c.config.PackDeltas || now-row.touched >= c.config.PackIdle
	})
}

// packAll packs every row that has a delta, whoever wrote it.
func (c chore) packAll() error {
	for _, salt := range c.Layout.SaltsOf(c.partition) {
		if err := c.survey(salt, 0); err != nil {
			return err
		}
		if err := c.packWhere(func(dirtyRow) bool { return true }); err != nil {
			return err
		}
	}
	c.work.Lock()
	defer c.work.Unlock()
	c.dirty.complete = true
	return nil
}

// survey notes the partition's deltas that have that salt, from a version on.
func (c chore) survey(salt byte, from keys.Version) error {
	return c.step(func() error {
		now := time.Since(c.began)
		return cells.EachHeader(c.ctx, c.Table, []table.Range{table.Prefix([]byte{keys.KindValues, salt})}, from, func(h cells.Header) error {
			if !h.Version.IsPacked() && !h.IsMarker() && c.Layout.Partition(h.ID) == c.partition {
				c.work.Lock()
				defer c.work.Unlock()
				c.dirty.note(c.Layout, &h, now)
			}
			return nil
		})
	})
}

func (c chore) packWhere(chosen func(dirtyRow) bool) error {
	var rows []cells.Row
	c.work.Lock()
	for key, row := range c.dirty.rows {
		if chosen(row) {
			rows = append(rows, key)
		}
	}
	c.work.Unlock()
	slices.SortFunc(rows, func(a, b cells.Row) int { return a.Compare(c.Layout, b) })

	var damage error // must not hold up the rows after it
	for some := range slices.Chunk(rows, upkeepSeries) {
		if err := c.step(func() error { return c.pack(some) }); errors.Is(err, fault.Corrupt) {
			damage = err
		} else if err != nil {
			return err
		}
	}
	return damage
}

// pack flushes the series of rows, and packs the rows as of that flush. Records go on being applied meanwhile.
func (c chore) pack(rows []cells.Row) error {
	if len(rows) == 0 {
		return nil
	}
	ids := make([]keys.ID, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	var version keys.Version
	err := c.locked(&c.work, func() error {
		version = c.Layout.Packed(c.next - 1)
		return c.flush(slices.Compact(ids))
	})
	if err != nil {
		return err
	}
	removed, err := c.packer.Pack(c.ctx, rows, version)
	if c.metrics.packedCells.Add(float64(removed)); err != nil {
		return err
	}
	c.work.Lock()
	defer c.work.Unlock()
	for _, row := range rows {
		c.dirty.packed(row, version)
	}
	return nil
}
