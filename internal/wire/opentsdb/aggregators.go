package opentsdb

import "strings"

// Aggregators returns the name of each.
func Aggregators() []string {
	names := strings.Fields("avg count dev diff first last max median mimmax mimmin min mult none pfsum squareSum sum zimsum")
	for _, p := range []string{"p50", "p75", "p90", "p95", "p99", "p999"} {
		names = append(names, p, "e"+p+"r3", "e"+p+"r7")
	}
	return names
}
