package opentsdb

import (
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/api"
)

// Release is the version of OpenTSDB whose contract is kept. Clients choose features by it.
const Release = "2.4.1"

// Version is the answer to /api/version.
func Version() map[string]string {
	v := map[string]string{
		"version": Release, "full_revision": "unknown", "timestamp": "0", "repo_status": "MINT", "user": "", "host": "", "repo": "weft", "branch": "",
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if t, err := time.Parse(time.RFC3339, s.Value); s.Key == "vcs.time" && err == nil {
				v["timestamp"] = strconv.FormatInt(t.Unix(), 10)
			} else if s.Key == "vcs.revision" {
				v["full_revision"] = s.Value
			} else if s.Key == "vcs.modified" && s.Value == "true" {
				v["repo_status"] = "MODIFIED"
			}
		}
	}
	v["short_revision"] = v["full_revision"][:min(7, len(v["full_revision"]))]
	return v
}

// Stat is one figure of /api/stats.
type Stat struct {
	Metric    string            `json:"metric"`
	Timestamp int64             `json:"timestamp"`
	Value     string            `json:"value"`
	Tags      map[string]string `json:"tags"`
}

// stats returns the server's counters and gauges, as points that it would take back: weft_x_y is tsd.x.y.
// Where OpenTSDB has the same figure, it has that name.
func stats(metrics prometheus.Gatherer) ([]Stat, error) {
	theirs := map[string]string{"weft_ingress_points_total": "tsd.datapoints.added", "weft_opentsdb_connections": "tsd.connectionmgr.connections"}
	families, err := metrics.Gather()
	host, _ := os.Hostname()
	now := time.Now().Unix()
	all := []Stat{{"tsd.up", now, "1", map[string]string{"host": host}}}
	for _, family := range families {
		rest, ours := strings.CutPrefix(family.GetName(), "weft_")
		name, renamed := theirs[family.GetName()]
		if !renamed {
			name = "tsd." + strings.ReplaceAll(rest, "_", ".")
		}
		for _, m := range family.GetMetric() {
			if ours && m.GetHistogram() == nil {
				s := Stat{name, now, strconv.FormatFloat(m.GetCounter().GetValue()+m.GetGauge().GetValue(), 'f', -1, 64), map[string]string{"host": host}}
				for _, l := range m.GetLabel() {
					s.Tags[l.GetName()] = l.GetValue()
				}
				all = append(all, s)
			}
		}
	}
	return all, err
}

// MountInfo adds the endpoints that describe the server, which take any token, and the answer to an unknown one.
func MountInfo(mux *api.Mux, guard *auth.Guard, metrics prometheus.Gatherer) {
	for name, answer := range map[string]func() (any, error){
		"aggregators":    func() (any, error) { return Aggregators(), nil },
		"config/filters": func() (any, error) { return FilterTypes(), nil },
		"version":        func() (any, error) { return Version(), nil },
		"stats":          func() (any, error) { return stats(metrics) },
	} {
		mux.Route("opentsdb-info", Handle(func(reply *api.Reply, r Request) error {
			if _, err := guard.Admit(r.Context(), auth.TokenOf(r.Request), auth.AnyScope); err != nil {
				return err
			}
			v, err := answer()
			if err != nil {
				return err
			}
			return reply.WriteJSON(v)
		}, http.MethodGet, http.MethodPost), Patterns(name)...)
	}
	mux.Route("opentsdb-unknown", Speak(NotFound), "/api/{endpoint}", "/api/query/{rest}", "/api/search/{rest}", "/api/uid/{rest}", "/api/stats/{rest}", "/api/v1/{endpoint}")
}
