package e2e

import (
	"context"
	"flag"
	"fmt"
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
	chaosFaults  = flag.Int("faults", 0, "how many faults each half of TestChaos makes; with 0, one of each kind and only with BulkDelete")
	faultKinds   = flag.String("kinds", "", "a regular expression that picks the faults of TestChaos and BenchmarkOutages")
	skippedKinds = flag.String("skip-kinds", "^$", "a regular expression for those to leave out")
	seed         = flag.Int("seed", 1, "the seed of TestChaos, TestUpgrade, TestSchema and TestSameAnswersAsOpenTSDB")
)

const (
	chaosClients = 6
	// chaosPatience is how long a cluster may take to get over a fault, on a busy machine.
	chaosPatience = 3 * time.Minute
)

// chaos is two of each daemon, behind proxies, under a recorded workload.
type chaos struct {
	*deployment
	testing.TB
	// nodes is nil on the single nodes that the tests share.
	nodes    *nodes
	workload *history.Workload
	// auditor may be nil.
	auditor *auditor
	// proxies holds those before the daemons that other daemons call.
	proxies []*cluster.Proxy
	stop    func()
}

// hurried has daemons do in seconds what takes them minutes by default, and give up sooner.
func hurried() flags {
	return flags{
		service.RoleStore: {
			"--flush-age=3s", "--commit-interval=300ms", "--pack-deltas=3", "--pack-idle=4s", "--resweep-after=8s", "--sweep-share=0.7",
			"--marker-life=5m", "--purge-deletes-within=1m",
		},
		service.RoleDirectory: {"--checkpoint-interval=500ms", "--metadata-trim-delay=2s", "--activity-delay=2s", "--index-cache=0", "--index-idle=0"},
		"":                    {"--deadline=3s", "--hbase-timeout=6s", "--drain=2s"},
	}
}

// startChaos starts the daemons of a deployment that has none yet, and that many clients.
func startChaos(d *deployment, n *nodes, f flags, clients int) *chaos {
	c := &chaos{deployment: d, TB: d.tb, nodes: n}
	for _, role := range cluster.Roles() {
		for range 2 {
			port := d.FreePort()
			p := must(cluster.NewProxy(fmt.Sprint("127.0.0.1:", d.FreePort()), fmt.Sprint("127.0.0.1:", port)))(c)
			c.Cleanup(p.Close)
			c.addAt(role, port, append(f.of(role), "--advertise=http://"+p.Address())...)
			if role != service.RoleEgress {
				c.proxies = append(c.proxies, p)
			}
		}
	}
	c.start()

	c.workload = history.NewWorkload(c, &c.Target)
	running, cancel := context.WithCancel(c.Context())
	var tasks sync.WaitGroup
	for client := range clients {
		tasks.Go(func() {
			for r := gtstest.Rand(*seed<<8 | client); running.Err() == nil; time.Sleep(25 * time.Millisecond) {
				c.workload.Step(c.Context(), r)
			}
		})
	}
	c.stop = func() { cancel(); tasks.Wait() }
	c.Cleanup(c.stop)
	return c
}

// await returns once a condition holds. It asks on the test's own goroutine.
func await(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(chaosPatience); !condition(); time.Sleep(50 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "still waiting until %s", what)
	}
}

// progress returns once more changes have been acknowledged and more reads checked, so that faults do not just pile up on a dead cluster.
func (c *chaos) progress() {
	c.Helper()
	acknowledged, reads := c.workload.Counts()
	await(c, "clients get on", func() bool {
		a, r := c.workload.Counts()
		return a >= acknowledged+30 && r >= reads+20
	})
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
	t.Run("with BulkDelete", func(t *testing.T) { runChaos(t, false) })
	if *chaosFaults > 0 {
		t.Run("without BulkDelete", func(t *testing.T) { runChaos(t, true) })
	}
}

func runChaos(t *testing.T, noBulkDelete bool) {
	n := startNodes(t, noBulkDelete)
	c := startChaos(n.newCluster(shared.binary), n, hurried(), chaosClients)
	c.auditor = &auditor{chaos: c, user: c.User(c, "audit")}
	c.auditor.start()
	r := gtstest.Rand(*seed)
	made := map[string]int{}
	for i, f := range schedule(r, *chaosFaults) {
		c.progress()
		began := time.Now()
		f.make(c, r)
		t.Logf("%s fault %d, %s: %.0f s", began.Format(time.TimeOnly), i+1, f.name, time.Since(began).Seconds())
		made[f.name]++
		require.Empty(t, c.workload.Violations())
	}
	c.progress()
	t.Log("faults:", made)
	t.Log("receipts audited:", c.auditor.finish())
	require.Empty(t, c.finish())
}
