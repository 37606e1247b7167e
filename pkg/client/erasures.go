package client

import (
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
)

const (
	// settlePatience is how long Erase waits to learn what became of a request that failed.
	settlePatience = 15 * time.Second
	// The pause between the questions of AwaitPurged grows from firstPoll to slowestPoll.
	firstPoll   = 10 * time.Millisecond
	slowestPoll = time.Second
)

// The outcomes of an erasure that got no answer. The last two take its id.
const (
	outcomeNothing  = "nothing was erased"
	outcomeRecorded = "erasure %s is recorded and will go on by itself; weft erasures show %[1]s prints its receipt"
	outcomeUnknown  = "it is not known whether erasure %s was recorded; once the server answers, weft erasures withdraw %[1]s settles that"
)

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

// Preview says what an erasure would match.
func (c *Client) Preview(ctx context.Context, request ErasureRequest) (ErasurePreview, error) {
	request.DryRun = true
	var preview ErasurePreview
	err := c.JSON(ctx, "erasures", request, &preview)
	return preview, err
}

// Erase returns the receipt once the data is hidden. If it gets no such answer it finds out whether the erasure was recorded,
// even after ctx has ended, and its error says so. The receipt has an ID if it was, and the erasure then goes on by itself.
func (c *Client) Erase(ctx context.Context, request ErasureRequest) (Receipt, error) {
	if request.ID == "" {
		request.ID = NewErasureID()
	}
	var hidden Receipt
	err := c.JSON(ctx, "erasures", request, &hidden)
	switch {
	case err == nil:
		return hidden, nil
	case isFinal(err):
		return Receipt{}, err
	case neverConnected(err):
		return Receipt{}, &Unanswered{Outcome: outcomeNothing, Cause: err}
	default:
		return c.settle(ctx, request.ID, err)
	}
}

func neverConnected(err error) bool {
	var failure *net.OpError
	return errors.As(err, &failure) && failure.Op == "dial"
}

// settle finds out what became of an erasure whose request failed with cause. It withdraws the request rather than
// asking after it, since one that is still on its way could be recorded after the question. Its error is an *Unanswered.
func (c *Client) settle(ctx context.Context, id string, cause error) (Receipt, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settlePatience)
	defer cancel()
	err := c.Withdraw(ctx, id)
	switch {
	case err == nil:
		return Receipt{}, &Unanswered{Outcome: outcomeNothing, Cause: cause}
	case statusOf(err) == http.StatusConflict:
		recorded := Receipt{ID: id}
		_ = c.JSON(ctx, "erasures/"+id, nil, &recorded) // its id is enough
		return recorded, &Unanswered{Outcome: fmt.Sprintf(outcomeRecorded, id), Cause: cause}
	default:
		return Receipt{}, &Unanswered{Outcome: fmt.Sprintf(outcomeUnknown, id), Cause: cause}
	}
}

// Withdraw makes sure that a request with that id erases nothing. It fails with status 409 if the erasure is recorded already.
func (c *Client) Withdraw(ctx context.Context, id string) error {
	return c.Call(ctx, http.MethodDelete, "erasures/"+url.PathEscape(id), nil, new(json.RawMessage))
}

// AwaitPurged asks after an erasure until it is purged, and gives reached, which may be nil, each state that it sees.
// It returns the latest receipt even with an error.
func (c *Client) AwaitPurged(ctx context.Context, r Receipt, reached func(Receipt)) (Receipt, error) {
	var shown State
	answered := time.Now()
	for pause := firstPoll; ; pause = min(pause*5/4, slowestPoll) {
		if r.State != shown && reached != nil {
			reached(r)
		}
		shown = r.State
		if r.State == Purged {
			return r, nil
		}
		if !wait.Sleep(ctx, pause) {
			return r, ctx.Err()
		}

		var latest Receipt
		err := c.JSON(ctx, "erasures/"+r.ID, nil, &latest)
		switch {
		case err == nil:
			r = latest
			answered = time.Now()
		case isFinal(err) || time.Since(answered) > outagePatience:
			return r, err
		}
	}
}

// Receipts returns the latest receipt of each erasure that the token sees, oldest first.
func (c *Client) Receipts(ctx context.Context) ([]Receipt, error) {
	var receipts []Receipt
	err := c.JSON(ctx, "erasures", nil, &receipts)
	return receipts, err
}

// ReceiptsWithRef returns the latest receipt of each erasure that was made with a reference, oldest first.
func (c *Client) ReceiptsWithRef(ctx context.Context, ref string) ([]Receipt, error) {
	var receipts []Receipt
	err := c.JSON(ctx, "erasures?ref="+url.QueryEscape(ref), nil, &receipts)
	return receipts, err
}

// Chain returns every entry of the app's chain, one a line.
func (c *Client) Chain(ctx context.Context) (io.ReadCloser, error) {
	return c.Do(ctx, http.MethodGet, "/api/v0/erasures/chain", "", nil)
}
