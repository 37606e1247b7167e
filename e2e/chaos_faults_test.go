package e2e

import (
	"context"
	"maps"
	"math/rand/v2"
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

// fault is a kind of harm. weight is its share of a long run: those that take a JVM's start or a group's timeout are rarer.
type fault struct {
	name   string
	weight int
	make   func(*chaos, *rand.Rand)
}

func faults() []fault {
	one := func(c *chaos, r *rand.Rand, roles ...string) *cluster.Daemon {
		return gtstest.Pick(r, c.Of(roles...)...)
	}
	proxy := func(c *chaos, r *rand.Rand) *cluster.Proxy {
		return c.proxies[gtstest.Pick(r, append(slices.Sorted(maps.Keys(c.proxies)), "Kafka", "Kafka")...)]
	}
	return []fault{
		{"kill -9 an Ingress or Egress", 20, func(c *chaos, r *rand.Rand) { c.kill(one(c, r, service.RoleIngress, service.RoleEgress)) }},
		{"kill -9 a Directory", 8, func(c *chaos, r *rand.Rand) { c.kill(one(c, r, service.RoleDirectory)) }},
		{"kill -9 a Store", 6, func(c *chaos, r *rand.Rand) { c.kill(one(c, r, service.RoleStore)) }},
		{"kill -9 Kafka", 2, func(c *chaos, _ *rand.Rand) {
			shared.kafka.Kill()
			require.NoError(c.T, shared.kafka.Start(c.Context()))
		}},
		{"kill -9 HBase", 2, func(c *chaos, _ *rand.Rand) {
			shared.hbase.Kill()
			require.NoError(c.T, shared.hbase.Start(c.Context()))
		}},
		{"freeze a Store across a purge", 3, func(c *chaos, r *rand.Rand) {
			c.start()
			c.freeze(one(c, r, service.RoleStore), func() {
				ctx, cancel := context.WithTimeout(c.Context(), 3*time.Minute)
				defer cancel()
				require.NoError(c.T, c.workload.EraseAndWait(ctx, r))
			})
		}},
		{"rebalance", 14, func(c *chaos, r *rand.Rand) {
			d := one(c, r, service.RoleStore, service.RoleDirectory)
			d.Stop()
			require.NoError(c.T, d.Start())
		}},
		{"split a region", 4, func(c *chaos, r *rand.Rand) {
			ctx, cancel := context.WithTimeout(c.Context(), 2*time.Minute)
			defer cancel()
			row := []byte{keys.KindValues, byte(r.IntN(256)), byte(r.IntN(256))}
			for t := c.table(); t.Compact(ctx) != nil || t.Split(ctx, row) != nil; { // a region that has just split must be compacted first
				require.NoError(c.T, ctx.Err())
			}
		}},
		{"major compaction", 6, func(c *chaos, _ *rand.Rand) {
			t := c.table()
			suite.Eventually(c.T, func() bool { return t.Compact(c.Context()) == nil })
		}},
		{"cut connections", 20, func(c *chaos, r *rand.Rand) {
			p := proxy(c, r)
			p.Cut(true)
			time.Sleep(time.Duration(r.IntN(1000)) * time.Millisecond)
			p.Cut(false)
		}},
		{"delay connections", 15, func(c *chaos, r *rand.Rand) {
			p := proxy(c, r)
			p.Delay(gtstest.Pick(r, 50*time.Millisecond, 300*time.Millisecond, 3500*time.Millisecond))
			time.Sleep(time.Second)
			p.Delay(0)
		}},
	}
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

func (c *chaos) kill(d *cluster.Daemon) {
	d.Kill()
	require.NoError(c.T, d.Start())
}

// freeze stops a Store until the other has all its partitions, and then until meanwhile has returned.
func (c *chaos) freeze(store *cluster.Daemon, meanwhile func()) {
	store.Signal(syscall.SIGSTOP)
	defer store.Signal(syscall.SIGCONT)
	other := slices.DeleteFunc(c.Of(service.RoleStore), func(d *cluster.Daemon) bool { return d == store })[0]
	suite.Eventually(c.T, func() bool { return suite.Metric(c.T, []string{other.URL}, "weft_store_partitions") == 4 })
	meanwhile()
}
