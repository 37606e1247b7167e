package e2e

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
)

// newNodes returns several nodes of Kafka and HBase that are not started yet, and that end with the test.
func newNodes(tb testing.TB) *cluster.Nodes {
	tb.Helper()
	needJava(tb)
	if runtime.GOOS != "linux" {
		tb.Skip("the tests on several nodes need Linux")
	}
	dir := must(os.MkdirTemp(shared.dir, "nodes"))(tb) //nolint:usetesting // its logs are kept, with the others, if the run fails
	nodes := must(cluster.NewNodes(dir))(tb)
	tb.Cleanup(nodes.Close)
	return nodes
}

// nodes is all of cluster.Nodes, running, with an administrator's hold on Kafka.
type nodes struct {
	*cluster.Nodes
	tb    testing.TB
	admin *kadm.Client
}

// startNodes stops the single nodes that the tests share, which start again when they are next needed.
func startNodes(tb testing.TB, noBulkDelete bool) *nodes {
	n := &nodes{Nodes: newNodes(tb), tb: tb}
	shared.hbase.Kill()
	shared.kafka.Kill()
	n.NoBulkDelete = noBulkDelete
	require.NoError(tb, n.Start(tb.Context()))
	client := must(kgo.NewClient(kgo.SeedBrokers(n.BrokerAddresses()...), kgo.MetadataMinAge(50*time.Millisecond)))(tb)
	tb.Cleanup(client.Close)
	n.admin = kadm.NewClient(client)
	return n
}

func (n *nodes) kafkaConfig() kafkalog.Config { return kafkalog.Config{Brokers: n.BrokerAddresses()} }

// newCluster runs weft init.
func (n *nodes) newCluster(binary func() (string, error)) *deployment {
	d := newDeployment(n.tb, binary)
	d.name = "weft"
	d.hbase = hbaseConfig()
	d.hbase.ZooKeeper = []string{n.ZooKeeper.Address(0)}
	d.run("init", "--name", d.name, "--kafka", strings.Join(n.BrokerAddresses(), ","), "--zookeeper", n.ZooKeeper.Address(0),
		fmt.Sprint("--partitions=", testPartitions), "--regions=6")
	return d
}

// awaitKafka returns once a broker's picture of the cluster meets a condition.
func (n *nodes) awaitKafka(what string, condition func(kadm.Metadata) bool) {
	n.tb.Helper()
	await(n.tb, what, func() bool {
		ctx, cancel := context.WithTimeout(n.tb.Context(), time.Second)
		defer cancel()
		m, err := n.admin.Metadata(ctx)
		return err == nil && condition(m)
	})
}

func (n *nodes) awaitFenced(broker *cluster.Node) {
	n.tb.Helper()
	n.awaitKafka("Kafka notices a broker's loss", func(m kadm.Metadata) bool { return !slices.Contains(m.Brokers.NodeIDs(), int32(broker.Number)) })
}

func (n *nodes) awaitInSync() {
	n.tb.Helper()
	n.awaitKafka("every replica is in sync", func(m kadm.Metadata) bool {
		inSync := len(m.Brokers) == len(n.Brokers)
		m.Topics.EachPartition(func(p kadm.PartitionDetail) { inSync = inSync && p.Leader >= 0 && len(p.ISR) == len(p.Replicas) })
		return inSync
	})
}

// elect returns once no partition is in need of an election.
func (n *nodes) elect(how kadm.ElectLeadersHow, inNeed func(kadm.PartitionDetail) bool) {
	n.tb.Helper()
	n.awaitKafka("leaders are elected", func(m kadm.Metadata) bool {
		var needy kadm.TopicsSet
		m.Topics.EachPartition(func(p kadm.PartitionDetail) {
			if inNeed(p) {
				needy.Add(p.Topic, p.Partition)
			}
		})
		if len(needy) > 0 {
			_, _ = n.admin.ElectLeaders(n.tb.Context(), how, needy) // the next look shows the outcome
		}
		return len(needy) == 0
	})
}

// reassign returns once a partition is on those brokers alone, and in sync. It returns those that it was on.
func (n *nodes) reassign(topic string, partition int32, brokers ...int32) (before []int32) {
	n.tb.Helper()
	var request kadm.AlterPartitionAssignmentsReq
	request.Assign(topic, partition, brokers)
	n.awaitKafka("a partition has moved", func(m kadm.Metadata) bool {
		p := m.Topics[topic].Partitions[partition]
		if before == nil {
			before = p.Replicas
		}
		moved := slices.Equal(p.Replicas, brokers) && len(p.ISR) == len(brokers)
		if !moved {
			_, _ = n.admin.AlterPartitionAssignments(n.tb.Context(), request) // the next look shows the outcome
		}
		return moved
	})
	return before
}
