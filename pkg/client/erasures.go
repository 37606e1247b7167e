package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/weftdb/weft/pkg/erasure"
	"github.com/weftdb/weft/pkg/receipt"
	"github.com/weftdb/weft/pkg/wait"
)

// outagePatience is how long AwaitPurged goes on asking a server that does not answer.
const outagePatience = 5 * time.Minute

// Preview says what an erasure would match.
func (c *Client) Preview(ctx context.Context, request erasure.Request) (p erasure.Preview, err error) {
	request.DryRun = true
	err = c.JSON(ctx, "erasures", request, &p)
	return p, err
}

// Erase returns the receipt once the data is hidden.
func (c *Client) Erase(ctx context.Context, request erasure.Request) (r receipt.Receipt, err error) {
	err = c.JSON(ctx, "erasures", request, &r)
	return r, err
}

// AwaitPurged asks after an erasure until it is purged, and gives reached, which may be nil, each state that it sees.
// It returns the latest receipt even with an error.
func (c *Client) AwaitPurged(ctx context.Context, r receipt.Receipt, reached func(receipt.Receipt)) (receipt.Receipt, error) {
	var shown receipt.State
	for answered, pause := time.Now(), 10*time.Millisecond; ; pause = min(pause*5/4, time.Second) {
		if r.State != shown && reached != nil {
			reached(r)
		}
		if shown = r.State; r.State == receipt.Purged {
			return r, nil
		} else if !wait.Sleep(ctx, pause) {
			return r, ctx.Err()
		}
		var latest receipt.Receipt
		err := c.JSON(ctx, "erasures/"+r.ID, nil, &latest)
		if refusal := new(Error); err == nil {
			r, answered = latest, time.Now()
		} else if (errors.As(err, &refusal) && refusal.Status < http.StatusInternalServerError) || time.Since(answered) > outagePatience {
			return r, err
		}
	}
}

// Chain returns every entry of the app's chain, one a line.
func (c *Client) Chain(ctx context.Context) (io.ReadCloser, error) {
	return c.Do(ctx, http.MethodGet, "/api/v0/erasures/chain", "", nil)
}
