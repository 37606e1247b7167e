package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// outagePatience is how long a call that waits for the server goes on asking one that is busy or does not answer.
const outagePatience = 5 * time.Minute

// UpdatePatiently is Update, but sends the lines again while the server is busy, or after it has dropped the connection.
func (c *Client) UpdatePatiently(ctx context.Context, lines []byte) error {
	return retry(ctx, isOutage, func() error { return c.Update(ctx, bytes.NewReader(lines)) })
}

// PutLines writes OpenTSDB's lines, and returns once the good ones are durable. It waits for a server that is busy.
func (c *Client) PutLines(ctx context.Context, lines []byte) (LinesReply, error) {
	var reply LinesReply
	err := retry(ctx, isBusy, func() error {
		return c.decode(ctx, http.MethodPost, opentsdb.LinesPath, "text/plain", bytes.NewReader(lines), &reply)
	})
	return reply, err
}

// retry calls attempt until it succeeds, fails with an error that is not transient, or has been at it for outagePatience.
// It returns the last attempt's error, also if ctx ends. transient is told whether the attempt was the first.
func retry(ctx context.Context, transient func(err error, first bool) bool, attempt func() error) error {
	var backoff wait.Backoff
	began := time.Now()
	for first := true; ; first = false {
		err := attempt()
		if err == nil || !transient(err, first) || time.Since(began) > outagePatience {
			return err
		}
		if !backoff.Sleep(ctx) {
			return err
		}
	}
}

// isBusy reports whether the server itself has asked for the request to be sent later.
func isBusy(err error, _ bool) bool {
	status := statusOf(err)
	return status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
}

// isOutage reports whether the server, or a proxy before it, is busy or restarting.
// A first attempt that nothing answers is more likely to have the wrong address.
func isOutage(err error, first bool) bool {
	var refusal *Error
	if !errors.As(err, &refusal) {
		dropped := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
		return dropped || (!first && errors.Is(err, syscall.ECONNREFUSED))
	}
	switch refusal.Status {
	case http.StatusServiceUnavailable, http.StatusBadGateway, http.StatusGatewayTimeout:
		return true
	case http.StatusTooManyRequests:
		return !strings.Contains(refusal.Text, "Monthly Active Data Streams") // waiting frees no series
	default:
		return false
	}
}
