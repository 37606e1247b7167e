package server_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/dev/suite"
)

func TestSocketsEndWhenTheServerDrains(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t)
	u := local.User(t, "app")
	subscriber, writer := u.Subscribe(local.URL(), "none{}"), suite.Dial(t, local.URL(), "streamupdate")
	writer.Ask("TOKEN " + u.Token)
	for i := range 200 {
		writer.Say(fmt.Sprintf("%d// a{} 1", i))
	}
	writer.Next()
	stopped := make(chan error)
	go func() { stopped <- local.Stop() }()
	acknowledged := 1 + len(writer.Closed(websocket.StatusGoingAway, "stopping"))
	subscriber.Closed(websocket.StatusGoingAway, "stopping")
	require.NoError(t, <-stopped)
	require.NoError(t, local.Start())
	require.Equal(t, acknowledged, strings.Count(u.Fetch("a{}"), "\n"))
	require.NotContains(t, local.Logs(), "level=WARN")
}

func TestASlowSubscriberIsCutOff(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t, append(suite.LazyStore(), "--plasma-backlog=1MiB", "--client-timeout=5m")...)
	u := local.User(t, "app")
	slow, quick := u.Subscribe(local.URL(), "a{}"), u.Subscribe(local.URL(), "a{}")
	value := make([]byte, 60_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	text := " b64:" + base64.RawURLEncoding.EncodeToString(value) + "\n"
	line := func(i int) string { return fmt.Sprint(i, "// a{.app=app}", text) }
	for i := 0; i%10 != 0 || suite.Metric(t, local.Servers, "weft_plasma_slow_subscribers_total") == 0; i++ {
		require.Less(t, i, 1000)
		u.Write(line(i))
		require.Equal(t, line(i), quick.Next())
	}
	for i, message := range slow.Closed(websocket.StatusPolicyViolation, "Too slow") {
		require.Equal(t, line(i), message)
	}
	require.Empty(t, quick.Do())
}

func TestSubscriptionsEndWithTheirToken(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t)
	grant, err := auth.NewGrant("app", []auth.Scope{auth.Read}, nil, time.Second)
	require.NoError(t, err)
	s := suite.Dial(t, local.URL(), "plasma")
	require.Equal(t, "KO Invalid token.", s.Ask("SUBSCRIBE "+grant.Token(local.Ring)+" a{}"))
	require.True(t, grant.Expired() || time.Until(grant.Expires) < time.Millisecond)
	require.Empty(t, s.Do())
	require.Zero(t, suite.Metric(t, local.Servers, "weft_plasma_subscribers"))
}

func TestSampledSubscription(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t)
	u := local.User(t, "app")
	s := u.Subscribe(local.URL(), "a{}", "SAMPLE 0.5")
	u.Write("0// a{} 1" + strings.Repeat("\n=1// 1", 1999))
	require.InDelta(t, 1000, strings.Count(s.Next(), "\n"), 250) // eleven standard deviations
}

func TestSocketsNeedAToken(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t, "--client-timeout=1s")
	_, err := suite.Get(t.Context(), local.URL(), "/api/v0/plasma")
	suite.Refused(t, err, http.StatusBadRequest, "is a WebSocket")
	suite.Dial(t, local.URL(), "plasma").Closed(websocket.StatusPolicyViolation, "No valid token")
}
