package e2e

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
)

var realClients = flag.Bool("clients", false, "run TestRealClients and TestRealPrometheus")

// TestRealClients has unmodified collectors write, and reads their points back.
func TestRealClients(t *testing.T) {
	if !*realClients {
		t.Skip("make clients runs this")
	}
	collectd, err := exec.LookPath("collectd")
	require.NoError(t, err, "on Debian: apt-get install collectd-core")
	telegraf := must(cluster.Install(t.Context(), "github.com/influxdata/telegraf/cmd/telegraf", "v1.37.2",
		"-tags", "custom,inputs.cpu,outputs.opentsdb,outputs.influxdb,outputs.influxdb_v2,outputs.warp10"))(t)
	d := startStandalone(t, shared.plainBinary)
	u := d.User(t, "collectors")
	t.Setenv("WEFT_OPENTSDB_TOKEN", u.Token)
	d.Restart()
	host, port, _ := net.SplitHostPort(d.OpenTSDB[0])

	agent := func(name, output string) string {
		return fmt.Sprintf("[global_tags]\nclient = %q\n[agent]\ninterval = \"1s\"\nflush_interval = \"1s\"\n[[inputs.cpu]]\n%s\n", name, output)
	}
	for name, c := range map[string]struct{ metric, config string }{
		"collectd": {"memory.used.memory", fmt.Sprintf(`Hostname "h"
Interval 0.2
BaseDir "."
PIDFile "collectd.pid"
LoadPlugin memory
LoadPlugin write_tsdb
<Plugin write_tsdb>
  <Node "weft">
    Host %q
    Port %q
    HostTags "client=collectd"
  </Node>
</Plugin>
`, host, port)},
		"telnet":    {"cpu_usage_idle", agent("telnet", fmt.Sprintf("[[outputs.opentsdb]]\nhost = \"tcp://%s\"\nport = %s", host, port))},
		"http":      {"cpu_usage_idle", agent("http", fmt.Sprintf("[[outputs.opentsdb]]\nhost = \"http://%s\"\nport = %s", host, port))},
		"warp10":    {"cpu.usage_idle", agent("warp10", fmt.Sprintf("[[outputs.warp10]]\nwarp_url = %q\ntoken = %q\nprint_error_body = true", d.Readers[0], u.Token))},
		"influx":    {"cpu.usage_idle", agent("influx", fmt.Sprintf("[[outputs.influxdb]]\nurls = [%q]\nusername = \"any\"\npassword = %q", d.Readers[0], u.Token))},
		"influx-v2": {"cpu.usage_idle", agent("influx-v2", fmt.Sprintf("[[outputs.influxdb_v2]]\nurls = [%q]\ntoken = %q\nbucket = \"any\"", d.Readers[0], u.Token))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, os.WriteFile("client.conf", []byte(c.config), 0o600))
			client, command := cluster.Process{Log: "output.log"}, []string{telegraf, "--config", "client.conf"}
			if name == "collectd" {
				command = []string{collectd, "-f", "-C", must(filepath.Abs("client.conf"))(t)}
			}
			require.NoError(t, client.Launch(command[0], command[1:]...))
			defer client.Kill()
			points := regexp.MustCompile(`"\d{10}":\d`)
			suite.Eventually(t, func() bool {
				reply, _ := u.TryTSDB(fmt.Sprintf("GET /api/query?start=5m-ago&m=max:%s{client=%s}", c.metric, name), "")
				return len(points.FindAllString(reply, -1)) >= 3 || !client.Running()
			})
			require.True(t, client.Running(), "%s", client.Output())
			require.NotRegexp(t, `E! |(?i)failed|error`, string(client.Output()))
		})
	}
}
