package peer

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// mergedPage is the size of a page that is merged from several shards.
const mergedPage = 1024

// shards returns what to ask so that every partition is covered once: the fewest shards that are all up,
// ready ones before others. If no such set is whole it waits, and then says which shard is missing.
func (d directories) shards(ctx context.Context, metadataEnds []int64) ([]wanted, error) {
	// No Directory can catch up to an end that is not known, and any partition may hold a match.
	if err := (log.Offsets{log.Metadata: metadataEnds}).Require(log.Metadata); err != nil {
		return nil, err
	}
	attempts := d.peers.attempts()
	for {
		up := d.peers.list(func(p *peer) bool { return p.Role == service.RoleDirectory })
		ready := slices.DeleteFunc(slices.Clone(up), func(p *peer) bool { return !p.ready() })
		if shards, err := fewestShards(ready); err == nil {
			return shards, nil
		}
		shards, err := fewestShards(up)
		if !attempts.again(ctx, err) {
			return shards, err
		}
	}
}

// fewestShards returns the smallest whole set of shards that some Directories hold, or says which shard is missing.
func fewestShards(directories []*peer) ([]wanted, error) {
	var sizes []int32
	for _, p := range directories {
		sizes = append(sizes, p.Shards)
	}
	slices.Sort(sizes)

	missing := wanted{role: service.RoleDirectory, partition: anyPartition}
	for _, size := range slices.Compact(sizes) {
		var held []wanted
		for index := range size {
			shard := wanted{role: service.RoleDirectory, partition: anyPartition, shard: service.Shard{Index: index, Of: size}}
			if slices.ContainsFunc(directories, shard.fits) {
				held = append(held, shard)
			} else {
				missing = shard
			}
		}
		if len(held) == int(size) {
			return held, nil
		}
	}
	return nil, missing.absent()
}

// shardStream is the matches of one shard, whose pages are taken as they are needed.
type shardStream struct {
	next func() ([]*record.Series, bool)
	stop func()
	page []*record.Series
	// err is set once next has returned false.
	err error
}

// openShard returns a stream that must be stopped.
func (d directories) openShard(ctx context.Context, shard wanted, q *service.Query) *shardStream {
	s := new(shardStream)
	s.next, s.stop = iter.Pull(func(yield func([]*record.Series) bool) {
		s.err = d.findIn(ctx, shard, q, func(page []*record.Series) error {
			if !yield(page) {
				return errors.New("no more is wanted")
			}
			return nil
		})
	})
	return s
}

// peek returns the stream's next series, or nil at its end.
func (s *shardStream) peek() (*record.Series, error) {
	for len(s.page) == 0 {
		page, more := s.next()
		if !more {
			return nil, s.err
		}
		s.page = page
	}
	return s.page[0], nil
}

// takeFirst takes the series that comes first in row order, or returns nil once every stream is at its end.
func takeFirst(streams []*shardStream, layout keys.Layout) (*record.Series, error) {
	var first *record.Series
	var from *shardStream
	for _, s := range streams {
		series, err := s.peek()
		if err != nil {
			return nil, err
		}
		if series != nil && (first == nil || layout.Compare(series.ID, first.ID) < 0) {
			first = series
			from = s
		}
	}
	if from != nil {
		from.page = from.page[1:]
	}
	return first, nil
}

// merge asks every shard, and hands out their matches in row order.
func (d directories) merge(ctx context.Context, shards []wanted, q *service.Query, page func([]*record.Series) error) error {
	// Any shard may hold all that is skipped and all that is wanted.
	unskipped := *q
	unskipped.Skip = 0
	if q.Count >= 0 {
		unskipped.Count, _ = gts.AddTime(q.Skip, q.Count) // which saturates
	}
	streams := make([]*shardStream, len(shards))
	for i, shard := range shards {
		streams[i] = d.openShard(ctx, shard, &unskipped)
		defer streams[i].stop()
	}

	var merged []*record.Series
	for seen := int64(0); seen != unskipped.Count; seen++ {
		series, err := takeFirst(streams, d.peers.layout)
		if err != nil {
			return err
		}
		if series == nil {
			break
		}
		if seen >= q.Skip {
			merged = append(merged, series)
		}
		if len(merged) == mergedPage {
			if err := page(merged); err != nil {
				return err
			}
			merged = nil
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return page(merged)
}
