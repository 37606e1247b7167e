package plasma

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
)

func ruleOf(t *testing.T, command string) *rule {
	selector, err := gts.ParseSelector(command[1:])
	require.NoError(t, err)
	compiled, err := match.Compile(selector)
	require.NoError(t, err)
	return &rule{caller: &auth.Caller{Grant: auth.Grant{App: "app"}}, subscribe: command[0] == '+', selector: compiled}
}

func TestTheLastRuleThatMatchesDecides(t *testing.T) {
	series := gts.Series{App: "app", Class: "cpu", Labels: gts.FromFlat([]string{"host", "a"})}
	series.Attributes = gts.FromFlat([]string{"rack", "7"})
	for commands, want := range map[string]bool{
		"+cpu{}":                      true,
		"+~c.*{rack~[0-9]}":           true,
		"+cpu{host=b}":                false,
		"+cpu{rack=}":                 false,
		"+cpu{} -cpu{host=a}":         false,
		"+cpu{} -cpu{host=a} +~.*{}":  true,
		"+~.*{} +cpu{} -cpu{}":        true,
		"+~.*{} +cpu{} -cpu{} -cpu{}": false,
		"-cpu{host=a} +cpu{}":         true,
	} {
		var all rules
		for command := range strings.FieldsSeq(commands) {
			all = all.with(ruleOf(t, command))
		}
		by, err := all.following(&series)
		require.NoError(t, err)
		require.Equal(t, want, by != nil, commands)

		foreign := series
		foreign.App = "other"
		by, err = all.following(&foreign)
		require.NoError(t, err)
		require.Nil(t, by, commands)
	}
}

// newTestHub returns a hub whose feeds publish nothing by themselves, and fail with what failures gives.
func newTestHub(failures <-chan error) *hub {
	gauge := prometheus.NewGauge(prometheus.GaugeOpts{Name: "subscribers"})
	counter := prometheus.NewCounter(prometheus.CounterOpts{Name: "cut_off"})
	follow := func(ctx context.Context, _ log.Offsets, _ *feed) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-failures:
			return err
		}
	}
	return &hub{follow: follow, backlog: 10, logger: slog.New(slog.DiscardHandler), subscribers: gauge, cutOff: counter}
}

func TestOnlyTheSubscriberThatFallsBehindIsCutOff(t *testing.T) {
	h := newTestHub(nil)
	slow := h.join(log.Offsets{})
	defer h.leave(slow)
	quick := h.join(log.Offsets{})
	defer h.leave(quick)
	for offset := range int64(3) {
		slow.feed.publish(&event{offset: offset, bytes: 6})
		e, err := quick.inbox.take()
		require.NoError(t, err)
		require.Equal(t, offset, e.offset)
	}
	_, err := slow.inbox.take()
	require.ErrorIs(t, err, fault.TooSlow)
}

func TestAFeedThatHasFailedOrEmptiedIsReplaced(t *testing.T) {
	failures := make(chan error)
	h := newTestHub(failures)
	first := h.join(log.Offsets{})
	failures <- io.EOF
	<-first.inbox.wake
	_, err := first.inbox.take()
	require.ErrorIs(t, err, fault.Unavailable)

	second := h.join(log.Offsets{})
	require.NotSame(t, first.feed, second.feed)
	h.leave(first)
	third := h.join(log.Offsets{})
	require.Same(t, second.feed, third.feed)
	h.leave(second)
	h.leave(third)

	fourth := h.join(log.Offsets{})
	defer h.leave(fourth)
	require.NotSame(t, third.feed, fourth.feed)
}
