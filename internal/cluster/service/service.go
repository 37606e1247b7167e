// Package service is what one role may ask of another. In standalone the roles implement these
// interfaces directly; in a cluster package peer carries the calls.
package service

import (
	"context"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// The roles.
const (
	RoleIngress    = "ingress"
	RoleDirectory  = "directory"
	RoleStore      = "store"
	RoleEgress     = "egress"
	RoleStandalone = "standalone"
)

// Query asks for series of one app.
type Query struct {
	App string
	// AnyApp, which is for upkeep, asks instead for the series of every app: those of IDs, or all.
	AnyApp bool
	// Scope is labels that a series must have. Attributes do not count.
	Scope    gts.Labels
	Selector gts.Selector
	// IDs, if there are any, are looked up instead of Selector.
	IDs []keys.ID
	// Active is when the last activity must lie, in milliseconds.
	Active gts.Span
	// During, unless it is nil, lets the Directory leave out series that have no point in it. It goes with Selector.
	During *gts.Span
	// Undated, with AnyApp, asks only for the series of which the Directory does not know when they have points.
	Undated bool
	// Skip and Count page over the matches. A negative Count means all.
	Skip, Count int64
	// MetadataEnds is how far the answer must reflect each metadata partition. Nil means whatever is at hand.
	MetadataEnds []int64
	// Lent says that the caller keeps nothing of a page but ids and strings, so that the next page may take its memory.
	Lent bool
	// Unordered says that the caller takes the matches in any order. Not with Skip and Count.
	Unordered bool
}

// Directory knows the series.
type Directory interface {
	// Find hands page the matches, in row order, a page at a time. The series must not be changed.
	Find(ctx context.Context, q *Query, page func([]*record.Series) error) error
	// Count returns the number of matches, without regard to Skip and Count.
	Count(ctx context.Context, q *Query) (int64, error)
	// Names returns, sorted, the names that a query asks for.
	Names(ctx context.Context, q *NameQuery) ([]string, error)
	// Checkpoint writes a partition's series to the table and trims its metadata as far as can be.
	Checkpoint(ctx context.Context, partition int32) error
}

// PartitionRead asks for the heads of some series, as of those end offsets or later.
type PartitionRead struct {
	Partition            int32
	DataEnd, MetadataEnd int64
	IDs                  []keys.ID
	// Wanted, unless nil, is all that will be read. The other points may be left out of the heads, or be out of date there.
	Wanted *Wanted
}

// Wanted is the points of a series in a span. If Newest is positive, it is only so many of them, from the newest.
type Wanted struct {
	Span   gts.Span
	Newest int64
}

// Times returns those of the wanted points. A nil w wants every point.
func (w *Wanted) Times() gts.Span {
	if w == nil {
		return gts.AllTime()
	}
	return w.Span
}

// Trim returns a run with the wanted points of another, and little else. A nil w wants every point.
func (w *Wanted) Trim(run encoder.Run) (encoder.Run, error) {
	if w == nil {
		return run, nil
	}
	run = run.Within(w.Span)
	if w.Newest <= 0 || w.Newest >= int64(run.Size()) { // a point takes a byte or more
		return run, nil
	}
	return run.Newest(w.Span, w.Newest)
}

// Covers reports whether w has all the points of another. A nil w has every point.
func (w *Wanted) Covers(other Wanted) bool {
	switch {
	case w == nil:
		return true
	case w.Newest > 0:
		return other == *w
	default:
		return w.Span.Covers(other.Span)
	}
}

// Head is what a Store knows of a series that the table does not show yet.
type Head struct {
	ID keys.ID
	// Run is the unflushed points. It must not be changed.
	Run     encoder.Run
	Version keys.Version
	// Deleted says that the series is empty, whatever the table holds.
	Deleted bool
}

// Store holds the points that are in the log and not yet in the table.
type Store interface {
	// Heads returns the heads that there are, in any order. With an error it may still return some.
	Heads(ctx context.Context, reads []PartitionRead) ([]Head, error)
	// Upkeep applies a partition up to its end, sweeps it, and does what else is asked.
	Upkeep(ctx context.Context, u Upkeep) error
}

// Upkeep is work for the Store of one partition. Unless it packs, it is paced so that writes go on.
type Upkeep struct {
	Partition int32
	// Flush writes every head, commits, and trims the log.
	Flush bool
	Pack  bool
	// Resweep is series to sweep beneath all their markers.
	Resweep []keys.ID
	// Reseal is value rows, in order, whose cells are to be encrypted with the key in use.
	Reseal [][]byte
}

// Daemon is what one server says of itself.
type Daemon struct {
	Role, URL string
	// Problem says why it cannot serve, or is empty.
	Problem string
	// Problems is what else is wrong.
	Problems []string
	// Keys says which keys its ring holds and uses.
	Keys string
	// Reads is the latest format that it reads.
	Reads format.Number
	// Written and Read are in points a second.
	Written, Read float64
	// Far is nil for one that takes no writes.
	Far *proto.FarPoints
	// Shard is set for a Directory.
	Shard Shard
	// Directory and Store list the partitions that it follows in those roles.
	Directory, Store []*proto.PartitionStatus
}
