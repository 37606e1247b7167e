// Package table is the seam between Weft and its sorted table: HBase in a cluster (hbasetable),
// Pebble in standalone (pebbletable). The suite in tabletest holds both to this contract.
//
// A cell is addressed by family, row and qualifier, and scans return cells in that order. Of the
// versions written to one address only the highest is seen; of equal ones, the last written.
// A delete may also hide later writes of the versions it removed, for a time.
package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weftdb/weft/pkg/keys"
)

// Family is a column family.
type Family byte

// The families.
const (
	// Meta holds series' names and Weft's own state. Its cells are overwritten.
	Meta Family = 'm'
	// Values holds points and delete markers. A qualifier there is only ever written with one version.
	Values Family = 'v'
)

// Cell is one value of the table.
type Cell struct {
	Row, Qualifier []byte
	Version        keys.Version
	Value          []byte
}

// AppendCopy appends the bytes of c to room, and returns a cell that has them there, and the grown room.
func (c *Cell) AppendCopy(room []byte) (Cell, []byte) {
	room = slices.Grow(room, len(c.Row)+len(c.Qualifier)+len(c.Value))
	copyOf := func(part []byte) []byte {
		room = append(room, part...)
		return slices.Clip(room[len(room)-len(part):])
	}
	copied := Cell{Row: copyOf(c.Row), Qualifier: copyOf(c.Qualifier), Version: c.Version, Value: copyOf(c.Value)}
	return copied, room
}

// Range is the rows from Start up to but not including Stop. Neither is empty.
type Range struct{ Start, Stop []byte }

// Row returns the range of one row.
func Row(row []byte) Range { return Range{Start: row, Stop: append(slices.Clip(row), 0)} }

// Prefix returns the range of the rows that start with prefix, which is not all 0xff.
func Prefix(prefix []byte) Range {
	stop := bytes.Clone(prefix)
	for stop[len(stop)-1] == 0xff {
		stop = stop[:len(stop)-1]
	}
	stop[len(stop)-1]++
	return Range{Start: prefix, Stop: stop}
}

// From returns what is left of sorted ranges from row on. It may change ranges.
func From(ranges []Range, row []byte) []Range {
	for len(ranges) > 0 && bytes.Compare(ranges[0].Stop, row) <= 0 {
		ranges = ranges[1:]
	}
	if len(ranges) > 0 && bytes.Compare(ranges[0].Start, row) < 0 {
		ranges[0].Start = row
	}
	return ranges
}

// Scan says which cells to read.
type Scan struct {
	Family Family
	// Ranges is the sliced row filter: sorted, and not overlapping. Rows between them are passed over. It must not change during the scan.
	Ranges []Range
	// MinVersion leaves out the cells below it. For Values only.
	MinVersion keys.Version
	// Since, unless it is nil, lets the table leave out the cells whose last time, with which a qualifier begins, is earlier. For Values only.
	Since *int64
	// KeysOnly leaves the values out.
	KeysOnly bool
	// AsStored leaves encrypted values encrypted.
	AsStored bool
	// Lazy says that the caller will skip most cells, so few should be read ahead.
	Lazy bool
	// Lent says that the caller uses a cell's bytes only until it next calls the scanner.
	Lent bool
}

// Region is consecutive rows that one server holds.
type Region struct {
	// Server is a host and a port.
	Server, Name string
	// Stop is the first row after it, and empty for the last region.
	Stop []byte
}

// Table is safe for concurrent use. Errors that may pass are fault.Unavailable.
type Table interface {
	// Put writes cells. After an error any of them may have been written.
	Put(ctx context.Context, family Family, cells []Cell) error
	// Delete removes those very versions of cells, and in Meta what they have overwritten. Their values are ignored.
	Delete(ctx context.Context, family Family, cells []Cell) error
	// DeleteRows removes every cell of Values in ranges whose version is upTo or lower.
	DeleteRows(ctx context.Context, ranges []Range, upTo keys.Version) error
	// Scan starts a scan. The cells of one row come from one moment, or the scan fails.
	Scan(ctx context.Context, s Scan) Scanner
	// Sync makes earlier writes durable. A crash keeps the effects of calls in the order in which they returned.
	Sync(ctx context.Context) error
	// Compact rewrites the table's files without what was deleted or overwritten.
	Compact(ctx context.Context) error
	// Purge compacts the files that hold sorted ranges, as far as needed. It returns nil only once it has
	// seen that no live file holds a cell there which was deleted or overwritten before the call.
	// It may pass over the cells of a row whose version is above upTo(row).
	Purge(ctx context.Context, family Family, ranges []Range, upTo func(row []byte) keys.Version) error
	// Locate returns the region that holds a row.
	Locate(ctx context.Context, row []byte) (Region, error)
	// Size returns about how many bytes the table's files take.
	Size(ctx context.Context) (int64, error)
	Close() error
}

// Scanner is for one goroutine.
type Scanner interface {
	// Next returns the next cell, or io.EOF. The caller may keep it, unless the scan is Lent.
	Next() (Cell, error)
	// SkipTo passes over the cells before a row that lies ahead.
	SkipTo(row []byte)
	Close()
}

// Each calls visit for every cell of a scan.
func Each(ctx context.Context, t Table, s Scan, visit func(Cell) error) error {
	scanner := t.Scan(ctx, s)
	defer scanner.Close()
	for {
		cell, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(cell); err != nil {
			return err
		}
	}
}

// EachRow calls visit with the cells of each row of a scan. It may keep them.
func EachRow(ctx context.Context, t Table, s Scan, visit func([]Cell) error) error {
	s.Lent = false
	var cells []Cell
	err := Each(ctx, t, s, func(c Cell) error {
		if len(cells) > 0 && !bytes.Equal(cells[0].Row, c.Row) {
			if err := visit(cells); err != nil {
				return err
			}
			cells = nil
		}
		cells = append(cells, c)
		return nil
	})
	if err != nil || len(cells) == 0 {
		return err
	}
	return visit(cells)
}

// PutInTurn puts each stage that has cells, and each only once the one before is in the table.
func PutInTurn(ctx context.Context, t Table, family Family, stages [][]Cell) error {
	for _, cells := range stages {
		if len(cells) == 0 {
			continue
		}
		if err := t.Put(ctx, family, cells); err != nil {
			return err
		}
	}
	return nil
}

// deleteCells is how many cells DeleteByScan removes with one Delete.
const deleteCells = 2000

// DeleteByScan does the work of DeleteRows with a key-only scan and batched Deletes.
// It returns the number of cells deleted.
func DeleteByScan(ctx context.Context, t Table, ranges []Range, upTo keys.Version) (int, error) {
	return DeleteChosen(ctx, t, ranges, func(c Cell) bool { return c.Version <= upTo })
}

// DeleteChosen is DeleteByScan for the cells that a function chooses by their keys.
func DeleteChosen(ctx context.Context, t Table, ranges []Range, chosen func(Cell) bool) (int, error) {
	var batch []Cell
	deleted := 0
	deleteBatch := func() error {
		if err := t.Delete(ctx, Values, batch); err != nil {
			return err
		}
		deleted += len(batch)
		batch = batch[:0]
		return nil
	}
	err := Each(ctx, t, Scan{Family: Values, Ranges: ranges, KeysOnly: true}, func(c Cell) error {
		if chosen(c) {
			batch = append(batch, c)
		}
		if len(batch) < deleteCells {
			return nil
		}
		return deleteBatch()
	})
	if err == nil && len(batch) > 0 {
		err = deleteBatch()
	}
	return deleted, err
}
