package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/promql/promqltest"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promengine"
)

// exception is a part of Prometheus's scripts that cannot pass, and is cut out of them.
type exception struct {
	files []string
	// pattern matches the part. Its first group, if any, stays.
	pattern string
}

// command returns the pattern of the evaluations whose first line ends in a match of query, with the indented lines after that.
func command(query string) string { return `(?m)^ ?eval .*(?:` + query + `)(?:\n[ \t]+\S.*)*` }

func exceptions() []exception {
	return []exception{
		// The scripts are for an engine with promql-delayed-name-removal, which Prometheus too has off by default. Without that a
		// function cannot see a name that another has dropped, and some warnings do not name the metric.
		{[]string{"name_label_dropping.test"}, command(`label_(?:replace|join)\((?:rate|sum by).*|sum\(rate\(.* by \(env\)|sum by \(__name__\) .* or .*`)},
		{[]string{"histograms.test", "native_histograms.test"}, `(expect .*(?:classic and native|bucket label|NaN observations).*) for metric name "\w+"`},
		// Weft keeps no start timestamps, which Prometheus too uses only on request.
		{[]string{"start_timestamps.test"}, `(?s).+`},
		// The engine is not told whether a histogram's counter was reset, and finds out by itself.
		{[]string{"native_histograms.test", "range_queries.test"}, ` counter_reset_hint:not_reset`},
		{[]string{"native_histograms.test"}, command(`histogram_count\((?:sum|avg)_over_time\(mixed\[2m\]\)\)`)},
	}
}

// TestAcceptance runs the scripts of promqltest, from its module, on a standalone server.
func TestAcceptance(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/prometheus/prometheus/promql/promqltest").Output()
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "testdata", "*.test"))
	require.NoError(t, err)
	require.NotEmpty(t, files)

	server := startServer(t)
	for mode, noPushdown := range map[string]bool{"pushdown": false, "no pushdown": true} {
		config := promengine.Config{Limits: compute.DefaultLimits(), Evaluations: 1, Language: promqltest.TestParserOpts, NoPushdown: noPushdown}
		tested := engine{promengine.New(config)}
		for _, file := range files {
			t.Run(mode+"/"+filepath.Base(file), func(t *testing.T) {
				script, err := os.ReadFile(file)
				require.NoError(t, err)
				promqltest.RunTestWithStorage(t, withoutExceptions(t, filepath.Base(file), string(script)), tested, server.newApp)
			})
		}
	}
}

// withoutExceptions returns a script without those parts. Each must be found.
func withoutExceptions(t *testing.T, file, script string) string {
	for _, e := range exceptions() {
		if slices.Contains(e.files, file) {
			pattern := regexp.MustCompile(e.pattern)
			require.Regexp(t, pattern, script)
			script = pattern.ReplaceAllString(script, "$1")
		}
	}
	return script
}
