package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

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

// longestPause is about the longest between two attempts.
const longestPause = 200 * time.Millisecond

// Ends implements log.Log.
func (l *Log) Ends(ctx context.Context) (log.Offsets, error) {
	return log.EndsOf(ctx, l, log.Data, log.Metadata, log.Control)
}

// Tips implements log.Log. The result is shared and must not be changed.
func (l *Log) Tips(ctx context.Context) (log.Tips, error) {
	tips, err := l.shared.Tips(ctx)
	if err == nil {
		return tips, nil
	}
	for _, problem := range l.Problems() {
		err = fmt.Errorf("%w; %w", err, problem)
	}
	return log.Tips{}, err
}

// Starts implements log.Log.
func (l *Log) Starts(ctx context.Context) (log.Offsets, error) {
	starts, err := l.fetchOffsets(ctx, earliest)
	if err != nil {
		return log.Offsets{}, err
	}
	return starts.Ends, starts.Ends.Require(log.Data, log.Metadata, log.Control)
}

// everyPartition returns those that have offsets.
func (l *Log) everyPartition() (all []partition) {
	for topic := range log.Presence {
		for number := range topic.Partitions(l.partitions) {
			all = append(all, partition{topic, number})
		}
	}
	return all
}

func (l *Log) unknownTips() (tips log.Tips) {
	for topic := range log.Presence {
		count := int(topic.Partitions(l.partitions))
		tips.Ends[topic] = slices.Repeat([]int64{log.Unknown}, count)
		tips.Terms[topic] = slices.Repeat([]int64{log.NoTerm}, count)
	}
	return tips
}

// fetchOffsets asks for the high watermarks or the start offsets. It waits for a leader that fails to be replaced, and leaves
// a partition that is lost as log.Unknown. A new leader answers with a retriable error until its watermark has caught
// up (KIP-207), so they go back only if records were lost.
func (l *Log) fetchOffsets(ctx context.Context, which int64) (log.Tips, error) {
	tips := l.unknownTips()
	missing := l.everyPartition()
	err := l.retry(ctx, func() (err error) {
		missing, err = l.askLeaders(ctx, slices.DeleteFunc(missing, l.leaders.lost), which, &tips)
		return err
	})
	return tips, err
}

// retry asks leaders until they answer, Kafka refuses for good, ctx ends or the log is closed.
func (l *Log) retry(ctx context.Context, ask func() error) error {
	l.monitoring.Do(func() {
		l.findLeaders(ctx)
		go l.keepFindingLeaders()
		go l.keepProbingLeaders()
	})
	mayPass := func(err error) bool { return !isRefusal(err) && l.client.Context().Err() == nil }
	backoff := wait.Backoff{Longest: longestPause}
	if err := backoff.Retry(ctx, mayPass, ask); err != nil {
		return fault.Unavailable.Errorf("no offsets from Kafka: %w", err)
	}
	return nil
}

// isRefusal reports whether Kafka has answered with an error that another attempt would get too, such as a missing permission.
func isRefusal(err error) bool {
	answer, answered := errors.AsType[*kerr.Error](err)
	return answered && !answer.Retriable
}

// askLeaders asks the leaders of some partitions once, all at a time, and puts their answers in tips.
// It returns the partitions that got none, with the reason for one of them.
func (l *Log) askLeaders(ctx context.Context, partitions []partition, which int64, tips *log.Tips) (missing []partition, err error) {
	requests := map[int32]*kmsg.ListOffsetsRequest{}
	for _, p := range partitions {
		leader := l.leaders.of(p)
		if leader.broker == noLeader {
			continue
		}
		if requests[leader.broker] == nil {
			requests[leader.broker] = newListOffsetsRequest()
		}
		addPartition(requests[leader.broker], l.topic(p.topic), p.number, leader.epoch, which)
	}

	var asking sync.WaitGroup
	failures := make(chan error, len(requests))
	for broker, request := range requests {
		asking.Go(func() { failures <- l.listOffsets(ctx, broker, request, tips) })
	}
	asking.Wait()
	close(failures)
	for failure := range failures {
		if err == nil || isRefusal(failure) {
			err = failure
		}
	}

	for _, p := range partitions {
		answered := tips.Ends[p.topic][p.number] != log.Unknown
		if !answered {
			missing = append(missing, p)
		}
		if ctx.Err() == nil {
			l.leaders.note(p, answered)
		}
	}
	if err == nil && len(missing) > 0 {
		err = l.leaders.lacking(missing[0], l.topic)
	}
	return missing, err
}

