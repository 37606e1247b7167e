// Package blocks takes out of a request the points that an erasure's blocks forbid. The request succeeds all the same,
// or a device would send it for ever.
//
// A name that no block holds for gets a clearance, which spares it the search. A new block is then all that it is tested against.
// Where blocks follow attributes, the clearance ends with a new such block, or when a series of its partition is given an
// attribute that they follow.
package blocks

import (
	"context"
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/listing"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// InForce is the blocks that are in force. *erasure.Blocks implements it, and describes the methods.
type InForce interface {
	Version(app string) (version int64, followsAttributes bool)
	Spans(s *gts.Series) []gts.Span
	Newer(app string, version int64) (mayHold func(*gts.Series) bool)
	Follows(attributes gts.Labels) bool
	FollowsAny() bool
	Len() int
}

// Screen finds blocked points. It is safe for concurrent use.
type Screen struct {
	Blocks   InForce
	Follower *listing.Follower
	Querier  *query.Querier
	Layout   keys.Layout
	// CatchUp returns where the log ends now.
	CatchUp func(context.Context) (log.Offsets, error)
	// Dropped counts the points that are dropped.
	Dropped prometheus.Counter
}

// Request is what a Screen keeps from one chunk of a request to the next.
type Request struct {
	Caller *auth.Caller
	// Spooled says that the request is published in several chunks, each of which may change attributes.
	Spooled bool

	// blockedAttributes holds the attributes that brought series under a block. Such a series may not be listed,
	// and then the Directory does not have them.
	blockedAttributes map[keys.ID]gts.Labels
}

// DropByName drops the points that are blocked whatever their series' attributes, and returns how many.
func (s *Screen) DropByName(r *Request, c *chunk.Chunk) (int, error) {
	version, _ := s.Blocks.Version(r.Caller.App)
	return s.dropByName(r, c, version)
}

func (s *Screen) dropByName(r *Request, c *chunk.Chunk, version int64) (int, error) {
	if version == 0 {
		return 0, nil
	}
	dropped := 0
	for _, part := range c.Parts() {
		fresh := names.Clearance{Version: version, AttributesAsOf: -1}
		search := search{blocks: s.Blocks, request: r, part: part, fresh: fresh, suspect: math.MinInt64}
		if err := search.findDoubtful(); err != nil {
			return 0, err
		}
		dropped += search.drop()
	}
	s.Dropped.Add(float64(dropped))
	return dropped, nil
}

// Drop drops every blocked point, and returns how many. The request's earlier chunks must have been published,
// since it looks at the attributes that they leave.
func (s *Screen) Drop(ctx context.Context, r *Request, c *chunk.Chunk) (int, error) {
	version, followsAttributes := s.Blocks.Version(r.Caller.App)
	if version == 0 || !followsAttributes {
		return s.dropByName(r, c, version)
	}
	searches, err := s.beginSearches(ctx, r, c, version)
	if err != nil || len(searches) == 0 {
		return 0, err
	}
	if err := s.lookUpAttributes(ctx, r, searches); err != nil {
		return 0, err
	}
	dropped := 0
	for _, search := range searches {
		dropped += search.drop()
	}
	s.Dropped.Add(float64(dropped))
	return dropped, nil
}

// beginSearches returns, by partition, a search by attributes for each part that has doubtful series.
func (s *Screen) beginSearches(ctx context.Context, r *Request, c *chunk.Chunk, version int64) (map[int32]*search, error) {
	ends := r.Caller.Ends
	if r.Spooled {
		var err error
		ends, err = s.CatchUp(ctx)
		if err != nil {
			return nil, err
		}
	}
	searches := map[int32]*search{}
	for _, part := range c.Parts() {
		if err := s.Follower.Await(ctx, part.Partition, ends[log.Metadata][part.Partition]); err != nil {
			return nil, err
		}
		asOf, suspect := s.Follower.AttributesAsOf(part.Partition)
		fresh := names.Clearance{Version: version, AttributesAsOf: asOf}
		search := &search{blocks: s.Blocks, request: r, part: part, fresh: fresh, suspect: suspect, ahead: part.Steps}
		if err := search.findDoubtful(); err != nil {
			return nil, err
		}
		if len(search.doubtful) > 0 {
			searches[part.Partition] = search
		}
	}
	return searches, nil
}

// lookUpAttributes gives the doubtful series the attributes that they have now. Annotations take those of their series.
func (s *Screen) lookUpAttributes(ctx context.Context, r *Request, searches map[int32]*search) error {
	var ids []keys.ID
	var ends log.Offsets
	ends[log.Metadata] = make([]int64, s.Layout.Partitions)
	for partition, search := range searches {
		ends[log.Metadata][partition] = search.fresh.AttributesAsOf
		for id := range search.series {
			ids = append(ids, id.Principal())
		}
	}

	set := func(id keys.ID, attributes gts.Labels) {
		search := searches[s.Layout.Partition(id)]
		if search != nil && search.series[id] != nil {
			search.series[id].Attributes = attributes
		}
	}
	for id, attributes := range r.blockedAttributes {
		set(id, attributes)
	}
	view := s.Querier.ForApp(r.Caller.App, r.Caller.Labels, ends)
	return view.Find(ctx, query.Among(ids), func(page []*record.Series) error {
		for _, listed := range page {
			set(listed.ID, listed.Attributes)
			set(listed.ID.Companion(), listed.Attributes)
		}
		return nil
	})
}
