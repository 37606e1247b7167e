package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
)

var expiryMutants = flag.Bool("expiry-mutants", false, "switch off each guard of the expiry of markers, and see a test fail")

// overlay returns a file for go's -overlay flag that edits the source. Each edit is a path, an old text and a new one.
func overlay(t *testing.T, edits ...string) string {
	dir := t.TempDir()
	replace := map[string]string{}
	for edit := range slices.Chunk(edits, 3) {
		path := must(filepath.Abs(filepath.Join("..", edit[0])))(t)
		source := string(must(os.ReadFile(cmp.Or(replace[path], path)))(t))
		require.Contains(t, source, edit[1], "the source has changed, and this mutation must follow it")
		replace[path] = filepath.Join(dir, filepath.Base(path))
		require.NoError(t, os.WriteFile(replace[path], []byte(strings.ReplaceAll(source, edit[1], edit[2])), 0o600))
	}
	file := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(file, must(json.Marshal(map[string]any{"Replace": replace}))(t), 0o600))
	return file
}

// mutant returns what builds weft with those edits.
func mutant(t *testing.T, edits ...string) func() (string, error) {
	file := overlay(t, edits...)
	binary := filepath.Join(t.TempDir(), "weft")
	return func() (string, error) { return binary, cluster.Build(t.Context(), binary, "-overlay", file) }
}

func TestTheSimulationFailsWithoutAnyListingRule(t *testing.T) {
	const lister = "ingress/internal/listing/lister.go"
	for rule, edit := range map[string][]string{
		"1, catching up":       {lister, "ends[part.Partition])", "0*ends[part.Partition])"},
		"1, announcing":        {lister, "if len(missing) == 0 {", "if len(missing) >= 0 {"},
		"1, catching up again": {lister, "a.part.Partition, a.fence)", "a.part.Partition, 0)"},
		"1, past its memory":   {"ingress/internal/listing/partition.go", "p.horizon = p.lastDelete", "_ = p.lastDelete"},
		"2, the stamp":         {lister, "part.Stamp = asOf", "part.Stamp = 0 * asOf"},
		"3, the metadata":      {"internal/storage/deletes/deletes.go", "kind = record.CompleteDelete", "kind = record.RangeDelete"},
		"4, the place":         {"store/place.go", "if !ok || d.fence > stamp {", "if !ok {"},
		"4, empty meanwhile":   {"store/pending.go", "if p.series[id] > 0 {", "if false {"},
		"4, the Store's stamp": {"store/stamp.go", "if !s.pending.hasWaited(s.after) {", "if true {"},
		"5, dropping":          {"store/place.go", "if p.recent.allSeenBy(stamp) {", "if true {"},
		"5, past its memory":   {"store/fences.go", "r.horizon = r.latest", "_ = r.latest"},
	} {
		t.Run(rule, func(t *testing.T) {
			const simulation = "github.com/weftdb/weft/internal/dev/simulation"
			test := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay(t, edit...), "-run=ListingRules", simulation)
			output, _ := test.CombinedOutput()
			failure := regexp.MustCompile(`seed \d+ breaks a promise.*`).Find(output)
			require.NotNil(t, failure, "%.2000s", output)
			t.Logf("%s", failure)
		})
	}
}

