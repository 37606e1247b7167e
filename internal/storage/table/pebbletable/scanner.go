package pebbletable

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/storage/table"
)

// scanner walks one iterator, and so one snapshot, from range to range.
type scanner struct {
	table.Scan
	ctx     context.Context
	metrics *table.Metrics
	iter    *pebble.Iterator
	err     error
	inRange bool // the iterator is bounded to Ranges[0] and stands on a key
	lastRow []byte
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	s := &scanner{Scan: scan, ctx: ctx, metrics: t.metrics}
	s.Ranges = slices.Clone(s.Ranges)
	s.iter, s.err = t.db.NewIterWithContext(ctx, nil)
	return s
}

func (s *scanner) Next() (table.Cell, error) {
	for s.err == nil {
		if len(s.Ranges) == 0 {
			return table.Cell{}, io.EOF
		}
		if s.inRange {
			s.inRange = s.iter.Next()
		} else {
			s.iter.SetBounds(appendRow(nil, s.Family, s.Ranges[0].Start), appendRow(nil, s.Family, s.Ranges[0].Stop))
			s.inRange = s.iter.First()
		}
		if s.err = s.ctx.Err(); s.err != nil {
			break
		} else if !s.inRange {
			s.Ranges, s.err = s.Ranges[1:], s.iter.Error()
			continue
		}

		var value []byte
		if !s.KeysOnly {
			if value, s.err = s.iter.ValueAndErr(); s.err != nil {
				break
			}
		}
		cell, buf, err := parseKey(s.iter.Key(), make([]byte, 0, len(s.iter.Key())+len(value)))
		if err != nil {
			return cell, err
		}
		if !bytes.Equal(cell.Row, s.lastRow) {
			s.lastRow = cell.Row
			s.metrics.ScannedRows.Inc()
		}
		if cell.Version >= s.MinVersion {
			cell.Value = append(buf, value...)
			s.metrics.CountScanned(cell)
			return cell, nil
		}
	}
	return table.Cell{}, classify(s.err)
}

func (s *scanner) SkipTo(row []byte) { s.Ranges, s.inRange = table.From(s.Ranges, row), false }

func (s *scanner) Close() {
	if s.iter != nil {
		_ = s.iter.Close() // it repeats the error that Next gave
	}
}
