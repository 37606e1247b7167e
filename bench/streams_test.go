package bench

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
)

// queue hands out bodies in order. It is safe for concurrent use.
type queue struct {
	bodies [][]byte
	taken  atomic.Int64
}

// rest yields each body that nobody else has taken.
func (q *queue) rest(yield func([]byte) bool) {
	for {
		i := q.taken.Add(1) - 1
		if i >= int64(len(q.bodies)) || !yield(q.bodies[i]) {
			return
		}
	}
}

// share has some connections send the bodies between them.
func share(tb testing.TB, connections int, bodies [][]byte, send func(*queue) error) {
	q := &queue{bodies: bodies}
	var group errgroup.Group
	for range connections {
		group.Go(func() error { return send(q) })
	}
	require.NoError(tb, group.Wait())
}

// sendByTelnet returns once the puts are durable, which the answer to a later command shows.
func sendByTelnet(address, token string, q *queue) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := fmt.Fprintln(conn, "auth", token); err != nil {
		return err
	}
	for body := range q.rest {
		if _, err := conn.Write(body); err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintln(conn, "help"); err != nil {
		return err
	}
	replies := bufio.NewReader(conn)
	for _, want := range []string{"AUTH_SUCCESS", "available commands"} {
		if reply, _ := replies.ReadString('\n'); !strings.HasPrefix(reply, want) {
			return fmt.Errorf("telnet answers %q, not %q", reply, want)
		}
	}
	return nil
}

// sendByWebSocket sends each body as a message, and waits for its acknowledgement.
func sendByWebSocket(ctx context.Context, address, token string, q *queue) error {
	conn, _, err := websocket.Dial(ctx, address+"/api/v0/streamupdate", nil) //nolint:bodyclose // Dial takes the body over
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	send := func(message []byte) error {
		if err := conn.Write(ctx, websocket.MessageText, message); err != nil {
			return err
		}
		_, reply, err := conn.Read(ctx)
		if err == nil && !strings.HasPrefix(string(reply), "OK ") {
			return fmt.Errorf("the socket answers %q", reply)
		}
		return err
	}
	if err := send([]byte("TOKEN " + token)); err != nil {
		return err
	}
	for body := range q.rest {
		if err := send(body); err != nil {
			return err
		}
	}
	return nil
}

// ingestByTelnet is a row of BenchmarkIngest.
func ingestByTelnet(b *testing.B, load *workload) {
	bodies := load.bodies(telnetPuts)
	address := fmt.Sprint("127.0.0.1:", cluster.FreePorts(1))
	var ours runs
	ours.onWeft(b, startStandalone(b, "--opentsdb", address), load, false, func(w *weft) {
		share(b, connections, bodies, func(q *queue) error { return sendByTelnet(address, w.user.Token, q) })
	})
	ours.say("Weft")
}

// ingestByWebSocket is a row of BenchmarkIngest.
func ingestByWebSocket(b *testing.B, load *workload) {
	bodies := load.batches(5000, warpLines, byWarp10.finish)
	var ours runs
	ours.onWeft(b, startStandalone(b), load, false, func(w *weft) {
		share(b, connections, bodies, func(q *queue) error { return sendByWebSocket(b.Context(), w.in.URL, w.user.Token, q) })
	})
	ours.say("Weft")
}
