package state

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Each delete that a Store applies leaves a cell until its bytes have been purged from the table's files.
// Those of complete deletes, and those of range deletes, are in the order of their times.

func unpurgedRow(complete bool, applied time.Time) []byte {
	kind := byte('r')
	if complete {
		kind = 'c'
	}
	return binary.BigEndian.AppendUint64([]byte{keys.KindState, 'u', kind}, uint64(applied.UnixMilli()))
}

// Unpurged returns the cell of family m for a delete that was applied at that time.
func Unpurged(d record.Delete, applied time.Time) table.Cell {
	row := append(unpurgedRow(d.Span == gts.AllTime(), applied), rand.Text()[:12]...)
	return table.Cell{Row: row, Version: 1, Value: Encode(d.Proto())}
}

// EachUnpurged visits the complete deletes, or the range deletes, that were applied by some time and are not purged.
// Deleting the cell says that one is.
func EachUnpurged(ctx context.Context, t table.Table, complete bool, by time.Time, visit func(table.Cell, record.Delete) error) error {
	rows := table.Range{Start: unpurgedRow(complete, time.UnixMilli(0)), Stop: unpurgedRow(complete, by.Add(time.Millisecond))}
	return table.Each(ctx, t, table.Scan{Family: table.Meta, Ranges: []table.Range{rows}}, func(c table.Cell) error {
		var stored proto.Delete
		if err := Decode(c, &stored); err != nil {
			return err
		}
		deleted, err := record.DeleteOf(&stored)
		if err != nil {
			return err
		}
		c.Value = nil
		return visit(c, deleted)
	})
}
