package kafkalog

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// findInterval is how often the leaders are looked up, and so how late the connections to a dead broker are cut.
	findInterval = 500 * time.Millisecond
	// probeInterval is how often they are asked whether or not requests come.
	probeInterval = time.Second
)

// Problems names the partitions that have no leader, and the brokers that do not answer for theirs.
func (l *Log) Problems() []error { return l.leaders.problems(l.topic) }

// keepFindingLeaders runs until the log is closed. It does not wait for an answer, since it may have asked a frozen broker.
func (l *Log) keepFindingLeaders() {
	ctx := l.client.Context()
	for wait.Sleep(ctx, findInterval) {
		go l.findLeaders(ctx) // without an answer the leaders stay, and are seen to fail
	}
}

// keepProbingLeaders runs until the log is closed. It alone asks the leaders that requests have given up on.
func (l *Log) keepProbingLeaders() {
	ctx := l.client.Context()
	for wait.Sleep(ctx, probeInterval) {
		tips := l.unknownTips()
		_, _ = l.askLeaders(ctx, l.everyPartition(), latest, &tips) // which notes those that fail
	}
}

// findLeaders brings the leaders up to date. If that fails, the requests that then lack a leader say why.
func (l *Log) findLeaders(ctx context.Context) { l.leaders.noteSearch(l.askMetadata(ctx)) }

// askMetadata asks one broker who leads the partitions, and which brokers are up.
func (l *Log) askMetadata(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	for topic := range log.Presence + 1 {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: new(l.topic(topic))})
	}
	response, err := request.RequestWith(ctx, l.client)
	if err != nil {
		return err
	}

	var up []string
	for _, b := range response.Brokers {
		up = append(up, net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))))
	}
	l.links.setUp(up)
	for _, t := range response.Topics {
		err = errors.Join(err, l.learnLeaders(t))
	}
	return err
}

func (l *Log) learnLeaders(t kmsg.MetadataResponseTopic) error {
	if t.Topic == nil {
		return errors.New("a broker's answer names no topic")
	}
	topic := l.topicNamed(*t.Topic)
	if err := kerr.ErrorForCode(t.ErrorCode); err != nil {
		return fmt.Errorf("topic %s: %w", *t.Topic, err)
	}
	for _, p := range t.Partitions {
		l.leaders.learn(partition{topic, p.Partition}, p.Leader, p.LeaderEpoch)
	}
	return nil
}
