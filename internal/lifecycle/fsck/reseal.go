package fsck

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// resealNames is how many rows of family m one Put writes back.
const resealNames = 256

// staleNames gathers the rows of family m that a run is to seal with the key in use.
type staleNames struct {
	checker *nameChecker
	run     *run
	rows    []table.Range
}

func (s *staleNames) isStale(cell table.Cell) bool {
	return !isUnlisted(&cell) && !s.checker.ring.IsCurrent(keys.ForSeries, cell.Value)
}

// consider takes the cells of a row that lies after those before it.
func (s *staleNames) consider(ctx context.Context, cells ...table.Cell) error {
	if s.run.options.Reseal && slices.ContainsFunc(cells, s.isStale) {
		s.rows = append(s.rows, table.Row(cells[0].Row))
	}
	if len(s.rows) < resealNames {
		return nil
	}
	return s.reseal(ctx)
}

// reseal reads the gathered rows anew, since the scan that found them may be long out of date. The cells
// keep their versions, so one that is replaced or emptied even now stays so.
func (s *staleNames) reseal(ctx context.Context) error {
	if len(s.rows) == 0 {
		return nil
	}
	c := s.checker
	ctx, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	scan := table.Scan{Family: table.Meta, Ranges: s.rows}
	s.rows = nil
	var resealed []table.Cell
	err := table.Each(ctx, c.table, scan, func(cell table.Cell) (err error) {
		if !s.isStale(cell) {
			return nil
		}
		cell.Value, err = labelsets.Reseal(c.ring, &cell)
		resealed = append(resealed, cell)
		return err
	})
	if err != nil || len(resealed) == 0 {
		return err
	}
	s.run.summary.Resealed += int64(len(resealed))
	return c.table.Put(ctx, table.Meta, resealed)
}
