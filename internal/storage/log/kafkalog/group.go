package kafkalog

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/internal/storage/log"
)

// sessionTimeout is how long a dead member keeps its partitions. Brokers allow no less by default.
const sessionTimeout = 6 * time.Second

// group uses a Kafka consumer group to share out partitions, and fetches nothing through it:
// owners read from the offsets kept in the table.
type group struct {
	topic  string
	client *kgo.Client
}

// Join implements log.Log.
func (l *Log) Join(name string, topic log.Topic, m log.Member) (log.Group, error) {
	g := &group{topic: l.topic(topic)}
	on := func(tell func([]int32)) func(context.Context, *kgo.Client, map[string][]int32) {
		return func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) { tell(partitions[g.topic]) }
	}
	var err error
	g.client, err = l.newClient(
		kgo.ConsumerGroup(l.name+"-"+name),
		kgo.DisableAutoCommit(),
		kgo.SessionTimeout(sessionTimeout),
		// A new coordinator starts every session afresh, so a member keeps its partitions if it goes on trying until there is one.
		kgo.RetryTimeout(giveUpAfter),
		kgo.HeartbeatInterval(250*time.Millisecond), // members hear of a rebalance at their next heartbeat
		kgo.RebalanceTimeout(time.Minute),
		kgo.OnPartitionsAssigned(on(m.Assigned)),
		kgo.OnPartitionsRevoked(on(func(p []int32) { m.Revoked(p, true) })),
		kgo.OnPartitionsLost(on(func(p []int32) { m.Revoked(p, false) })),
	)
	if err != nil {
		return nil, err
	}
	g.client.PauseFetchTopics(g.topic)
	g.client.AddConsumeTopics(g.topic)
	return g, nil
}

func (g *group) Commit(ctx context.Context, partition int32, offset int64) error {
	return g.client.CommitRecords(ctx, &kgo.Record{Topic: g.topic, Partition: partition, Offset: offset - 1, LeaderEpoch: -1})
}

func (g *group) Leave() {
	g.client.Close()
}
