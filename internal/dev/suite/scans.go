package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// growth returns by how much a metric of some servers grows during do.
func growth(t *testing.T, servers []string, name string, do func()) float64 {
	before := Metric(t, servers, name)
	do()
	return Metric(t, servers, name) - before
}

// FewAmongMany checks, by the scans' own counters, that a fetch of 10 series reads only their rows.
// Nothing else may scan meanwhile.
func FewAmongMany(t *testing.T, d *Target, series int) {
	u := d.User(t, "many")
	var lines strings.Builder
	for i := range series {
		fmt.Fprintf(&lines, "1// load{host=h%d,rack=r%d} %[1]d\n", i, i%(series/10))
	}
	u.Write(lines.String())
	u.Compact()

	var few, all string
	var rows float64
	visited := growth(t, d.Servers, "weft_directory_visited_series_total", func() {
		rows = growth(t, d.Readers, "weft_table_scanned_rows_total", func() { few = u.Fetch("load{rack=r7}") })
	})
	require.Equal(t, 10, strings.Count(few, "\n"))
	require.Contains(t, few, "1// load{.app=many,host=h7,rack=r7} 7\n")
	require.InDelta(t, 10, visited, 0)
	// HBase also counts each row that its filter looks at to learn where to seek: one before each range at most.
	require.GreaterOrEqual(t, rows, 10.0)
	require.LessOrEqual(t, rows, 30.0)

	allRows := growth(t, d.Readers, "weft_table_scanned_rows_total", func() { all = u.Fetch("load{}") })
	require.Equal(t, series, strings.Count(all, "\n"))
	require.GreaterOrEqual(t, allRows, float64(series))
	t.Logf("10 series among %d: %v rows scanned; all of them: %v", series, rows, allRows)
}

// LastN checks that the last points of a long series cost only its newest cells.
func LastN(t *testing.T, d *Target) {
	const rows, perRow = 300, 60
	u := d.User(t, "last")
	var lines strings.Builder
	for i := range int64(perRow * rows) {
		fmt.Fprintf(&lines, "%d// c{} %d\n", i*week/perRow, i)
	}
	u.Write(lines.String())
	u.Compact()
	var got string
	cells := growth(t, d.Readers, "weft_table_scanned_cells_total", func() { got = u.Fetch("c{}", "count", "2") })
	const last = perRow*rows - 1
	require.Equal(t, fmt.Sprintf("%d// c{.app=last} %d\n=%d// %d\n", last*week/perRow, last, (last-1)*week/perRow, last-1), got)
	require.LessOrEqual(t, cells, 4.0)
	require.InDelta(t, rows, growth(t, d.Readers, "weft_table_scanned_cells_total", func() { u.Fetch("c{}") }), 0)
}

// Sparse checks that a point a day for 20 years is one cell, however it came, and that a part of it can be erased.
// Nothing else may scan meanwhile.
func Sparse(t *testing.T, d *Target) {
	const days, day = 7300, week / 7
	u := d.User(t, "sparse")
	for half := range int64(2) {
		var lines strings.Builder
		for i := half; i < days; i += 2 {
			fmt.Fprintf(&lines, "%d// c{} %d\n", i*day, i)
		}
		u.Write(lines.String())
		u.Compact()
	}
	var got string
	cells := growth(t, d.Readers, "weft_table_scanned_cells_total", func() { got = u.Fetch("c{}") })
	require.Equal(t, days, strings.Count(got, "\n"))
	require.InDelta(t, 1, cells, 0)

	erased := u.Purged(u.Erase(contract.ErasureRequest{Selector: "c{}", Start: new(contract.Time(2 * day)), End: new(contract.Time((days - 2) * day))}))
	require.EqualValues(t, days-3, erased.Points)
	require.Equal(t, fmt.Sprintf("%d// c{.app=sparse} %d\n=%d// 1\n=0// 0\n", (days-1)*day, days-1, day), u.Fetch("c{}"))
	u.Delete("c{}", gts.AllTime())
	u.Sound()
}
