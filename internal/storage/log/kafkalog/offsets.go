package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// What ListOffsets takes for a timestamp.
const (
	latest   = -1
	earliest = -2
)

// Starts implements log.Log.
func (l *Log) Starts(ctx context.Context) (log.Offsets, error) {
	starts, err := l.fetchOffsets(ctx, earliest)
	return starts.Ends, err
}

// fetchOffsets asks for the high watermarks or the start offsets. A new leader answers with a retriable
// error until its watermark has caught up (KIP-207), so they go back only if records were lost.
func (l *Log) fetchOffsets(ctx context.Context, which int64) (log.Tips, error) {
	return retry(ctx, func() (log.Tips, error) { return l.listOffsets(ctx, which) })
}

// retry asks for offsets until ctx ends, or the answer is anything but an error that Kafka calls retriable.
func retry[T any](ctx context.Context, ask func() (T, error)) (T, error) {
	var answer T
	err := wait.Retry(ctx, kerr.IsRetriable, func() (err error) {
		answer, err = ask()
		return err
	})
	if err != nil {
		var none T
		return none, fault.Unavailable.Errorf("no offsets from Kafka: %w", err)
	}
	return answer, nil
}

func (l *Log) listOffsets(ctx context.Context, which int64) (log.Tips, error) {
	var tips log.Tips
	request := kmsg.NewPtrListOffsetsRequest()
	byName := map[string]log.Topic{}
	for topic := range log.Presence {
		t := kmsg.NewListOffsetsRequestTopic()
		t.Topic = l.topic(topic)
		for partition := range topic.Partitions(l.partitions) {
			p := kmsg.NewListOffsetsRequestTopicPartition()
			p.Partition = partition
			p.Timestamp = which
			t.Partitions = append(t.Partitions, p)
		}
		request.Topics = append(request.Topics, t)
		byName[t.Topic] = topic
		tips.Ends[topic] = slices.Repeat([]int64{-1}, len(t.Partitions))
		tips.Terms[topic] = make([]int64, len(t.Partitions))
	}
	response, err := request.RequestWith(ctx, l.client)
	if err != nil {
		return tips, err
	}
	for _, t := range response.Topics {
		topic := byName[t.Topic]
		for _, p := range t.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return tips, fmt.Errorf("%s partition %d: %w", t.Topic, p.Partition, err)
			}
			tips.Ends[topic][p.Partition] = p.Offset
			tips.Terms[topic][p.Partition] = int64(p.LeaderEpoch)
		}
	}
	if slices.Contains(slices.Concat(tips.Ends[:]...), -1) {
		return tips, errors.New("a partition is missing from the answer")
	}
	return tips, nil
}

// TermEnd implements log.Log, with OffsetForLeaderEpoch, by which Kafka's own replicas find where they have diverged (KIP-101).
func (l *Log) TermEnd(ctx context.Context, topic log.Topic, partition int32, term int64) (int64, error) {
	name := l.topic(topic)
	var request kadm.OffsetForLeaderEpochRequest
	request.Add(name, partition, int32(term))
	return retry(ctx, func() (int64, error) {
		response, err := kadm.NewClient(l.client).OffsetForLeaderEpoch(ctx, request)
		if err != nil {
			return 0, err
		}
		answer, answered := response[name][partition]
		switch {
		case answer.Err != nil:
			return 0, fmt.Errorf("%s partition %d: %w", name, partition, answer.Err)
		case !answered || answer.EndOffset < 0: // from a broker that has yet to hear that it leads no more
			return 0, fmt.Errorf("the leader of %s partition %d does not know epoch %d", name, partition, term)
		}
		return answer.EndOffset, nil
	})
}
