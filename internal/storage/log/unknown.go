package log

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

// Unknown is, in Tips, the end of a partition that has no leader, or none that answers. It lies past every offset, so
// nothing counts as having caught up to it. Its term is NoTerm, which lies below every term.
const (
	Unknown = math.MaxInt64 - 1
	NoTerm  = math.MinInt64
)

// leaderWait is about how long EndsOf waits for a partition to get a leader.
const leaderWait = 10 * time.Second

// NoLeader returns the error of a request that needs a partition whose end is Unknown.
func NoLeader(topic Topic, partition int32) error {
	return fault.Unavailable.Errorf("%s partition %d has no leader in Kafka", topic, partition)
}

// Require fails unless the offsets of some topics are all known.
func (o Offsets) Require(topics ...Topic) error {
	for _, topic := range topics {
		if partition := slices.Index(o[topic], Unknown); partition >= 0 {
			return NoLeader(topic, int32(partition))
		}
	}
	return nil
}

// EndsOf is Log.Ends for a caller that needs only some topics. The ends of the others may be Unknown.
func EndsOf(ctx context.Context, l Log, topics ...Topic) (Offsets, error) {
	tips, err := TipsOf(ctx, l, topics...)
	return tips.Ends, err
}

// TipsOf is EndsOf with the terms.
func TipsOf(ctx context.Context, l Log, topics ...Topic) (Tips, error) {
	const longestPause = 200 * time.Millisecond
	var tips Tips
	var answered bool // so the error is that of a partition without a leader
	var waited time.Duration
	mayPass := func(error) bool {
		patient := waited < leaderWait
		waited += longestPause
		return answered && patient
	}
	backoff := wait.Backoff{Longest: longestPause}
	err := backoff.Retry(ctx, mayPass, func() (err error) {
		tips, err = l.Tips(ctx)
		answered = err == nil
		if err != nil {
			return err
		}
		return tips.Ends.Require(topics...)
	})
	if err != nil {
		return Tips{}, err
	}
	return tips, nil
}
