package server

import (
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/manual"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/table"
)

// wired returns a server that is put together, as Run does it, on storage in memory. Its roles are not started.
func wired(t *testing.T, role string) (*Server, *roles) {
	s := &Server{Config: DefaultConfig(role), Logger: slog.New(slog.DiscardHandler)}
	s.metrics = s.newRegistry()
	if s.standalone() {
		s.disk = s.newDisk()
	}
	d := deploytest.New(t, 1)
	table.NewMetrics(s.metrics)
	require.NoError(t, d.WatchLog(t.Context()))
	r := s.assemble(d)
	if s.serving.Store(r); s.facesClients() {
		s.OpenTSDB = "127.0.0.1:0"
		shutdown, err := s.listenOpenTSDB(&http.Server{})
		require.NoError(t, err)
		shutdown(t.Context())
	}
	return s, r
}

// metric is a family, as every role that has it describes it.
type metric struct {
	kind, help    string
	labels, roles []string
}

func gatherMetrics(t *testing.T) map[string]*metric {
	all := map[string]*metric{}
	for _, role := range []string{service.RoleStandalone, service.RoleIngress, service.RoleDirectory, service.RoleStore, service.RoleEgress} {
		s, r := wired(t, role)
		r.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/api/v0/check", nil)) // a vector is gathered once it has a child
		families, err := s.metrics.Gather()
		require.NoError(t, err)
		for _, family := range families {
			m := all[family.GetName()]
			if m == nil {
				m = &metric{kind: strings.ToLower(family.GetType().String()), help: family.GetHelp()}
				for _, label := range family.GetMetric()[0].GetLabel() {
					m.labels = append(m.labels, label.GetName())
				}
				all[family.GetName()] = m
			}
			m.roles = append(m.roles, role)
		}

		descriptions := make(chan *prometheus.Desc)
		go func() { s.metrics.Describe(descriptions); close(descriptions) }()
		for description := range descriptions {
			if name := regexp.MustCompile(`fqName: "(weft_\w+)"`).FindStringSubmatch(description.String()); name != nil {
				assert.True(t, all[name[1]] != nil && slices.Contains(all[name[1]].roles, role), "%s has no child in a new %s; give it one above", name[1], role)
			}
		}
	}
	return all
}

func TestTheReferenceHasTheMetrics(t *testing.T) {
	all := gatherMetrics(t)
	page := manual.NewPage("Metrics")
	page.Add("Every server has them at `GET /metrics`, beside the usual `go_` and `process_` ones. None holds the name of an app or a series.\n" +
		"The `weft_opentsdb_` ones need `--opentsdb`. [installing.md](../installing.md#monitoring) has alert rules and a dashboard.")
	page.Table("Metric", "Type", "Labels", "Meaning", "Roles")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if m := all[name]; strings.HasPrefix(name, "weft_") {
			page.Row("`"+name+"`", m.kind, strings.Join(m.labels, ", "), m.help, manual.Roles(m.roles))
		}
	}
	page.Check(t, "metrics.md")

	t.Run("and every one that is named elsewhere exists", func(t *testing.T) {
		for _, pattern := range []string{"../*.md", "../docs/*.md", "../deploy/prometheus/alerts*.yml", "../deploy/grafana/*.json"} {
			paths, _ := filepath.Glob(pattern)
			require.NotEmpty(t, paths, pattern)
			for _, path := range paths {
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				checkMentions(t, all, path, string(text))
			}
		}
	})
}

// checkMentions finds name, prefix_* and name{label=…}.
func checkMentions(t *testing.T, all map[string]*metric, path, text string) {
	for _, found := range regexp.MustCompile(`\b(weft_[a-z][a-z_]*|go_[a-z]+_[a-z_]+)\b(\*)?(\{[^}]*\})?`).FindAllStringSubmatch(text, -1) {
		name, m := found[1], all[found[1]]
		if whole := all[regexp.MustCompile(`_(bucket|sum|count)$`).ReplaceAllString(name, "")]; whole != nil && whole.kind == "histogram" {
			m = whole
		}
		if found[2] != "" {
			assert.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(all)), func(other string) bool { return strings.HasPrefix(other, name) }), "%s: no metric is %s*", path, name)
		} else if assert.NotNil(t, m, "%s: there is no metric %s", path, name) {
			for _, label := range regexp.MustCompile(`(\w+)[=!][~"\\=]`).FindAllStringSubmatch(found[3], -1) {
				assert.Contains(t, append([]string{"job", "instance", "le"}, m.labels...), label[1], "%s: a label of %s", path, name)
			}
		}
	}
}
