package server

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/internal/wire/prom"
)

// describedMethods returns those of each path in the OpenAPI description.
func describedMethods(t *testing.T) map[string][]string {
	text, err := os.ReadFile("../docs/openapi.yaml")
	require.NoError(t, err)
	var description struct{ Paths map[string]map[string]any }
	require.NoError(t, yaml.Unmarshal(text, &description))
	all := map[string][]string{}
	for path, item := range description.Paths {
		for _, method := range []string{"get", "put", "post", "delete", "patch"} {
			if item[method] != nil {
				all[path] = append(all[path], strings.ToUpper(method))
			}
		}
	}
	return all
}

func TestOpenAPIDescribesEveryRouteAndNoOther(t *testing.T) {
	s, r := wired(t, service.RoleStandalone)
	mux := r.handler.(*api.Mux)
	routes := mux.Routes()
	undescribed := mux.Routes()
	for path, methods := range describedMethods(t) {
		if path == "/ready" || path == "/metrics" { // which are served before there are roles
			answer := httptest.NewRecorder()
			s.route(answer, httptest.NewRequest(http.MethodGet, path, nil), http.RedirectHandler("/", http.StatusFound))
			assert.NotEqual(t, http.StatusNotFound, answer.Code, path)
			continue
		}
		for _, method := range methods {
			_, pattern := mux.Handler(httptest.NewRequest(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x"), nil))
			assert.NotContains(t, []string{"", "opentsdb-unknown"}, routes[pattern], "%s %s is described and not served", method, path)
			delete(undescribed, pattern)
		}
		if opentsdb.Serves(path) && path != prom.QueryPath { // whose handlers check the method themselves
			answer := httptest.NewRecorder()
			mux.ServeHTTP(answer, httptest.NewRequest(http.MethodTrace, path, nil))
			assert.ElementsMatch(t, strings.Split(answer.Header().Get("Allow"), ", "), methods, path)
			for _, alias := range opentsdb.Patterns(strings.TrimPrefix(path, "/api/")) {
				assert.Contains(t, routes, alias)
				delete(undescribed, alias)
			}
		}
	}
	for pattern, name := range undescribed {
		assert.Contains(t, []string{"opentsdb-unknown", "console-file"}, name, "docs/openapi.yaml lacks %s", pattern)
	}
}