func TestATestFailsWithoutAnyGuardOfExpiry(t *testing.T) {
	if !*expiryMutants {
		t.Skip("it needs -expiry-mutants")
	}
	const expire, expiry = "store/expire.go", "internal/storage/state/expiry.go"
	// Each is the package to test, and an edit.
	for guard, m := range map[string][]string{
		"format 2":              {"store", expire, "e.format.Get() < format.Two", "e.format.Get() < format.One"},
		"the life":              {"store", expire, "time.Duration(e.round.Age) < e.life", "e.round.Age < 0"},
		"the checkpoint":        {"store", expire, "Load() < *e.dataEnd", "Load() < 0"},
		"erasures":              {"store", expire, "floor < cutoff", "floor < 0*cutoff"},
		"purges":                {"store", expire, "return err == nil, nil", "return true, nil"},
		"the owner's horizon":   {"store", expire, "Store(e.round.Fence)", "Store(0)"},
		"the horizon":           {"store", "store/place.go", "max(fences[id], expiry.Horizon.Fence)", "max(fences[id], 0)"},
		"before the horizon":    {"store", "store/place.go", "offset < expiry.Horizon.Offset", "offset < 0"},
		"nothing beneath":       {"store", "internal/storage/cells/expire.go", "if series.unswept {", "if false {"},
		"resealing":             {"store", "store/reseal.go", "old[h.ID].Hide(&h)", "old[h.ID].Hide(&h) && false"},
		"a stale Store":         {"store", expiry, "return ErrStale", "_ = ErrStale"},
		"a stale Directory":     {"directory", "directory/write.go", "r.layout.Delta(b.from)", "1 << 62"},
		"a freeze after a look": {"internal/storage/state", expiry, "if wait.Overdue(ctx) {", "if wait.Overdue(ctx) && false {"},
		"a stale Driver":        {"internal/lifecycle/erasure", "internal/lifecycle/erasure/verify.go", "err != nil || purged", "err != nil && purged"},
		"a long request":        {"ingress/internal/appender", "ingress/internal/appender/commit.go", "now) <= p.deadline", "now) >= 0"},
	} {
		t.Run(guard, func(t *testing.T) {
			const tests = "-run=Scripts/expiry|Outlasts|Freezes|MarkersAreNeeded|ALongRequest"
			test := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay(t, m[1:]...), tests, "github.com/weftdb/weft/"+m[0])
			output, _ := test.CombinedOutput()
			require.Contains(t, string(output), "--- FAIL")
		})
	}
}

func TestTheCheckerCanFail(t *testing.T) {
	if *chaosFaults == 0 {
		t.Skip("make chaos runs this")
	}
	clock := func(now string) string { return "keys.Version(2*" + now + ".UnixMicro())" }
	const queueDelete = "hs.backlog.add(change{delete: d})"
	for name, m := range map[string]struct {
		edits []string
		fault func(*chaos, *cluster.Daemon)
	}{
		"offsets committed before the flush": {
			[]string{"store/heads.go", "min(end, h.firstOffset)", "max(end, h.firstOffset)"},
			func(c *chaos, store *cluster.Daemon) { c.kill(store) },
		},
		"cells versioned by the clock": {
			[]string{
				"store/heads.go", "type head struct {", "type head struct { closedAt keys.Version",
				"store/heads.go", "taken := new(open)", "taken := new(open); taken.closedAt = " + clock("time.Now()"),
				"store/heads.go", "return layout.Delta(h.lastOffset)", "if h.closedAt > 0 { return h.closedAt }; return " + clock("time.Now()"),
				"store/heads.go", queueDelete, "d.key.version = " + clock("time.Now()") + "+1; " + queueDelete,
				"store/flush.go", "f.layout.Packed(end - 1)", "0*keys.Version(end)+" + clock("f.applier.pending.now()") + "+1",
				// Or an erasure would find such cells ahead of the log, and stop the cluster before the checker has its turn.
				"internal/lifecycle/erasure/check.go", "if version > h.layout.Packed(", "if false && version > h.layout.Packed(",
			},
			func(c *chaos, store *cluster.Daemon) { c.freeze(store, c.progress) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			needJava(t)
			c := startChaos(newCluster(t, mutant(t, m.edits...), 0, nil), nil, hurried(), chaosClients)
			c.progress()
			// A Store that wakes does harm only if it flushes before it hears that it has lost its partitions: about one time in four.
			for i := 0; len(c.workload.Violations()) == 0; i++ {
				require.Less(t, i, 50, "the checker found nothing")
				m.fault(c, c.Of(service.RoleStore)[i%2])
				c.start()
				c.progress()
				_ = c.workload.ReadAll(t.Context()) // one that fails is made again in the next round
			}
			t.Log(c.workload.Violations())
		})
	}
}
