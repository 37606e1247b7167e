package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// Exec runs a script, in which $token is the client's token, and returns the stack that it leaves, as JSON.
// Each preset is name=script, and sets a variable first.
func (c *Client) Exec(ctx context.Context, script io.Reader, presets ...string) (io.ReadCloser, error) {
	path := "/api/v0/exec"
	for _, preset := range presets {
		path += "/" + url.QueryEscape(preset)
	}
	header := http.Header{"Content-Type": {"text/plain; charset=UTF-8"}}
	if c.Token != "" {
		header.Set("X-Weft-Token-Variable", "token")
	}
	return c.send(ctx, http.MethodPost, path, header, script)
}
