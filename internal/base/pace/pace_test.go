package pace

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestStepsTakeTheirShareOnlyWhileThereIsOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := true
		p := New(0.2, func() int64 {
			if busy {
				return time.Now().UnixNano()
			}
			return 1
		})
		elevenSteps := func() time.Duration {
			began := time.Now()
			for range 11 {
				require.NoError(t, p.Do(t.Context(), func() error { time.Sleep(time.Second); return nil }))
			}
			return time.Since(began)
		}
		require.Equal(t, 51*time.Second, elevenSteps())
		busy = false
		require.Equal(t, 11*time.Second+busyFor, elevenSteps())
	})
}

func TestAlwaysRestsBetweenStepsAndNotAfterTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := Always(0.25)
		began := time.Now()
		for range 3 {
			require.NoError(t, p.Do(t.Context(), func() error { time.Sleep(time.Second); return nil }))
		}
		require.Equal(t, 9*time.Second, time.Since(began))
	})
}
