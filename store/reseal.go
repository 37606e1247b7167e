package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// resealRows is how many rows one step of resealing takes, and resealCells how many cells one Put writes back.
	resealRows  = 64
	resealCells = 256
)

// resealer encrypts cells again, after a change of key. It is safe for concurrent use.
type resealer struct {
	table state.Guarded
	ring  *keys.Ring
	steps *stepLock
}

// reseal encrypts the cells of some value rows, which are in order, with the key in use. Each step reads and writes under the
// stepLock, so it cannot write back a cell that a sweep has removed. The pacer may be nil.
func (r *resealer) reseal(ctx context.Context, pacer *pace.Pacer, rows [][]byte) error {
	for some := range slices.Chunk(rows, resealRows) {
		err := r.steps.do(ctx, pacer, func() error { return r.resealInStep(ctx, some) })
		if err != nil {
			return fmt.Errorf("resealing: %w", err)
		}
	}
	return nil
}

// resealInStep reseals a few rows. The stepLock must be held.
//
// The cells keep their versions, which may be below the cutoff. So it leaves those that are beneath a marker from below the cutoff
// to the sweep, and writes only while the cutoff stays where it was.
func (r *resealer) resealInStep(ctx context.Context, rows [][]byte) error {
	expiry, err := state.LoadExpiry(ctx, r.table, r.table.Layout, r.table.Partition)
	if err != nil {
		return err
	}
	guarded := r.table
	guarded.AsOf = expiry.ValuesCutoff
	old, err := r.oldMarkers(ctx, rows, expiry.ValuesCutoff)
	if err != nil {
		return err
	}

	scan := table.Scan{Family: table.Values, AsStored: true}
	for _, row := range rows {
		scan.Ranges = append(scan.Ranges, table.Row(row))
	}
	var batch []table.Cell
	err = table.Each(ctx, r.table, scan, func(cell table.Cell) error {
		if r.ring.IsCurrent(keys.ForValues, table.Sealed(cell.Value)) {
			return nil
		}
		if h, err := cells.ParseHeader(&cell); err == nil && old[h.ID].Hide(&h) {
			return nil
		}
		plain, err := table.Decrypt(r.ring, &cell)
		if err != nil {
			return nil // fsck reports a damaged cell
		}
		cell.Value = plain
		cell.Value = table.Encrypt(r.ring, &cell)
		batch = append(batch, cell)
		if len(batch) < resealCells {
			return nil
		}
		full := batch
		batch = nil
		return guarded.Put(ctx, table.Values, full)
	})
	if err != nil {
		return err
	}
	return guarded.Put(ctx, table.Values, batch)
}

// oldMarkers returns the markers below a cutoff of the series of some value rows.
func (r *resealer) oldMarkers(ctx context.Context, rows [][]byte, cutoff keys.Version) (map[keys.ID]cells.OldMarkers, error) {
	var ids []keys.ID
	for _, row := range rows {
		id, _, err := keys.ParseRow(row)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	markers, err := cells.Markers(ctx, r.table, r.table.Layout, r.table.Layout.Sorted(ids))
	if err != nil {
		return nil, err
	}
	old := map[keys.ID]cells.OldMarkers{}
	for id, all := range markers {
		old[id] = cells.NewOldMarkers(all, cutoff)
	}
	return old, nil
}
