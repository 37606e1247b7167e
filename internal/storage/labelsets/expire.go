package labelsets

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// expiryCells is about how many cells one call of FindExpired reads.
const expiryCells = 8192

// FindExpired returns the cells below a cutoff that name nothing, in a partition's rows of names or own cells. It also returns the
// row of the range at which to go on, or nil. A reader takes a missing cell as it takes those.
func FindExpired(ctx context.Context, t table.Table, layout keys.Layout, partition int32, rows table.Range, cutoff keys.Version,
) (expired []table.Cell, next []byte, err error) {
	read := 0
	enough := errors.New("enough cells")
	err = EachStored(ctx, t, []table.Range{rows}, func(cells []table.Cell) error {
		first := &cells[0]
		if read >= expiryCells {
			next = first.Row
			return enough
		}
		read += len(cells)
		labelsID, err := keys.LabelsIDOf(first.Row)
		if err != nil || layout.Partition(keys.ID{Labels: labelsID}) != partition {
			return err
		}
		isEmptied := len(first.Qualifier) == 0 && len(first.Value) == 0
		for _, c := range cells {
			isLeftOver := isEmptied && c.Version < first.Version // a page that a stale writer has put
			if c.Version < cutoff && (len(c.Value) == 0 || isLeftOver) {
				expired = append(expired, table.Cell{Row: c.Row, Qualifier: c.Qualifier, Version: c.Version})
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, nil, err
	}
	return expired, next, nil
}
