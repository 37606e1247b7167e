package store

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// dirtyRow is what a row has taken since it was last packed.
type dirtyRow struct {
	deltas int
	// lowest and highest bound the versions of the deltas.
	lowest, highest keys.Version
	// touched is the consumer's uptime when it noted the last.
	touched time.Duration
}

// dirtyRows are the rows of a partition that wait to be packed. Only the lowest version of their deltas outlives the consumer,
// in the checkpoint; the next one surveys the table from that version on. It is safe for concurrent use.
type dirtyRows struct {
	layout keys.Layout
	// inherited is the version from which earlier consumers may have left deltas.
	inherited keys.Version

	// mu guards the fields below it.
	mu   sync.Mutex
	rows map[cells.Row]dirtyRow
	// surveyed says that rows lacks none of the inherited deltas.
	surveyed bool
}

// newDirtyRows returns the rows of a consumer that starts from a checkpoint of the data partition.
func newDirtyRows(layout keys.Layout, start proto.Checkpoint) *dirtyRows {
	inherited := keys.Version(start.Unpacked)
	// Deltas from the checkpoint's offset on need no survey: the replay flushes them again, and so notes them again.
	replayFindsAll := start.Offset == 0 || inherited >= layout.Delta(start.Offset)
	return &dirtyRows{layout: layout, inherited: inherited, rows: map[cells.Row]dirtyRow{}, surveyed: replayFindsAll}
}

// note counts a delta against its row. now is the consumer's uptime.
func (d *dirtyRows) note(delta *cells.Header, now time.Duration) {
	key := cells.RowOf(d.layout, delta)
	d.mu.Lock()
	defer d.mu.Unlock()
	row, known := d.rows[key]
	if !known {
		row.lowest = delta.Version
	}
	row.deltas++
	row.lowest = min(row.lowest, delta.Version)
	row.highest = max(row.highest, delta.Version)
	row.touched = now
	d.rows[key] = row
}

// notePacked forgets the deltas of some rows that are below a version. A row that has taken a later one meanwhile stays dirty.
func (d *dirtyRows) notePacked(packed []cells.Row, version keys.Version) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range packed {
		row := d.rows[key]
		if row.highest < version {
			delete(d.rows, key)
			continue
		}
		row.deltas = 1
		row.lowest = max(row.lowest, version)
		d.rows[key] = row
	}
}

// needSurvey reports whether the table may hold deltas, from version d.inherited on, that have not been noted.
func (d *dirtyRows) needSurvey() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.surveyed
}

// noteSurveyed must be called only after every inherited delta has been noted, since a checkpoint may then pass d.inherited.
func (d *dirtyRows) noteSurveyed() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.surveyed = true
}

// lowestVersion returns a version below which no delta waits to be packed.
func (d *dirtyRows) lowestVersion() keys.Version {
	d.mu.Lock()
	defer d.mu.Unlock()
	lowest := keys.Version(math.MaxInt64)
	if !d.surveyed {
		lowest = d.inherited
	}
	for _, row := range d.rows {
		lowest = min(lowest, row.lowest)
	}
	return lowest
}

// all returns every dirty row, in the table's order.
func (d *dirtyRows) all() []cells.Row {
	return d.where(func(dirtyRow) bool { return true })
}

// where returns the chosen rows, in the table's order.
func (d *dirtyRows) where(chosen func(dirtyRow) bool) []cells.Row {
	var rows []cells.Row
	d.mu.Lock()
	for key, row := range d.rows {
		if chosen(row) {
			rows = append(rows, key)
		}
	}
	d.mu.Unlock()
	slices.SortFunc(rows, func(a, b cells.Row) int { return a.Compare(d.layout, b) })
	return rows
}
