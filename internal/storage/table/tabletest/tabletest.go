// Package tabletest holds a table to the contract of package table.
package tabletest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Splits is where a table under test should be cut, if it has regions.
func Splits() [][]byte { return [][]byte{{'a', 1}, {'b'}, {'b', 0, 0xff}, {'c', 0xff}} }

// Run runs the suite. create makes a new table.
func Run(t *testing.T, create func(t *testing.T) table.Table) {
	for name, test := range map[string]func(subject){
		"versions": versions, "deleting rows": deletingRows, "purging": purging, "skipping": skipping, "large rows": largeRows, "random": random,
	} {
		t.Run(name, func(t *testing.T) {
			s := subject{t, create(t)}
			test(s)
			require.NoError(t, s.table.Close())
		})
	}
}

type subject struct {
	*testing.T
	table table.Table
}

func cell(row, qualifier string, version keys.Version, value string) table.Cell {
	return table.Cell{Row: []byte(row), Qualifier: []byte(qualifier), Version: version, Value: []byte(value)}
}

func everything() []table.Range { return []table.Range{{Start: []byte{0}, Stop: []byte{0xff}}} }

func (s subject) put(family table.Family, cells ...table.Cell) {
	require.NoError(s, s.table.Put(s.Context(), family, cells))
}

func show(c table.Cell) string {
	return fmt.Sprintf("%q %q %d %q", c.Row, c.Qualifier, c.Version, c.Value)
}

func (s subject) gives(scan table.Scan, want ...table.Cell) {
	s.Helper()
	var wanted, got []string
	for _, c := range want {
		wanted = append(wanted, show(c))
	}
	require.NoError(s, table.Each(s.Context(), s.table, scan, func(c table.Cell) error { got = append(got, show(c)); return nil }))
	require.Equal(s, wanted, got, "%+v", scan)
}

func versions(s subject) {
	meta := table.Scan{Family: table.Meta, Ranges: everything()}
	high, other := cell("a", "", 1<<62, "high"), cell("a", "q", 1, "")
	s.put(table.Meta, cell("a", "", 5, "five"), other)
	s.put(table.Meta, cell("a", "", 1<<62, "first"))
	s.put(table.Meta, high)
	s.put(table.Meta, cell("a", "", 7, "late and low"))
	s.put(table.Meta)
	s.gives(meta, high, other)
	s.gives(table.Scan{Family: table.Values, Ranges: everything()})
	s.gives(table.Scan{Family: table.Meta})

	require.NoError(s, s.table.Delete(s.Context(), table.Meta, []table.Cell{other, cell("a", "", 9, ""), cell("none", "", 1, "")}))
	require.NoError(s, s.table.Delete(s.Context(), table.Meta, nil))
	s.gives(meta, high)
	require.NoError(s, s.table.Compact(s.Context()))
	s.gives(meta, high)

	// Deleting a cell does not bring back the one that it has overwritten, though they lie in different files.
	emptied := cell("b", "", 4, "")
	s.put(table.Meta, cell("b", "", 2, "overwritten"))
	require.NoError(s, s.table.Compact(s.Context()))
	s.put(table.Meta, emptied)
	require.NoError(s, s.table.Delete(s.Context(), table.Meta, []table.Cell{emptied}))
	s.gives(meta, high)
	_, err := s.table.Size(s.Context())
	require.NoError(s, err)
}

func deletingRows(s subject) {
	kept := []table.Cell{cell("a", "1", 1, "before"), cell("b", "11", 11, "newer"), cell("c", "1", 1, "between"), cell("e", "1", 1, "after")}
	s.put(table.Values, append(kept, cell("a\x00", "1", 1, "x"), cell("b", "10", 10, "x"), cell("b\x01", "9", 9, "x"), cell("d", "2", 2, "x"))...)
	s.put(table.Meta, cell("b", "", 1, "another family"))
	ranges := []table.Range{{Start: []byte("a\x00"), Stop: []byte("c")}, table.Row([]byte("d"))}
	require.NoError(s, s.table.DeleteRows(s.Context(), ranges, 10))
	require.NoError(s, s.table.DeleteRows(s.Context(), nil, 100))
	s.gives(table.Scan{Family: table.Values, Ranges: everything()}, kept...)
	s.gives(table.Scan{Family: table.Meta, Ranges: everything()}, cell("b", "", 1, "another family"))

	later := cell("d", "12", 12, "written after the delete")
	s.put(table.Values, later)
	s.gives(table.Scan{Family: table.Values, Ranges: ranges[1:]}, later)
}

