package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

func kafkaFaults() []fault {
	return []fault{
		{"kill -9 a broker", 3, func(c *chaos, r *rand.Rand) {
			c.withoutABroker(r, (*cluster.Node).Kill)
		}},
		{"cut a broker's power", 3, func(c *chaos, r *rand.Rand) {
			c.withoutABroker(r, c.cutPower)
		}},
		{"freeze a broker", 2, func(c *chaos, r *rand.Rand) {
			c.withoutABroker(r, func(broker *cluster.Node) { broker.Signal(syscall.SIGSTOP) })
		}},
		{"a partition without a leader", 1, leaveAPartitionWithoutALeader},
		{"repartition with a broker away", 1, repartitionWithABrokerAway},
		{"kill -9 every broker", 1, killEveryBroker},
	}
}

// withoutABroker stops one, and brings it back once Kafka has noticed and clients get on without it.
func (c *chaos) withoutABroker(r *rand.Rand, stop func(*cluster.Node)) {
	// Kafka itself spreads the leaders over the brokers again only every five minutes.
	c.nodes.elect(kadm.ElectPreferredReplica, func(p kadm.PartitionDetail) bool { return p.Leader != p.Replicas[0] })
	broker := gtstest.Pick(r, c.nodes.Brokers...)
	stop(broker)
	c.nodes.awaitFenced(broker)
	c.progress()
	broker.Signal(syscall.SIGCONT)
	c.healKafka()
}

// healKafka returns once every replica is in sync. Another broker's loss before that would be a second failure.
func (c *chaos) healKafka() {
	require.NoError(c, cluster.Start(c.Context(), c.nodes.Brokers...))
	c.nodes.awaitInSync()
}

// repartitionWithABrokerAway must keep three replicas, and leave a deployment that starts without the broker.
func repartitionWithABrokerAway(c *chaos, r *rand.Rand) {
	if c.auditor != nil { // which knows the topics that are about to go
		c.auditor.stop()
		defer c.auditor.start()
	}
	c.Stop()
	broker := gtstest.Pick(r, c.nodes.Brokers...)
	broker.Stop()
	c.nodes.awaitFenced(broker)
	partitions := c.layout().Partitions + 1
	c.run("repartition", fmt.Sprint("--partitions=", partitions))
	c.nodes.awaitKafka("the new topic has three replicas", func(m kadm.Metadata) bool {
		made := m.Topics[c.name+"-data"].Partitions
		return len(made) == int(partitions) && made.NumReplicas() == 3
	})
	require.NoError(c, c.Start(c.Context()))
	c.progress()
	c.healKafka()
}

// killEveryBroker then does as an operator must, since Kafka may trust no replica after that. The kill loses no byte.
func killEveryBroker(c *chaos, _ *rand.Rand) {
	for _, broker := range c.nodes.Brokers {
		broker.Kill()
	}
	require.NoError(c, cluster.Start(c.Context(), c.nodes.Brokers...))
	c.nodes.elect(kadm.ElectLiveReplica, func(p kadm.PartitionDetail) bool { return p.Leader < 0 })
	c.nodes.awaitInSync()
}

// leaveAPartitionWithoutALeader keeps one data partition on a single broker, and stops that.
func leaveAPartitionWithoutALeader(c *chaos, r *rand.Rand) {
	c.start()
	broker := gtstest.Pick(r, c.nodes.Brokers...)
	topic := c.name + "-data"
	partition := r.Int32N(testPartitions)
	u := c.User(c, "leaderless")
	touching := c.seriesIn(func(p int32) bool { return p == partition })
	apart := c.seriesIn(func(p int32) bool { return p != partition })
	write := func(series string) error {
		return u.Writer().Update(c.Context(), strings.NewReader("1// "+series+" 1"))
	}
	read := func(series string) error {
		_, err := u.Try("fetch", series, "end", "1", "count", "1")
		return err
	}
	await(c, "the series is written", func() bool { return write(touching) == nil })

	replicas := c.nodes.reassign(topic, partition, int32(broker.Number))
	broker.Stop() // after kill -9, Kafka would not trust the only replica again
	c.awaitProblem(fmt.Sprintf("partitions [%d] of topic %s have no leader", partition, topic))
	await(c, "the other partitions serve", func() bool { return write(apart) == nil && read(apart) == nil })
	refusal := fmt.Sprintf("data partition %d has no leader", partition)
	suite.Refused(c, write(touching), http.StatusServiceUnavailable, refusal)
	suite.Refused(c, read(touching), http.StatusServiceUnavailable, refusal)

	c.healKafka()
	c.nodes.reassign(topic, partition, replicas...)
	await(c, "the partition serves", func() bool { return read(touching) == nil })
}

// seriesIn returns the name of a series of the app leaderless that lies in a chosen partition.
func (c *chaos) seriesIn(chosen func(partition int32) bool) string {
	layout := c.layout()
	for n := 0; ; n++ {
		series := gts.Series{App: "leaderless", Class: "c", Labels: gts.FromFlat([]string{"n", fmt.Sprint(n)})}
		if chosen(layout.Partition(c.Ring.ID(&series))) {
			return fmt.Sprintf("c{n=%d}", n)
		}
	}
}
