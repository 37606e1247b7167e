package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkJava stores 50 million points in a cluster with one Egress. java/'s ReadBenchmark reads them, one split at a time: as bare
// Arrow streams, through Hadoop's InputFormat, and in a job of the local runner. The last two must find their count and sum.
func BenchmarkJava(b *testing.B) {
	d := newCluster(b, shared.plainBinary, 1, nil)
	d.start()
	points, quarters := storeSensors(b, d.User(b, "bench"))
	report := filepath.Join(b.TempDir(), "report")
	d.maven("verify", "--projects=hadoop", "--also-make", "-Dit.test=ReadBenchmark", "-Dfailsafe.failIfNoSpecifiedTests=false", "-Dtest.jvm=",
		"-Dweft.report="+report, fmt.Sprint("-Dweft.points=", points), fmt.Sprint("-Dweft.quarters=", quarters))

	b.ReportMetric(0, "ns/op")
	rates := map[string]float64{}
	for line := range strings.Lines(string(must(os.ReadFile(report))(b))) {
		var way string
		var seconds, cpuSeconds float64
		_, err := fmt.Sscan(line, &way, &seconds, &cpuSeconds)
		require.NoError(b, err)
		rates[way] = float64(points) / seconds
		b.ReportMetric(rates[way], way+"-points/s")
		b.ReportMetric(cpuSeconds, way+"-jvm-cpu-s")
	}
	b.ReportMetric(rates["inputformat"]/rates["bare"], "inputformat/bare")
	b.ReportMetric(rates["job"]/rates["bare"], "job/bare")
}
