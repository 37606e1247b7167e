package peer

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

const mergedPage = 1024

// shards returns what to ask so that every partition is covered once: the fewest shards that are all up,
// ready ones before others. If no such set is whole it waits, and then says which shard is missing.
func (d directories) shards(ctx context.Context) ([]wanted, error) {
	for a := d.attempts(); ; {
		up := d.list(func(p *peer) bool { return p.Role == service.RoleDirectory })
		slices.SortFunc(up, func(a, b *peer) int { return int(a.Shards - b.Shards) })
		err := wanted{role: service.RoleDirectory, partition: anyPartition}.absent()
		for _, candidates := range [][]*peer{slices.DeleteFunc(slices.Clone(up), func(p *peer) bool { return p.Problem != "" }), up} {
			for _, first := range candidates {
				var all []wanted
				for i := range first.Shards {
					if w := (wanted{service.RoleDirectory, anyPartition, service.Shard{Index: i, Of: first.Shards}}); slices.ContainsFunc(candidates, w.fits) {
						all = append(all, w)
					} else {
						err = w.absent()
					}
				}
				if len(all) == int(first.Shards) {
					return all, nil
				}
			}
		}
		if !a.again(ctx, err) {
			return nil, err
		}
	}
}

// stream is the pages of one shard, taken as they are needed.
type stream struct {
	next func() ([]*record.Series, bool)
	page []*record.Series
	err  error
}

func (s *stream) ready() bool {
	for more := true; len(s.page) == 0 && more; {
		s.page, more = s.next()
	}
	return len(s.page) > 0
}

// merge asks every shard, and hands out their matches in row order.
func (d directories) merge(ctx context.Context, shards []wanted, q *service.Query, page func([]*record.Series) error) error {
	each := *q
	if each.Skip = 0; q.Count >= 0 {
		each.Count, _ = gts.AddTime(q.Skip, q.Count)
	}
	enough := errors.New("no more is wanted")
	streams := make([]*stream, len(shards))
	for i, shard := range shards {
		s := new(stream)
		var stop func()
		s.next, stop = iter.Pull(func(yield func([]*record.Series) bool) {
			s.err = d.findIn(ctx, shard, &each, func(page []*record.Series) error {
				if !yield(page) {
					return enough
				}
				return nil
			})
		})
		defer stop()
		streams[i] = s
	}

	var merged []*record.Series
	for seen := int64(0); seen != each.Count; seen++ {
		var first *stream
		for _, s := range streams {
			if s.ready() && (first == nil || d.Layout.Compare(s.page[0].ID, first.page[0].ID) < 0) {
				first = s
			} else if s.err != nil {
				return s.err
			}
		}
		if first == nil {
			break
		} else if seen >= q.Skip {
			merged = append(merged, first.page[0])
		}
		if first.page = first.page[1:]; len(merged) == mergedPage {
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
