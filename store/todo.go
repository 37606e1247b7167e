package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Each delete leaves a to-do cell in family m that lists its series and its span, so that its sweep outlives a crash.
// Its row is the prefix, the partition, the version and the fence.
const todoRowSize = 2 + 4 + 8 + 8

// sweepKey names the sweep of one delete.
type sweepKey struct {
	// version is that of the delete's markers.
	version keys.Version
	// fence tells apart the complete deletes that have the same place, and so the same version.
	fence int64
}

// compare orders keys as the table does their to-do cells.
func (k sweepKey) compare(o sweepKey) int {
	return cmp.Or(cmp.Compare(uint64(k.version), uint64(o.version)), cmp.Compare(uint64(k.fence), uint64(o.fence)))
}

// todo is a to-do cell that has been read.
type todo struct {
	cell    table.Cell
	key     sweepKey
	deleted record.Delete
}

func todoPrefix() []byte { return []byte{keys.KindState, 's'} }

func todoPrefixOf(partition int32) []byte {
	return binary.BigEndian.AppendUint32(todoPrefix(), uint32(partition))
}

// address returns the to-do cell of a sweep in a partition, without its value.
func (k sweepKey) address(partition int32) table.Cell {
	row := todoPrefixOf(partition)
	row = binary.BigEndian.AppendUint64(row, uint64(k.version))
	row = binary.BigEndian.AppendUint64(row, uint64(k.fence))
	return table.Cell{Row: row, Version: k.version}
}

// todoCell returns the to-do cell for a delete in a partition.
func todoCell(partition int32, key sweepKey, d record.Delete) table.Cell {
	cell := key.address(partition)
	cell.Value = state.Encode(d.Proto())
	return cell
}

// parseTodo is the inverse of todoCell.
func parseTodo(cell table.Cell) (todo, error) {
	if len(cell.Row) != todoRowSize {
		return todo{}, fault.Corrupt.Errorf("row %x is not that of a sweep", cell.Row)
	}
	var stored proto.Delete
	if err := state.Decode(cell, &stored); err != nil {
		return todo{}, err
	}
	deleted, err := record.DeleteOf(&stored)
	if err != nil {
		return todo{}, err
	}
	fence := int64(binary.BigEndian.Uint64(cell.Row[todoRowSize-8:]))
	return todo{cell: cell, key: sweepKey{version: cell.Version, fence: fence}, deleted: deleted}, nil
}

// eachTodo visits the to-do cells in some rows.
func eachTodo(ctx context.Context, t table.Table, rows table.Range, visit func(todo) error) error {
	return table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}}, func(cell table.Cell) error {
		parsed, err := parseTodo(cell)
		if err != nil {
			return err
		}
		return visit(parsed)
	})
}

// Rehome gives each sweep that is still to do to the partitions that its series have in a layout, while no daemon runs.
// If it is cut off it can be run again.
func Rehome(ctx context.Context, t table.Table, layout keys.Layout) error {
	err := eachTodo(ctx, t, table.Prefix(todoPrefix()), func(old todo) error { return rehome(ctx, t, layout, old) })
	if err != nil {
		return fmt.Errorf("moving sweeps to their new partitions: %w", err)
	}
	return nil
}

// rehome writes the new cells before it removes the old one, so that a crash loses no sweep.
func rehome(ctx context.Context, t table.Table, layout keys.Layout, old todo) error {
	// Cells of different partitions may have the same key, so the new ones take a fence that is made from the old row.
	newKey := sweepKey{version: old.key.version, fence: int64(xxhash.Sum64(old.cell.Row))}
	var moved []table.Cell
	for partition, ids := range layout.ByPartition(old.deleted.IDs) {
		isHome := string(old.key.address(partition).Row) == string(old.cell.Row)
		if isHome && len(ids) == len(old.deleted.IDs) {
			return nil
		}
		moved = append(moved, todoCell(partition, newKey, record.Delete{IDs: ids, Span: old.deleted.Span}))
	}
	if err := t.Put(ctx, table.Meta, moved); err != nil {
		return err
	}
	return t.Delete(ctx, table.Meta, []table.Cell{old.cell})
}
