package kafkalog

import (
	"context"
	"errors"
	"fmt"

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
		if offset == log.End {
			offsets[partition] = kgo.NoResetOffset().AtEnd()
		} else {
			offsets[partition] = kgo.NoResetOffset().At(offset)
		}
	}
	client, err := l.newClient(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{l.topic(topic): offsets}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxBytes(2*maxBatchBytes),
	)
	if err != nil {
		return nil, err
	}
	return &reader{topic: topic, client: client}, nil
}

func (r *reader) Next(ctx context.Context) ([]log.Record, error) {
	var records []log.Record
	for len(records) == 0 {
		if r.err != nil {
			return nil, r.err
		}
		fetches := r.client.PollFetches(ctx)
		if ctx.Err() != nil && fetches.Empty() {
			return nil, ctx.Err()
		}
		fetches.EachError(func(topic string, partition int32, err error) {
			var truncated *kgo.ErrDataLoss
			if errors.Is(err, kerr.OffsetOutOfRange) || errors.As(err, &truncated) {
				r.err = fmt.Errorf("%s partition %d: %w: %w", topic, partition, log.ErrOutOfRange, err)
			} else {
				r.err = fault.Unavailable.Errorf("cannot read %s partition %d: %w", topic, partition, err)
			}
		})
		if r.err == nil {
			fetches.EachRecord(func(k *kgo.Record) {
				records = append(records, log.Record{Topic: r.topic, Partition: k.Partition, Offset: k.Offset, Term: int64(k.LeaderEpoch), Value: k.Value})
			})
		}
	}
	return records, nil
}

func (r *reader) Close() { r.client.Close() }
