package wait

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// woken is a context whose deadline has passed on the wall clock, and whose timer has not fired.
type woken struct{ context.Context }

func (woken) Deadline() (time.Time, bool) { return time.Now().Round(0).Add(-time.Hour), true }

func TestOverdue(t *testing.T) {
	require.False(t, Overdue(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
	defer cancel()
	require.False(t, Overdue(ctx))
	require.True(t, Overdue(woken{ctx}))
}
