package listing

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Blocks says which attributes could bring a series under a block. *erasure.Blocks implements it.
type Blocks interface {
	FollowsAny() bool
	Follows(attributes gts.Labels) bool
}

// Parts is what a Follower uses.
type Parts struct {
	Log    log.Log
	Ring   *keys.Ring
	Layout keys.Layout
	Logger *slog.Logger
	Blocks Blocks
}

// Follower follows the metadata topic, for the complete deletes and for the attributes that blocks care about. It needs Run.
type Follower struct {
	log    log.Log
	ring   *keys.Ring
	logger *slog.Logger
	blocks Blocks

	progress   *log.Progress
	partitions []partition
}

// NewFollower returns a follower that keeps about that many deletes of each partition apart. Past that it forgets which
// series they were of, and the series that have not been written since the last delete are announced again.
func NewFollower(rememberedDeletes int, p Parts) *Follower {
	f := &Follower{
		log:        p.Log,
		ring:       p.Ring,
		logger:     p.Logger,
		blocks:     p.Blocks,
		progress:   log.NewProgress("this Ingress", log.Metadata, p.Layout.Partitions),
		partitions: make([]partition, p.Layout.Partitions),
	}
	for i := range f.partitions {
		f.partitions[i].rememberedDeletes = rememberedDeletes
	}
	return f
}

// Run follows the topic from its end until ctx ends. After any failure, a trim that overtook it for one, it starts afresh.
func (f *Follower) Run(ctx context.Context) {
	follow := func() error { return f.followFromEnd(ctx) }
	wait.Restart(ctx, follow, func(err error) {
		f.logger.Warn("the Ingress forgets which series are listed", "error", err)
	})
}

func (f *Follower) followFromEnd(ctx context.Context) error {
	ends, err := log.EndsOf(ctx, f.log, log.Metadata)
	if err != nil {
		return fmt.Errorf("asking where the metadata topic ends: %w", err)
	}
	for i, end := range ends[log.Metadata] {
		f.partitions[i].restartAt(end)
	}
	return f.progress.Follow(ctx, f.log, ends[log.Metadata], f.apply)
}

// Ready returns nil once Run follows the topic.
func (f *Follower) Ready() error {
	last := int32(len(f.partitions) - 1)
	if f.progress.Applied(last) < 0 {
		return fault.Unavailable.Errorf("the Ingress does not follow the metadata topic yet")
	}
	return nil
}

// Await returns once a partition has been followed up to end.
func (f *Follower) Await(ctx context.Context, partition int32, end int64) error {
	return f.progress.Await(ctx, partition, end)
}

func (f *Follower) apply(r log.Record) error {
	deleted, suspect, err := f.open(r)
	if err != nil {
		return err
	}
	f.partitions[r.Partition].apply(r.Offset, deleted, suspect)
	return nil
}

// open returns the series that a record deletes, and whether it may have given a series an attribute that a block follows.
// While no block follows any, changes are not worth decoding, and every record is suspect for the blocks to come.
func (f *Follower) open(r log.Record) (deleted []keys.ID, suspect bool, err error) {
	if !f.blocks.FollowsAny() {
		deleted, err = record.Deleted(f.ring, r)
		return deleted, true, err
	}
	m, err := record.OpenMetadata(f.ring, r)
	if err != nil {
		return nil, false, err
	}
	followed := func(c record.Change) bool { return f.blocks.Follows(c.Attributes) }
	return m.Deleted, slices.ContainsFunc(m.Changes, followed), nil
}

// AttributesAsOf returns how far a partition has been followed, and one past the offset of the last record in it that
// may have brought a series under a block.
func (f *Follower) AttributesAsOf(partition int32) (applied, suspect int64) {
	p := &f.partitions[partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.applied, p.suspect
}

// Unannounced returns the uses of a part that must be announced before their points are published: those never announced, perhaps
// deleted since, last announced before cutoff, in milliseconds, or not for the times that are needed. The others are listed as of
// the offset returned.
func (f *Follower) Unannounced(part *chunk.Part, cutoff int64, times Times) (unannounced []names.Use, asOf int64) {
	p := &f.partitions[part.Partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, u := range part.Uses {
		n := u.Name
		switch {
		case !p.stillListed(n, cutoff) || !n.Listed.Classes.Includes(u.Classes) || !times.serve(n.Listed.Span, part.Spans[i]):
			unannounced = append(unannounced, u)
		case n.Listed.AsOf < p.lastDelete: // moving it up spares the next request a lookup, and outlasts forgetting the deletes
			n.Listed.AsOf = p.applied
		}
	}
	return unannounced, p.applied
}

// announcedSpans returns the span for which each use's name was announced at cutoff or later, or an empty one.
func (f *Follower) announcedSpans(partition int32, uses []names.Use, cutoff int64) []gts.Span {
	p := &f.partitions[partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	spans := make([]gts.Span, len(uses))
	for i, u := range uses {
		spans[i] = gts.Nothing()
		if p.stillListed(u.Name, cutoff) {
			spans[i] = u.Name.Listed.Span
		}
	}
	return spans
}

// noteAnnounced marks as listed those series of an announcement that cannot have been deleted after it.
// The partition must have been followed up to the announcement's fence. The times are in milliseconds.
func (f *Follower) noteAnnounced(a announcement, cutoff, now int64) {
	p := &f.partitions[a.part.Partition]
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, u := range a.uses {
		n := u.Name
		if !p.noDeleteAfter(a.fence, n.LabelsID) {
			continue
		}
		if p.stillListed(n, cutoff) && n.Listed.Span == a.spans[i] {
			n.Listed.Classes.Add(u.Classes)
		} else {
			n.Listed = names.Listed{Classes: names.NewClassSet(u.Classes), AnnouncedAt: now, AsOf: p.applied, Span: a.spans[i]}
		}
		n.Holds(n.Listed.Classes.Size())
	}
}
