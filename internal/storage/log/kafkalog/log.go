// Package kafkalog is the log of a cluster: four Kafka topics named NAME-data, NAME-metadata,
// NAME-control and NAME-presence.
package kafkalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
)

// maxBatchBytes leaves room for Kafka's framing around the largest record.
const maxBatchBytes = log.MaxRecordBytes + 1<<20

// Log implements log.Log.
type Log struct {
	log.SharedEnds
	name       string
	id         string
	partitions int32
	common     []kgo.Opt
	client     *kgo.Client
}

// Open connects to topics that Create made.
func Open(ctx context.Context, c Config, name string) (*Log, error) {
	l, err := connect(c, name)
	if err != nil {
		return nil, err
	}
	if err := l.describe(ctx); err != nil {
		l.client.Close()
		return nil, err
	}
	return l, nil
}

func connect(c Config, name string) (*Log, error) {
	common, err := c.options()
	if err != nil {
		return nil, err
	}
	l := &Log{name: name, common: append(common, kgo.MetadataMinAge(250*time.Millisecond))}
	l.Fetch = func(ctx context.Context) (log.Tips, error) { return l.fetchOffsets(ctx, latest) }
	// The producer is idempotent and waits for all in-sync replicas, both by default.
	l.client, err = l.newClient(
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0),
		kgo.ProducerBatchCompression(kgo.NoCompression()), // records are encrypted
		kgo.ProducerBatchMaxBytes(maxBatchBytes),
		kgo.MaxBufferedRecords(1<<20),
		kgo.MaxBufferedBytes(512<<20),
		kgo.RecordDeliveryTimeout(30*time.Second),
	)
	return l, err
}

func (l *Log) newClient(opts ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(l.common, opts)...)
}

func (l *Log) topic(t log.Topic) string { return l.name + "-" + t.String() }

// ID implements log.Log. It is made of the ids that Kafka gave the topics.
func (l *Log) ID() string { return l.id }

// Partitions implements log.Log.
func (l *Log) Partitions() int32 { return l.partitions }

// Append implements log.Log.
func (l *Log) Append(ctx context.Context, records []log.Record) error {
	// The client fails a whole batch when its first record's context ends, other callers' records too.
	detached := context.WithoutCancel(ctx)
	results := make(chan error, len(records))
	sent := make([]kgo.Record, len(records))
	for i, r := range records {
		sent[i] = kgo.Record{Topic: l.topic(r.Topic), Partition: r.Partition, Value: r.Value}
		l.client.TryProduce(detached, &sent[i], func(_ *kgo.Record, err error) { results <- err })
	}
	for range records {
		var err error
		select {
		case err = <-results:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return fault.Unavailable.Errorf("no acknowledgement from Kafka: %w", err)
		}
	}
	for i := range records {
		records[i].Offset = sent[i].Offset
	}
	return nil
}

// Cut implements log.Log. Kafka's segments are its own affair.
func (*Log) Cut(context.Context) error { return nil }

// Trim implements log.Log, with DeleteRecords.
func (l *Log) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	var offsets kadm.Offsets
	offsets.AddOffset(l.topic(topic), partition, before, -1)
	responses, err := kadm.NewClient(l.client).DeleteRecords(ctx, offsets)
	if err := errors.Join(err, responses.Error()); err != nil {
		return fault.Unavailable.Errorf("cannot trim %s partition %d: %w", l.topic(topic), partition, err)
	}
	return nil
}

// Close implements log.Log.
func (l *Log) Close() error {
	l.client.Close()
	return nil
}
