package e2e

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/keys"
)

// fault is a kind of harm, which make does and undoes. weight is its share of a long run: those that take a JVM's start
// or a group's timeout are rarer.
type fault struct {
	name   string
	weight int
	make   func(*chaos, *rand.Rand)
}

// faults returns the kinds that -kinds picks, but for those of -skip-kinds.
func faults() []fault {
	picked := regexp.MustCompile(*faultKinds)
	skipped := regexp.MustCompile(*skippedKinds)
	all := slices.Concat(daemonFaults(), networkFaults(), kafkaFaults(), hbaseFaults())
	return slices.DeleteFunc(all, func(f fault) bool { return !picked.MatchString(f.name) || skipped.MatchString(f.name) })
}

// schedule returns one fault of each kind, and then random ones up to n, in a random order.
func schedule(r *rand.Rand, n int) []fault {
	all := faults()
	var weighted []fault
	for _, f := range all {
		weighted = append(weighted, slices.Repeat([]fault{f}, f.weight)...)
	}
	for len(all) < n {
		all = append(all, gtstest.Pick(r, weighted...))
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func daemonFaults() []fault {
	killing := func(role string) func(*chaos, *rand.Rand) {
		return func(c *chaos, r *rand.Rand) { c.kill(gtstest.Pick(r, c.Of(role)...)) }
	}
	return []fault{
		{"kill -9 an Egress", 55, killing(service.RoleEgress)},
		{"kill -9 an Ingress", 55, killing(service.RoleIngress)},
		{"kill -9 a Directory", 45, killing(service.RoleDirectory)},
		{"kill -9 a Store", 14, killing(service.RoleStore)},
		{"rebalance", 65, func(c *chaos, r *rand.Rand) {
			d := gtstest.Pick(r, c.Of(service.RoleStore, service.RoleDirectory)...)
			d.Stop()
			require.NoError(c, d.Start())
		}},
		{"freeze a Store across a purge", 2, func(c *chaos, r *rand.Rand) {
			c.start()
			c.freeze(gtstest.Pick(r, c.Of(service.RoleStore)...), func() { c.erase(r) })
		}},
		{"erase while a Directory loads", 2, eraseWhileADirectoryLoads},
	}
}

// eraseWhileADirectoryLoads holds a Directory early in its start for as long as a purge takes, which trims the metadata topic.
func eraseWhileADirectoryLoads(c *chaos, r *rand.Rand) {
	c.start()
	d := gtstest.Pick(r, c.Of(service.RoleDirectory)...)
	d.Stop()
	require.NoError(c, d.Start())
	require.NoError(c, d.Await(c.Context(), "msg=listening"))
	time.Sleep(time.Duration(r.IntN(200)) * time.Millisecond)
	d.Signal(syscall.SIGSTOP)
	c.erase(r)
	d.Signal(syscall.SIGCONT)
	require.NoError(c, d.Ready(c.Context()))
}

func networkFaults() []fault {
	// Half of them strike between daemons, and half before Kafka and HBase.
	proxy := func(c *chaos, r *rand.Rand) *cluster.Proxy {
		return gtstest.Pick(r, gtstest.Pick(r, c.proxies...), gtstest.Pick(r, c.nodes.Proxied()...).Proxy)
	}
	return []fault{
		{"cut connections", 110, func(c *chaos, r *rand.Rand) { cut(proxy(c, r), time.Duration(r.IntN(1000))*time.Millisecond) }},
		{"delay connections", 60, func(c *chaos, r *rand.Rand) {
			p := proxy(c, r)
			p.Delay(gtstest.Pick(r, 50*time.Millisecond, 300*time.Millisecond, 3500*time.Millisecond))
			time.Sleep(time.Second)
			p.Delay(0)
		}},
		{"silence the connections to a daemon", 14, func(c *chaos, r *rand.Rand) {
			require.NoError(c, gtstest.Pick(r, c.proxies...).Silence())
		}},
		{"silence the connections to a broker", 14, func(c *chaos, r *rand.Rand) {
			require.NoError(c, gtstest.Pick(r, c.nodes.Brokers...).Proxy.Silence())
		}},
		{"silence the connections to a region server", 14, func(c *chaos, r *rand.Rand) {
			require.NoError(c, c.busyRegionServer(r).Proxy.Silence())
		}},
	}
}

func cut(p *cluster.Proxy, d time.Duration) {
	p.Cut(true)
	time.Sleep(d)
	p.Cut(false)
}

func (c *chaos) kill(d *cluster.Daemon) {
	d.Kill()
	require.NoError(c, d.Start())
}

// erase returns once an erasure is purged.
func (c *chaos) erase(r *rand.Rand) {
	ctx, cancel := context.WithTimeout(c.Context(), chaosPatience)
	defer cancel()
	require.NoError(c, c.workload.EraseAndWait(ctx, r))
}

// freeze stops a Store until the other has all its partitions, and then until meanwhile has returned.
func (c *chaos) freeze(store *cluster.Daemon, meanwhile func()) {
	store.Signal(syscall.SIGSTOP)
	defer store.Signal(syscall.SIGCONT)
	other := slices.DeleteFunc(c.Of(service.RoleStore), func(d *cluster.Daemon) bool { return d == store })[0]
	all := float64(c.layout().Partitions)
	await(c, "the other Store has every partition", func() bool { return suite.Metric(c, []string{other.URL}, "weft_store_partitions") == all })
	meanwhile()
}

// anyValueRow returns a row among those that hold points.
func anyValueRow(r *rand.Rand) []byte {
	return []byte{keys.KindValues, byte(r.IntN(256)), byte(r.IntN(256))}
}
