package reseal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// One step scans rows until it has seen stepCells cells or stepBytes bytes.
const (
	stepCells = 4096
	stepBytes = 16 << 20
)

// Cells encrypts the table's cells again, each at its own version, so one that is replaced meanwhile stays so.
// It passes over those that do not open, which no key would help. It is safe for concurrent use.
type Cells struct {
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	Store  service.Store
	// Others is the sealed rows of family m, but for names and the control topic's.
	Others []table.SealedRows
	// EncryptValues says that values in clear are to be encrypted.
	EncryptValues bool
	// Pacer may be nil.
	Pacer    *pace.Pacer
	Deadline time.Duration
}

// Reseal goes through the table once, and returns how many cells it has found that were not sealed with the key in use.
// It leaves those of deleted points to their sweep.
func (c *Cells) Reseal(ctx context.Context) (found int64, err error) {
	for _, rows := range append(c.nameRows(), c.Others...) {
		n, err := c.resealMeta(ctx, rows)
		if err != nil {
			return found, fmt.Errorf("resealing the cells of kind %q: %w", rows.Purpose, err)
		}
		found += n
	}
	n, err := c.resealValues(ctx)
	if err != nil {
		return found, fmt.Errorf("resealing points: %w", err)
	}
	return found + n, c.Table.Sync(ctx)
}

// resealAll returns nil only once it has gone through the table without finding any cell to reseal.
func (c *Cells) resealAll(ctx context.Context) error {
	found, err := c.Reseal(ctx)
	if err != nil || found == 0 {
		return err
	}
	found, err = c.Reseal(ctx)
	if err != nil || found == 0 {
		return err
	}
	return fault.Unavailable.Errorf("%d cells wait for a sweep, or were written with an old key meanwhile", found)
}

func (c *Cells) nameRows() []table.SealedRows {
	ranges := []table.Range{table.Prefix([]byte{keys.KindSeries})}
	for salt := range c.Layout.Salts {
		ranges = append(ranges, table.Prefix(keys.NamesPrefix(byte(salt))))
	}
	return []table.SealedRows{{Purpose: keys.ForSeries, Ranges: ranges}}
}

// resealMeta writes a cell back within a deadline of reading it, long before the trace of a delete could expire.
func (c *Cells) resealMeta(ctx context.Context, rows table.SealedRows) (found int64, err error) {
	scan := table.Scan{Family: table.Meta, Ranges: slices.Clone(rows.Ranges)}
	step := func() error {
		ctx, cancel := context.WithTimeout(ctx, c.Deadline)
		defer cancel()
		var resealed []table.Cell
		err := c.scanStep(ctx, &scan, func(cell table.Cell) {
			if len(cell.Value) == 0 || c.Ring.IsCurrent(rows.Purpose, cell.Value) {
				return
			}
			var damage error
			cell.Value, damage = c.Ring.Reseal(rows.Purpose, cell.Value, slices.Concat(cell.Row, cell.Qualifier))
			if damage == nil {
				resealed = append(resealed, cell)
			}
		})
		if err != nil || len(resealed) == 0 {
			return err
		}
		found += int64(len(resealed))
		return c.Table.Put(ctx, table.Meta, resealed)
	}
	for len(scan.Ranges) > 0 {
		if err := c.Pacer.Do(ctx, step); err != nil {
			return found, err
		}
	}
	return found, nil
}

// resealValues finds the rows, and has the Stores reseal them: only the one that sweeps a row can write it back without undoing a sweep.
func (c *Cells) resealValues(ctx context.Context) (found int64, err error) {
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues})}, AsStored: true}
	for len(scan.Ranges) > 0 {
		stale := map[int32][][]byte{}
		note := func(cell table.Cell) {
			id, _, damage := keys.ParseRow(cell.Row)
			if damage != nil || !c.isStale(&cell) {
				return
			}
			found++
			partition := c.Layout.Partition(id)
			stale[partition] = append(stale[partition], cell.Row)
		}
		if err := c.Pacer.Do(ctx, func() error { return c.scanStep(ctx, &scan, note) }); err != nil {
			return found, err
		}
		for partition, rows := range stale {
			if err := c.Store.Upkeep(ctx, service.Upkeep{Partition: partition, Reseal: slices.CompactFunc(rows, bytes.Equal)}); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// isStale reports whether a cell of points can and should be sealed with the key in use, and is not.
func (c *Cells) isStale(cell *table.Cell) bool {
	sealed := table.Sealed(cell.Value)
	if sealed == nil {
		return c.EncryptValues && len(cell.Value) > 0
	}
	if c.Ring.IsCurrent(keys.ForValues, sealed) {
		return false
	}
	_, damage := table.Decrypt(c.Ring, cell)
	return damage == nil
}

// scanStep visits the cells of a scan's first rows, and leaves the scan with the others. visit may keep them.
func (c *Cells) scanStep(ctx context.Context, scan *table.Scan, visit func(table.Cell)) error {
	enough := errors.New("enough for a step")
	var last, next []byte
	var cells, size int
	err := table.Each(ctx, c.Table, *scan, func(cell table.Cell) error {
		isFull := cells >= stepCells || size >= stepBytes
		if isFull && !bytes.Equal(cell.Row, last) {
			next = cell.Row
			return enough
		}
		last = cell.Row
		cells++
		size += len(cell.Value)
		visit(cell)
		return nil
	})
	if errors.Is(err, enough) {
		scan.Ranges = table.From(scan.Ranges, next)
		return nil
	}
	if err == nil {
		scan.Ranges = nil
	}
	return err
}
