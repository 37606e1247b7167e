package bench

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/dev/suite"
)

var csvMegabytes = flag.Int64("csv-mb", 2000, "size of BenchmarkImport's file, in MB")

// BenchmarkImport times weft import on a wide CSV, its check included, against the same points posted as ready-made InfluxDB lines.
func BenchmarkImport(b *testing.B) {
	const hosts = 100
	// Steps are counted on a sample, since a row's length follows its values.
	var sample bytes.Buffer
	for r := range devops(hosts, 100).rows {
		sample.WriteString(csvRow(r))
	}
	load := devops(hosts, int(*csvMegabytes*1e6*100/int64(sample.Len()))+1)
	table, lines := must(os.Create(filepath.Join(b.TempDir(), "points.csv")))(b), must(os.Create(filepath.Join(b.TempDir(), "points.influx")))(b)
	defer table.Close()
	defer lines.Close()
	out := bufio.NewWriter(table)
	var body []byte
	ends, rows := []int64{0}, 0
	for r := range load.rows {
		if rows == 0 {
			must(out.WriteString("time,host," + strings.Join(r.keys, ",") + "\n"))(b)
		}
		_, _ = out.WriteString(csvRow(r)) // an error stays, for Flush
		short := *r
		short.tags = r.tags[:1]
		if body, rows = influxLine(body, &short), rows+1; rows%(requestPoints/load.fields) == 0 || rows == hosts*load.steps {
			ends, body = append(ends, ends[len(ends)-1]+int64(must(lines.Write(body))(b))), body[:0]
		}
	}
	require.NoError(b, out.Flush())
	require.NoError(b, table.Sync())
	require.NoError(b, lines.Sync())

	w := startStandalone(b)
	began := time.Now()
	var group errgroup.Group
	group.SetLimit(connections)
	for i := range ends[1:] {
		group.Go(func() error {
			body := make([]byte, ends[i+1]-ends[i])
			_, err := lines.ReadAt(body, ends[i])
			if err == nil {
				_, err = suite.Text(w.in.Do(b.Context(), http.MethodPost, "/write", "text/plain", bytes.NewReader(body)))
			}
			return err
		})
	}
	require.NoError(b, group.Wait())
	w.caughtUp()
	direct := time.Since(began)
	w.stop()

	w = startStandalone(b)
	command := exec.CommandContext(b.Context(), w.Binary, "import", table.Name(), "--label", "host", "--url", w.in.URL)
	command.Env = append(os.Environ(), "WEFT_TOKEN="+w.user.Token)
	began = time.Now()
	said, err := command.CombinedOutput()
	require.NoError(b, err, "%s", said)
	w.caughtUp()
	imported, peak := time.Since(began), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10

	say("%d MB, %d points", must(table.Stat())(b).Size()/1e6, load.points())
	say("%-24s %6.2fM points/s", "posted", float64(load.points())/direct.Seconds()/1e6)
	say("%-24s %6.2fM points/s %6.1f CPU s %5d MB peak", "weft import", float64(load.points())/imported.Seconds()/1e6,
		(command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), peak/1e6)
	b.ReportMetric(direct.Seconds()/imported.Seconds(), "rate-ratio")
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
	w.verify(load)
}

func csvRow(r *row) string {
	return fmt.Sprintf("%s,%s,%s\n", r.time.UTC().Format(time.DateTime), r.tags[0][1], strings.Join(r.values, ","))
}
