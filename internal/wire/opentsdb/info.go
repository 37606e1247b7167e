package opentsdb

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Release is the version of OpenTSDB whose contract is kept. Clients choose features by it.
const Release = "2.4.1"

// Version is the answer to /api/version.
func Version() map[string]string {
	v := map[string]string{
		"version": Release, "full_revision": "unknown", "timestamp": "0", "repo_status": "MINT",
		"user": "", "host": "", "repo": "weft", "branch": "",
	}
	var settings []debug.BuildSetting
	if info, ok := debug.ReadBuildInfo(); ok {
		settings = info.Settings
	}
	for _, s := range settings {
		switch s.Key {
		case "vcs.time":
			if t, err := time.Parse(time.RFC3339, s.Value); err == nil {
				v["timestamp"] = strconv.FormatInt(t.Unix(), 10)
			}
		case "vcs.revision":
			v["full_revision"] = s.Value
		case "vcs.modified":
			if s.Value == "true" {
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

// Stats returns the server's counters and gauges, as points that it would take back.
func Stats(metrics prometheus.Gatherer) ([]Stat, error) {
	families, err := metrics.Gather()
	host, _ := os.Hostname()
	now := time.Now().Unix()
	stat := func(name, value string) Stat {
		return Stat{Metric: name, Timestamp: now, Value: value, Tags: map[string]string{"host": host}}
	}
	all := []Stat{stat("tsd.up", "1")}
	for _, family := range families {
		name, ours := statName(family.GetName())
		if !ours {
			continue
		}
		for _, m := range family.GetMetric() {
			if m.GetHistogram() != nil {
				continue
			}
			s := stat(name, strconv.FormatFloat(m.GetCounter().GetValue()+m.GetGauge().GetValue(), 'f', -1, 64))
			for _, l := range m.GetLabel() {
				s.Tags[l.GetName()] = l.GetValue()
			}
			all = append(all, s)
		}
	}
	return all, err
}

// statName makes tsd.x.y of weft_x_y. Where OpenTSDB has the same figure, it has that name.
func statName(metric string) (name string, ours bool) {
	switch metric {
	case "weft_ingress_points_total":
		return "tsd.datapoints.added", true
	case "weft_opentsdb_connections":
		return "tsd.connectionmgr.connections", true
	}
	rest, ours := strings.CutPrefix(metric, "weft_")
	return "tsd." + strings.ReplaceAll(rest, "_", "."), ours
}
