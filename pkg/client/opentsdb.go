package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// PutLines writes OpenTSDB's lines, and returns once the good ones are durable. It waits for a server that is busy.
func (c *Client) PutLines(ctx context.Context, lines []byte) (outcome opentsdb.LinesReply, err error) {
	var backoff wait.Backoff
	for began := time.Now(); ; {
		body, err := c.Do(ctx, http.MethodPost, opentsdb.LinesPath, "text/plain", bytes.NewReader(lines))
		if err == nil {
			defer body.Close()
			err = json.NewDecoder(body).Decode(&outcome)
			return outcome, err
		}
		refusal := new(Error)
		busy := errors.As(err, &refusal) && (refusal.Status == http.StatusServiceUnavailable || refusal.Status == http.StatusTooManyRequests)
		if !busy || time.Since(began) > outagePatience || !backoff.Sleep(ctx) {
			return outcome, err
		}
	}
}