// purging shows that Purge succeeds over every kind of dead cell, and keeps the living. That the bytes go is tested on the files.
func purging(s subject) {
	kept := cell("b", "2", 2, "kept")
	s.put(table.Values, cell("a", "1", 1, "x"), cell("b", "1", 1, "x"), kept, cell("d", "1", 1, "x"))
	s.put(table.Meta, cell("a", "", 1, "old"))
	require.NoError(s, s.table.Compact(s.Context()))
	s.put(table.Meta, cell("a", "", 2, "new"))
	require.NoError(s, s.table.DeleteRows(s.Context(), []table.Range{{Start: []byte("b"), Stop: []byte("e")}}, 1))
	require.NoError(s, s.table.Delete(s.Context(), table.Values, []table.Cell{cell("a", "1", 1, "")}))
	upTo := func([]byte) keys.Version { return 2 }
	for family, want := range map[table.Family]table.Cell{table.Values: kept, table.Meta: cell("a", "", 2, "new")} {
		require.NoError(s, s.table.Purge(s.Context(), family, nil, upTo))
		require.NoError(s, s.table.Purge(s.Context(), family, []table.Range{table.Row([]byte("a")), {Start: []byte("b"), Stop: []byte("e")}}, upTo))
		s.gives(table.Scan{Family: family, Ranges: everything()}, want)
	}
}

func skipping(s subject) {
	for _, row := range []string{"a", "a\x02", "b\x05", "c", "d"} {
		for q := range 20 {
			s.put(table.Values, cell(row, fmt.Sprintf("%02d", q), 1, "v"))
		}
	}
	for _, lazy := range []bool{false, true} {
		scanner := s.table.Scan(s.Context(), table.Scan{Family: table.Values, Ranges: everything(), Lazy: lazy})
		for _, step := range [][3]string{{"", "a", "00"}, {"", "a", "01"}, {"a\x00", "a\x02", "00"}, {"c", "c", "00"}, {"", "c", "01"}} {
			if step[0] != "" {
				scanner.SkipTo([]byte(step[0]))
			}
			got, err := scanner.Next()
			require.NoError(s, err)
			require.Equal(s, show(cell(step[1], step[2], 1, "v")), show(got))
		}
		scanner.SkipTo([]byte("e"))
		_, err := scanner.Next()
		require.ErrorIs(s, err, io.EOF)
		scanner.Close()
	}
}

// largeRows has a row that takes several responses, and more cells than one request carries.
func largeRows(s subject) {
	var cells []table.Cell
	for i := range 5000 {
		cells = append(cells, cell("b", fmt.Sprintf("%04d", i), 1, string(bytes.Repeat([]byte{'a' + byte(i%26)}, 1500))))
	}
	s.put(table.Values, cells...)
	s.gives(table.Scan{Family: table.Values, Ranges: everything()}, cells...)
}

func random(s subject) {
	r := gtstest.Rand(1)
	row := func() []byte {
		b := []byte{gtstest.Pick[byte](r, 'a', 'b', 'c')}
		if r.IntN(3) > 0 { // a row of one of a few classes
			b = append(b, bytes.Repeat([]byte{gtstest.Pick[byte](r, 0, 0, 1)}, keys.ClassPrefixSize-1)...)
		}
		for range r.IntN(3) {
			b = append(b, gtstest.Pick[byte](r, 0, 1, 0xff))
		}
		return b
	}
	ranges := func() (all []table.Range) {
		bounds := make([][]byte, gtstest.Pick(r, 8, 30))
		for i := range bounds {
			bounds[i] = row()
		}
		slices.SortFunc(bounds, bytes.Compare)
		for bounds = slices.CompactFunc(bounds, bytes.Equal); len(bounds) > 1; bounds = bounds[1+r.IntN(2):] {
			all = append(all, table.Range{Start: bounds[0], Stop: bounds[1]})
		}
		return all
	}
	in := func(ranges []table.Range, c table.Cell) bool {
		return slices.ContainsFunc(ranges, func(r table.Range) bool {
			return bytes.Compare(r.Start, c.Row) <= 0 && bytes.Compare(c.Row, r.Stop) < 0
		})
	}

	model := map[keys.Version]table.Cell{}
	version := keys.Version(0)
	for step := range 120 {
		var batch []table.Cell
		for range 10 {
			version++
			model[version] = cell(string(row()), fmt.Sprint(string(row()[1:]), version), version, string(gtstest.Bytes(r, r.IntN(5))))
			batch = append(batch, model[version])
		}
		s.put(table.Values, batch...)
		if step%6 == 0 {
			where, upTo := ranges(), keys.Version(r.IntN(int(version)))
			require.NoError(s, s.table.DeleteRows(s.Context(), where, upTo))
			require.NoError(s, s.table.Delete(s.Context(), table.Values, batch[:1]))
			maps.DeleteFunc(model, func(v keys.Version, c table.Cell) bool { return v == batch[0].Version || (v <= upTo && in(where, c)) })
		}

		scan := table.Scan{
			Family: table.Values, Ranges: ranges(), KeysOnly: r.IntN(3) == 0, Lazy: r.IntN(3) == 0, Lent: r.IntN(2) == 0,
			MinVersion: keys.Version(r.IntN(2) * r.IntN(int(version))),
		}
		var want []table.Cell
		for _, c := range model {
			if scan.KeysOnly {
				c.Value = nil
			}
			if in(scan.Ranges, c) && c.Version >= scan.MinVersion {
				want = append(want, c)
			}
		}
		slices.SortFunc(want, func(a, b table.Cell) int {
			return cmp.Or(bytes.Compare(a.Row, b.Row), bytes.Compare(a.Qualifier, b.Qualifier))
		})
		s.gives(scan, want...)
	}
}
