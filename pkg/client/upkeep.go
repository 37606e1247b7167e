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
	"strings"

	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/fsck"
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
		if cause, failed := strings.CutPrefix(lines.Text(), "# ERROR: "); failed {
			cause, _ = url.QueryUnescape(cause)
			return errors.New(cause)
		} else if visit(lines.Text()) {
			return nil
		}
	}
	return errors.Join(errors.New("the server stopped answering before it was done"), lines.Err())
}

// Compact returns once everything written so far is packed in the table. progress may be nil.
func (c *Client) Compact(ctx context.Context, progress func(done, total int)) error {
	return c.follow(ctx, "compact", nil, func(line string) bool {
		var done, total int
		_, err := fmt.Sscanf(line, "%d/%d", &done, &total)
		if err == nil && progress != nil {
			progress(done, total)
		}
		return err == nil && done == total
	})
}

// Fsck checks the table, and gives report each problem and step.
func (c *Client) Fsck(ctx context.Context, options fsck.Options, report func(fsck.Event)) (summary fsck.Summary, err error) {
	request, _ := json.Marshal(options) // of booleans
	err = c.follow(ctx, "fsck", request, func(line string) bool {
		var e fsck.Event
		if json.Unmarshal([]byte(line), &e) != nil {
			return false
		} else if e.Summary == nil {
			report(e)
			return false
		}
		summary = *e.Summary
		return true
	})
	return summary, err
}

// Restore sends a backup that is sealed with the server's key ring.
func (c *Client) Restore(ctx context.Context, from io.Reader) (outcome backup.Outcome, err error) {
	body, err := c.Do(ctx, http.MethodPost, "/api/v0/restore", "application/octet-stream", from)
	if err != nil {
		return outcome, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&outcome)
	return outcome, err
}