// newListOffsetsRequest returns one that may not wait. The client would stay on a silent connection for that much longer,
// whatever the request's context, and only a lookup in tiered storage takes any time.
func newListOffsetsRequest() *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	request.TimeoutMillis = 0
	return request
}

// addPartition adds a partition to a request, whose topics come one after another. A broker that knows another epoch refuses it.
func addPartition(request *kmsg.ListOffsetsRequest, topic string, number, epoch int32, which int64) {
	if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != topic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic})
	}
	p := kmsg.NewListOffsetsRequestTopicPartition()
	p.Partition = number
	p.CurrentLeaderEpoch = epoch
	p.Timestamp = which
	last := &request.Topics[len(request.Topics)-1]
	last.Partitions = append(last.Partitions, p)
}

// listOffsets puts a broker's answers in tips. It writes only the partitions of the request.
func (l *Log) listOffsets(ctx context.Context, broker int32, request *kmsg.ListOffsetsRequest, tips *log.Tips) (failure error) {
	response, err := l.ask(ctx, broker, request)
	if err != nil {
		return err
	}
	for _, t := range response.(*kmsg.ListOffsetsResponse).Topics {
		topic := l.topicNamed(t.Topic)
		for _, p := range t.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				failure = fmt.Errorf("%s partition %d: %w", t.Topic, p.Partition, err)
			} else if p.Offset >= 0 {
				tips.Ends[topic][p.Partition] = p.Offset
				tips.Terms[topic][p.Partition] = int64(p.LeaderEpoch)
			}
		}
	}
	return failure
}

// ask sends a request to one broker, once.
func (l *Log) ask(ctx context.Context, broker int32, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	response, err := l.client.Broker(int(broker)).Request(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("broker %d: %w", broker, err)
	}
	return response, nil
}

// TermEnd implements log.Log, with OffsetForLeaderEpoch, by which Kafka's own replicas find where they have diverged (KIP-101).
func (l *Log) TermEnd(ctx context.Context, topic log.Topic, number int32, term int64) (end int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	err = l.retry(ctx, func() (err error) {
		end, err = l.askTermEnd(ctx, partition{topic, number}, int32(term))
		return err
	})
	return end, err
}

func (l *Log) askTermEnd(ctx context.Context, p partition, epoch int32) (int64, error) {
	name := l.topic(p.topic)
	leader := l.leaders.of(p)
	if leader.broker == noLeader {
		return 0, l.leaders.lacking(p, l.topic)
	}
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1 // a consumer's, which needs no permission on the cluster
	asked := kmsg.OffsetForLeaderEpochRequestTopicPartition{Partition: p.number, CurrentLeaderEpoch: leader.epoch, LeaderEpoch: epoch}
	request.Topics = []kmsg.OffsetForLeaderEpochRequestTopic{{Topic: name, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{asked}}}
	response, err := l.ask(ctx, leader.broker, request)
	if err != nil {
		return 0, err
	}
	for _, t := range response.(*kmsg.OffsetForLeaderEpochResponse).Topics {
		for _, answer := range t.Partitions {
			if err := kerr.ErrorForCode(answer.ErrorCode); err != nil {
				return 0, fmt.Errorf("%s partition %d: %w", name, p.number, err)
			}
			if answer.EndOffset >= 0 {
				return answer.EndOffset, nil
			}
		}
	}
	// From a broker that has yet to hear that it leads no more.
	return 0, fmt.Errorf("the leader of %s partition %d does not know epoch %d", name, p.number, epoch)
}
