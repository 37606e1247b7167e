package suite

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// HistogramsAreKept checks that histograms come back exactly: from heads, cells and a backup, and through each export.
func HistogramsAreKept(t *testing.T, d *Target) {
	u, r := d.User(t, "histograms"), gtstest.Rand(1)
	var lines []string
	for i := range int64(1500) {
		p := gts.Point{Time: i * 1000, Value: gtstest.Histogram(r)}
		if i%100 == 7 {
			p.Value = gtstest.Pick(r, gts.Long(i), gts.String("H:count=0"), gts.Binary(p.Bytes))
		}
		lines = append(lines, string(p.AppendLine(nil, []byte("h{.app=histograms}"))))
	}
	u.Write(strings.Join(lines, ""))
	slices.Reverse(lines)
	want := strings.Join(lines, "")
	require.Equal(t, want, u.Fetch("h{}", "format", "fulltext"))
	u.Compact()
	require.Equal(t, want, u.Fetch("h{}", "format", "fulltext"))
	require.Equal(t, sortedLines(want), sortedLines(u.must(u.TrySplits(u.Splits("h{}")))))
	u.Sound()

	for _, format := range []string{"text", "csv", "parquet"} {
		other := d.User(t, "histograms-"+format)
		other.importText(u.export(format))
		require.Equal(t, u.export("text"), other.export("text"), format)
	}

	backup := u.Backup()
	u.Delete("h{}", gts.Span{First: 0, Last: 1 << 40})
	require.Empty(t, u.Fetch("h{}"))
	u.Restore(backup)
	require.Equal(t, want, u.Fetch("h{}", "format", "fulltext"))
	u.Erase(contract.ErasureRequest{Selector: "h{}"})
	require.Empty(t, u.Fetch("h{}"))
}

// HistogramsAreNoOtherType checks that each reader shows a histogram as one, passes over it, or refuses it.
func HistogramsAreNoOtherType(t *testing.T, d *Target) {
	const (
		text  = "H:count=3;sum=1.5;schema=0;positive=1(1,2)"
		stale = "H:count=0;sum=NaN(7ff0000000000002);schema=0"
	)
	u := d.User(t, "histogram-readers")
	u.Write("1700000000000000// h{k=v} 5\n=1700000001000000// " + text + "\n=1700000002000000// " + stale)

	require.Contains(t, u.Fetch("h{}", "format", "json"), `[1700000001000000,{"histogram":"`+text+`"}]`)
	require.Contains(t, u.export("jsonl"), `"type":"histogram","value":"`+text+`"`)
	for _, format := range []string{"tsv", "csv", "arrow"} {
		require.Contains(t, u.Fetch("h{}", "format", format), text, format)
	}
	for _, format := range []string{"raw", "wrapper", "pack"} {
		_, err := u.Try("fetch", "h{}", append(Range(gts.AllTime()), "format", format)...)
		Refused(t, err, http.StatusBadRequest, "is a native histogram")
	}
	require.Contains(t, u.TSDB("GET /api/query?start=1700000000&end=1700000010&m=sum:h", ""), `"dps":{"1700000000":5}`)

	selection := fmt.Sprintf("[ '%s' 'h' {} 1800000000000000 -2 ] ", u.Token)
	u.ExecFails(selection+"FETCH", "has native histograms")
	u.ExecFails(selection+"FETCHDOUBLE", "has native histograms")
	u.ExecFails("'"+text+"' PARSEVALUE", "cannot read a native histogram")
	require.Contains(t, u.Exec(selection+"FETCHSTRING"), `[[1700000001000000,"`+text+`"],[1700000000000000,"5"]]`)

	_, err := u.Call(http.MethodPost, "update", "1// h{} H:count=2;positive=0(1)")
	Refused(t, err, http.StatusBadRequest, "its buckets hold 1")
}

// HistogramsInPromQL checks the form of an answer, and that a hint is not believed once the sample before it has gone.
func HistogramsInPromQL(t *testing.T, d *Target) {
	u := d.User(t, "histogram-queries")
	u.Write(`1000000// h{} H:count=9;sum=9;positive=1(9)
=2000000// H:count=1;sum=1;positive=1(1);reset=yes
=3000000// H:count=2;sum=2;positive=1(2);reset=no
1000000// mixed{} 1
=2000000// H:count=4;sum=0.5;zero=1;threshold=0.25;positive=0(0,2);negative=0(1)
=3000000// H:count=0
=3000001// 3
=4000000// 4
=4000001// H:count=0;sum=NaN(7ff0000000000002)`)

	const buckets = `{"count":"4","sum":"0.5","buckets":[[1,"-1","-0.5","1"],[3,"-0.25","0.25","1"],[0,"1","2","2"]]}`
	u.answers(`{"resultType":"vector","result":[{"metric":{},"histogram":[2,`+buckets+`]}]}`, "query", "query", "sum(mixed)", "time", "2")
	u.answers(`{"resultType":"matrix","result":[{"metric":{"__name__":"mixed"},"values":[[1,"1"],[3,"3"]],"histograms":[[2,`+buckets+`]]}]}`,
		"query_range", "query", "mixed", "start", "1", "end", "5", "step", "1")

	u.Delete("h{}", gts.Span{First: 2_000_000, Last: 2_000_000})
	u.answers(`{"resultType":"vector","result":[{"metric":{},"value":[3,"1"]}]}`, "query", "query", "resets(h[1m])", "time", "3")
}
