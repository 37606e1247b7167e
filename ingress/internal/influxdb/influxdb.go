// Package influxdb is the front for InfluxDB's line protocol, in both of its write APIs, and for the few other requests
// that its clients make before they write.
package influxdb

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/api"
)

// version is the version of InfluxDB that has both write APIs. Clients choose features by it.
const version = "1.8.0-weft"

// Front is safe for concurrent use.
type Front struct {
	Appender *appender.Appender
	Guard    *auth.Guard
	Querier  *query.Querier
	Now      func() time.Time

	buffers sync.Pool // of *buffers
}

// ServePing serves /ping and /health, by which clients see that a server is up.
func ServePing(reply *api.Reply, r *http.Request) error {
	speak(reply, r)
	if r.URL.Path == "/ping" {
		reply.Status = http.StatusNoContent
		return nil
	}
	return reply.WriteJSON(map[string]any{
		"name": "influxdb", "status": "pass", "message": "Weft takes writes", "version": version, "checks": []any{},
	})
}

// speak gives errors the shape that the clients of that version of InfluxDB's API read.
func speak(reply *api.Reply, r *http.Request) {
	reply.Header().Set("X-Influxdb-Version", version)
	if strings.HasPrefix(r.URL.Path, "/api/v2/") {
		reply.ErrorBody = errorBodyV2
	} else {
		reply.ErrorBody = errorBodyV1
	}
}

func errorBodyV1(_ int, message string) any { return map[string]string{"error": message} }

func errorBodyV2(status int, message string) any {
	return map[string]string{"message": message, "code": errorCode(status)}
}

func errorCode(status int) string {
	switch status {
	case http.StatusForbidden:
		return "forbidden"
	case http.StatusRequestEntityTooLarge:
		return "request too large"
	case http.StatusTooManyRequests:
		return "too many requests"
	case http.StatusServiceUnavailable:
		return "unavailable"
	case http.StatusInternalServerError:
		return "internal error"
	default:
		return "invalid"
	}
}

// admit also finds the token where InfluxDB 1 has its password, and then refuses parameters that cannot be read.
func (f *Front) admit(r *http.Request, params *api.Params, scope auth.Scope) (*auth.Caller, error) {
	caller, err := f.Guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), params.String("p")), scope)
	if err != nil {
		return nil, err
	}
	return caller, params.Err()
}
