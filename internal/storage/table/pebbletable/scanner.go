package pebbletable

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// countedAtOnce is how many cells a scanner gives before it adds them to the metrics, which all cores share.
const countedAtOnce = 1024

// scanner walks one iterator, and so one snapshot, from range to range.
//
// The series of one class lie side by side, and a query mostly wants many of them. So the iterator is bounded to all the ranges within
// a class, and steps from one to the next. It seeks only when a step has brought it to a row that is not wanted.
type scanner struct {
	// scan's Ranges are those that are left.
	scan    table.Scan
	ctx     context.Context
	metrics *table.Metrics
	iter    *pebble.Iterator
	err     error

	// bounded is how many of the ranges lie within the iterator's bounds. With 0 it must be given new ones.
	bounded int
	// skipTo is the row before which nothing is wanted.
	skipTo []byte
	// isBehind says that the iterator stands before the first wanted row.
	isBehind bool
	// address is that of the key on which the iterator stands. Its bytes are in room.
	address table.Cell
	room    []byte
	// bounds holds the keys that the iterator is given.
	bounds []byte
	// addresses tells which cells of Meta are overwritten.
	addresses addressTracker

	lastRow []byte
	// These are what the metrics lack.
	rows, cells, bytes int
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	s := &scanner{scan: scan, ctx: ctx, metrics: t.metrics}
	iter, err := t.db.NewIterWithContext(ctx, optionsFor(scan))
	s.iter, s.err = iter, classify(err)
	return s
}

func (s *scanner) Next() (table.Cell, error) {
	for s.advance() {
		if s.scan.Family == table.Meta && s.addresses.repeats(s.iter.Key()) || endsTooEarly(&s.scan, &s.address) {
			continue
		}
		if !bytes.Equal(s.address.Row, s.lastRow) {
			s.lastRow = append(s.lastRow[:0], s.address.Row...)
			s.rows++
		}
		if s.address.Version >= s.scan.MinVersion {
			return s.current()
		}
	}
	s.count()
	if s.err != nil {
		return table.Cell{}, s.err
	}
	return table.Cell{}, io.EOF
}

// advance moves the iterator to the next key in a range. It reports false at the end, or once s.err is set.
func (s *scanner) advance() bool {
	for s.err == nil && len(s.scan.Ranges) > 0 {
		moved := s.move()
		if s.err = classify(s.ctx.Err()); s.err != nil {
			return false
		}
		if !moved {
			s.err = classify(s.iter.Error())
			s.scan.Ranges = s.scan.Ranges[s.bounded:]
			s.bounded = 0
			continue
		}
		key := s.iter.Key()
		s.room = slices.Grow(s.room[:0], len(key))
		if s.address, s.err = parseKey(key, s.room); s.err != nil {
			return false
		}
		s.dropRangesBefore(s.address.Row)
		s.isBehind = bytes.Compare(s.address.Row, s.firstRow()) < 0
		if !s.isBehind {
			return true
		}
	}
	return false
}

// move takes the iterator further, and reports whether it then stands on a key.
func (s *scanner) move() bool {
	family := s.scan.Family
	switch {
	case s.bounded == 0:
		s.bounded = rangesInFirstClass(s.scan.Ranges)
		s.bounds = appendRow(s.bounds[:0], family, s.firstRow())
		lower := len(s.bounds)
		s.bounds = appendRow(s.bounds, family, s.scan.Ranges[s.bounded-1].Stop)
		s.iter.SetBounds(s.bounds[:lower], s.bounds[lower:]) // which copies them
		return s.iter.First()
	case s.isBehind:
		s.bounds = appendRow(s.bounds[:0], family, s.firstRow())
		return s.iter.SeekGE(s.bounds)
	}
	return s.iter.Next()
}

// rangesInFirstClass returns how many of some ranges start within the salt and the class of the first.
func rangesInFirstClass(ranges []table.Range) int {
	first := ranges[0].Start
	if len(first) < keys.ClassPrefixSize {
		return 1
	}
	n := 1
	for n < len(ranges) && bytes.HasPrefix(ranges[n].Start, first[:keys.ClassPrefixSize]) {
		n++
	}
	return n
}

// firstRow returns the first that may be wanted. There must be a range left.
func (s *scanner) firstRow() []byte {
	start := s.scan.Ranges[0].Start
	if s.skipTo != nil && bytes.Compare(start, s.skipTo) < 0 {
		return s.skipTo
	}
	return start
}

func (s *scanner) dropRangesBefore(row []byte) {
	for len(s.scan.Ranges) > 0 && bytes.Compare(s.scan.Ranges[0].Stop, row) <= 0 {
		s.scan.Ranges = s.scan.Ranges[1:]
		s.bounded = max(0, s.bounded-1)
	}
}

// current returns the cell that the iterator stands on.
func (s *scanner) current() (table.Cell, error) {
	cell := s.address
	if !s.scan.KeysOnly {
		value, err := s.iter.ValueAndErr()
		if err != nil {
			s.err = classify(err)
			return table.Cell{}, s.err
		}
		cell.Value = value
	}
	s.cells++
	s.bytes += len(cell.Value)
	if s.cells == countedAtOnce {
		s.count()
	}
	if !s.scan.Lent {
		cell, _ = cell.AppendCopy(nil)
	}
	return cell, nil
}

func (s *scanner) count() {
	s.metrics.ScannedRows.Add(float64(s.rows))
	s.metrics.ScannedCells.Add(float64(s.cells))
	s.metrics.ScannedBytes.Add(float64(s.bytes))
	s.rows, s.cells, s.bytes = 0, 0, 0
}

func (s *scanner) SkipTo(row []byte) {
	s.dropRangesBefore(row)
	s.skipTo = row
}

func (s *scanner) Close() {
	s.count()
	if s.iter != nil {
		_ = s.iter.Close() // it repeats the error that Next gave
	}
}
