package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

// BenchmarkPython stores 50 million points in a cluster. python/bench.py reads them all with Spark, which must find
// their count and sum, and a tenth of them as JSON and as Arrow.
func BenchmarkPython(b *testing.B) {
	const python = "../python/.venv/bin/python"
	if _, err := os.Stat(python); err != nil {
		b.Skip("run make python-bench, which installs PySpark")
	}
	d := newCluster(b, shared.plainBinary, 1, nil)
	d.start()
	u := d.User(b, "spark")
	points, quarters := storeSensors(b, u)

	command := exec.CommandContext(b.Context(), python, "../python/bench.py", d.Readers[0], fmt.Sprint(points), fmt.Sprint(float64(quarters)/4))
	command.Env, command.Stderr = append(os.Environ(), "WEFT_TOKEN="+u.Token), os.Stderr
	var rates map[string]float64
	require.NoError(b, json.Unmarshal(must(command.Output())(b), &rates))
	b.ReportMetric(0, "ns/op")
	for name, rate := range rates {
		b.ReportMetric(rate, name+"-points/s")
	}
	b.ReportMetric(rates["arrow"]/rates["json"], "arrow/json")
}

// storeSensors stores 50 million points in 1,000 series. The values are quarters, so their sum is exact in any order.
func storeSensors(b *testing.B, u suite.User) (count, sumOfQuarters int64) {
	const series, points = 1000, 50_000
	var quarters atomic.Int64
	var group errgroup.Group
	group.SetLimit(benchConnections)
	for i := range series {
		group.Go(func() error {
			r, name := gtstest.Rand(i), fmt.Appendf(nil, "sensor.%d{host=h%d}", i%10, i/10)
			var lines []byte
			var value, sum int64
			for step := range int64(points) {
				value += r.Int64N(21) - 10
				p := gts.Point{Time: 1767225600_000000 + step*10_000_000, Value: gts.Double(float64(value) / 4)}
				lines, name, sum = p.AppendLine(lines, name), nil, sum+value
			}
			quarters.Add(sum)
			return u.Writer().Update(b.Context(), bytes.NewReader(lines))
		})
	}
	require.NoError(b, group.Wait())
	u.Compact()
	return series * points, quarters.Load()
}
