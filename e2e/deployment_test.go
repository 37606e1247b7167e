package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
)

// deployment is weft processes that end with the test.
type deployment struct {
	cluster.Weft
	suite.Target
	tb   testing.TB
	name string
	// hbase says where its table is, and opened is nil until that is first asked for.
	hbase  hbasetable.Config
	opened *hbasetable.Table
}

// flags holds flags by role, under "init" for that command, and under "" for every daemon.
type flags map[string][]string

func (f flags) of(role string) []string { return slices.Concat(f[role], f[""]) }

// testPartitions is how many a cluster has, unless its test says otherwise.
const testPartitions = 4

func newDeployment(tb testing.TB, binary func() (string, error)) *deployment {
	root := tb.TempDir()
	d := &deployment{tb: tb, Weft: cluster.Weft{Binary: must(binary())(tb), Dir: filepath.Join(root, "weft")}}
	d.Files = []string{root}
	d.Restart = func() {
		d.Stop()
		for _, daemon := range d.Daemons {
			require.True(tb, daemon.State().Success(), "%s: %v", daemon.Log, daemon.State())
		}
		d.start()
	}
	tb.Cleanup(func() {
		routine := regexp.MustCompile(`(?m)^.* level=INFO .*\n`)
		for _, daemon := range d.Daemons {
			daemon.Kill()
			text, _ := os.ReadFile(daemon.Log)
			if at := max(bytes.Index(text, []byte("DATA RACE")), bytes.Index(text, []byte("panic"))); at >= 0 {
				tb.Errorf("%s: %.6000s", daemon.Log, text[at:])
			} else if text = routine.ReplaceAll(text, nil); tb.Failed() && len(text) > 0 {
				tb.Logf("%s ends with:\n%s", filepath.Base(daemon.Log), text[max(0, len(text)-1500):])
			}
		}
	})
	return d
}

func (d *deployment) add(role string, flags ...string) { d.addAt(role, d.FreePort(), flags...) }

func (d *deployment) addAt(role string, port int, flags ...string) {
	reads := role == service.RoleEgress || role == service.RoleStandalone
	if reads {
		d.OpenTSDB = append(d.OpenTSDB, fmt.Sprint("127.0.0.1:", d.FreePort()))
		flags = append([]string{"--opentsdb", d.OpenTSDB[len(d.OpenTSDB)-1]}, flags...)
	}
	daemon := d.Add(role, port, flags...)
	if d.Servers = append(d.Servers, daemon.URL); reads {
		d.Readers = append(d.Readers, daemon.URL)
	}
	if role != service.RoleDirectory && role != service.RoleStore {
		d.Writers = append(d.Writers, daemon.URL)
	}
}

// start starts the daemons that are not running, and waits until all is well.
func (d *deployment) start() {
	d.tb.Helper()
	require.NoError(d.tb, d.Start(d.tb.Context()))
	d.Ring = must(keys.LoadRing(d.Dir))(d.tb)
	require.NoError(d.tb, d.Settle(d.tb.Context(), d.Token(d.tb, "ops", "admin")))
}

func (d *deployment) run(args ...string) string {
	d.tb.Helper()
	return must(d.Run(d.tb.Context(), args...))(d.tb)
}

func startStandalone(tb testing.TB, binary func() (string, error), flags ...string) *deployment {
	d := newDeployment(tb, binary)
	d.add(service.RoleStandalone, flags...)
	d.start()
	return d
}

// newCluster runs weft init, and adds that many of each daemon without starting them.
func newCluster(tb testing.TB, binary func() (string, error), each int, f flags) *deployment {
	name := needServers(tb)
	d := newDeployment(tb, binary)
	d.name, d.Files = name, append(d.Files, shared.kafka.Dir, shared.hbase.Dir)
	d.hbase = hbaseConfig()
	init := f["init"]
	if init == nil {
		init = []string{"--kafka", shared.kafka.Address(0), fmt.Sprint("--partitions=", testPartitions), "--regions=4"}
	}
	d.run(append([]string{"init", "--name", name, "--zookeeper", shared.hbase.Address(0)}, init...)...)
	for _, role := range cluster.Roles() {
		for range each {
			d.add(role, f.of(role)...)
		}
	}
	return d
}

// startCluster starts two of each daemon.
func startCluster(tb testing.TB, f flags) *deployment {
	d := newCluster(tb, shared.binary, 2, f)
	d.start()
	return d
}

func eager() flags {
	return flags{service.RoleStore: suite.EagerStore(), service.RoleDirectory: suite.EagerDirectory()}
}

func (d *deployment) storeMetric(name string) (sum float64) {
	for _, daemon := range d.Of(service.RoleStore) {
		if daemon.Running() {
			sum += suite.Metric(d.tb, []string{daemon.URL}, name)
		}
	}
	return sum
}

func (d *deployment) table() *hbasetable.Table {
	if d.opened == nil {
		d.opened = hbasetable.Open(d.hbase, d.name, table.NewMetrics(nil))
		d.tb.Cleanup(func() { require.NoError(d.tb, d.opened.Close()) })
	}
	return d.opened
}

// layout returns the one that the table records.
func (d *deployment) layout() keys.Layout {
	stored := deploy.Deployment{Table: d.table(), Ring: d.Ring}
	stored.Use(must(stored.Recorded(d.tb.Context()))(d.tb))
	return stored.Layout
}
