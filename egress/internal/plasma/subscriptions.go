package plasma

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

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

// newsPage is how many series of an event are taken in at a time.
const newsPage = 1024

// subscriptions is the rules of one socket, and the series that they pick. It is for one goroutine, and must be cleared.
type subscriptions struct {
	roster *roster
	layout keys.Layout
	rules  rules
	// followed is the roster's numbers of the series whose points are sent.
	followed *roaring.Bitmap
	// starts is in the order of their ends.
	starts []*start
}

// start is where in the log a SUBSCRIBE took effect. The socket's inbox may still hold events from before.
type start struct {
	ends log.Offsets
	// began is the followed series whose points are sent from there on.
	began *roaring.Bitmap
	// found is the followed series that no later SUBSCRIBE has found. For them, a delete from before is stale.
	found *roaring.Bitmap
}

func newStart(ends log.Offsets) *start {
	return &start{ends: ends, began: roaring.New(), found: roaring.New()}
}

func newSubscriptions(roster *roster, layout keys.Layout) *subscriptions {
	return &subscriptions{roster: roster, layout: layout, followed: roaring.New()}
}

func (s *subscriptions) clear() {
	s.roster.unfollow(s.followed)
	s.rules, s.starts = nil, nil
	s.followed = roaring.New()
}

// bytes returns about the memory that the subscriptions take beside the roster.
func (s *subscriptions) bytes() int64 {
	const (
		startBytes = 512
		// numberBytes is the most that a number takes in a bitmap, of which three hold it.
		numberBytes = 3 * 2
	)
	partitionBytes := 16 * int64(s.layout.Partitions)
	bytes := (startBytes+partitionBytes)*int64(len(s.starts)) + numberBytes*int64(s.followed.GetCardinality())
	for _, r := range s.rules {
		bytes += r.bytes
	}
	return bytes
}

// widen takes rules that end in a subscription, whose series it gets from find. If that fails, nothing has changed.
func (s *subscriptions) widen(ctx context.Context, more rules, find func(page func([]*record.Series) error) error) error {
	at := more[len(more)-1].start
	err := find(func(page []*record.Series) error {
		numbers, err := s.follow(ctx, page, at.ends[log.Metadata], at)
		if err != nil {
			return err
		}
		at.found.Or(numbers)
		if s.followed.GetCardinality() > maxSeries {
			return fault.Invalid.Errorf("Too many series: the limit is %d.", maxSeries)
		}
		return nil
	})
	if err != nil {
		s.drop(at.began)
		return err
	}
	for _, earlier := range s.starts {
		earlier.found.AndNot(at.found)
	}
	s.rules = more
	s.starts = append(s.starts, at)
	s.forgetStarts()
	return nil
}

// follow follows some series of one app, which are as of those ends of the metadata topic, and returns their numbers.
// Those that were not followed yet begin at a start.
func (s *subscriptions) follow(ctx context.Context, page []*record.Series, ends []int64, at *start) (*roaring.Bitmap, error) {
	numbers, err := s.roster.follow(ctx, page, ends, s.followed)
	if err != nil {
		return nil, err
	}
	at.began.Or(roaring.AndNot(numbers, s.followed))
	s.followed.Or(numbers)
	return numbers, nil
}

// drop stops following some series that are followed.
func (s *subscriptions) drop(numbers *roaring.Bitmap) {
	if numbers.IsEmpty() {
		return
	}
	s.followed.AndNot(numbers)
	for _, at := range s.starts {
		at.began.AndNot(numbers)
		at.found.AndNot(numbers)
	}
	s.roster.unfollow(numbers)
}

// forgetStarts removes those that neither a rule nor a series needs.
func (s *subscriptions) forgetStarts() {
	ofRules := make(map[*start]bool, len(s.rules))
	for _, r := range s.rules {
		ofRules[r.start] = true
	}
	s.starts = slices.DeleteFunc(s.starts, func(at *start) bool { return !ofRules[at] && at.began.IsEmpty() && at.found.IsEmpty() })
}

// narrow takes rules that follow no more series than those before. Since matching may be slow, it fails once ctx has ended.
func (s *subscriptions) narrow(ctx context.Context, fewer rules) error {
	s.rules = fewer
	unwanted := roaring.New()
	for number := range roaring.Values(s.followed) {
		by, err := s.ruleOf(ctx, s.roster.series(number))
		if err != nil {
			return err
		}
		if by == nil {
			unwanted.Add(number)
		}
	}
	s.drop(unwanted)
	s.forgetStarts()
	return nil
}

// ruleOf is rules.following, but fails once ctx has ended.
func (s *subscriptions) ruleOf(ctx context.Context, series *record.Series) (*rule, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.rules.following(&series.Series)
}

// learn takes in an event's news of series.
func (s *subscriptions) learn(ctx context.Context, e *event) error {
	deleted := roaring.New()
	for _, id := range e.deleted {
		partition := s.layout.Partition(id)
		series, number := s.roster.lookup(id, s.followed)
		if series != nil && !s.foundSince(number, partition, e.ends[partition]) {
			deleted.Add(number)
		}
	}
	s.drop(deleted)
	for page := range slices.Chunk(e.listed, newsPage) {
		if err := s.consider(ctx, page, e.ends); err != nil {
			return err
		}
	}
	return nil
}

// consider follows some series, or stops, as the rules say. They are as of those ends of the metadata topic.
func (s *subscriptions) consider(ctx context.Context, page []*record.Series, ends []int64) error {
	wanted := map[*rule][]*record.Series{}
	unwanted := roaring.New()
	for _, series := range page {
		by, err := s.ruleOf(ctx, series)
		if err != nil {
			return err
		}
		if by != nil {
			wanted[by] = append(wanted[by], series)
		} else if followed, number := s.roster.lookup(series.ID, s.followed); followed != nil {
			unwanted.Add(number)
		}
	}
	s.drop(unwanted)
	for by, series := range wanted {
		if _, err := s.follow(ctx, series, ends, by.start); err != nil {
			return err
		}
	}
	if s.followed.GetCardinality() > maxSeries {
		return fault.Invalid.Errorf("The subscriptions match more series than the limit of %d.", maxSeries)
	}
	return nil
}

// foundSince reports whether a SUBSCRIBE found a series with its metadata partition at that end or further.
func (s *subscriptions) foundSince(number uint32, partition int32, end int64) bool {
	for _, at := range slices.Backward(s.starts) {
		if at.ends[log.Metadata][partition] < end {
			break
		}
		if at.found.Contains(number) {
			return true
		}
	}
	return false
}

// wants returns a series if its points at an offset of the data topic are to be sent, and otherwise nil.
func (s *subscriptions) wants(id keys.ID, offset int64) *record.Series {
	series, number := s.roster.lookup(id, s.followed)
	if series == nil {
		return nil
	}
	partition := s.layout.Partition(id)
	for _, at := range slices.Backward(s.starts) {
		if at.ends[log.Data][partition] <= offset {
			break
		}
		if at.began.Contains(number) {
			return nil
		}
	}
	return series
}
