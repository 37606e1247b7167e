package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// follower keeps a replica up to date with the metadata topic. When a trim overtakes its feed, it loads another.
type follower struct {
	loader   loader
	log      log.Log
	logger   *slog.Logger
	deadline time.Duration
	// feedBytes is the room of the next feed. Only run uses it.
	feedBytes int

	// changed is notified when replica or failure changes.
	changed wait.Signal
	// mu guards replica and failure.
	mu      sync.Mutex
	replica *replica // nil while loading
	failure error    // what stopped the last attempt, until the next is under way
}

// run follows the topic until ctx ends, and tries again after any failure.
func (f *follower) run(ctx context.Context) {
	defer f.loader.holders.index.Set(0)
	defer f.loader.holders.unwritten.Set(0)
	wait.Restart(ctx, func() error { return f.follow(ctx) }, func(err error) {
		f.logger.Error("the Directory cannot follow the metadata topic", "error", err)
	})
}

// follow goes on with the replica at hand, or else loads one, until something fails.
func (f *follower) follow(ctx context.Context) error {
	r := f.atHand()
	isNew := r == nil
	if isNew {
		var err error
		r, err = f.loader.newReplica(ctx)
		if err != nil {
			f.set(nil, err)
			return err
		}
	}
	records := startFeed(ctx, f.log, r.offsets(), f.feedBytes, f.loader.holders.feed)
	defer f.stopFeed(records)
	if isNew {
		if err := f.load(ctx, r, records); err != nil {
			f.set(nil, err)
			r.retire()
			return err
		}
	}

	err := r.follow(ctx, records, func() { f.set(r, nil) })
	if !errors.Is(err, log.ErrOutOfRange) {
		f.set(r, err)
		return err
	}
	f.set(nil, err)
	r.retire()
	return err
}

// load fills a new replica. It gives up as soon as the records that would bring it up to date are gone.
func (f *follower) load(ctx context.Context, r *replica, records *feed) error {
	ctx, cancel := wait.AlsoEndedBy(ctx, records.overtaken)
	defer cancel()
	err := f.loader.fill(ctx, r)
	if cause := context.Cause(records.overtaken); cause != nil {
		return fmt.Errorf("loading the series: %w", cause)
	}
	if err != nil {
		return err
	}
	f.loader.metrics.loads.Inc()
	return nil
}

// stopFeed doubles the room of the next feed if this one had too little, so that a load ends however often the topic is trimmed.
func (f *follower) stopFeed(records *feed) {
	records.stop()
	if records.wasTooSmall() {
		f.feedBytes *= 2
	}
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
// Without ends it waits only for the replay after a load, before which a replica may hold names that are long erased.
func (f *follower) caughtUp(ctx context.Context, ends []int64) (*replica, error) {
	if r, _ := f.current(); r != nil && ends != nil && r.progress.HasApplied(ends) {
		return r, nil // as is usual, and far cheaper than making ready to wait
	}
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

// awaitLoad returns true once a replica has been loaded and has replayed the topic, or false when ctx ends.
func (f *follower) awaitLoad(ctx context.Context) bool {
	for ctx.Err() == nil {
		r, err := f.awaitReplica(ctx)
		if err == nil && r.await(ctx, nil) == nil {
			return true
		}
	}
	return false
}
