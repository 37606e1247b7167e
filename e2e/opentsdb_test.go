package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
)

var randomQueries = flag.Int("queries", 0, "how many queries TestSameAnswersAsOpenTSDB makes")

const queriesPerDataset = 50

// asker sends steps to one server.
type asker struct {
	*testing.T
	address, token string
}

func (a asker) ask(s suite.Step) (int, string) {
	method, path, _ := strings.Cut(s.Request, " ")
	r := must(http.NewRequestWithContext(a.Context(), method, a.address+path, strings.NewReader(s.Body)))(a)
	r.Header.Set("X-Warp10-Token", a.token)
	head, body := suite.Exchange(a, http.DefaultTransport, r)
	return head.Status, body
}

// editPoints returns a reply with the points that keep accepts.
func editPoints(reply string, keep func(t int64) bool) string {
	var results []map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &results) != nil {
		return reply
	}
	for _, result := range results {
		var points map[int64]json.RawMessage
		if json.Unmarshal(result["dps"], &points) == nil {
			maps.DeleteFunc(points, func(t int64, _ json.RawMessage) bool { return !keep(t) })
			result["dps"] = json.RawMessage(jsonOf(points))
		}
	}
	return jsonOf(results)
}

// allHaveARate returns the time from which every series of a reply has had a point.
func allHaveARate(t *testing.T, reply string) (from int64) {
	var results []struct{ Dps map[string]any }
	require.NoError(t, json.Unmarshal([]byte(reply), &results), reply)
	for _, result := range results {
		first := int64(math.MaxInt64)
		for key := range result.Dps {
			first = min(first, must(strconv.ParseInt(key, 10, 64))(t))
		}
		from = max(from, first)
	}
	return from
}

func TestSameAnswersAsOpenTSDB(t *testing.T) {
	if *randomQueries == 0 {
		t.Skip("make opentsdb runs this")
	}
	needServers(t)
	peer := &cluster.OpenTSDB{Site: cluster.Loopback(t.TempDir(), cluster.FreePorts(1)), ZooKeeper: shared.hbase.Address(0)}
	defer peer.Kill()
	require.NoError(t, peer.Start(t.Context()))
	d := startStandalone(t, shared.plainBinary, suite.EagerStore()...)
	theirs, ours := asker{t, "http://" + peer.Address(0), ""}, asker{t, "http://" + d.OpenTSDB[0], d.User(t, "random").Token}
	both := func(s suite.Step) {
		for _, server := range []asker{theirs, ours} {
			status, reply := server.ask(s)
			require.Less(t, status, http.StatusMultipleChoices, reply)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tagValues())) {
		both(suite.Step{Request: "GET /api/uid/assign?tagk=" + key + "&tagv=" + strings.Join(tagValues()[key], ",")})
	}

	var found strings.Builder
	var data *dataset
	var put suite.Step
	r, differ, withPoints := gtstest.Rand(*seed), 0, 0
	for i := range *randomQueries {
		if i%queriesPerDataset == 0 {
			data = randomDataset(r, fmt.Sprintf("found.s%d.d%d", *seed, i/queriesPerDataset))
			put = suite.Step{Request: "POST /api/put?sync", Body: jsonOf(data.points), Status: http.StatusNoContent}
			both(put)
		}
		q := data.randomQuestion(r)
		q.Compare = "json"
		q.Status, q.Reply = theirs.ask(q.Step)
		status, got := ours.ask(q.Step)
		want := strings.Replace(q.Reply, `[{"metric":"","tags":{},"aggregateTags":[],"dps":{}}]`, "[]", 1) // a group that a filter has emptied
		if strings.Contains(want, `"commonTags":{},"aggregatedTags":[]`) {                                 // lost with the first operand's series
			q.Ignore = append(q.Ignore, "commonTags", "aggregatedTags")
		}
		if q.lateRates != nil && status == http.StatusOK {
			_, each := ours.ask(*q.lateRates)
			from := allHaveARate(t, each)
			want, got = editPoints(want, func(t int64) bool { return t >= from }), editPoints(got, func(t int64) bool { return t >= from })
		}
		if strings.Contains(want, `"dps":{"`) || strings.Contains(want, `"dps":[[`) {
			withPoints++
		}
		if status != q.Status || (status == http.StatusOK && !q.CloseJSON(want, got)) {
			differ++
			t.Errorf("%s %s\nOpenTSDB: %d %.600s\nWeft:     %d %.600s", q.Request, q.Body, q.Status, want, status, got)
			found.WriteString(jsonOf(suite.Case{Name: fmt.Sprintf("found/%d-%d", *seed, i), Steps: []suite.Step{put, q.Step}}) + "\n")
		}
	}
	t.Logf("%d queries, %d of them with points to compare; %d differ", *randomQueries, withPoints, differ)
	require.Greater(t, withPoints, *randomQueries/2)
	if path := filepath.Join(shared.dir, "found.jsonl"); differ > 0 {
		require.NoError(t, os.WriteFile(path, []byte(found.String()), 0o600))
		t.Logf("they are in %s, as cases for internal/dev/suite/testdata/opentsdb-found.jsonl", path)
	}
}
