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
	// scan's Ranges are those that are left.
	scan    table.Scan
	ctx     context.Context
	metrics *table.Metrics
	iter    *pebble.Iterator
	err     error
	inRange bool // the iterator is bounded to the first range and stands on a key
	lastRow []byte
	// addresses tells which cells of Meta are overwritten.
	addresses addressTracker
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	scan.Ranges = slices.Clone(scan.Ranges)
	s := &scanner{scan: scan, ctx: ctx, metrics: t.metrics}
	s.iter, s.err = t.db.NewIterWithContext(ctx, optionsFor(scan))
	return s
}

func (s *scanner) Next() (table.Cell, error) {
	for s.advance() {
		if s.scan.Family == table.Meta && s.addresses.repeats(s.iter.Key()) {
			continue
		}
		cell, err := s.current()
		if err != nil {
			return table.Cell{}, err
		}
		if !bytes.Equal(cell.Row, s.lastRow) {
			s.lastRow = cell.Row
			s.metrics.ScannedRows.Inc()
		}
		if cell.Version >= s.scan.MinVersion {
			s.metrics.CountScanned(cell)
			return cell, nil
		}
	}
	if s.err != nil {
		return table.Cell{}, classify(s.err)
	}
	return table.Cell{}, io.EOF
}

// advance moves the iterator to the next key. It reports false at the end, or once s.err is set.
func (s *scanner) advance() bool {
	for s.err == nil && len(s.scan.Ranges) > 0 {
		if s.inRange {
			s.inRange = s.iter.Next()
		} else {
			s.iter.SetBounds(keysOf(s.scan.Family, s.scan.Ranges[0]))
			s.inRange = s.iter.First()
		}
		s.err = s.ctx.Err()
		if s.err != nil {
			return false
		}
		if s.inRange {
			return true
		}
		s.err = s.iter.Error()
		s.scan.Ranges = s.scan.Ranges[1:]
	}
	return false
}

// current returns a copy, in one allocation, of the cell that the iterator stands on.
func (s *scanner) current() (table.Cell, error) {
	var value []byte
	if !s.scan.KeysOnly {
		value, s.err = s.iter.ValueAndErr()
		if s.err != nil {
			return table.Cell{}, classify(s.err)
		}
	}
	key := s.iter.Key()
	cell, room, err := parseKey(key, make([]byte, 0, len(key)+len(value)))
	cell.Value = append(room, value...)
	return cell, err
}

func (s *scanner) SkipTo(row []byte) {
	s.scan.Ranges = table.From(s.scan.Ranges, row)
	s.inRange = false
}

func (s *scanner) Close() {
	if s.iter != nil {
		_ = s.iter.Close() // it repeats the error that Next gave
	}
}
