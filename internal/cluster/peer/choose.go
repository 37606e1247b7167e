package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
)

// wanted describes the peers that can take a call.
type wanted struct {
	role      string
	partition int32         // or anyPartition
	shard     service.Shard // or zero for any
	// reads is a format that the peer must read, since the call is not known to earlier releases. It may be zero.
	reads format.Number
}

const anyPartition = -1

func (p *peer) shard() service.Shard { return service.Shard{Index: p.Shard, Of: p.Shards} }

func (p *peer) ready() bool { return p.Problem == "" }

// reads returns the latest format that the peer reads.
func (p *peer) reads() format.Number { return max(format.One, format.Number(p.GetReads())) }

func (w wanted) fits(other *peer) bool {
	switch {
	case other.Role != w.role || other.reads() < w.reads:
		return false
	case w.shard.Of != 0 && w.shard != other.shard():
		return false
	default:
		return w.partition == anyPartition || slices.Contains(other.Partitions, w.partition)
	}
}

// absent returns the error for when no peer fits.
func (w wanted) absent() error {
	switch {
	case w.reads > format.One:
		return fault.Unavailable.Errorf("no %s of this release is up; if the cluster is being upgraded, replace those first", w.role)
	case w.shard.Of > 1:
		return fault.Unavailable.Errorf("no %s of shard %v is up", w.role, w.shard)
	case w.partition == anyPartition:
		return fault.Unavailable.Errorf("no %s is up", w.role)
	default:
		return fault.Unavailable.Errorf("no %s owns partition %d", w.role, w.partition)
	}
}

// attempts is one request's search for peers that answer. It is for one goroutine.
type attempts struct {
	peers    *Peers
	deadline time.Time
	failures map[string]int // by peer
	pause    time.Duration
}

func (p *Peers) attempts() *attempts {
	return &attempts{peers: p, deadline: p.now().Add(p.deadline), failures: map[string]int{}}
}

// choose returns, of the peers that fit, one that has failed least and among those a ready one, or nil.
func (a *attempts) choose(w wanted) *peer {
	inUse := a.peers.format.Get()
	all := a.peers.list(func(other *peer) bool { return w.fits(other) && other.reads() >= inUse })
	if len(all) == 0 {
		return nil
	}
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	rank := func(other *peer) int {
		if other.ready() {
			return 2 * a.failures[other.ID]
		}
		return 2*a.failures[other.ID] + 1
	}
	return slices.MinFunc(all, func(x, y *peer) int { return cmp.Compare(rank(x), rank(y)) })
}

// again reports whether to make another attempt after err, which may be nil. It pauses first, unless a heartbeat comes.
func (a *attempts) again(ctx context.Context, err error) bool {
	if !mayPass(err) || !a.peers.now().Before(a.deadline) {
		return false
	}
	select {
	case <-time.After(a.pause):
	case <-a.peers.changed.Changed():
	case <-ctx.Done():
	}
	a.pause = min(2*a.pause+5*time.Millisecond, 250*time.Millisecond)
	return ctx.Err() == nil
}

// mayPass reports whether an error is the peer's own, so that another attempt may do better.
func mayPass(err error) bool { return errors.Is(err, fault.Unavailable) && !errors.As(err, new(final)) }

// final wraps an error after which a call must not be made again.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// try calls do with one peer after another, until one succeeds or the deadline passes.
func (p *Peers) try(ctx context.Context, w wanted, do func(*peer) error) error {
	if w.reads <= p.format.Get() {
		w.reads = 0 // every peer that is chosen reads it, so an upgrade is not to blame if there is none
	}
	attempts := p.attempts()
	for {
		err := w.absent()
		if other := attempts.choose(w); other != nil {
			err = other.blame(do(other))
			attempts.failures[other.ID]++
		}
		if !attempts.again(ctx, err) {
			return err
		}
	}
}

// blame names the peer in an error that is its own.
func (p *peer) blame(err error) error {
	if mayPass(err) {
		return fmt.Errorf("the %s at %s: %w", p.Role, p.URL, err)
	}
	return err
}
