package kafkalog

import (
	"context"
	"fmt"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/weftdb/weft/internal/storage/log"
)

// The log itself is tested on real Kafka, in e2e.

func TestALeaderIsWaitedForUntilKafkaOrTimeGivesItUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l leaders
		p := partition{log.Data, 3}
		problems := func() string { return fmt.Sprint(l.problems(log.Topic.String)) }
		l.learn(p, 1, 5)
		l.note(p, false)
		require.Equal(t, "[]", problems())

		time.Sleep(giveUpAfter)
		l.learn(p, 1, 5)
		l.note(p, false)
		require.Equal(t, "[broker 1 of Kafka does not answer for partitions that it leads]", problems())
		require.False(t, l.lost(p))
		time.Sleep(time.Second)
		require.True(t, l.lost(p))
		l.note(p, true)
		require.False(t, l.lost(p))

		l.learn(p, noLeader, 6)
		l.learn(p, 1, 5) // from a broker that is cut off
		require.True(t, l.lost(p))
		require.Equal(t, "[partitions [3] of topic data have no leader]", problems())
		l.learn(p, 2, 7)
		require.False(t, l.lost(p))
		require.Equal(t, "[]", problems())
	})
}

func TestABrokerThatIsDownIsCutOffAndNotDialed(t *testing.T) { synctest.Test(t, brokerGoesDown) }

func brokerGoesDown(t *testing.T) {
	l := newLinks(func(context.Context, string, string) (net.Conn, error) {
		near, _ := net.Pipe()
		return near, nil
	})
	dial := func() (net.Conn, error) { return l.dial(t.Context(), "tcp", "a:1") }
	listedAgain := func() { l.setUp([]string{"a:1"}) }
	allSilent := func() { time.Sleep(2 * silence) }
	for _, backUp := range []func(){listedAgain, allSilent} {
		l.setUp([]string{"a:1", "b:1"})
		conn, err := dial()
		require.NoError(t, err)

		l.setUp([]string{"b:1"})
		_, err = conn.Read(make([]byte, 1))
		require.ErrorIs(t, err, io.ErrClosedPipe)
		_, err = dial()
		require.ErrorContains(t, err, "the broker at a:1 is down")

		backUp()
		_, err = dial()
		require.NoError(t, err)
	}
}

func TestAPartitionWithoutAKnownLeaderSaysWhyTheSearchFailed(t *testing.T) {
	var known leaders
	p := partition{log.Data, 3}
	known.noteSearch(kerr.TopicAuthorizationFailed)
	err := known.lacking(p, log.Topic.String)
	require.ErrorContains(t, err, "data partition 3 has no leader that is known")
	require.ErrorContains(t, err, "TOPIC_AUTHORIZATION_FAILED")
	require.False(t, isRefusal(err))

	known.noteSearch(nil)
	require.EqualError(t, known.lacking(p, log.Topic.String), "data partition 3 has no leader")
}
