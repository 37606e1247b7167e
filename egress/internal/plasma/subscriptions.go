package plasma

import (
	"context"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// The limits on one socket.
const (
	maxRules  = 4096
	maxSeries = 256_000
)

// subscriptions is the rules of one socket, and the series that they pick. It is for one goroutine.
type subscriptions struct {
	layout   keys.Layout
	rules    rules
	followed map[keys.ID]followed
}

// followed is a series whose points are sent, from an offset of its partition on.
type followed struct {
	series *record.Series
	from   int64
	// asOf is the offset of its metadata partition at which a subscription found it. News from before is stale.
	asOf int64
}

func newSubscriptions(layout keys.Layout) *subscriptions {
	return &subscriptions{layout: layout, followed: map[keys.ID]followed{}}
}

func (s *subscriptions) clear() {
	s.rules = nil
	s.followed = map[keys.ID]followed{}
}

// widen takes rules that end in a subscription, and the series that this matches.
func (s *subscriptions) widen(more rules, matches []*record.Series) {
	s.rules = more
	for _, series := range matches {
		s.follow(series, more[len(more)-1])
	}
}

// narrow takes rules that follow no more series than those before.
func (s *subscriptions) narrow(ctx context.Context, fewer rules) error {
	s.rules = fewer
	for _, f := range s.followed {
		if err := s.consider(ctx, f.series); err != nil {
			return err
		}
	}
	return nil
}

// learn takes in an event's news of series.
func (s *subscriptions) learn(ctx context.Context, e *event) error {
	for _, id := range e.deleted {
		if e.ends[s.layout.Partition(id)] > s.followed[id].asOf {
			delete(s.followed, id)
		}
	}
	for _, series := range e.listed {
		if err := s.consider(ctx, series); err != nil {
			return err
		}
	}
	return nil
}

// consider follows a series, or stops, as the rules say. Since matching may be slow, it fails once ctx has ended.
func (s *subscriptions) consider(ctx context.Context, series *record.Series) error {
	by, err := s.rules.following(&series.Series)
	if err != nil {
		return err
	}
	if by == nil {
		delete(s.followed, series.ID)
		return ctx.Err()
	}
	s.follow(series, by)
	if len(s.followed) > maxSeries {
		return fault.Invalid.Errorf("The subscriptions match more series than the limit of %d.", maxSeries)
	}
	return ctx.Err()
}

func (s *subscriptions) follow(series *record.Series, by *rule) {
	partition := s.layout.Partition(series.ID)
	f, known := s.followed[series.ID]
	if !known {
		f.from = by.caller.Ends[log.Data][partition]
	}
	f.series = series
	f.asOf = max(f.asOf, by.caller.Ends[log.Metadata][partition])
	s.followed[series.ID] = f
}

// overlap reports whether two maps share a key, going through the smaller.
func overlap[A, B any](a map[keys.ID]A, b map[keys.ID]B) bool {
	if len(a) > len(b) {
		return overlap(b, a)
	}
	for id := range a {
		if _, ok := b[id]; ok {
			return true
		}
	}
	return false
}
