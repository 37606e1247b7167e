package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

var (
	schemathesis = flag.String("schemathesis", "", "`path` of that program, to run TestSchema")
	examples     = flag.Int("examples", 50, "requests that TestSchema makes up for each operation")
)

// TestSchema has schemathesis hold a server's answers against docs/openapi.yaml.
func TestSchema(t *testing.T) {
	if *schemathesis == "" {
		t.Skip("make schema runs this")
	}
	// Each group has its own server, or the limits, blocks and deletes of one would leave the others little to reach.
	const alone = "examples,coverage,fuzzing"
	for _, group := range []struct {
		name, filter, phases string
		// strays is the endpoints of other groups that get some of this one's bad requests, as PromQL without a query goes to OpenTSDB's.
		strays []string
	}{
		{"the rest", "--exclude-tag-regex=OpenTSDB|Erasing|Upkeep", alone, []string{"opentsdb-query"}},
		{"OpenTSDB", "--include-tag=OpenTSDB", alone + ",stateful", nil},
		{"erasing", "--include-tag=Erasing", alone + ",stateful", nil},
		{"upkeep", "--include-tag=Upkeep", alone, nil},
	} {
		t.Run(group.name, func(t *testing.T) {
			d := startStandalone(t, shared.plainBinary)
			u := d.User(t, "schema")
			u.Write("1767225600000000/48.5:-4.25/1200 temperature{room=kitchen}{unit=c} 21.5\n=1767225610000000// 22\n=1767225620000000// 'off'\n" +
				"1767225600000000// sys.cpu.user{host=a} 42.5\n=1767225660000000// 40\n1767225600000000// steps{user=u42} 7\n")

			cmd := exec.CommandContext(t.Context(), *schemathesis, "--config-file", must(filepath.Abs("schema/schemathesis.toml"))(t),
				"run", must(filepath.Abs("../docs/openapi.yaml"))(t), "--url", d.Readers[0], group.filter, "--phases", group.phases,
				"--header", "X-Warp10-Token: "+d.Token(t, "schema", "read,write,delete,hold,audit,admin"),
				"--seed", fmt.Sprint(*seed), "--max-examples", fmt.Sprint(*examples), "--max-redirects", "0", "--request-timeout", "90", "--no-color")
			cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), os.Stdout, os.Stderr
			cmd.Env = append(os.Environ(), "SCHEMATHESIS_HOOKS="+must(filepath.Abs("schema/hooks.py"))(t), "SPLITS="+must(u.Try("splits", "~.*{}"))(t))
			assert.NoError(t, cmd.Run())
			require.True(t, d.Daemons[0].Running())
			require.NotRegexp(t, "request failed|level=ERROR", string(d.Daemons[0].Output()))
			requireReached(t, d.Readers[0], group.strays)
		})
	}
}

// requireReached fails if an endpoint refused every request, which would show little of it.
func requireReached(t *testing.T, server string, strays []string) {
	// No generated request is a backup, a handshake or one of Prometheus's messages, and unknown paths are always refused.
	reached := map[string]bool{"restore": true, "plasma": true, "streamupdate": true, "remote-read": true, "remote-write": true, "opentsdb-unknown": true}
	counts := regexp.MustCompile(`weft_http_requests_total\{code="(\d+)",endpoint="(.*)"\} (\d+)`)
	for _, m := range counts.FindAllStringSubmatch(must(suite.Get(t.Context(), server, "/metrics"))(t), -1) {
		t.Logf("%s answered %s to %s requests", m[2], m[1], m[3])
		reached[m[2]] = reached[m[2]] || m[1][0] == '2'
	}
	for endpoint, ok := range reached {
		assert.True(t, ok || slices.Contains(strays, endpoint), "%s refused every request", endpoint)
	}
}
