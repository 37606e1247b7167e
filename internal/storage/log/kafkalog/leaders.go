package kafkalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// noLeader is what Kafka gives for the broker of a partition that has none.
	noLeader = -1
	// reportAfter is how long a leader must fail before that counts as a problem, which a passing error should not.
	reportAfter = 3 * time.Second
	// giveUpAfter is how long requests wait for a leader that fails, and that Kafka does not replace. Kafka notices a dead
	// broker in 9 s by default, and in 18 s with ZooKeeper.
	giveUpAfter = 20 * time.Second
)

// partition is one of the log's.
type partition struct {
	topic  log.Topic
	number int32
}

func (p partition) compare(other partition) int {
	return cmp.Or(cmp.Compare(p.topic, other.topic), cmp.Compare(p.number, other.number))
}

// leader is who leads a partition, as far as is known.
type leader struct {
	broker, epoch int32
	// failingSince is when it began to fail, or zero if it answered the last time.
	failingSince time.Time
}

func (l leader) failingFor(now time.Time) time.Duration {
	if l.failingSince.IsZero() {
		return 0
	}
	return now.Sub(l.failingSince)
}

// leaders is what a Log knows of its partitions' leaders. It is safe for concurrent use, and the zero value knows none.
type leaders struct {
	mu  sync.Mutex
	all map[partition]leader
	// searchErr is why the last search for them failed, or nil.
	searchErr error
}

// noteSearch records how a search for the leaders has ended.
func (l *leaders) noteSearch(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.searchErr = err
}

// lacking returns the error for a partition that has no leader that is known.
func (l *leaders) lacking(p partition, topicName func(log.Topic) string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.searchErr == nil {
		return fmt.Errorf("%s partition %d has no leader", topicName(p.topic), p.number)
	}
	// The cause is not wrapped: it may be of another topic, and the next search may succeed, so it is no refusal of this request.
	return fmt.Errorf("%s partition %d has no leader that is known; the last search for leaders failed: %s", topicName(p.topic), p.number, l.searchErr.Error())
}

// learn takes in what a broker says of a partition, unless it is older than what is known: that broker may be cut off.
func (l *leaders) learn(p partition, broker, epoch int32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.all[p]
	unchanged := broker == known.broker && epoch == known.epoch
	if found && (unchanged || epoch < known.epoch) {
		return
	}
	if l.all == nil {
		l.all = map[partition]leader{}
	}
	l.all[p] = leader{broker: broker, epoch: epoch}
}

// note records whether a partition's leader has just answered.
func (l *leaders) note(p partition, answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.all[p]
	switch {
	case !found:
		return
	case answered:
		known.failingSince = time.Time{}
	case known.failingSince.IsZero():
		known.failingSince = time.Now()
	}
	l.all[p] = known
}

// of returns a partition's leader, whose broker is noLeader if none is known.
func (l *leaders) of(p partition) leader {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.all[p]
	if !found {
		return leader{broker: noLeader}
	}
	return known
}

// lost reports whether a partition is not worth waiting for.
func (l *leaders) lost(p partition) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.all[p]
	return found && (known.broker == noLeader || known.failingFor(time.Now()) > giveUpAfter)
}

// problems names the partitions that have no leader, and the brokers that do not answer for theirs.
func (l *leaders) problems(topicName func(log.Topic) string) (problems []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	var leaderless [log.Presence + 1][]int32
	failing := map[int32]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(l.all), partition.compare) {
		known := l.all[p]
		if known.broker == noLeader {
			leaderless[p.topic] = append(leaderless[p.topic], p.number)
		} else if known.failingFor(now) > reportAfter {
			failing[known.broker] = true
		}
	}
	for topic, numbers := range leaderless {
		if len(numbers) > 0 {
			problems = append(problems, fmt.Errorf("partitions %v of topic %s have no leader", numbers, topicName(log.Topic(topic))))
		}
	}
	for _, broker := range slices.Sorted(maps.Keys(failing)) {
		problems = append(problems, fmt.Errorf("broker %d of Kafka does not answer for partitions that it leads", broker))
	}
	return problems
}
