package kafkalog

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
)

// usualReplicas is the fewest with which a broker can be away while every write still reaches two.
const usualReplicas = 3

// Replicas holds, for each topic, the fewest replicas that one of its partitions has, in sync or not.
type Replicas [log.Presence + 1]int16

// Fewest returns the lowest of them.
func (r Replicas) Fewest() int16 { return slices.Min(r[:]) }

// Most returns the highest of them.
func (r Replicas) Most() int16 { return slices.Max(r[:]) }

// replicas gives 0 for a topic that does not exist.
func (p *picture) replicas() (r Replicas) {
	for topic, t := range p.topics {
		for i, partition := range t.Partitions {
			if n := int16(len(partition.Replicas)); i == 0 || n < r[topic] {
				r[topic] = n
			}
		}
	}
	return r
}

// Replicas asks Kafka how many the topics have.
func (l *Log) Replicas(ctx context.Context) (Replicas, error) {
	p, err := l.whole(ctx)
	if err != nil {
		return Replicas{}, err
	}
	return p.replicas(), nil
}

// RequireReplicas returns a fault.Mismatch if a topic has fewer replicas than the deployment should.
func (l *Log) RequireReplicas(have Replicas, want int16) error {
	for topic := range log.Presence + 1 {
		if have[topic] < want {
			return fault.Mismatch.Errorf("topic %s has a replication factor of %d, and the deployment's is %d; "+
				"add replicas with Kafka's kafka-reassign-partitions.sh, or accept fewer with weft init --replicas %d",
				l.topic(topic), have[topic], want, have.Fewest())
		}
	}
	return nil
}

// defaultReplicas does not go by the brokers that are up. With KRaft, Kafka also gives replicas to one that is away.
func (l *Log) defaultReplicas(ctx context.Context, p *picture) (int16, error) {
	if most := p.replicas().Most(); most > 0 {
		return most, nil
	}
	for replicas := int16(usualReplicas); replicas > 1; replicas-- {
		err := l.tryCreate(ctx, log.Data, l.topic(log.Data), replicas)
		if !errors.Is(err, kerr.InvalidReplicationFactor) {
			return replicas, err
		}
	}
	return 1, nil
}

// CanReplace returns nil if Kafka would make the data and metadata topics anew with that many replicas. It changes nothing.
func (l *Log) CanReplace(ctx context.Context, replicas int16) error {
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		if err := l.tryCreate(ctx, topic, l.topic(topic), replicas); err != nil {
			return err
		}
	}
	// Of a topic that exists, that has shown only the permission.
	err := l.tryCreate(ctx, log.Data, l.name+"-trial", replicas)
	if !isDenied(err) {
		return err
	}
	p, err := l.metadata(ctx)
	if err != nil {
		return err
	}
	if p.liveBrokers < int(replicas) {
		return cannotCreate(l.topic(log.Data), replicas, kerr.InvalidReplicationFactor, "")
	}
	return nil
}

// tryCreate has Kafka check, without doing it, that it can make a topic like that one under a name. One that exists passes.
func (l *Log) tryCreate(ctx context.Context, like log.Topic, name string, replicas int16) error {
	responses, err := kadm.NewClient(l.client).ValidateCreateTopics(ctx, 1, replicas, settings(like, replicas), name)
	if err != nil {
		return fault.Unavailable.Errorf("cannot reach Kafka: %w", err)
	}
	response := responses[name]
	if response.Err == nil || errors.Is(response.Err, kerr.TopicAlreadyExists) {
		return nil
	}
	return cannotCreate(name, replicas, response.Err, response.ErrMessage)
}
