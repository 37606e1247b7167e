package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
)

var deployFiles = flag.Bool("deploy", false, "run the tests of deploy/")

func needDeploy(t *testing.T) {
	if !*deployFiles {
		t.Skip("make deploy-test runs this")
	}
}

func TestDeployAlerts(t *testing.T) {
	needDeploy(t)
	shell(t, "cd ../deploy/prometheus; promtool check config prometheus.yml; promtool test rules alerts_test.yml")
	require.Equal(t, shell(t, `sed -n 's/.*- alert: //p' ../deploy/prometheus/alerts.yml`),
		shell(t, `sed -n 's/.*- alertname: //p' ../deploy/prometheus/alerts_test.yml`), "each alert has a test")
}

// TestDeployDashboard has Prometheus parse the panels' queries, as if they were rules.
func TestDeployDashboard(t *testing.T) {
	needDeploy(t)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal(must(os.ReadFile("../deploy/grafana/weft.json"))(t), &dashboard))
	rules, n := "groups:\n- name: panels\n  rules:\n", 0
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			n++
			rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", n, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	require.Positive(t, n)
	path := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(path, []byte(rules), 0o600))
	shell(t, "promtool check rules "+path)
}

func TestDeployUnits(t *testing.T) {
	needDeploy(t)
	units, dir := map[string]string{"weft.service": "weft.service"}, t.TempDir()
	for _, role := range cluster.Roles() {
		units["weft@"+role+".service"] = "weft@.service"
	}
	for name, source := range units {
		text := string(must(os.ReadFile("../deploy/systemd/" + source))(t))
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "/usr/local/bin/weft", must(shared.plainBinary())(t))), 0o644))
		require.Empty(t, shell(t, "systemd-analyze verify --recursive-errors=no "+path+" 2>&1"), name)
		shell(t, "systemd-analyze security --offline=true --threshold=20 "+path) // an exposure of 2 out of 10
	}
}
