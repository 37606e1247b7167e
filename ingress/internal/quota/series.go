package quota

import (
	"context"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
)

// The Directories' count of an app's active series is asked for again after recountAfter, or before a refusal after recountToRefuse.
const (
	recountAfter    = 10 * time.Second
	recountToRefuse = time.Second
)

// Active returns the span, in milliseconds, in which the last activity of a series lies if it is active at now.
func Active(now time.Time) gts.Span {
	return gts.AllTime().After(now.Add(-limits.ActiveFor).UnixMilli())
}

// Series holds apps to their number of active series.
type Series struct {
	now     func() time.Time
	log     log.Log
	querier *query.Querier
	tallies perApp[tally]
}

type tally struct {
	mu        sync.Mutex // guards the rest, and is held while the Directories count, so that they are asked once
	active    int64      // as counted, and those reserved since
	countedAt time.Time
}

// NewSeries returns a Series that counts through a Querier.
func NewSeries(now func() time.Time, l log.Log, querier *query.Querier) *Series {
	return &Series{now: now, log: l, querier: querier}
}

// Claim asks for room for new series.
type Claim struct {
	App   string
	Limit int64
	// New is how many series need room.
	New int64
	// Unlisted is how many the same request has got room for already, which the Directories cannot count yet.
	Unlisted int64
	// Partial says that room for some is better than none.
	Partial bool
}

// Reserve returns for how many of a claim's series there is room, and counts those as active.
func (s *Series) Reserve(ctx context.Context, c Claim) (int64, error) {
	t := s.tallies.of(c.App)
	t.mu.Lock()
	defer t.mu.Unlock()

	age := s.now().Sub(t.countedAt)
	wouldRefuse := t.active+c.New > c.Limit
	if age > recountAfter || (wouldRefuse && age > recountToRefuse) {
		count, err := s.count(ctx, c.App)
		if err != nil {
			return 0, err
		}
		t.active = count + c.Unlisted
		t.countedAt = s.now()
	}

	room := max(0, min(c.New, c.Limit-t.active))
	if room < c.New && !c.Partial {
		return 0, nil
	}
	t.active += room
	return room, nil
}

// count returns how many active series an app has now.
func (s *Series) count(ctx context.Context, app string) (int64, error) {
	ends, err := log.EndsOf(ctx, s.log, log.Metadata)
	if err != nil {
		return 0, err
	}
	selection := query.Matching(gts.Everything())
	selection.Active = Active(s.now())
	return s.querier.ForApp(app, nil, ends).Count(ctx, selection)
}
