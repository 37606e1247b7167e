package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/history"
)

var (
	chaosFaults = flag.Int("faults", 0, "how many faults TestChaos makes; with 0, one of each kind and only with BulkDelete")
	seed        = flag.Int("seed", 1, "the seed of TestChaos, TestSchema and TestSameAnswersAsOpenTSDB")
)

const chaosClients = 6

// behindProxies has the rest of the test run on a Kafka and an HBase of its own, which clients reach through proxies.
func behindProxies(t *testing.T, bulkDelete bool) (proxies map[string]*cluster.Proxy) {
	proxies = map[string]*cluster.Proxy{}
	kafka, hbase := shared.kafka.Site, shared.hbase.Site
	shared.hbase.Kill()
	shared.kafka.Kill()
	t.Cleanup(func() {
		shared.hbase.Kill()
		shared.kafka.Kill()
		for _, p := range proxies {
			p.Close()
		}
		shared.kafka.Site, shared.hbase.Site, shared.kafka.Via, shared.hbase.NoBulkDelete = kafka, hbase, 0, false
	})
	dir := must(os.MkdirTemp(shared.dir, "chaos"))(t) //nolint:usetesting // its logs are kept, with the others, if the run fails
	shared.kafka.Dir, shared.kafka.Via = filepath.Join(dir, "kafka"), cluster.FreePorts(1)
	shared.hbase.Dir, shared.hbase.NoBulkDelete = filepath.Join(dir, "hbase"), !bulkDelete
	proxies["Kafka"] = must(cluster.NewProxy(fmt.Sprint("127.0.0.1:", shared.kafka.Via), kafka.Address(0)))(t)

	// HBase tells clients its own ports, so its proxies take the same ones on a second loopback address, where there is one.
	for offset, name := range []string{"ZooKeeper", "HBase's master", "HBase's region server"} {
		p, err := cluster.NewProxy(fmt.Sprint("127.0.0.2:", hbase.Offset(offset)), hbase.Address(offset))
		if err != nil {
			t.Log("no proxy for HBase:", err)
			return proxies
		}
		proxies[name] = p
	}
	shared.hbase.Host = "127.0.0.2"
	return proxies
}

// chaos is two of each daemon under a recorded workload.
type chaos struct {
	*deployment
	*testing.T
	workload *history.Workload
	proxies  map[string]*cluster.Proxy
	stop     func()
}

func startChaos(t *testing.T, binary func() (string, error), proxies map[string]*cluster.Proxy) *chaos {
	c := &chaos{deployment: newCluster(t, binary, 0, nil), T: t, proxies: map[string]*cluster.Proxy{}}
	for name, p := range proxies {
		c.proxies[name] = p
	}
	tuning := flags{
		service.RoleStore:     {"--flush-age=3s", "--commit-interval=300ms", "--pack-deltas=3", "--pack-idle=4s", "--resweep-after=8s", "--sweep-share=0.7"},
		service.RoleDirectory: {"--checkpoint-interval=500ms", "--metadata-trim-delay=2s"},
	}
	for _, role := range cluster.Roles() {
		for i := range 2 {
			port := cluster.FreePorts(2)
			p := must(cluster.NewProxy(fmt.Sprint("127.0.0.1:", port+1), fmt.Sprint("127.0.0.1:", port)))(t)
			t.Cleanup(p.Close)
			if c.addAt(role, port, append(tuning[role], "--deadline=3s", "--hbase-timeout=4s", "--drain=2s", "--advertise=http://"+p.Address())...); role != service.RoleEgress {
				c.proxies[fmt.Sprint(role, " ", i)] = p
			}
		}
	}
	c.start()
	c.workload = history.NewWorkload(t, &c.Target)
	running, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for client := range chaosClients {
		clients.Go(func() {
			for r := gtstest.Rand(*seed<<8 | client); running.Err() == nil; time.Sleep(25 * time.Millisecond) {
				c.workload.Step(t.Context(), r)
			}
		})
	}
	c.stop = func() { cancel(); clients.Wait() }
	t.Cleanup(c.stop)
	return c
}

// progress returns once more changes have been acknowledged and more reads checked, so that faults do not just pile up on a dead cluster.
func (c *chaos) progress() {
	acknowledged, reads := c.workload.Counts()
	require.Eventually(c.T, func() bool { a, r := c.workload.Counts(); return a >= acknowledged+30 && r >= reads+20 }, 3*time.Minute, 20*time.Millisecond)
}

func (c *chaos) finish() []string {
	c.start()
	c.stop()
	c.workload.Finish()
	acknowledged, reads := c.workload.Counts()
	c.Logf("%d acknowledged changes, %d of them erasures; %d reads checked; violations: %v", acknowledged, c.workload.Erasures(), reads, c.workload.Violations())
	return c.workload.Violations()
}

func TestChaos(t *testing.T) {
	for _, bulkDelete := range []bool{true, false} {
		if !bulkDelete && *chaosFaults == 0 {
			break
		}
		t.Run(map[bool]string{true: "with BulkDelete", false: "without BulkDelete"}[bulkDelete], func(t *testing.T) {
			needJava(t)
			c, r := startChaos(t, shared.binary, behindProxies(t, bulkDelete)), gtstest.Rand(*seed)
			made := map[string]int{}
			for i, f := range schedule(r, *chaosFaults) {
				c.progress()
				f.make(c, r)
				made[f.name]++
				require.Empty(t, c.workload.Violations(), "after fault %d, %s", i+1, f.name)
			}
			c.progress()
			t.Log("faults:", made)
			require.Empty(t, c.finish())
		})
	}
}
