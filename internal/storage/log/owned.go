package log

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

// Worker does the work of one partition.
type Worker interface {
	// Stop returns once it has stopped. If handOver, the next owner is waiting for it.
	Stop(handOver bool)
}

// Owned keeps a Worker running for each partition that its group gives it.
type Owned[W Worker] struct {
	// Only, if set before Run, says which partitions to work on when they are given.
	Only func(partition int32) bool

	start   func(ctx context.Context, partition int32) W
	changed wait.Signal

	// mu guards the rest. It is held while a worker is started, but not while one stops.
	mu      sync.Mutex
	group   Group
	joined  bool
	workers map[int32]W
}

// NewOwned returns an owner of nothing. start's context carries Run's values and never ends.
func NewOwned[W Worker](start func(ctx context.Context, partition int32) W) *Owned[W] {
	return &Owned[W]{start: start, workers: map[int32]W{}}
}

// Run is a member of the group until ctx ends, then hands its partitions over.
func (o *Owned[W]) Run(ctx context.Context, l Log, name string, topic Topic) error {
	group, err := l.Join(name, topic, member[W]{owned: o, ctx: context.WithoutCancel(ctx)})
	if err != nil {
		return fmt.Errorf("joining the consumer group %s: %w", name, err)
	}
	o.mu.Lock()
	o.group = group
	o.mu.Unlock()
	<-ctx.Done()
	group.Leave()
	return nil
}

// member implements Member for an Owned.
type member[W Worker] struct {
	owned *Owned[W]
	ctx   context.Context
}

func (m member[W]) Assigned(partitions []int32) {
	o := m.owned
	o.mu.Lock()
	o.joined = true
	for _, p := range partitions {
		_, running := o.workers[p]
		wanted := o.Only == nil || o.Only(p)
		if wanted && !running {
			o.workers[p] = o.start(m.ctx, p)
		}
	}
	o.mu.Unlock()
	o.changed.Notify()
}

// Revoked keeps the workers within reach until they have all stopped, so that they can serve meanwhile.
func (m member[W]) Revoked(partitions []int32, handOver bool) {
	o := m.owned
	var stopping sync.WaitGroup
	for _, p := range partitions {
		if w, err := o.Get(p); err == nil {
			stopping.Go(func() { w.Stop(handOver) })
		}
	}
	stopping.Wait()

	o.mu.Lock()
	if !handOver { // the group has dropped it
		o.joined = false
	}
	for _, p := range partitions {
		delete(o.workers, p)
	}
	o.mu.Unlock()
	o.changed.Notify()
}

// Ready returns nil while it is in the group.
func (o *Owned[W]) Ready() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.joined {
		return fault.Unavailable.Errorf("waiting to join its consumer group")
	}
	return nil
}

// Get returns the worker of a partition.
func (o *Owned[W]) Get(partition int32) (W, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	w, ok := o.workers[partition]
	if !ok {
		return w, fault.Unavailable.Errorf("it does not own partition %d", partition)
	}
	return w, nil
}

// Partitions returns the partitions it owns, in order, and a channel that closes when they change.
func (o *Owned[W]) Partitions() ([]int32, <-chan struct{}) {
	changed := o.changed.Changed()
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.workers)), changed
}

// All returns the workers, in the order of their partitions.
func (o *Owned[W]) All() (all []W) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range slices.Sorted(maps.Keys(o.workers)) {
		all = append(all, o.workers[p])
	}
	return all
}

// Len returns the number of partitions it owns.
func (o *Owned[W]) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.workers)
}

// Commit is Group.Commit.
func (o *Owned[W]) Commit(ctx context.Context, partition int32, offset int64) error {
	o.mu.Lock()
	group := o.group
	o.mu.Unlock()
	if group == nil {
		return nil
	}
	return group.Commit(ctx, partition, offset)
}
