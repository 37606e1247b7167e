// Package kafkalog is the log of a cluster: four Kafka topics named NAME-data, NAME-metadata,
// NAME-control and NAME-presence.
package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
)

// maxBatchBytes leaves room for Kafka's framing around the largest record.
const maxBatchBytes = log.MaxRecordBytes + 1<<20

// silence is how long a broker may take to connect, or to answer beyond what a request lets it wait.
// Then the connection is given up, and the request made again.
const silence = 3 * time.Second

// Log implements log.Log.
type Log struct {
	name       string
	id         string
	partitions int32
	common     []kgo.Opt
	client     *kgo.Client
	links      *links
	shared     log.SharedEnds
	leaders    leaders
	// monitoring starts to keep leaders current, at the first call that needs them.
	monitoring sync.Once
	// sizeIsDenied is set once Kafka has refused to describe its disks.
	sizeIsDenied atomic.Bool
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
	dial, err := c.dialer()
	if err != nil {
		return nil, err
	}
	l := &Log{name: name, links: newLinks(dial)}
	l.common = append(common,
		kgo.Dialer(l.links.dial),
		kgo.MetadataMinAge(longestPause),
		kgo.RetryBackoffFn(func(fails int) time.Duration { return min(time.Duration(fails+1)*longestPause/2, 2*longestPause) }),
		kgo.RequestRetries(math.MaxInt32), // so that each request's time for retries decides
		kgo.RequestTimeoutOverhead(silence),
		kgo.AlwaysRetryEOF(), // a proxy before a broker that is down accepts connections, and closes them
	)
	l.shared.Fetch = func(ctx context.Context) (log.Tips, error) { return l.fetchOffsets(ctx, latest) }
	// The producer is idempotent and waits for all in-sync replicas, both by default.
	l.client, err = l.newClient(
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0),
		kgo.ProduceRequestTimeout(time.Second), // a broker that waits longer for its replicas says so, and is asked again
		kgo.BrokerMaxWriteBytes(2*maxBatchBytes),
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

// topicNamed is the inverse of topic.
func (l *Log) topicNamed(name string) log.Topic {
	topic := log.Data
	for topic < log.Presence && l.topic(topic) != name {
		topic++
	}
	return topic
}

// ID implements log.Log. It is made of the ids that Kafka gave the topics.
func (l *Log) ID() string { return l.id }

// Partitions implements log.Log.
func (l *Log) Partitions() int32 { return l.partitions }

// Append implements log.Log.
func (l *Log) Append(ctx context.Context, records []log.Record) error {
	// Records for a lost partition would fill the buffer that the others need.
	for _, r := range records {
		if l.leaders.lost(partition{r.Topic, r.Partition}) {
			return log.NoLeader(r.Topic, r.Partition)
		}
	}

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
//
// It keeps the last record. A replica that is trimmed to its end and then killed starts without its leader epochs, and so cuts its
// log back to a high watermark that may be seconds old. If it were elected then, the offsets after that would be handed out again.
func (l *Log) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	tips, err := l.Tips(ctx)
	if err != nil {
		return err
	}
	if before > 0 && before == tips.Ends[topic][partition] {
		before--
	}
	var offsets kadm.Offsets
	offsets.AddOffset(l.topic(topic), partition, before, -1)
	responses, err := kadm.NewClient(l.client).DeleteRecords(ctx, offsets)
	if err := errors.Join(err, responses.Error()); err != nil {
		return fault.Unavailable.Errorf("cannot trim %s partition %d: %w", l.topic(topic), partition, err)
	}
	return nil
}

// Size returns the bytes that the topics take on the brokers' disks, over all replicas. It needs Describe on the cluster.
// Kafka logs each denial, so after the first it fails without asking.
func (l *Log) Size(ctx context.Context) (bytes int64, err error) {
	if l.sizeIsDenied.Load() {
		return 0, kerr.ClusterAuthorizationFailed
	}
	var partitions kadm.TopicsSet
	for topic := range log.Presence + 1 {
		for partition := range topic.Partitions(l.Partitions()) {
			partitions.Add(l.topic(topic), partition)
		}
	}
	brokers, err := kadm.NewClient(l.client).DescribeAllLogDirs(ctx, partitions)
	if isDenied(err) {
		l.sizeIsDenied.Store(true)
	}
	if err != nil {
		return 0, fmt.Errorf("asking for the size of the topics: %w", err)
	}
	for _, dirs := range brokers {
		if err := dirs.Error(); err != nil {
			return 0, fmt.Errorf("asking for the size of the topics: %w", err)
		}
		bytes += dirs.Size()
	}
	return bytes, nil
}

// Close implements log.Log.
func (l *Log) Close() error {
	l.client.Close()
	return nil
}
