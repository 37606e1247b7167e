package memory

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Table implements table.Table. Every write is durable at once.
type Table struct {
	// mu guards families, whose cells are sorted by address.
	mu       sync.Mutex
	families map[table.Family][]table.Cell
}

// NewTable returns an empty table.
func NewTable() *Table { return &Table{families: map[table.Family][]table.Cell{}} }

func byAddress(a, b table.Cell) int {
	return cmp.Or(bytes.Compare(a.Row, b.Row), bytes.Compare(a.Qualifier, b.Qualifier))
}

// Put implements table.Table.
func (t *Table) Put(_ context.Context, family table.Family, cells []table.Cell) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range cells {
		c = table.Cell{Row: bytes.Clone(c.Row), Qualifier: bytes.Clone(c.Qualifier), Version: c.Version, Value: bytes.Clone(c.Value)}
		stored := t.families[family]
		i, found := slices.BinarySearchFunc(stored, c, byAddress)
		switch {
		case !found:
			t.families[family] = slices.Insert(stored, i, c)
		case c.Version >= stored[i].Version:
			stored[i] = c
		}
	}
	return nil
}

// Delete implements table.Table.
func (t *Table) Delete(_ context.Context, family table.Family, cells []table.Cell) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range cells {
		stored := t.families[family]
		if i, found := slices.BinarySearchFunc(stored, c, byAddress); found && stored[i].Version == c.Version {
			t.families[family] = slices.Delete(stored, i, i+1)
		}
	}
	return nil
}

// DeleteRows implements table.Table.
func (t *Table) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	_, err := table.DeleteByScan(ctx, t, ranges, upTo)
	return err
}

// Scan implements table.Table. The whole scan comes from one moment.
func (t *Table) Scan(_ context.Context, scan table.Scan) table.Scanner {
	t.mu.Lock()
	defer t.mu.Unlock()
	stored := t.families[scan.Family]
	s := new(scanner)
	for _, r := range scan.Ranges {
		start, _ := slices.BinarySearchFunc(stored, table.Cell{Row: r.Start}, byAddress)
		stop, _ := slices.BinarySearchFunc(stored, table.Cell{Row: r.Stop}, byAddress)
		for _, c := range stored[start:stop] {
			if scan.KeysOnly {
				c.Value = nil
			}
			if c.Version >= scan.MinVersion {
				s.cells = append(s.cells, c)
			}
		}
	}
	return s
}

type scanner struct{ cells []table.Cell }

func (s *scanner) Next() (table.Cell, error) {
	if len(s.cells) == 0 {
		return table.Cell{}, io.EOF
	}
	cell := s.cells[0]
	s.cells = s.cells[1:]
	return cell, nil
}

func (s *scanner) SkipTo(row []byte) {
	i, _ := slices.BinarySearchFunc(s.cells, table.Cell{Row: row}, byAddress)
	s.cells = s.cells[i:]
}

func (*scanner) Close() {}

// Sync implements table.Table.
func (*Table) Sync(context.Context) error { return nil }

// Compact implements table.Table. Nothing that was deleted is kept.
func (*Table) Compact(context.Context) error { return nil }

// Purge implements table.Table.
func (*Table) Purge(context.Context, table.Family, []table.Range, func([]byte) keys.Version) error {
	return nil
}

// Locate implements table.Table. There is one region.
func (*Table) Locate(context.Context, []byte) (table.Region, error) {
	return table.Region{Server: "localhost:0", Name: "memory"}, nil
}

// Size implements table.Table. It has no files.
func (*Table) Size(context.Context) (int64, error) { return 0, nil }

// Close implements table.Table.
func (*Table) Close() error { return nil }
