package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// StatusOf returns the status of a request with those headers, among which may be Host.
func StatusOf(tb testing.TB, method, address, body string, headers map[string]string) int {
	tb.Helper()
	r, err := http.NewRequestWithContext(tb.Context(), method, address, strings.NewReader(body))
	require.NoError(tb, err)
	for name, value := range headers {
		r.Header.Set(name, value)
	}
	r.Host = headers["Host"]
	head, _ := Exchange(tb, http.DefaultTransport, r)
	return head.Status
}

// WebPagesNeedAToken checks that being on loopback lets no other site's page, and no proxy's client, run a script.
func WebPagesNeedAToken(t *testing.T, d *Target) {
	own := d.Readers[0]
	token := d.Token(t, "pages", "read")
	post := func(script string, headers map[string]string) int {
		return StatusOf(t, http.MethodPost, own+"/api/v0/exec", script, headers)
	}
	for name, headers := range map[string]map[string]string{
		"another site":       {"Origin": "https://page.example"},
		"another local port": {"Origin": "http://127.0.0.1:1"},
		"a sandboxed page":   {"Origin": "null"},
		"a rebound name":     {"Host": "page.example", "Origin": "http://page.example"},
		"a proxy's name":     {"Host": "weft.example"},
		"a proxy's mark":     {"Via": "1.1 proxy"},
	} {
		assert.Equal(t, http.StatusForbidden, post("1", headers), name)
		assert.Equal(t, http.StatusOK, post("'"+token+"'", headers), name)
	}

	// An image's request has no Origin, and a script fits in its address.
	for name, headers := range map[string]map[string]string{
		"another site":              {"Sec-Fetch-Site": "cross-site"},
		"an address with no marker": {"Host": "0.0.0.0:8080"},
	} {
		assert.Equal(t, http.StatusForbidden, StatusOf(t, http.MethodGet, own+"/api/v0/exec/a=1", "", headers), name)
	}

	for name, headers := range map[string]map[string]string{
		"a program":   nil,
		"by name":     {"Host": "localhost:8080"},
		"by IPv6":     {"Host": "[::1]:8080"},
		"the console": {"Origin": own, "Sec-Fetch-Site": "same-origin"},
	} {
		assert.Equal(t, http.StatusOK, post("1", headers), name)
	}
}
