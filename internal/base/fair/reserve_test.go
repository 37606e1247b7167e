package fair

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestTheReserveGoesToAppsThatHaveNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSlots(2)
		s.Reserve(2)
		ctx, leave := context.WithCancel(t.Context())
		defer leave()
		for _, app := range []string{"a", "b", "c", "d", "e", "f"} {
			for range 5 {
				go func() { _ = s.Acquire(ctx, app) }()
			}
			synctest.Wait()
		}
		require.Equal(t, map[string]int{"a": 2, "b": 1, "c": 1, "d": 1, "e": 1}, s.taken)
		s.Release("a")
		require.Equal(t, map[string]int{"a": 1, "b": 1, "c": 1, "d": 1, "e": 1, "f": 1}, s.taken)
	})
}
