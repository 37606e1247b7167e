package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/pkg/gts"
)

// WriteReadDelete does rounds of write, read, delete, read on one series, each call at a random address.
func WriteReadDelete(t *testing.T, d *Target, rounds int) {
	u := d.User(t, "rounds")
	for round := range rounds {
		at := round % 7 // so that a point is often written where one was deleted
		u.Write(fmt.Sprintf("%d// c{k=v} %d", at, round))
		require.Equal(t, fmt.Sprintf("%d// c{.app=rounds,k=v} %d\n", at, round), u.Fetch("c{}"), "round %d", round)
		require.Equal(t, "c{.app=rounds,k=v}\n", u.Find("c{}"), "round %d", round)

		span, listed := gts.AllTime(), ""
		if round%4 == 3 {
			span, listed = gts.Span{First: 0, Last: 10}, "c{.app=rounds,k=v}\n"
		}
		require.Equal(t, "c{.app=rounds,k=v}{}\r\n", u.Delete("c{}", span), "round %d", round)
		require.Empty(t, u.Fetch("c{}"), "round %d", round)
		require.Equal(t, listed, u.Find("c{}"), "round %d", round)
	}
}

// RacingDeletes deletes series while they are being written. Whichever wins, a series that ends up
// unlisted must have kept no point: listing it again must show the new point alone.
func RacingDeletes(t *testing.T, d *Target, rounds int) {
	u := d.User(t, "racing")
	unlisted := 0
	for round := range rounds {
		series := fmt.Sprintf("c{round=%d}", round)
		u.Write("0// " + series + " 0")
		var group errgroup.Group
		for i := range 1 + round%3 {
			group.Go(func() error {
				return u.Writer().Update(t.Context(), strings.NewReader(fmt.Sprintf("%d// %s 1", i+1, series)))
			})
		}
		group.Go(func() error { _, err := u.Try("delete", series, "deleteall", "true"); return err })
		require.NoError(t, group.Wait())

		before := u.Fetch(series, "format", "fulltext")
		require.NotContains(t, before, "} 0\n", "round %d: the point from before the delete", round)
		if u.Find(series) == "" {
			unlisted++
		}
		u.Write("9// " + series + " 9")
		require.Equal(t, fmt.Sprintf("9// c{.app=racing,round=%d} 9\n", round)+before, u.Fetch(series, "format", "fulltext"), "round %d", round)
	}
	t.Logf("the delete came last in %d of %d rounds", unlisted, rounds)
}
