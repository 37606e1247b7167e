package fair

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestCrowdsLeaveSlotsForOthersAndEvenOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSlots(12)
		ctx, leave := context.WithCancel(t.Context())
		for _, app := range []string{"a", "b"} {
			for range 100 {
				go func() { _ = s.Acquire(ctx, app) }()
			}
			synctest.Wait()
		}
		require.Equal(t, map[string]int{"a": 12, "b": 6}, s.taken)
		require.NoError(t, s.Acquire(ctx, "c"))
		s.Release("c")

		for range 12 {
			s.Release("a")
		}
		require.Equal(t, map[string]int{"a": 8, "b": 8}, s.taken)

		leave()
		synctest.Wait()
		require.Empty(t, s.waiting)
		require.Equal(t, 8, s.free)
	})
}
