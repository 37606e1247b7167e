package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// seeKafkaDocs ends the errors that an administrator must act on.
const seeKafkaDocs = `see "Kafka" in docs/cluster.md`

// errStale means that a broker has yet to hear of a topic that was just made.
var errStale = errors.New("a broker still knows the topic that was deleted")

// topicIDs holds an id for each topic, or zeros.
type topicIDs [log.Presence + 1][16]byte

// Create makes the topics that do not exist yet, and opens the log. Those that exist need no permission to create them.
// With replicas 0 it takes as many as those have, or else three, or as many as the cluster has brokers.
func Create(ctx context.Context, c Config, name string, partitions int32, replicas int16) (*Log, error) {
	l, err := connect(c, name)
	if err != nil {
		return nil, err
	}
	if err := l.create(ctx, partitions, replicas); err != nil {
		l.client.Close()
		return nil, err
	}
	return l, nil
}

func (l *Log) create(ctx context.Context, partitions int32, replicas int16) error {
	existing, err := l.metadata(ctx)
	if err != nil {
		return err
	}
	if replicas == 0 {
		replicas, err = l.defaultReplicas(ctx, existing)
		if err != nil {
			return err
		}
	}
	var made topicIDs
	for topic := range log.Presence + 1 {
		// Kafka is asked even for a topic that a broker lists, which may just have been deleted.
		response, err := kadm.NewClient(l.client).CreateTopic(ctx, topic.Partitions(partitions), replicas, settings(topic, replicas), l.topic(topic))
		switch {
		case err == nil:
			made[topic] = response.ID
		case errors.Is(err, kerr.TopicAlreadyExists):
		case isDenied(err) && existing.topics[topic].ErrorCode == 0:
		default:
			return cannotCreate(l.topic(topic), replicas, err, response.ErrMessage)
		}
	}
	// Brokers learn of a new topic a moment after the controller has made it.
	isNews := func(err error) bool { return errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, errStale) }
	return wait.Retry(ctx, isNews, func() error { return l.describeMade(ctx, made) })
}

func isDenied(err error) bool {
	return errors.Is(err, kerr.TopicAuthorizationFailed) || errors.Is(err, kerr.ClusterAuthorizationFailed)
}

// cannotCreate says what to do about an error of CreateTopics, with which Kafka may have sent a message.
func cannotCreate(topic string, replicas int16, err error, message string) error {
	if message != "" && !strings.Contains(err.Error(), message) {
		err = fmt.Errorf("%w (%s)", err, message)
	}
	switch {
	case errors.Is(err, kerr.InvalidReplicationFactor):
		return fmt.Errorf("Kafka has too few brokers for %d replicas; start those that are away, or ask for fewer with --replicas: %w", //nolint:staticcheck // a name
			replicas, err)
	case isDenied(err):
		return fmt.Errorf("cannot create topic %s: the principal lacks Create on it; %s: %w", topic, seeKafkaDocs, err)
	case errors.Is(err, kerr.PolicyViolation) || errors.Is(err, kerr.InvalidConfig):
		return fmt.Errorf("cannot create topic %s with Weft's settings; have an administrator make it, %s: %w", topic, seeKafkaDocs, err)
	default:
		return fmt.Errorf("cannot create topic %s: %w", topic, err)
	}
}

// Drop deletes topics, and returns once they are gone.
func Drop(ctx context.Context, c Config, name string, topics ...log.Topic) error {
	l, err := connect(c, name)
	if err != nil {
		return err
	}
	defer l.Close()
	for _, topic := range topics {
		if err := l.drop(ctx, l.topic(topic)); err != nil {
			return fmt.Errorf("cannot delete topic %s: %w", l.topic(topic), err)
		}
	}
	return nil
}

// drop deletes a topic again and again, until Kafka says that there is none.
func (l *Log) drop(ctx context.Context, topic string) error {
	var backoff wait.Backoff
	for {
		_, err := kadm.NewClient(l.client).DeleteTopic(ctx, topic)
		if errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil
		}
		if err != nil {
			return err
		}
		if !backoff.Sleep(ctx) {
			return ctx.Err()
		}
	}
}

// picture is what one broker says of the cluster and of the topics. A topic that it cannot describe has an ErrorCode.
type picture struct {
	liveBrokers int
	topics      [log.Presence + 1]kmsg.MetadataResponseTopic
}

func (l *Log) metadata(ctx context.Context) (*picture, error) {
	p := new(picture)
	for topic := range log.Presence + 1 {
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = []kmsg.MetadataRequestTopic{{Topic: new(l.topic(topic))}}
		response, err := request.RequestWith(ctx, l.client)
		if err != nil {
			return nil, fault.Unavailable.Errorf("cannot reach Kafka: %w", err)
		}
		if len(response.Topics) != 1 {
			return nil, fault.Unavailable.Errorf("a broker describes %d topics for %s", len(response.Topics), l.topic(topic))
		}
		p.liveBrokers = len(response.Brokers)
		p.topics[topic] = response.Topics[0]
	}
	return p, nil
}

// whole is metadata, and fails unless every topic is described.
func (l *Log) whole(ctx context.Context) (*picture, error) {
	p, err := l.metadata(ctx)
	if err != nil {
		return nil, err
	}
	for topic := range log.Presence + 1 {
		err := kerr.ErrorForCode(p.topics[topic].ErrorCode)
		if isDenied(err) {
			return nil, fault.Unavailable.Errorf("the principal has no permission on topic %s; %s: %w", l.topic(topic), seeKafkaDocs, err)
		}
		if err != nil {
			return nil, fault.Unavailable.Errorf("topic %s (has weft init run? if it was lost, see weft recover): %w", l.topic(topic), err)
		}
	}
	return p, nil
}

// describe learns the topics' ids and their number of partitions.
func (l *Log) describe(ctx context.Context) error { return l.describeMade(ctx, topicIDs{}) }

// describeMade is describe, and fails with errStale unless the topics that were just made have their new ids.
func (l *Log) describeMade(ctx context.Context, made topicIDs) error {
	p, err := l.whole(ctx)
	if err != nil {
		return err
	}
	for topic, id := range made {
		if id != [16]byte{} && id != p.topics[topic].TopicID {
			return fault.Unavailable.Errorf("%w", errStale)
		}
	}
	l.partitions = int32(len(p.topics[log.Data].Partitions))
	var ids []string
	for topic := range log.Presence + 1 {
		t := p.topics[topic]
		if want := topic.Partitions(l.partitions); len(t.Partitions) != int(want) {
			return fault.Mismatch.Errorf("topic %s has %d partitions and should have %d", l.topic(topic), len(t.Partitions), want)
		}
		if topic != log.Presence {
			ids = append(ids, fmt.Sprintf("%x", t.TopicID))
		}
	}
	l.id = strings.Join(ids, "+")
	return nil
}
