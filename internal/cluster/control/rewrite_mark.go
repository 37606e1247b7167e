package control

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// rewriteMark is the cell by which a Rewrite finishes one that was cut off.
type rewriteMark struct {
	table   table.Table
	version keys.Version
	// unfinished says that a snapshot, or the table's files, may hold the old form of a rewritten record.
	unfinished bool
}

func rewriteMarkRow() []byte { return []byte{keys.KindState, 'w'} }

func loadRewriteMark(ctx context.Context, t table.Table) (*rewriteMark, error) {
	m := &rewriteMark{table: t}
	err := table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(rewriteMarkRow())}}, func(c table.Cell) error {
		m.version = c.Version
		m.unfinished = len(c.Value) > 0
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading whether control records are being rewritten: %w", err)
	}
	return m, nil
}

// set writes the cell, unless it says that already.
func (m *rewriteMark) set(ctx context.Context, unfinished bool) error {
	if m.unfinished == unfinished {
		return nil
	}
	cell := table.Cell{Row: rewriteMarkRow(), Version: m.version + 1}
	if unfinished {
		cell.Value = []byte{1}
	}
	if err := m.table.Put(ctx, table.Meta, []table.Cell{cell}); err != nil {
		return fmt.Errorf("recording whether control records are being rewritten: %w", err)
	}
	m.version = cell.Version
	m.unfinished = unfinished
	return nil
}
