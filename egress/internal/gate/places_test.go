package gate

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
)

func TestARequestWaitsForAPlaceUntilTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		places := NewPlaces(1, time.Minute, "busy")
		require.NoError(t, places.Enter(t.Context(), "a"))
		began := time.Now()
		require.ErrorIs(t, places.Enter(t.Context(), "a"), fault.Unavailable)
		require.Equal(t, time.Minute, time.Since(began))
		require.NoError(t, places.Enter(t.Context(), "b"))
		places.Leave("b")

		time.AfterFunc(time.Hour, func() { places.Leave("a") })
		require.NoError(t, places.EnterWithoutDeadline(t.Context(), "a"))
	})
}
