package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
)

func TestOneEgressRunsTheSchedule(t *testing.T) {
	dir := t.TempDir()
	d := startCluster(t, flags{service.RoleEgress: {"--schedule-dir", dir}})
	check := suite.Schedule(d.User(t, "scheduled"), dir)
	check()
	egresses := d.Of(service.RoleEgress)
	runs := func(i int) float64 {
		return suite.Metric(t, []string{egresses[i].URL}, `weft_scripts_total{origin="schedule",outcome="ok"}`)
	}
	before := []float64{runs(0), runs(1)}
	check()
	leader := slices.Index([]bool{runs(0) > before[0], runs(1) > before[1]}, true)
	require.NotEqual(t, -1, leader)
	egresses[leader].Stop()
	d.Readers = []string{egresses[1-leader].URL}
	check()
}
