package bench

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

// BenchmarkSparse compares 1,000 series of a point a day for 20 years with the same values every ten seconds: the bytes on disk, and
// the time to add them all up.
func BenchmarkSparse(b *testing.B) {
	load := devops(100, 7300)
	measure := func(step time.Duration) (sum string, bytes int64, timer func([]byte) time.Duration) {
		w := startStandalone(b)
		first := load.end().Add(-time.Duration(load.steps) * step)
		w.in.post("/write", load.bodies(func(dst []byte, r *row) []byte {
			steps := int64(r.time.Sub(load.start) / stepTime)
			r.time = first.Add(time.Duration(steps) * step)
			return influxLine(dst, r)
		}))
		w.user.Compact()
		path := fmt.Sprintf("/api/query?start=%d", first.Unix())
		for _, field := range load.first().keys {
			path += "&m=" + url.QueryEscape("sum:0all-sum:cpu."+field)
		}
		_, sum, _ = strings.Cut(w.out.get(path), fmt.Sprintf(`"dps":{"%d":`, first.Unix()))
		sum, _, _ = strings.Cut(sum, "}")
		return sum, suite.DirSize(b, w.Dir), w.out.timer(path)
	}
	sparseSum, sparseBytes, readSparse := measure(24 * time.Hour)
	denseSum, denseBytes, readDense := measure(stepTime)
	require.NotEmpty(b, denseSum)
	require.Equal(b, denseSum, sparseSum)
	sparse, dense := inTurn(21, readSparse, readDense)
	say("a point a day: %d bytes, read in %v; every ten seconds: %d bytes, %v", sparseBytes, sparse, denseBytes, dense)
	b.ReportMetric(float64(sparseBytes)/float64(denseBytes), "size-ratio")
	b.ReportMetric(sparse.Seconds()/dense.Seconds(), "time-ratio")
}
