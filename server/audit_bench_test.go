package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/dev/suite"
)

// BenchmarkAuditCost gives the time of reads on a server with the audit trail over that on one without. They take turns, and
// each turn with the trail includes writing it.
func BenchmarkAuditCost(b *testing.B) {
	const users, turns = 1000, 60
	var points strings.Builder
	for i := range users {
		fmt.Fprintf(&points, "0// pulse{fleet=f%d,model=m%d,user=u%d} 0\n", i/32, i%7, i)
		for t := 1; t < 100; t++ {
			fmt.Fprintf(&points, "=%d// %d\n", t, t)
		}
	}
	var servers [2]suite.User
	for i := range servers {
		servers[i] = suite.Standalone(b, fmt.Sprint("--audit=", i == 1)).User(b, "bench")
		servers[i].Write(points.String())
		servers[i].Compact()
	}
	for _, c := range []struct {
		name  string
		reads int
		read  func(suite.User)
	}{
		{"last point of 1 series", 300, func(u suite.User) { u.Fetch("pulse{user=u7}", "count", "1") }},
		{"names of 32 series", 300, func(u suite.User) { u.Find("pulse{fleet=f3}") }},
		{"points of 32 series", 60, func(u suite.User) { u.Fetch("pulse{fleet=f3}") }},
		{"points of 1000 series", 5, func(u suite.User) { u.Fetch("pulse{}") }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ratios []float64
			for turn := range turns {
				var took [2]time.Duration
				for _, i := range [][]int{{0, 1}, {1, 0}}[turn%2] {
					began := time.Now()
					for range c.reads {
						c.read(servers[i])
					}
					servers[i].Audit("", suite.Between(1<<62, 1<<62)) // which has the trail written
					took[i] = time.Since(began)
				}
				ratios = append(ratios, float64(took[1])/float64(took[0]))
			}
			slices.Sort(ratios)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ratios[turns/2], "time-ratio")
		})
	}
}
