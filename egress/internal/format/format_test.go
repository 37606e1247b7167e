package format

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/egress/internal/readtest"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

func named(class string) *record.Series {
	return &record.Series{Series: gts.Series{App: "app", Class: class, Labels: gts.Labels{{Key: "k", Value: "v"}}}}
}

func formatOf(t *testing.T, asked string) Format {
	p := readtest.Params(asked)
	f := Of(p)
	if WantsCSV(p) {
		var columns sheet.Columns
		require.NoError(t, columns.Add(&named("a").Series))
		f = CSV(&columns)
	}
	require.NoError(t, p.Err())
	return f
}

// chunksOf returns what a format makes of some calls, and how many points it counts.
func chunksOf(t *testing.T, f Format, calls func(Writer)) (chunks []string, points int) {
	buffers := new(Buffers)
	out := NewOutput(buffers, func(chunk []byte) error {
		chunks = append(chunks, string(chunk))
		buffers.Put(chunk)
		return nil
	})
	w := f.NewWriter(out)
	calls(w)
	require.NoError(t, w.Flush())
	require.NoError(t, out.Close())
	return chunks, out.Points()
}

func writeSeries(t *testing.T, w Writer, class string, points ...gts.Point) {
	w.Begin(named(class))
	for _, p := range slices.Backward(points) {
		require.NoError(t, w.Point(&p))
	}
	require.NoError(t, w.End())
}

func TestFormatsOfText(t *testing.T) {
	for asked, want := range map[string]string{
		"":                "2// a{.app=app,k=v} 2\n=1// 1\n3// b{.app=app,k=v} T\n",
		"format=exact":    "2// a{.app=app,k=v} 2\n=1// 1\n3// b{.app=app,k=v} T\n",
		"format=fulltext": "2// a{.app=app,k=v} 2\n1// a{.app=app,k=v} 1\n3// b{.app=app,k=v} T\n",
		"format=tsv":      "# a{.app=app,k=v}{}\n2\t\t\t\t2\n1\t\t\t\t1\n# b{.app=app,k=v}{}\n3\t\t\t\tT\n",
		"format=fulltsv":  "a\t.app=app,k=v\t\t2\t\t\t\t2\na\t.app=app,k=v\t\t1\t\t\t\t1\nb\t.app=app,k=v\t\t3\t\t\t\tT\n",
		"format=null":     "",
		"format=csv": "time,class,value,latitude,longitude,elevation,k\n" +
			"1970-01-01T00:00:00.000002Z,a,2,,,,v\n1970-01-01T00:00:00.000001Z,a,1,,,,v\n1970-01-01T00:00:00.000003Z,b,true,,,,v\n",
	} {
		f := formatOf(t, asked)
		chunks, points := chunksOf(t, f, func(w Writer) {
			writeSeries(t, w, "a", readtest.Counting("", 2).Points...)
			writeSeries(t, w, "empty")
			writeSeries(t, w, "b", gts.Point{Time: 3, Value: gts.Bool(true)})
		})
		require.Equal(t, want, f.Opening+strings.Join(chunks, "")+f.Closing, asked)
		require.Equal(t, 3, points, asked)
	}
}

func TestASeriesWithoutPointsLeavesNoTrace(t *testing.T) {
	for name := range strings.FieldsSeq("text json csv arrow raw wrapper pack") {
		chunks, _ := chunksOf(t, formatOf(t, "format="+name), func(w Writer) { writeSeries(t, w, "empty") })
		require.Empty(t, chunks, name)
	}
}

func TestABlockIsWrittenAsItsPointsAre(t *testing.T) {
	r := gtstest.Rand(1)
	var points []gts.Point
	for at := range int64(20_000) {
		p := gts.Point{Time: at, Value: gtstest.Pick(r, gts.Long(r.Int64()), gts.Double(r.Float64()))}
		if r.IntN(500) == 0 {
			p = gtstest.Point(r, at)
		}
		points = append(points, p)
	}
	for name := range strings.FieldsSeq("text fulltext tsv fulltsv json") {
		f := formatOf(t, "format="+name)
		want, _ := chunksOf(t, f, func(w Writer) { writeSeries(t, w, "a", points...) })
		got, count := chunksOf(t, f, func(w Writer) {
			w.Begin(named("a"))
			require.NoError(t, w.(BlockWriter).Block(*gtstest.Columns(points[7:]...)))
			require.NoError(t, w.(BlockWriter).Block(*gtstest.Columns(points[:7]...)))
			require.NoError(t, w.End())
		})
		require.Equal(t, strings.Join(want, ""), strings.Join(got, ""), name)
		require.Equal(t, len(points), count, name)
		require.Greater(t, len(got), 3, name)
	}
}

func TestChunksOfCSVAreBoundedAndEndWithARow(t *testing.T) {
	chunks, _ := chunksOf(t, formatOf(t, "format=csv"), func(w Writer) { writeSeries(t, w, "a", readtest.Counting("", 10_000).Points...) })
	require.Greater(t, len(chunks), 3)
	for _, chunk := range chunks {
		require.True(t, strings.HasSuffix(chunk, ",v\n"))
		require.LessOrEqual(t, len(chunk), len(buffer{}))
	}
	require.Equal(t, 10_000, strings.Count(strings.Join(chunks, ""), "\n"))
}

func TestCSVRefusesAKeyWithoutAColumnOnlyWithAPoint(t *testing.T) {
	w := CSV(new(sheet.Columns)).NewWriter(NewOutput(new(Buffers), nil))
	writeSeries(t, w, "empty")
	w.Begin(named("a"))
	require.ErrorIs(t, w.Point(new(gts.Point)), fault.Unavailable)
}

func TestAPackedLineStaysWithinItsWindow(t *testing.T) {
	var points []gts.Point
	for _, at := range []int64{-11, -10, -1, 0, 9, 10} {
		points = append(points, gts.Point{Time: at})
	}
	chunks, _ := chunksOf(t, formatOf(t, "format=pack&chunksize=10"), func(w Writer) { writeSeries(t, w, "a", points...) })
	var starts []string
	for line := range strings.Lines(strings.Join(chunks, "")) {
		start, _, _ := strings.Cut(line, " a%3Apacked{")
		starts = append(starts, start)
	}
	require.Equal(t, []string{"10//1", "9//2", "-1//2", "-11//1"}, starts)
}

func TestAWriterStopsWhenItsChunkIsRefused(t *testing.T) {
	for name := range strings.FieldsSeq("text json csv arrow raw wrapper pack") {
		w := formatOf(t, "format="+name).NewWriter(NewOutput(new(Buffers), func([]byte) error { return io.ErrClosedPipe }))
		w.Begin(named("a"))
		r := gtstest.Rand(2)
		var err error
		for at := int64(0); err == nil && at < 100_000; at++ {
			err = w.Point(&gts.Point{Time: -at, Value: gts.Long(r.Int64())})
		}
		require.ErrorIs(t, err, io.ErrClosedPipe, name)
	}
}
