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

// noVersion is above every version.
const noVersion = keys.Version(math.MaxInt64)

// dirtyRows are the rows of a partition that wait to be packed. Of the deltas that it has no room for it keeps only the lowest
// version, and a survey of the table from that version on finds them. So it is with those of earlier consumers, whose lowest version
// is in the checkpoint. It is safe for concurrent use.
type dirtyRows struct {
	layout keys.Layout
	// limit returns for how many rows there is room.
	limit func() int

	// mu guards the fields below it.
	mu   sync.Mutex
	rows map[cells.Row]dirtyRow
	// toSurvey is the version from which a survey is due, or noVersion.
	toSurvey keys.Version
	// leftOut is the lowest version of the deltas that have found no room since, or noVersion. The first came at the uptime leftOutAt.
	leftOut   keys.Version
	leftOutAt time.Duration
}

// newDirtyRows returns the rows of a consumer that starts from a checkpoint of the data partition.
func newDirtyRows(layout keys.Layout, start proto.Checkpoint, limit func() int) *dirtyRows {
	inherited := keys.Version(start.Unpacked)
	// Deltas from the checkpoint's offset on need no survey: the replay flushes them again, and so notes them again.
	if start.Offset == 0 || inherited >= layout.Delta(start.Offset) {
		inherited = noVersion
	}
	return &dirtyRows{layout: layout, limit: limit, rows: map[cells.Row]dirtyRow{}, toSurvey: inherited, leftOut: noVersion}
}

// note counts some deltas against their rows, or leaves them to a survey. now is the consumer's uptime.
func (d *dirtyRows) note(deltas []cells.Header, now time.Duration) {
	limit := d.limit()
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range deltas {
		if d.count(&deltas[i], now, limit) {
			continue
		}
		if d.leftOut == noVersion {
			d.leftOutAt = now
		}
		d.leftOut = min(d.leftOut, deltas[i].Version)
	}
}

// noteIfRoom counts a delta against its row, and reports false if there is no room for that.
func (d *dirtyRows) noteIfRoom(delta *cells.Header, now time.Duration) bool {
	limit := d.limit()
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.count(delta, now, limit)
}

// count is noteIfRoom with d.mu held.
func (d *dirtyRows) count(delta *cells.Header, now time.Duration, limit int) bool {
	key := cells.RowOf(d.layout, delta)
	row, known := d.rows[key]
	if !known {
		if len(d.rows) >= limit {
			return false
		}
		row.lowest = delta.Version
	}
	row.deltas++
	row.lowest = min(row.lowest, delta.Version)
	row.highest = max(row.highest, delta.Version)
	row.touched = now
	d.rows[key] = row
	return true
}

func (d *dirtyRows) len() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.rows)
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

// dueSurvey returns the version from which the table must be surveyed, or noVersion. Deltas that were left out count if the first
// of them came by that uptime.
func (d *dirtyRows) dueSurvey(leftOutBy time.Duration) keys.Version {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.toSurvey == noVersion && d.leftOutAt <= leftOutBy {
		d.toSurvey = d.leftOut
		d.leftOut = noVersion
	}
	return d.toSurvey
}

// noteSurveyed is given what dueSurvey returned. It must be called only after each delta from that version on has been noted or
// packed, since a checkpoint may then pass it.
func (d *dirtyRows) noteSurveyed(from keys.Version) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.toSurvey == from {
		d.toSurvey = noVersion
	}
}

// lowestVersion returns a version below which no delta waits to be packed.
func (d *dirtyRows) lowestVersion() keys.Version {
	d.mu.Lock()
	defer d.mu.Unlock()
	lowest := min(d.toSurvey, d.leftOut)
	for _, row := range d.rows {
		lowest = min(lowest, row.lowest)
	}
	return lowest
}

// all returns every dirty row, in the table's order.
func (d *dirtyRows) all() []cells.Row {
	return d.where(func(cells.Row, dirtyRow) bool { return true })
}

// where returns the chosen rows, in the table's order.
func (d *dirtyRows) where(chosen func(cells.Row, dirtyRow) bool) []cells.Row {
	var rows []cells.Row
	d.mu.Lock()
	for key, row := range d.rows {
		if chosen(key, row) {
			rows = append(rows, key)
		}
	}
	d.mu.Unlock()
	slices.SortFunc(rows, func(a, b cells.Row) int { return a.Compare(d.layout, b) })
	return rows
}
