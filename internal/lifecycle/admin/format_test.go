package admin

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
)

func TestWhatADaemonOfFormat1WouldIgnoreIsRefused(t *testing.T) {
	f := lifecycletest.New(t)
	one := format.At(format.One)
	guard := auth.NewGuard(f.Topic, f.Ring)
	mux := api.NewMux(f.Logger, nil, f.Deadline)
	MountTokens(mux, TokenParts{Guard: guard, Topic: f.Topic, Ring: f.Ring, Format: one, Now: f.Clock.Now})
	MountAudit(mux, AuditParts{Guard: guard, Format: one})
	holds.Mount(mux, holds.EndpointParts{Guard: guard, Format: one})
	limits.New(f.Topic, one).Mount(mux, guard)
	f.Follow(f.Topic)
	grant, err := auth.NewGrant(lifecycletest.App, auth.Scopes(), nil, 0)
	require.NoError(t, err)

	for request, body := range map[string]string{
		"POST holds":         `{"selector":"c{}","ref":"r"}`,
		"POST limits":        `{"app":"a","future":"1h"}`,
		"POST tokens":        `{"scopes":["read"]}`,
		"POST tokens/revoke": `{"name":"n"}`,
		"GET tokens":         "",
		"GET audit":          "",
	} {
		method, endpoint, _ := strings.Cut(request, " ")
		r := httptest.NewRequest(method, "/api/v0/"+endpoint, strings.NewReader(body))
		r.Header.Set("X-Warp10-Token", grant.Token(f.Ring))
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, r)
		require.Equal(t, http.StatusConflict, answer.Code, request)
		require.Contains(t, answer.Body.String(), "needs format 2", request)
	}
	require.Zero(t, f.Ends()[log.Control][0])
}
