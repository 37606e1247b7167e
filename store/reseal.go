package store

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// resealRows is how many rows one step of resealing takes, and resealCells how many cells one Put writes back.
	resealRows  = 64
	resealCells = 256
)

// reseal encrypts the cells of some value rows with the key in use. Each step reads and writes under the lock that
// sweeps hold, so it cannot write back a cell that a sweep has removed.
func (c chore) reseal(rows [][]byte) error {
	for some := range slices.Chunk(rows, resealRows) {
		if err := c.step(func() error { return c.resealRows(some) }); err != nil {
			return err
		}
	}
	return nil
}

func (c chore) resealRows(rows [][]byte) error {
	scan := table.Scan{Family: table.Values, AsStored: true}
	for _, row := range rows {
		scan.Ranges = append(scan.Ranges, table.Row(row))
	}
	var batch []table.Cell
	err := table.Each(c.ctx, c.Table, scan, func(cell table.Cell) (err error) {
		if c.Ring.IsCurrent(keys.ForValues, table.Sealed(cell.Value)) {
			return nil
		}
		if cell.Value, err = table.Decrypt(c.Ring, &cell); err != nil {
			return nil // fsck reports a damaged cell
		}
		cell.Value = table.Encrypt(c.Ring, &cell)
		batch = append(batch, cell)
		if len(batch) < resealCells {
			return nil
		}
		full := batch
		batch = nil
		return c.Table.Put(c.ctx, table.Values, full)
	})
	if err != nil {
		return err
	}
	return c.Table.Put(c.ctx, table.Values, batch)
}
