package store

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
)

// expiringRun is a randomRun in which markers expire, and in which earlier consumers wake after any length of time.
type expiringRun struct {
	*randomRun
	frozen []*consumer
}

// work has the owner or a frozen consumer do one task.
func (r *expiringRun) work() {
	c := r.consumer
	if len(r.frozen) > 0 && r.random.IntN(6) == 0 {
		c = gtstest.Pick(r.random, r.frozen...)
	}
	tasks := map[string]func() error{
		"flush":  func() error { return c.flushAll(r.ctx, nil) },
		"commit": c.flushAndCommit,
		"pack":   func() error { return c.packer.packAll(r.ctx, nil) },
		"reseal": func() error { return c.resealer.reseal(r.ctx, nil, r.rowsOf(r.t, idsOf([]string{"a", "b"}))) },
		"sweep": func() error {
			_, err := c.sweeper.sweepDue(r.ctx, nil)
			return err
		},
		"expire": func() error { return errors.Join(r.purge(), c.expirer.advance(r.ctx, nil)) },
		"freeze": func() error {
			r.frozen = append(r.frozen, r.consumer)
			return r.start()
		},
	}
	task := gtstest.Pick(r.random, "flush", "commit", "commit", "commit", "pack", "reseal", "sweep", "expire", "expire", "expire", "expire", "freeze")
	r.steps = append(r.steps, fmt.Sprintf("%s, by the owner: %t", task, c == r.consumer))
	if err := tasks[task](); !errors.Is(err, state.ErrStale) && !errors.Is(err, errConsumerEnded) {
		require.NoError(r.t, err)
	}
	if r.consumer.ended() {
		require.NoError(r.t, r.start())
	}
	r.now = r.now.Add(r.config.MarkerLife)
}

func TestReadsAreRightWhileMarkersExpireAndFrozenStoresWake(t *testing.T) {
	for seed := range *randomSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want := map[string]map[int64]int64{"a": {}, "b": {}}
			r := &expiringRun{randomRun: &randomRun{script: newScript(t), t: t, random: gtstest.Rand(seed), want: want}}
			r.parts.Logger = slog.New(slog.DiscardHandler)
			r.config.MarkerLife = time.Hour
			require.NoError(t, r.start())
			for range 200 {
				if r.random.IntN(2) == 0 {
					r.change()
				} else {
					r.work()
				}
				r.catchUp()
				r.check()
			}

			// In the end no marker is left.
			r.record("stamp 0")
			require.NoError(t, r.start())
			r.catchUp()
			require.NoError(t, r.consumer.flushAndCommit())
			require.NoError(t, r.purge())
			for range 3 {
				r.now = r.now.Add(r.config.MarkerLife)
				require.NoError(t, r.consumer.expirer.advance(r.ctx, nil))
			}
			r.eachCell(t, func(h cells.Header, _ table.Cell) { require.False(t, h.IsMarker()) })
			require.Equal(t, 2, r.check())
		})
	}
}
