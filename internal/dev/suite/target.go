// Package suite holds the scenarios that every deployment must pass. They talk to it over HTTP,
// so the same ones run on standalone, in this module, and on a real cluster, in e2e.
package suite

import (
	"bufio"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Target is a running deployment.
type Target struct {
	Ring *keys.Ring
	// Readers and Writers are the addresses that take reads, and writes.
	Readers, Writers []string
	// Servers is the address of every server.
	Servers []string
	// OpenTSDB is the host and port of each server's port for OpenTSDB that takes reads.
	OpenTSDB []string
	// Restart stops every server, starts it again, and waits until all is well.
	Restart func()
	// Files is the directories that hold its data and its logs.
	Files []string
}

// Token returns a token of an app, for the scopes in a list such as "read,write". labels is key, value, key, value.
func (d *Target) Token(tb testing.TB, app, scopes string, labels ...string) string {
	tb.Helper()
	var all []auth.Scope
	for scope := range strings.SplitSeq(scopes, ",") {
		all = append(all, auth.Scope(scope))
	}
	grant, err := auth.NewGrant(app, all, gts.NewLabels(gts.FromFlat(labels)...), 0)
	require.NoError(tb, err)
	return grant.Token(d.Ring)
}

// User calls a deployment with one token, each time at a random address. Its methods fail the test on an error.
type User struct {
	testing.TB
	*Target
	Token string
}

// User returns a user who may do everything in an app.
func (d *Target) User(tb testing.TB, app string) User {
	return User{tb, d, d.Token(tb, app, "read,write,delete,hold,audit,admin")}
}

// With returns a user of the same deployment with another token.
func (u User) With(token string) User { return User{u.TB, u.Target, token} }

// Reader returns a client of one of the addresses that take reads.
func (u User) Reader() *client.Client {
	return &client.Client{URL: u.Readers[rand.IntN(len(u.Readers))], Token: u.Token}
}

// Writer returns a client of one of the addresses that take writes.
func (u User) Writer() *client.Client {
	return &client.Client{URL: u.Writers[rand.IntN(len(u.Writers))], Token: u.Token}
}

// Text reads a reply whole.
func Text(body io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

// Params returns parameters from name, value, name, value.
func Params(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

// Range returns the parameters start and end.
func Range(span gts.Span) []string {
	return []string{"start", strconv.FormatInt(span.First, 10), "end", strconv.FormatInt(span.Last, 10)}
}

// Try calls fetch, find or delete.
func (u User) Try(endpoint, selector string, params ...string) (string, error) {
	c := u.Reader()
	if endpoint == "delete" {
		c = u.Writer()
	}
	return Text(c.Form(u.Context(), endpoint, Params(append([]string{"selector", selector}, params...)...)))
}

func (u User) must(text string, err error) string {
	u.Helper()
	require.NoError(u, err)
	return text
}

// Write writes lines of points.
func (u User) Write(lines string) {
	u.Helper()
	require.NoError(u, u.Writer().Update(u.Context(), strings.NewReader(lines)))
}

// Meta sets attributes.
func (u User) Meta(lines string) {
	u.Helper()
	u.must(Text(u.Writer().Do(u.Context(), http.MethodPost, "/api/v0/meta", "text/plain", strings.NewReader(lines))))
}

// Fetch fetches over all of time, unless params say otherwise.
func (u User) Fetch(selector string, params ...string) string {
	u.Helper()
	return u.must(u.Try("fetch", selector, append(Range(gts.Span{First: math.MinInt64, Last: math.MaxInt64}), params...)...))
}

// Find lists series.
func (u User) Find(selector string, params ...string) string {
	u.Helper()
	return u.must(u.Try("find", selector, params...))
}

// Delete deletes a span, or with all of time the series.
func (u User) Delete(selector string, span gts.Span) string {
	u.Helper()
	return u.must(u.Try("delete", selector, Range(span)...))
}

// Compact is weft compact.
func (u User) Compact() {
	u.Helper()
	require.NoError(u, u.Reader().Compact(u.Context(), nil))
}

// Refused requires err to be a reply with that status, whose text holds phrase.
func Refused(tb testing.TB, err error, status int, phrase string) {
	tb.Helper()
	var refusal *client.Error
	require.ErrorAs(tb, err, &refusal)
	require.Equal(tb, status, refusal.Status, refusal.Text)
	require.Contains(tb, refusal.Text, phrase)
}

// Get returns a page that needs no token.
func Get(ctx context.Context, address, path string) (string, error) {
	return Text((&client.Client{URL: address}).Do(ctx, http.MethodGet, path, "", nil))
}

// Metric returns the sum of a metric over some servers, at least one of which must have it.
func Metric(tb testing.TB, servers []string, name string) (sum float64) {
	tb.Helper()
	found := false
	for _, address := range servers {
		page, err := Get(tb.Context(), address, "/metrics")
		require.NoError(tb, err)
		for lines := bufio.NewScanner(strings.NewReader(page)); lines.Scan(); {
			if text, ok := strings.CutPrefix(lines.Text(), name+" "); ok {
				value, err := strconv.ParseFloat(text, 64)
				require.NoError(tb, err)
				sum, found = sum+value, true
			}
		}
	}
	require.True(tb, found, "no server has the metric %s", name)
	return sum
}
