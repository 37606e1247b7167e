package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
)

// reader has a client of its own, so that one that stops reading holds no other back.
type reader struct {
	topic  log.Topic
	client *kgo.Client
	err    error
}

// Read implements log.Log.
func (l *Log) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	offsets := make(map[int32]kgo.Offset, len(from))
	for partition, offset := range from {
		switch offset {
		case log.End:
			offsets[partition] = kgo.NoResetOffset().AtEnd()
		case log.Oldest:
			offsets[partition] = kgo.NoResetOffset().AtStart()
		default:
			offsets[partition] = kgo.NoResetOffset().At(offset)
		}
	}
	client, err := l.newClient(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{l.topic(topic): offsets}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxWait(time.Second),
		kgo.FetchMaxBytes(2*maxBatchBytes),
	)
	if err != nil {
		return nil, err
	}
	return &reader{topic: topic, client: client}, nil
}

// Next fails for good once a fetch has: the client would go on from an offset of its own choice.
func (r *reader) Next(ctx context.Context) ([]log.Record, error) {
	for r.err == nil {
		fetches := r.client.PollFetches(ctx)
		if ctx.Err() != nil && fetches.Empty() {
			return nil, ctx.Err()
		}
		fetches.EachError(func(topic string, partition int32, err error) { r.err = fetchError(topic, partition, err) })
		if r.err == nil && fetches.NumRecords() > 0 {
			return r.recordsOf(fetches), nil
		}
	}
	return nil, r.err
}

func (r *reader) recordsOf(fetches kgo.Fetches) []log.Record {
	records := make([]log.Record, 0, fetches.NumRecords())
	fetches.EachRecord(func(k *kgo.Record) {
		record := log.Record{Topic: r.topic, Partition: k.Partition, Offset: k.Offset, Term: int64(k.LeaderEpoch), Value: k.Value}
		records = append(records, record)
	})
	return records
}

func fetchError(topic string, partition int32, err error) error {
	var truncated *kgo.ErrDataLoss
	if errors.Is(err, kerr.OffsetOutOfRange) || errors.As(err, &truncated) {
		return fmt.Errorf("%s partition %d: %w: %w", topic, partition, log.ErrOutOfRange, err)
	}
	return fault.Unavailable.Errorf("cannot read %s partition %d: %w", topic, partition, err)
}

func (r *reader) Close() { r.client.Close() }
