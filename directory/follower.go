package directory

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// follower keeps a replica up to date with the metadata topic. When a trim overtakes it, it loads another.
type follower struct {
	loader   loader
	log      log.Log
	logger   *slog.Logger
	deadline time.Duration
	loads    prometheus.Counter

	// changed is notified when replica or failure changes.
	changed wait.Signal
	// mu guards replica and failure.
	mu      sync.Mutex
	replica *replica // nil while loading
	failure error    // what stopped the last attempt, until the next is under way
}

// run follows the topic until ctx ends, and tries again after any failure.
func (f *follower) run(ctx context.Context) {
	wait.Restart(ctx, func() error { return f.follow(ctx) }, func(err error) {
		f.logger.Error("the Directory cannot follow the metadata topic", "error", err)
	})
}

// follow goes on with the replica at hand, or else loads one, until something fails.
func (f *follower) follow(ctx context.Context) error {
	r := f.atHand()
	if r == nil {
		loaded, err := f.loader.load(ctx)
		if err != nil {
			f.set(nil, err)
			return err
		}
		f.loads.Inc()
		r = loaded
	}
	f.set(r, nil)

	err := r.progress.Follow(ctx, f.log, r.offsets(), r.apply)
	if !errors.Is(err, log.ErrOutOfRange) {
		f.set(r, err)
		return err
	}
	f.set(nil, err)
	r.retire()
	return err
}

func (f *follower) set(r *replica, failure error) {
	f.mu.Lock()
	f.replica = r
	f.failure = failure
	f.mu.Unlock()
	f.changed.Notify()
}

// atHand returns the replica, up to date or not, or nil while there is none.
func (f *follower) atHand() *replica {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.replica
}

// current returns the replica at hand, if any, and what keeps it from being up to date.
func (f *follower) current() (*replica, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.failure != nil:
		return f.replica, fault.Unavailable.Errorf("the Directory is stopped: %w", f.failure)
	case f.replica == nil:
		return nil, fault.Unavailable.Errorf("the Directory is loading the series")
	default:
		return f.replica, nil
	}
}

// caughtUp returns a replica that reflects the metadata partitions up to ends, waiting until the deadline.
func (f *follower) caughtUp(ctx context.Context, ends []int64) (*replica, error) {
	ctx, cancel := context.WithTimeout(ctx, f.deadline)
	defer cancel()
	for {
		r, err := f.awaitReplica(ctx)
		if err != nil {
			return nil, err
		}
		err = r.await(ctx, ends)
		if err == nil {
			return r, nil
		}
		if f.atHand() == r { // or else it was overtaken, and the next may do
			return nil, err
		}
	}
}

// awaitReplica waits for there to be a replica. If ctx ends first, it says why there is none.
func (f *follower) awaitReplica(ctx context.Context) (*replica, error) {
	var r *replica
	var why error
	err := f.changed.Until(ctx, func() bool {
		r, why = f.current()
		return r != nil
	})
	if err != nil {
		return nil, why
	}
	return r, nil
}
