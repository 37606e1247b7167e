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
)

// UpdatePatiently is Update, but sends the lines again while the server is busy, or after it has dropped the connection.
func (c *Client) UpdatePatiently(ctx context.Context, lines []byte) error {
	var backoff wait.Backoff
	reached := false
	for began := time.Now(); ; reached = true {
		err := c.Update(ctx, bytes.NewReader(lines))
		again := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || (reached && errors.Is(err, syscall.ECONNREFUSED))
		if refusal := new(Error); errors.As(err, &refusal) {
			again = refusal.Status == http.StatusServiceUnavailable || refusal.Status == http.StatusBadGateway || refusal.Status == http.StatusGatewayTimeout ||
				(refusal.Status == http.StatusTooManyRequests && !strings.Contains(refusal.Text, "Monthly Active Data Streams")) // waiting frees no series
		}
		if !again || time.Since(began) > outagePatience || !backoff.Sleep(ctx) {
			return err
		}
	}
}
