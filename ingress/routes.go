package ingress

import (
	"net/http"

	"github.com/weftdb/weft/ingress/internal/influxdb"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/internal/wire/otlp"
)

// Route is an endpoint that an Ingress serves, and that an Egress of a cluster passes on.
type Route struct {
	// Name is what logs and metrics call it.
	Name     string
	Patterns []string
	// Speak, if set, gives a handler's errors the shape that the endpoint's clients read.
	Speak func(api.Handler) api.Handler
}

// Routes returns every endpoint of an Ingress.
func Routes() []Route {
	return []Route{
		{Name: "update", Patterns: []string{"/api/v0/update", "/api/v0/update/{token...}"}},
		{Name: "meta", Patterns: []string{"/api/v0/meta"}},
		{Name: "delete", Patterns: []string{"/api/v0/delete"}},
		{Name: "influx", Patterns: []string{"POST /write", "POST /api/v2/write"}},
		{Name: "influx-query", Patterns: []string{"/query"}},
		{Name: "influx-ping", Patterns: []string{"/ping", "GET /health"}},
		{Name: "remote-write", Patterns: []string{"POST /api/v1/write"}},
		{Name: "otlp", Patterns: []string{"POST /v1/metrics", "POST /api/v1/otlp/v1/metrics"}, Speak: otlp.Speak},
		{Name: "restore", Patterns: []string{"POST /api/v0/restore"}},
		{Name: "opentsdb-put", Patterns: opentsdb.Patterns("put"), Speak: opentsdb.Speak},
		{Name: "opentsdb-lines", Patterns: []string{opentsdb.LinesPath}, Speak: opentsdb.Speak},
		{Name: "opentsdb-assign", Patterns: opentsdb.Patterns("uid/assign"), Speak: opentsdb.Speak},
		{Name: "opentsdb-annotation", Patterns: opentsdb.Patterns("annotation", "annotations"), Speak: opentsdb.Speak},
		{Name: "opentsdb-bulk", Patterns: opentsdb.Patterns("annotation/bulk"), Speak: opentsdb.Speak},
	}
}

// Mount serves the Routes.
func (in *Ingress) Mount(mux *api.Mux) {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	handlers := map[string]api.Handler{
		"update":              in.warp10.ServeUpdate,
		"meta":                in.warp10.ServeMeta,
		"delete":              in.warp10.ServeDelete,
		"influx":              in.influxDB.ServeWrite,
		"influx-query":        in.influxDB.ServeQuery,
		"influx-ping":         influxdb.ServePing,
		"remote-write":        in.remoteWrite.ServeWrite,
		"otlp":                otlp.Speak(in.otlp.ServeMetrics),
		"restore":             auth.AdmittingParams(in.guard, auth.Admin, in.restore.ServeRestore),
		"opentsdb-put":        opentsdb.Handle(in.openTSDB.ServePut, post),
		"opentsdb-lines":      opentsdb.Handle(in.openTSDB.ServeLines, post),
		"opentsdb-assign":     opentsdb.Handle(in.openTSDB.ServeAssign, get, post),
		"opentsdb-annotation": opentsdb.Handle(in.openTSDB.ServeAnnotation, get, post, put, del),
		"opentsdb-bulk":       opentsdb.Handle(in.openTSDB.ServeBulk, post, put, del),
	}
	for _, route := range Routes() {
		mux.Route(route.Name, handlers[route.Name], route.Patterns...)
	}
}
