package peer

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
)

// wanted describes the peers that can take a call.
type wanted struct {
	role      string
	partition int32         // or anyPartition
	shard     service.Shard // or zero for any
}

const anyPartition = -1

func (p *peer) shard() service.Shard { return service.Shard{Index: p.Shard, Of: p.Shards} }

func (w wanted) fits(other *peer) bool {
	return other.Role == w.role && (w.shard.Of == 0 || w.shard == other.shard()) &&
		(w.partition == anyPartition || slices.Contains(other.Partitions, w.partition))
}

func (w wanted) absent() error {
	if w.shard.Of > 1 {
		return fault.Unavailable.Errorf("no %s of shard %v is up", w.role, w.shard)
	} else if w.partition == anyPartition {
		return fault.Unavailable.Errorf("no %s is up", w.role)
	}
	return fault.Unavailable.Errorf("no %s owns partition %d", w.role, w.partition)
}

// attempts is one request's search for peers that answer. It is for one goroutine.
type attempts struct {
	*Peers
	deadline time.Time
	failures map[string]int // by peer
	pause    time.Duration
}

func (p *Peers) attempts() *attempts {
	return &attempts{Peers: p, deadline: time.Now().Add(p.Deadline), failures: map[string]int{}}
}

// choose returns, of the peers that fit, one that has failed least and is ready, or nil.
func (a *attempts) choose(w wanted) *peer {
	all := a.list(w.fits)
	if len(all) == 0 {
		return nil
	}
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	rank := func(other *peer) int { return 2*a.failures[other.ID] + min(1, len(other.Problem)) }
	return slices.MinFunc(all, func(x, y *peer) int { return rank(x) - rank(y) })
}

// again reports whether to make another attempt after err, having paused for it.
func (a *attempts) again(ctx context.Context, err error) bool {
	if !errors.Is(err, fault.Unavailable) || errors.As(err, new(final)) || !time.Now().Before(a.deadline) {
		return false
	}
	select {
	case <-time.After(a.pause):
	case <-a.changed.Changed():
	case <-ctx.Done():
	}
	a.pause = min(2*a.pause+5*time.Millisecond, 250*time.Millisecond)
	return ctx.Err() == nil
}

// final wraps an error after which a call must not be made again.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// try calls do with one peer after another, until one succeeds or the deadline passes.
func (p *Peers) try(ctx context.Context, w wanted, do func(*peer) error) error {
	for a := p.attempts(); ; {
		err := w.absent()
		if other := a.choose(w); other != nil {
			err = other.blame(do(other))
			a.failures[other.ID]++
		}
		if !a.again(ctx, err) {
			return err
		}
	}
}

// blame names the peer in an error that is its own.
func (p *peer) blame(err error) error {
	if errors.Is(err, fault.Unavailable) && !errors.As(err, new(final)) {
		return fmt.Errorf("the %s at %s: %w", p.Role, p.URL, err)
	}
	return err
}
