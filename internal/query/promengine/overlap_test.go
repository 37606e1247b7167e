package promengine

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOverlapConsumesAllInOrder(t *testing.T) {
	for pages := range 5 {
		var want, got []int
		produce := func(_ context.Context, take func([]int)) error {
			for page := range pages {
				want = append(want, page, -page)
				take([]int{page, -page})
			}
			return nil
		}
		require.NoError(t, overlap(t.Context(), produce, func(_ context.Context, due []int) error {
			got = append(got, due...)
			return nil
		}))
		require.Equal(t, want, got)
	}
}

func TestAFailureOnEitherSideOfAnOverlapEndsTheOther(t *testing.T) {
	failure := errors.New("failed")
	for _, producerFails := range []bool{false, true} {
		consuming := make(chan struct{})
		end := func(ctx context.Context, fails bool) error {
			if fails {
				return failure
			}
			<-ctx.Done()
			return ctx.Err()
		}
		produce := func(ctx context.Context, take func([]int)) error {
			take([]int{1})
			take([]int{2})
			<-consuming
			return end(ctx, producerFails)
		}
		require.ErrorIs(t, overlap(t.Context(), produce, func(ctx context.Context, _ []int) error {
			close(consuming)
			return end(ctx, !producerFails)
		}), failure)
	}
}
