package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
)

// Socket is a client's WebSocket, which closes with the test. Its methods fail the test on an error.
type Socket struct {
	*websocket.Conn
	tb  testing.TB
	ctx context.Context
}

// Dial opens streamupdate or plasma on a server.
func Dial(tb testing.TB, address, endpoint string) *Socket {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	tb.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, address+"/api/v0/"+endpoint, nil) //nolint:bodyclose // Dial takes the body over
	require.NoError(tb, err)
	conn.SetReadLimit(api.MaxFrameBytes)
	tb.Cleanup(func() { _ = conn.CloseNow() })
	return &Socket{conn, tb, ctx}
}

// Say sends messages.
func (s *Socket) Say(messages ...string) {
	s.tb.Helper()
	for _, message := range messages {
		require.NoError(s.tb, s.Write(s.ctx, websocket.MessageText, []byte(message)))
	}
}

// Next returns the next message.
func (s *Socket) Next() string {
	s.tb.Helper()
	_, message, err := s.Read(s.ctx)
	require.NoError(s.tb, err)
	return string(message)
}

// Ask sends a message, and returns the next.
func (s *Socket) Ask(message string) string {
	s.tb.Helper()
	s.Say(message)
	return s.Next()
}

// Closed requires the socket to close with that code, and a reason that holds phrase. It returns the messages before.
func (s *Socket) Closed(code websocket.StatusCode, phrase string) (messages []string) {
	s.tb.Helper()
	for {
		_, message, err := s.Read(s.ctx)
		if err != nil {
			require.Equal(s.tb, code, websocket.CloseStatus(err), "%v", err)
			require.ErrorContains(s.tb, err, phrase)
			return messages
		}
		messages = append(messages, string(message))
	}
}

// StreamUpdates checks /api/v0/streamupdate on the first and the last server that take writes: in a cluster, an Egress and an Ingress.
func StreamUpdates(t *testing.T, d *Target) {
	for i, address := range slices.Compact([]string{d.Writers[0], d.Writers[len(d.Writers)-1]}) {
		app := fmt.Sprint("stream", i)
		u, s := d.User(t, app), Dial(t, address, "streamupdate")
		require.Equal(t, "OK 0 ONERROR", s.Ask("ONERROR MESSAGE"))
		require.Contains(t, s.Ask("1// a{} 1"), "ERROR Missing token.")
		require.Equal(t, "OK 1 TOKEN", s.Ask("TOKEN "+u.Token))
		require.Regexp(t, `^OK 2 UPDATE 2 \d+$`, s.Ask("1// a{}{k=v} 1\n=2// 'é'"))
		require.Equal(t, "2// a{.app="+app+"} '%C3%A9'\n=1// 1\n", u.Fetch("a{}"))

		require.Regexp(t, `^ERROR .*Parse error.* on line 3$`, s.Ask("1// refused{} 1\n\n2// refused{} oops"))
		require.Contains(t, s.Ask("=3// 3"), "needs a series")
		require.Contains(t, s.Ask("NOOP\n1// refused{} 1"), "ERROR NOOP must be alone")
		require.Contains(t, s.Ask("1// refused{} 1\nUPDATE "+u.Token+"\n2// refused{} oops"), "on line 3")
		require.Contains(t, s.Ask("1// refused{} 1\nUPDATE "+d.Token(t, app, "read")+"\n2// refused{} 2"), "lacks the write scope")
		require.Contains(t, s.Ask("1// refused{} 1"), "ERROR Missing token.", "a bad token does not leave the one before")
		require.Empty(t, u.Find("refused{}"))

		u.Erase(contract.ErasureRequest{Selector: "blocked{}", Block: true})
		device := d.Token(t, app, "write", "device", "7")
		require.Equal(t, "OK 3 DELTAON", s.Ask("DELTAON"))
		require.Contains(t, s.Ask("UPDATE "+u.Token+"\n3// a{}{j=w} 3\nUPDATE "+device+"\n1// b{} 1\n1// blocked{} 1"), "OK 4 UPDATE 3 ")
		require.Equal(t, "a{.app="+app+"}{j=w,k=v}\n", u.Find("a{}", "showattr", "true"))
		require.Equal(t, "b{.app="+app+",device=7}\n", u.Find("~b.*{}"))

		for n := range 20 { // without waiting
			s.Say(fmt.Sprint("1// b{} ", n))
		}
		for n := range 20 {
			require.Contains(t, s.Next(), fmt.Sprint("OK ", 5+n, " UPDATE 1 "))
		}
		require.Contains(t, u.Fetch("b{}"), "} 19\n")
		u.must(u.Call("POST", "tokens/revoke", fmt.Sprintf(`{"token":%q}`, device)))
		s.Say("ONERROR CLOSE", "CLEARTOKEN", "TOKEN "+u.Token, "NOOP", "UPDATE "+device+"\n2// b{} 2")
		require.Equal(t, []string{"OK 25 ONERROR", "OK 26 CLEARTOKEN", "OK 27 TOKEN", "OK 28 NOOP"}, s.Closed(websocket.StatusPolicyViolation, "Token revoked."))

		s = Dial(t, address, "streamupdate")
		s.Say(strings.Repeat("#", api.MaxFrameBytes+1))
		s.Closed(websocket.StatusMessageTooBig, "")
	}
}
