package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
)

const (
	// outagePatience is how long AwaitPurged goes on asking a server that does not answer.
	outagePatience = 5 * time.Minute
	// settlePatience is how long Erase waits to learn what became of a request that failed.
	settlePatience = 15 * time.Second
)

// Preview says what an erasure would match.
func (c *Client) Preview(ctx context.Context, request erasure.Request) (p erasure.Preview, err error) {
	request.DryRun = true
	err = c.JSON(ctx, "erasures", request, &p)
	return p, err
}

// Erase returns the receipt once the data is hidden. If it gets no such answer it finds out whether the erasure was recorded,
// even after ctx has ended, and its error says so. The receipt has an ID if it was, and the erasure then goes on by itself.
func (c *Client) Erase(ctx context.Context, request erasure.Request) (receipt.Receipt, error) {
	request.ID = cmp.Or(request.ID, erasure.NewID())
	var r receipt.Receipt
	failure := c.JSON(ctx, "erasures", request, &r)
	if failure == nil {
		return r, nil
	}
	if status := statusOf(failure); status != 0 && status < http.StatusInternalServerError {
		return receipt.Receipt{}, failure
	}
	if dial := new(net.OpError); errors.As(failure, &dial) && dial.Op == "dial" {
		return receipt.Receipt{}, &Unanswered{"nothing was erased", failure}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settlePatience)
	defer cancel()
	err := c.Withdraw(ctx, request.ID)
	switch {
	case err == nil:
		return receipt.Receipt{}, &Unanswered{"nothing was erased", failure}
	case statusOf(err) == http.StatusConflict:
		r = receipt.Receipt{ID: request.ID}
		_ = c.JSON(ctx, "erasures/"+request.ID, nil, &r) // its id is enough
		return r, &Unanswered{fmt.Sprintf("erasure %s is recorded and will go on by itself; weft erasures show %[1]s prints its receipt", request.ID), failure}
	default:
		const unknown = "it is not known whether erasure %s was recorded; once the server answers, weft erasures withdraw %[1]s settles that"
		return receipt.Receipt{}, &Unanswered{fmt.Sprintf(unknown, request.ID), failure}
	}
}

// Unanswered is the error of an erasure that was neither refused nor hidden.
type Unanswered struct {
	// Outcome says whether it was recorded.
	Outcome string
	Cause   error
}

func (u *Unanswered) Error() string {
	return u.Outcome + ". The request failed with: " + u.Cause.Error()
}
func (u *Unanswered) Unwrap() error { return u.Cause }

// Withdraw makes sure that a request with that id erases nothing. It fails with status 409 if the erasure is recorded already.
func (c *Client) Withdraw(ctx context.Context, id string) error {
	return c.Call(ctx, http.MethodDelete, "erasures/"+url.PathEscape(id), nil, new(json.RawMessage))
}

// statusOf returns the status of a refusal, or 0 for any other error.
func statusOf(err error) int {
	if refusal := new(Error); errors.As(err, &refusal) {
		return refusal.Status
	}
	return 0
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
