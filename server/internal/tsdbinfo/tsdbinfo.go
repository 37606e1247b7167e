// Package tsdbinfo serves the endpoints by which OpenTSDB's clients ask what a server is. An Ingress and an Egress both have them.
package tsdbinfo

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// Mount adds the endpoints, which take any token, and the answer to an unknown one.
func Mount(mux *api.Mux, guard *auth.Guard, metrics prometheus.Gatherer) {
	route := func(name string, answer func() (any, error)) {
		mux.Route("opentsdb-info", handler(guard, answer), opentsdb.Patterns(name)...)
	}
	route("aggregators", func() (any, error) { return opentsdb.Aggregators(), nil })
	route("config/filters", func() (any, error) { return opentsdb.FilterTypes(), nil })
	route("version", func() (any, error) { return opentsdb.Version(), nil })
	route("stats", func() (any, error) { return opentsdb.Stats(metrics) })
	mux.Route("opentsdb-unknown", opentsdb.Speak(opentsdb.NotFound),
		"/api/{endpoint}", "/api/query/{rest}", "/api/search/{rest}", "/api/uid/{rest}", "/api/stats/{rest}", "/api/v1/{endpoint}")
}

func handler(guard *auth.Guard, answer func() (any, error)) api.Handler {
	serve := func(reply *api.Reply, r opentsdb.Request) error {
		if _, err := guard.Admit(r.Context(), auth.TokenOf(r.Request), auth.AnyScope); err != nil {
			return err
		}
		v, err := answer()
		if err != nil {
			return err
		}
		return reply.WriteJSON(v)
	}
	return opentsdb.Handle(serve, http.MethodGet, http.MethodPost)
}
