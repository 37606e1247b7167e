package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// Create makes the topics that do not exist yet, and opens the log. With replicas 0 it takes three,
// or as many as there are brokers.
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
	admin := kadm.NewClient(l.client)
	brokers, err := admin.ListBrokers(ctx)
	if err != nil {
		return fault.Unavailable.Errorf("cannot reach Kafka: %w", err)
	}
	if replicas == 0 {
		replicas = int16(min(3, len(brokers)))
	}
	for topic := range log.Presence + 1 {
		_, err := admin.CreateTopic(ctx, topic.Partitions(partitions), replicas, settings(topic, replicas), l.topic(topic))
		if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("cannot create topic %s: %w", l.topic(topic), err)
		}
	}
	// Brokers learn of a new topic a moment after the controller has made it.
	isUnknown := func(err error) bool { return errors.Is(err, kerr.UnknownTopicOrPartition) }
	if err := wait.Retry(ctx, isUnknown, func() error { return l.describe(ctx) }); err != nil {
		return err
	}
	return l.checkSettings(ctx, admin)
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

// settings makes Kafka lose nothing that it acknowledged, and leaves trimming to Weft.
func settings(topic log.Topic, replicas int16) map[string]*string {
	if topic == log.Presence {
		return map[string]*string{"cleanup.policy": new("delete"), "retention.ms": new("600000"), "segment.ms": new("600000")}
	}
	all := map[string]*string{
		"min.insync.replicas": new(strconv.Itoa(min(2, int(replicas)))),
		"max.message.bytes":   new(strconv.Itoa(maxBatchBytes)),
		// Trimmed records stay on disk until their whole segment can go.
		"segment.bytes": new(strconv.Itoa(128 << 20)),
	}
	if topic != log.Control {
		all["segment.ms"] = new("3600000")
	}
	for key, value := range requiredSettings() {
		all[key] = &value
	}
	return all
}

func requiredSettings() map[string]string {
	return map[string]string{
		"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1", "unclean.leader.election.enable": "false",
	}
}

// checkSettings refuses topics that someone else made, or changed, such that Kafka may drop records.
func (l *Log) checkSettings(ctx context.Context, admin *kadm.Client) error {
	var topics kadm.ResourceConfigs
	err := wait.Retry(ctx, kerr.IsRetriable, func() (err error) {
		topics, err = admin.DescribeTopicConfigs(ctx, l.topic(log.Data), l.topic(log.Metadata), l.topic(log.Control))
		for _, t := range topics {
			err = errors.Join(err, t.Err)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the topics' settings: %w", err)
	}
	for _, t := range topics {
		for _, c := range t.Configs {
			if want, required := requiredSettings()[c.Key]; required && c.MaybeValue() != want {
				return fault.Mismatch.Errorf("topic %s has %s=%s and could lose points; set it to %s", t.Name, c.Key, c.MaybeValue(), want)
			}
		}
	}
	return nil
}

// describe learns the topics' ids and their number of partitions.
func (l *Log) describe(ctx context.Context) error {
	var ids []string
	for topic := range log.Presence + 1 {
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = []kmsg.MetadataRequestTopic{{Topic: new(l.topic(topic))}}
		response, err := request.RequestWith(ctx, l.client)
		if err != nil {
			return fault.Unavailable.Errorf("cannot reach Kafka: %w", err)
		}
		t := response.Topics[0]
		if err := kerr.ErrorForCode(t.ErrorCode); err != nil {
			return fault.Unavailable.Errorf("topic %s (has weft init run? if it was lost, see weft recover): %w", l.topic(topic), err)
		}
		if topic == log.Data {
			l.partitions = int32(len(t.Partitions))
		}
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
