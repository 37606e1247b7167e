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

// FilesRoundTrip exports awkward points as text, JSON Lines and Parquet, and requires an import to give them back bit for bit.
func FilesRoundTrip(t *testing.T, d *Target) {
	r := gtstest.Rand(8)
	var lines []byte
	for _, name := range []string{"a{}", "%3Dsum%28%29{Time=1,k=,value=%20x}{unit=%C2%B0C}", "b{k=%27-1,lat=x,label%3Ak=y}{note=}", "{k=007}"} {
		for i, at := range []int64{math.MinInt64, math.MaxInt64, -1, 0, 99: 1767225600000000} {
			p := gtstest.Point(r, at+int64(i/4*i))
			if i == 5 {
				p.Value = gts.Double(math.Float64frombits(0x7ff0000000000002))
			}
			lines = p.AppendExactLine(lines, []byte(name))
		}
	}
	all := append([]string{"selector", "~.*{}"}, Range(gts.AllTime())...)
	held := func(u User) []string {
		text := strings.ReplaceAll(u.Fetch("~.*{}", "format", "exact", "showattr", "true"), "\n=", " =")
		series := strings.Split(text, "\n")
		for i, s := range series {
			if before, rest, ok := strings.Cut(s, ".app="); ok {
				series[i] = before + rest[strings.IndexAny(rest, ",}"):]
			}
		}
		return slices.Sorted(slices.Values(series))
	}
	from := d.User(t, "files")
	from.Write(string(lines))
	want := held(from)
	require.Equal(t, 4, strings.Count(fmt.Sprint(want), "NaN(7ff0000000000002)"))

	for _, format := range []string{"text", "jsonl", "parquet"} {
		var file bytes.Buffer
		result, err := exporter.Export(t.Context(), from.Reader(), Params(all...), format, &file)
		require.NoError(t, err)
		require.Equal(t, exporter.Result{Series: 4, Points: 400}, result)

		to, stop := d.User(t, "files-"+format), func(row *importer.BadRow) error { return row }
		f, err := importer.Open(&file, importer.Options{}, "-")
		require.NoError(t, err)
		sender := importer.NewSender(t.Context(), to.Writer(), stop)
		require.NoError(t, f.Check(t.Context(), stop))
		require.NoError(t, f.Read(t.Context(), sender, stop))
		require.NoError(t, sender.Flush())
		require.NoError(t, f.Close())
		require.Equal(t, want, held(to), format)
	}
}
