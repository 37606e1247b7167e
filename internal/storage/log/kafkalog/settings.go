package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	inSyncKey       = "min.insync.replicas"
	messageBytesKey = "max.message.bytes"
)

// settings makes Kafka lose nothing that it acknowledged, and leaves trimming to Weft.
func settings(topic log.Topic, replicas int16) map[string]*string {
	all := map[string]*string{inSyncKey: new(strconv.Itoa(leastInSync(topic, replicas)))}
	for key, value := range requiredSettings(topic) {
		all[key] = &value
	}
	if topic == log.Presence {
		all["retention.ms"] = new("600000")
		all["segment.ms"] = new("600000")
		return all
	}
	all[messageBytesKey] = new(strconv.Itoa(maxBatchBytes))
	all["segment.bytes"] = new(strconv.Itoa(128 << 20)) // trimmed records stay on disk until their whole segment can go
	if topic != log.Control {
		all["segment.ms"] = new("3600000")
	}
	return all
}

// requiredSettings returns those that may have no other value.
func requiredSettings(topic log.Topic) map[string]string {
	if topic == log.Presence {
		return map[string]string{"cleanup.policy": "delete"} // a compacted topic takes no record without a key
	}
	return map[string]string{
		"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1", "unclean.leader.election.enable": "false",
	}
}

// leastInSync returns how many brokers must have a record before it is acknowledged. A heartbeat may be lost.
func leastInSync(topic log.Topic, replicas int16) int {
	if topic == log.Presence {
		return 1
	}
	return min(2, int(replicas))
}

// Flaws returns what is wrong with topics that someone else made or changed, each with what to do.
// If the principal may not read their settings, err is a fault.Forbidden.
func (l *Log) Flaws(ctx context.Context) (flaws []error, err error) {
	p, err := l.whole(ctx)
	if err != nil {
		return nil, err
	}
	replicas := p.replicas()
	for topic := range log.Presence + 1 {
		values, err := l.settingsOf(ctx, topic)
		if err != nil {
			return nil, err
		}
		for _, flaw := range flawsOf(topic, p.topics[topic].TopicID, replicas[topic], values) {
			flaws = append(flaws, fault.Mismatch.Errorf("topic %s has %s", l.topic(topic), flaw))
		}
	}
	return flaws, nil
}

func (l *Log) settingsOf(ctx context.Context, topic log.Topic) (map[string]string, error) {
	values := map[string]string{}
	err := wait.Retry(ctx, kerr.IsRetriable, func() error {
		described, err := kadm.NewClient(l.client).DescribeTopicConfigs(ctx, l.topic(topic))
		for _, t := range described {
			err = errors.Join(err, t.Err)
			for _, c := range t.Configs {
				values[c.Key] = c.MaybeValue()
			}
		}
		return err
	})
	switch {
	case isDenied(err):
		return nil, fault.Forbidden.Errorf("cannot check topic %s: the principal lacks DescribeConfigs on it; %s", l.topic(topic), seeKafkaDocs)
	case err != nil:
		return nil, fault.Unavailable.Errorf("cannot read the settings of topic %s: %w", l.topic(topic), err)
	default:
		return values, nil
	}
}

// flawsOf passes over a setting that the broker does not show, as some managed ones do not.
func flawsOf(topic log.Topic, id [16]byte, replicas int16, values map[string]string) (flaws []string) {
	flaw := func(key, harm string, want any) {
		flaws = append(flaws, fmt.Sprintf("%s=%s and %s; set it to %v", key, values[key], harm, want))
	}
	required := requiredSettings(topic)
	for _, key := range slices.Sorted(maps.Keys(required)) {
		if value, shown := values[key]; shown && value != required[key] {
			flaw(key, "could lose points", required[key])
		}
	}
	if inSync, err := strconv.Atoi(values[inSyncKey]); err == nil {
		want := leastInSync(topic, replicas)
		switch {
		case inSync < want:
			flaw(inSyncKey, "could lose points with one broker", want)
		case inSync > int(replicas):
			flaw(inSyncKey, fmt.Sprintf("a replication factor of only %d", replicas), want)
		}
	}
	if topic == log.Presence {
		return flaws
	}
	if bytes, err := strconv.Atoi(values[messageBytesKey]); err == nil && bytes < maxBatchBytes {
		flaw(messageBytesKey, "would refuse large writes", maxBatchBytes)
	}
	if id == [16]byte{} {
		flaws = append(flaws, "no id, so it could be deleted and made again unnoticed; use Kafka 2.8 or later")
	}
	return flaws
}
