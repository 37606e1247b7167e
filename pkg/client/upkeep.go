package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/wire/contract"
)

// follow posts a request whose reply reports progress in lines. visit says when one is the last.
func (c *Client) follow(ctx context.Context, endpoint string, request []byte, visit func(line string) (last bool)) error {
	body, err := c.Do(ctx, http.MethodPost, "/api/v0/"+endpoint, "application/json", bytes.NewReader(request))
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		if escaped, failed := strings.CutPrefix(lines.Text(), errorLine); failed {
			cause, _ := url.QueryUnescape(escaped) // the server has escaped it
			return errors.New(cause)
		}
		if visit(lines.Text()) {
			return nil
		}
	}
	return errors.Join(errors.New("the server stopped answering before it was done"), lines.Err())
}

// Compact returns once everything written so far is packed in the table. progress may be nil.
func (c *Client) Compact(ctx context.Context, progress func(done, total int)) error {
	return c.follow(ctx, "compact", nil, func(line string) bool {
		var done, total int
		if _, err := fmt.Sscanf(line, "%d/%d", &done, &total); err != nil {
			return false
		}
		if progress != nil {
			progress(done, total)
		}
		return done == total
	})
}

// Fsck checks the table, and gives report each problem and step.
func (c *Client) Fsck(ctx context.Context, options FsckOptions, report func(FsckEvent)) (FsckSummary, error) {
	request, _ := json.Marshal(options) // of booleans and a number
	var summary FsckSummary
	err := c.follow(ctx, "fsck", request, func(line string) bool {
		var event FsckEvent
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return false
		}
		if event.Summary == nil {
			report(event)
			return false
		}
		summary = *event.Summary
		return true
	})
	return summary, err
}

// Backup is a backup that is being received. It must be closed.
type Backup struct {
	io.ReadCloser
	response *http.Response
}

// Gaps counts the stretches of series that the backup leaves out, since they are damaged. It is known once all has been read.
func (b *Backup) Gaps() int64 {
	gaps, _ := strconv.ParseInt(b.response.Trailer.Get(contract.BackupGapsTrailer), 10, 64) // without gaps there is no trailer
	return gaps
}

// StartBackup has the server take a backup.
func (c *Client) StartBackup(ctx context.Context) (*Backup, error) {
	response, err := c.roundTrip(ctx, http.MethodGet, "/api/v0/backup", http.Header{}, nil) //nolint:bodyclose // the Backup closes it
	if err != nil {
		return nil, err
	}
	return &Backup{ReadCloser: response.Body, response: response}, nil
}

// Ledger returns what a new deployment must know so that a backup brings nobody back. It must be closed.
func (c *Client) Ledger(ctx context.Context) (io.ReadCloser, error) {
	return c.Do(ctx, http.MethodGet, "/api/v0/erasures/ledger", "", nil)
}

// Restore sends a backup or a ledger that is sealed with the server's key ring. A backup of another deployment is refused,
// with status 409, until that one's ledger has been sent.
func (c *Client) Restore(ctx context.Context, from io.Reader) (RestoreOutcome, error) {
	return c.restore(ctx, "", from)
}

// RestoreWithoutLedger is Restore for a caller who accepts that what was erased or revoked after the backup comes back.
func (c *Client) RestoreWithoutLedger(ctx context.Context, from io.Reader) (RestoreOutcome, error) {
	return c.restore(ctx, "?ledger=none", from)
}

func (c *Client) restore(ctx context.Context, query string, from io.Reader) (RestoreOutcome, error) {
	var outcome RestoreOutcome
	err := c.decode(ctx, http.MethodPost, "/api/v0/restore"+query, "application/octet-stream", from, &outcome)
	return outcome, err
}
