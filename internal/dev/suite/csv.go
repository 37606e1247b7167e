package suite

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/files/exporter"
	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/pkg/gts"
)

// importText checks and imports a file, as weft import does with no flag.
func (u User) importText(text string) {
	u.Helper()
	stop := func(row *importer.BadRow) error { return row }
	f, err := importer.Open(strings.NewReader(text), importer.Options{}, "-")
	require.NoError(u, err)
	defer f.Close()
	sender := importer.NewSender(u.Context(), u.Writer(), stop)
	require.NoError(u, f.Check(u.Context(), stop))
	require.NoError(u, f.Read(u.Context(), sender, stop))
	require.NoError(u, sender.Flush())
}

// export returns every series of the user's app, as weft export does.
func (u User) export(format string) string {
	u.Helper()
	var file bytes.Buffer
	query := Params(append(Range(gts.AllTime()), "selector", "~(?s).*{}")...)
	_, err := exporter.Export(u.Context(), u.Reader(), query, format, &file)
	require.NoError(u, err)
	return file.String()
}

// exportedSeries returns the exact text of each series of the user's app, sorted.
func (u User) exportedSeries() []string {
	u.Helper()
	series := strings.Split(strings.ReplaceAll(u.export("text"), "\n=", " ="), "\n")
	slices.Sort(series)
	return series
}

// CSVRoundTrip requires an import to give back what an export wrote as CSV or JSON Lines.
func CSVRoundTrip(t *testing.T, d *Target) {
	for name, lines := range map[string]string{
		"far time":      "253402300800000000// a{} 1",
		"far times":     fmt.Sprintf("%d// a{} 1\n=-62135596800000001// 2\n=0// 3\n=%d// 4", math.MinInt64, math.MaxInt64),
		"whole numbers": "1// a{k=1} 8.7\n=2// 9\n1// a{k=2} 9",
		"every type":    "1// a{} 1.234\n=2// 'ERR'\n=3// T\n=4// '21 °C'\n=5// NaN\n=6// -0.0\n=7// '#REF!'",
		"bytes":         "1// a{} hex:00ff\n=2// 'b64:AP8'\n=3// b64:\n=4// '%27b64:AP8'",
		"spaces":        "1// %20a%20{k=%20v%20,%20key%20=1} '%20x%20'\n=2// 'y%20'\n=3// '%20'\n=4// '5%20'\n1// a{k=v} 1",
		"line ends":     "1// a{k=1%0D%0A2,l%0Am=3} 'x%0D%0Ay%0D'\n=2// '%0A%0A%0A%0A%0A%22'",
		"empty names":   "1// a{k=}{note=} 1\n1// a{} 2\n1// a{k=%27} 3\n1// {k=1} 4",
		"odd keys":      "1// a{__index_level_0__=1} 1\n1// a{__index_level_0__=2} 2",
		"elevations":    fmt.Sprintf("1//%d a{} 1\n=2//-9007199254740993 2\n=3/1:2/1234 3", math.MaxInt64),
		"random":        randomLines(),
	} {
		t.Run(name, func(t *testing.T) {
			from := d.User(t, "csv "+name)
			from.Write(lines)
			for source, file := range map[string]string{"export": from.export("csv"), "jsonl": from.export("jsonl"), "fetch": from.Fetch("~(?s).*{}", "format", "csv")} {
				to := d.User(t, "csv "+name+" by "+source)
				to.importText(file)
				require.Equal(t, from.exportedSeries(), to.exportedSeries(), source)
			}
		})
	}

	t.Run("a stale marker does not become a value", func(t *testing.T) {
		from, to := d.User(t, "csv marker"), d.User(t, "csv marker copy")
		from.Write("1// a{} 1.5\n=2// NaN(7ff0000000000002)")
		to.importText(from.export("csv"))
		require.Equal(t, "1// a{} 1.5\n", to.export("text"))
	})

	t.Run("GPX keeps the values of a track", func(t *testing.T) {
		from, to := d.User(t, "gpx"), d.User(t, "gpx copy")
		from.Write("1/0:0/ a{} '12'\n=2/0:0/ T\n=3/0:0/ 'x'\n=4/0:0/ 9\n=5/0:0/ NaN(7ff0000000000002)\n=253402300800000000/0:0/ 1")
		to.importText(from.export("gpx"))
		require.Contains(t, to.Fetch("gpx.value{}"), "} 9\n=3// 'x'\n=2// T\n=1// '12'\n")
		require.Equal(t, 4, strings.Count(to.Fetch("gpx.value{}"), "\n"))
	})
}

// randomLines returns points of every type at any time. Of the NaNs they have only the usual one, which CSV can spell.
func randomLines() string {
	r := gtstest.Rand(9)
	var lines []byte
	for range 500 {
		p := gtstest.Point(r, int64(r.Uint64())>>r.IntN(20))
		lines = p.AppendLine(lines, []byte("a{}"))
	}
	return string(lines)
}
