package api

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABrowserElsewhereMayActForAnotherSite(t *testing.T) {
	for agent, want := range map[string]bool{"Mozilla/5.0 (X11; Linux x86_64)": true, "Grafana/11.0.0": false} {
		r := httptest.NewRequest(http.MethodGet, "http://tsdb.example:4242/api/query", nil)
		r.Header.Set("User-Agent", agent)
		assert.Equal(t, want, MayBeFromAnotherSite(r), agent)
		assert.False(t, FromThisMachine(r), agent)
	}
}

func TestAProxyThatAddsNoHeaderIsNotThisMachine(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8080/api/v0/exec", nil)
	r.RemoteAddr = "127.0.0.1:50000"
	assert.True(t, FromThisMachine(r))
	r.ProtoMinor = 0
	assert.False(t, FromThisMachine(r))
}
