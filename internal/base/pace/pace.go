// Package pace holds background work to a share of the time, so that writes keep their rate.
package pace

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
)

const (
	// busyFor is how long after the last sign of foreground work the pauses go on.
	busyFor = time.Second
	// longestPause keeps a step that hung, on a table that was down, from being paid for afterwards.
	longestPause = 30 * time.Second
)

// Pacer runs steps one at a time. It is safe for concurrent use.
type Pacer struct {
	share    float64
	activity func() int64
	// turn holds the rest, and is taken for a step and the pause before it.
	turn chan state
}

type state struct {
	activity         int64
	activeAt, resume time.Time
}

// IsShare reports whether a pacer can work with a share: one above 0 and at most 1, which NaN is not.
func IsShare(share float64) bool { return share > 0 && share <= 1 }

// New returns a pacer whose steps take that fraction of the time while activity keeps changing, and all of it otherwise.
func New(share float64, activity func() int64) *Pacer {
	p := &Pacer{share: share, activity: activity, turn: make(chan state, 1)}
	p.turn <- state{}
	return p
}

// Always returns a pacer whose steps take that fraction of the time, for a caller that cannot see the other work.
func Always(share float64) *Pacer {
	var calls int64 // activity is asked by one step at a time
	return New(share, func() int64 {
		calls++
		return calls
	})
}

// Do runs a step in its turn. A nil pacer runs it at once.
func (p *Pacer) Do(ctx context.Context, step func() error) error {
	if p == nil {
		return step()
	}
	var s state
	select {
	case s = <-p.turn:
		defer func() { p.turn <- s }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		if now := p.activity(); now != s.activity {
			s.activity, s.activeAt = now, time.Now()
		}
		pause := min(time.Until(s.resume), busyFor-time.Since(s.activeAt))
		if pause <= 0 {
			break
		} else if !wait.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
	began := time.Now()
	err := step()
	s.resume = time.Now().Add(min(longestPause, time.Duration(float64(time.Since(began))*(1/p.share-1))))
	return err
}
