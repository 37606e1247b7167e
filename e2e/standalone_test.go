package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
)

const (
	waitLong = 2 * time.Minute
	waitStep = 100 * time.Millisecond
)

func shell(t *testing.T, script string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s%s", out, &stderr)
	return string(out)
}

func TestTheFirstStartPrintsCommandsThatWork(t *testing.T) {
	d := startStandalone(t, shared.binary)
	server := d.Daemons[0]
	require.NoError(t, server.Await(t.Context(), "count=10"))
	commands := regexp.MustCompile(`(?m)^  (export|curl) .*$`).FindAllString(string(server.Output()), -1)
	require.Len(t, commands, 3)
	require.Regexp(t, `^\d+// temperature\{.app=default,room=kitchen\} 21.5\n$`, shell(t, strings.Join(commands, "\n")))

	_, err := d.Run(t.Context(), "standalone", "--listen=127.0.0.1:0")
	require.ErrorContains(t, err, "another weft process is using")
	d.Restart()
	require.NotContains(t, string(server.Output()), "weft_", "the token is shown once")
	require.Contains(t, shell(t, commands[0]+"\n"+commands[2]), "21.5")
}

func TestStandaloneIsKilledUnderLoad(t *testing.T) {
	for name, flags := range map[string][]string{"defaults": nil, "eager": append(suite.EagerStore(), suite.EagerDirectory()...)} {
		t.Run(name, func(t *testing.T) {
			d := startStandalone(t, shared.binary, flags...)
			load := suite.StartLoad(t, &d.Target, "killed")
			r := gtstest.Rand(1)
			for range 10 {
				load.Advance(20 + r.Int64N(200))
				d.Daemons[0].Kill()
				d.start()
			}
			load.Verify()
		})
	}
}

// peakMemory returns the most that a process has had resident.
func peakMemory(tb testing.TB, p *cluster.Daemon) int {
	if runtime.GOOS != "linux" {
		tb.Skip("peak memory is read from /proc")
	}
	peak := int(must(p.Usage())(tb).Peak)
	tb.Logf("the %s peaked at %d MB", p.Role, peak/1e6)
	return peak
}

func TestAGzippedHugeLineIsRefusedCheaply(t *testing.T) {
	d := startStandalone(t, shared.plainBinary)
	var body bytes.Buffer
	w := gzip.NewWriter(&body)
	must(w.Write([]byte("1// c{} 1\n2// c{} '")))(t)
	require.NoError(t, w.Close())
	body.Write(bytes.Repeat(suite.Gzip(t, bytes.Repeat([]byte("a"), 1e6)), 300)) // members of one stream
	u := d.User(t, "bomb")
	began := time.Now()
	_, err := u.Writer().Do(t.Context(), http.MethodPost, "/api/v0/update", "application/gzip", &body)
	t.Logf("answered in %v", time.Since(began))
	suite.Refused(t, err, http.StatusBadRequest, "line 2 is longer than the limit")
	require.Empty(t, u.Find("c{}"))
	require.Less(t, peakMemory(t, d.Daemons[0]), 250_000_000)
}

// upload streams blocks of lines that differ in the leading digits of their times, and returns the number of points.
func upload(t *testing.T, u suite.User, size int) (points int) {
	const series, steps = 1000, 20
	var block []byte
	var starts []int
	for i := range series * steps {
		starts = append(starts, len(block))
		block = fmt.Appendf(block, "10000%02d0000000// upload.temperature{site=s%d} %d.25\n", i/series, i%series, i%977)
	}
	body, w := io.Pipe()
	go func() {
		defer w.Close()
		for n := range size/len(block) + 1 {
			prefix := fmt.Sprint(10000 + n)
			for _, start := range starts {
				copy(block[start:], prefix)
			}
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	}()
	require.NoError(t, u.Writer().Update(t.Context(), body))
	return (size/len(block) + 1) * len(starts)
}

func storesAGigabyte(t *testing.T, d *deployment) {
	u := d.User(t, "upload")
	points := upload(t, u, 1e9)
	u.Compact()
	u.Fetch("upload.temperature{}", "format", "null")
	require.InDelta(t, points, suite.Metric(t, d.Readers, "weft_egress_points_total"), 0)
	require.Equal(t, "10000000000000// upload.temperature{.app=upload,site=s5} 5.25\n", u.Fetch("upload.temperature{site=s5}", "end", "10000000000000"))
	for _, daemon := range d.Daemons {
		require.Less(t, peakMemory(t, daemon), 500_000_000)
	}
}

func TestStandaloneStoresAGigabyteInBoundedMemory(t *testing.T) {
	storesAGigabyte(t, startStandalone(t, shared.plainBinary))
}

func TestAClusterStoresAGigabyteInBoundedMemory(t *testing.T) {
	d := newCluster(t, shared.plainBinary, 1, nil)
	d.Writers = []string{d.Of(service.RoleEgress)[0].URL}
	d.start()
	storesAGigabyte(t, d)
}
