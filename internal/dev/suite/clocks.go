package suite

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// WrongClocks checks that points far from now are counted, and that an app's limits keep them out.
func WrongClocks(t *testing.T, d *Target) {
	now := time.Now()
	free, bounded := d.User(t, "any times"), d.User(t, "bounded times")
	counted := func(direction string) float64 {
		return Metric(t, d.Servers, fmt.Sprintf(`weft_ingress_far_points_total{direction=%q}`, direction))
	}
	past, future := counted("past"), counted("future")
	free.Write(fmt.Sprintf("%d// c{} 1\n=%d// 2\n=%d// 3\n=%d// 4", now.Unix(), now.UnixMilli(), now.UnixMicro(), now.UnixNano()))
	free.Write(fmt.Sprintf("%d// old{} 1", now.Unix()))
	require.Equal(t, []float64{past + 3, future + 1}, []float64{counted("past"), counted("future")})
	Eventually(t, func() bool {
		var status contract.Status
		require.NoError(t, free.Reader().JSON(t.Context(), "status", nil, &status))
		for _, daemon := range status.Daemons {
			if daemon.Far != nil && daemon.Far.Token == free.ID() && daemon.Far.Future > 0 {
				return true
			}
		}
		return false
	})

	require.Contains(t, free.must(free.Call(http.MethodPost, "limits", `{"app":"bounded times","past":"30d","future":"1h"}`)), `"past":"30d"`)
	_, err := free.Call(http.MethodPost, "limits", `{"app":"bounded times","past":"-1d"}`)
	Refused(t, err, http.StatusBadRequest, "not a valid duration")
	good, early, late := now.Add(-29*24*time.Hour).UnixMicro(), now.Add(-31*24*time.Hour).UnixMicro(), now.Add(2*time.Hour).UnixMicro()
	update := func(times ...any) error {
		return bounded.Writer().Update(t.Context(), strings.NewReader(fmt.Sprintf("%d// c{k=v} 1\n=%d// 2", times...)))
	}
	Refused(t, update(good, early), http.StatusBadRequest, "limit of 30d into the past")
	Refused(t, update(good, late), http.StatusBadRequest, "c{k=v}: a point dated "+time.UnixMicro(late).UTC().Format(time.RFC3339))
	require.Empty(t, bounded.Find("~.*{}"), "a refused request stores nothing")

	lines := fmt.Sprintf("m a=1i %d\nm a=2i,b=2i %d\nm,k=v a=3i 5", good, late)
	Refused(t, bounded.Influx("/api/v2/write?precision=us", lines), http.StatusBadRequest, "3 points were dropped for their times")
	require.Equal(t, fmt.Sprintf("%d// m.a{.app=bounded%%20times} 1\n", good), bounded.Fetch("~.*{}", Range(near(good))...))
	require.Equal(t, 1, strings.Count(bounded.Find("~.*{}"), "\n"), "a series that lost all its points is not listed")
	require.Equal(t, []float64{past + 3, future + 1}, []float64{counted("past"), counted("future")})
	require.NoError(t, update(good, now.UnixMicro()))

	free.must(free.Call(http.MethodPost, "limits", `{"app":"bounded times"}`))
	require.NoError(t, update(good, early))
}

func near(micros int64) gts.Span { return gts.Span{First: micros - 1, Last: micros + 1} }
