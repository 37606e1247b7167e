package e2e

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
)

func hbaseFaults() []fault {
	return []fault{
		{"kill -9 a region server", 2, func(c *chaos, r *rand.Rand) {
			c.busyRegionServer(r).Kill()
			c.healHBase()
		}},
		{"freeze a region server", 3, func(c *chaos, r *rand.Rand) {
			server := c.busyRegionServer(r)
			server.Signal(syscall.SIGSTOP)
			c.awaitTable()
			server.Signal(syscall.SIGCONT)
			time.Sleep(2 * time.Second) // in which it takes up the calls that were waiting, and finds its session gone
			server.Kill()
			c.healHBase()
		}},
		{"cut the power of a region server and a DataNode", 2, func(c *chaos, r *rand.Rand) {
			server := c.busyRegionServer(r)
			c.cutPower(server)
			c.cutPower(c.nodes.DataNodes[server.Number-1])
			c.healHBase()
		}},
		{"fail the calls to a region server", 3, func(c *chaos, r *rand.Rand) {
			server := c.busyRegionServer(r)
			server.Proxy.Cut(true)
			c.awaitProblem("HBase's region server "+server.Address(0), "HBase does not say where")
			server.Proxy.Cut(false)
		}},
		{"kill -9 the master", 1, killTheMaster},
		{"kill -9 all of HBase", 1, func(c *chaos, _ *rand.Rand) {
			for _, server := range slices.Concat(c.nodes.Masters, c.nodes.RegionServers) {
				server.Kill()
			}
			// A master that finds its earlier self in ZooKeeper deletes that entry, and aborts if it has expired meanwhile.
			time.Sleep(cluster.SessionsEnd)
			require.NoError(c, c.nodes.Start(c.Context()))
			c.awaitTable()
		}},
		{"split a region", 2, func(c *chaos, r *rand.Rand) {
			ctx, cancel := context.WithTimeout(c.Context(), chaosPatience)
			defer cancel()
			row := anyValueRow(r)
			for t := c.table(); t.Compact(ctx) != nil || t.Split(ctx, row) != nil; { // a region that has just split must be compacted first
				require.NoError(c, ctx.Err())
			}
		}},
		{"major compaction", 4, func(c *chaos, _ *rand.Rand) {
			await(c, "the table is compacted", func() bool { return c.table().Compact(c.Context()) == nil })
		}},
	}
}

// busyRegionServer returns one that holds points.
func (c *chaos) busyRegionServer(r *rand.Rand) (busy *cluster.Node) {
	row := anyValueRow(r)
	await(c, "a region is located", func() bool {
		region, err := c.table().Locate(c.Context(), row)
		i := slices.IndexFunc(c.nodes.RegionServers, func(n *cluster.Node) bool { return n.Address(0) == region.Server })
		if err == nil && i >= 0 {
			busy = c.nodes.RegionServers[i]
		}
		return busy != nil
	})
	return busy
}

// healHBase starts the nodes that are down, once the others have taken their regions over.
func (c *chaos) healHBase() {
	c.awaitTable()
	require.NoError(c, c.nodes.Start(c.Context()))
}

// awaitTable returns once every region answers, and clients get on.
func (c *chaos) awaitTable() {
	for row := []byte{0}; len(row) > 0; {
		await(c, "a region answers", func() bool {
			region, err := c.table().Locate(c.Context(), row)
			if err == nil {
				row = region.Stop
			}
			return err == nil
		})
	}
	c.progress()
}

// killTheMaster has it come back as the backup, which the daemons that knew it as the master must leave.
func killTheMaster(c *chaos, _ *rand.Rand) {
	c.start()
	isActive := func(n *cluster.Node) bool {
		return bytes.Contains(n.Output(), []byte("Master has completed initialization"))
	}
	await(c, "a master is active", func() bool { return slices.ContainsFunc(c.nodes.Masters, isActive) })
	active := c.nodes.Masters[slices.IndexFunc(c.nodes.Masters, isActive)]
	active.Kill()
	await(c, "the backup is active", func() bool {
		return slices.ContainsFunc(c.nodes.Masters, func(n *cluster.Node) bool { return n != active && isActive(n) })
	})
	require.NoError(c, c.nodes.Start(c.Context()))
	c.start() // whose status asks the master for the table's size
}

// cutPower logs how much a node has lost.
func (c *chaos) cutPower(node *cluster.Node) {
	lost, err := node.CutPower()
	if errors.Is(err, errors.ErrUnsupported) {
		c.Logf("%v keeps its files, as this file system does not say what has reached the disk", node)
		return
	}
	require.NoError(c, err)
	c.Logf("%v has lost %d bytes", node, lost)
}

// awaitProblem returns once every Egress is not ready, and both that and the status name one of some problems.
func (c *chaos) awaitProblem(problems ...string) {
	names := func(err error) bool {
		return err != nil && slices.ContainsFunc(problems, func(problem string) bool { return strings.Contains(err.Error(), problem) })
	}
	for _, egress := range c.Readers {
		await(c, "/ready says: "+problems[0], func() bool {
			_, err := suite.Get(c.Context(), egress, "/ready")
			return names(err)
		})
	}
	await(c, "the status says: "+problems[0], func() bool {
		_, err := c.Run(c.Context(), "status", "--url", c.Readers[0], "--token", c.Token(c, "ops", "admin"))
		return names(err)
	})
}
