package counted

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
)

// failing fails each UpdateLines with the kind that its token names.
type failing struct{ service.Ingress }

func (failing) UpdateLines(_ context.Context, token string, _ []byte, _ bool) error {
	if token == "" {
		return nil
	}
	return fault.Kind(token).Errorf("it is %s", token)
}

func TestCallsAreCountedByStatusAndOnlyOurOwnFailuresLogged(t *testing.T) {
	var logged strings.Builder
	registry := prometheus.NewRegistry()
	in := Ingress(failing{}, api.NewMux(slog.New(slog.NewTextHandler(&logged, nil)), registry, time.Minute))
	require.NoError(t, in.UpdateLines(t.Context(), "", nil, false))
	for _, kind := range []fault.Kind{fault.Invalid, fault.Unavailable} {
		require.ErrorIs(t, in.UpdateLines(t.Context(), string(kind), nil, false), kind)
	}

	families, err := registry.Gather()
	require.NoError(t, err)
	require.Equal(t, "weft_http_requests_total", families[1].GetName())
	var counted []string
	for _, m := range families[1].GetMetric() {
		counted = append(counted, m.GetLabel()[1].GetValue()+" "+m.GetLabel()[0].GetValue())
	}
	require.Equal(t, []string{"update 200", "update 400", "update 503"}, counted)
	require.Contains(t, logged.String(), "it is unavailable")
	require.NotContains(t, logged.String(), "it is invalid")
}
