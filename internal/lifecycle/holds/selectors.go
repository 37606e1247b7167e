package holds

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// orphanAfter is when a selector whose hold has never come counts as left by a request that failed.
const orphanAfter = time.Hour

func selectorPrefix() []byte { return []byte{keys.KindState, 'g'} }

func selectorRows() []table.Range { return []table.Range{table.Prefix(selectorPrefix())} }

// SealedRows returns the rows of the holds' selectors.
func SealedRows() table.SealedRows {
	return table.SealedRows{Purpose: keys.ForHold, Ranges: selectorRows()}
}

// putSelector stores the text of a hold's selector. The cell's version is the time in milliseconds.
func (h *Holds) putSelector(ctx context.Context, id, selector string) error {
	row := append(selectorPrefix(), id...)
	cell := table.Cell{Row: row, Version: keys.Version(h.now().UnixMilli()), Value: h.ring.Seal(nil, keys.ForHold, []byte(selector), row)}
	if err := h.table.Put(ctx, table.Meta, []table.Cell{cell}); err != nil {
		return fmt.Errorf("storing the selector of hold %s: %w", id, err)
	}
	return h.table.Sync(ctx)
}

// eachSelector visits the stored selectors, which are still sealed.
func (h *Holds) eachSelector(ctx context.Context, visit func(id string, c table.Cell) error) error {
	return table.Each(ctx, h.table, table.Scan{Family: table.Meta, Ranges: selectorRows()}, func(c table.Cell) error {
		return visit(string(c.Row[len(selectorPrefix()):]), c)
	})
}

// selectors returns the text of each, by the id of its hold.
func (h *Holds) selectors(ctx context.Context) (map[string]string, error) {
	byID := map[string]string{}
	err := h.eachSelector(ctx, func(id string, c table.Cell) error {
		text, err := h.ring.Open(nil, keys.ForHold, c.Value, c.Row)
		if err != nil {
			return fmt.Errorf("reading the selector of hold %s: %w", id, err)
		}
		byID[id] = string(text)
		return nil
	})
	return byID, err
}

// dropSelectors deletes the selectors of holds that are not in force. It reports whether any hold was ever lifted, or one was deleted.
func (h *Holds) dropSelectors(ctx context.Context) (dropped bool, err error) {
	orphanedBy := keys.Version(h.now().Add(-orphanAfter).UnixMilli())
	var unwanted []table.Cell
	err = h.eachSelector(ctx, func(id string, c table.Cell) error {
		hold, lifted := h.get(id)
		if lifted || (hold == nil && c.Version < orphanedBy) {
			unwanted = append(unwanted, c)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	if len(unwanted) > 0 {
		return true, h.table.Delete(ctx, table.Meta, unwanted)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.lifted) > 0, nil
}

// PurgeSelectors takes those of lifted holds out of the table's files, since they may name a person who is being erased.
func (h *Holds) PurgeSelectors(ctx context.Context) error {
	if h == nil {
		return nil
	}
	dropped, err := h.dropSelectors(ctx)
	if err != nil || !dropped {
		return err
	}
	return h.table.Purge(ctx, table.Meta, selectorRows(), func([]byte) keys.Version { return math.MaxInt64 })
}

// Export gives a backup the selectors of the holds in force.
func (h *Holds) Export(ctx context.Context, write func(*proto.Annex) error) error {
	selectors, err := h.selectors(ctx)
	if err != nil {
		return err
	}
	for _, hold := range h.inForce() {
		text, stored := selectors[hold.ID]
		if !stored {
			continue
		}
		if err := write(&proto.Annex{HoldSelector: &proto.HoldSelector{Hold: hold.ID, Selector: text}}); err != nil {
			return err
		}
	}
	return nil
}

// Import stores a backup's selector, if its hold is in force.
func (h *Holds) Import(ctx context.Context, annex *proto.Annex, _ []byte) error {
	s := annex.HoldSelector
	if s == nil {
		return nil
	}
	if hold, _ := h.get(s.Hold); hold == nil {
		return nil
	}
	return h.putSelector(ctx, s.Hold, s.Selector)
}
