package retention

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
)

// rememberedSeries is how many series a follower notes between two passes, in about 10 MB.
const rememberedSeries = 1 << 18

// reach says how far back in time some announcements let points be written.
type reach struct {
	// byApp has the earliest time for each app that they name, and anyApp one that holds for all.
	byApp  map[string]int64
	anyApp int64
}

func noReach() reach { return reach{byApp: map[string]int64{}, anyApp: math.MaxInt64} }

// of returns the earliest time for an app, which is math.MaxInt64 if there is none.
func (r *reach) of(app string) int64 {
	if earliest, named := r.byApp[app]; named {
		return min(earliest, r.anyApp)
	}
	return r.anyApp
}

func (r *reach) join(other reach) {
	r.anyApp = min(r.anyApp, other.anyApp)
	for app, earliest := range other.byApp {
		r.byApp[app] = min(earliest, r.of(app))
	}
}

// news is what some records of the metadata topic mean for retention.
type news struct {
	reach reach
	// reclaimed is the series, of any app, that may follow another rule than before.
	reclaimed map[keys.ID]bool
	// anyReclaimed says instead that any series may.
	anyReclaimed bool
}

func (n *news) reclaim(id keys.ID) {
	switch {
	case n.anyReclaimed:
	case len(n.reclaimed) < rememberedSeries:
		n.reclaimed[id] = true
	default:
		n.reclaimed = nil
		n.anyReclaimed = true
	}
}

func noNews() news { return news{reach: noReach(), reclaimed: map[keys.ID]bool{}} }

// unknownNews stands for records that were not read.
func unknownNews() news {
	n := noNews()
	n.reach.anyApp = math.MinInt64
	return n
}

// follower follows the metadata topic, for what can give a series expired points although no period has ended.
// It is safe for concurrent use.
type follower struct {
	log      log.Log
	ring     *keys.Ring
	logger   *slog.Logger
	deadline time.Duration
	progress *log.Progress

	mu   sync.Mutex // guards news
	news news
}

func newFollower(p EnforcerParts) *follower {
	return &follower{
		log: p.Log, ring: p.Ring, logger: p.Logger, deadline: p.Deadline,
		progress: log.NewProgress("retention", log.Metadata, p.Layout.Partitions),
		news:     unknownNews(),
	}
}

// run follows the topic from its end until ctx ends. After any failure, a trim that overtook it for one, it starts afresh.
func (f *follower) run(ctx context.Context) {
	follow := func() error { return f.followFromEnd(ctx) }
	wait.Restart(ctx, follow, func(err error) {
		f.logger.Warn("retention will look for late points in every expired period", "reason", err)
	})
}

func (f *follower) followFromEnd(ctx context.Context) error {
	ends, err := log.EndsOf(ctx, f.log, log.Metadata)
	if err != nil {
		return fmt.Errorf("asking where the metadata topic ends: %w", err)
	}
	f.mu.Lock()
	f.news = unknownNews()
	f.mu.Unlock()
	return f.progress.Follow(ctx, f.log, ends[log.Metadata], f.apply)
}

func (f *follower) apply(r log.Record) error {
	m, err := record.OpenMetadata(f.ring, r)
	if err != nil {
		return err
	}
	announced, err := reachOf(&m)
	if err != nil {
		return err
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.news.reach.join(announced)
	for _, c := range m.Changes { // a selector also matches attributes
		f.news.reclaim(c.ID)
	}
	for _, id := range m.Deleted { // annotations follow their series only while it is listed
		f.news.reclaim(id.Companion())
	}
	return nil
}

// reachOf returns the reach of a record's announcements and datings.
func reachOf(m *record.Metadata) (reach, error) {
	r := noReach()
	for _, a := range m.Announced {
		app, _, err := encoder.ParseLabels(a.Labels)
		if err != nil {
			return r, err
		}
		earliest := a.Span.First
		if a.Undated {
			earliest = math.MinInt64
		}
		r.byApp[app] = min(earliest, r.of(app))
	}
	for _, d := range m.Datings {
		r.anyApp = min(r.anyApp, d.Span.First)
	}
	return r, nil
}

// take returns the news since the last call, of the records up to some ends at least. It does not wait past the deadline for them.
func (f *follower) take(ctx context.Context, ends []int64) news {
	ctx, cancel := context.WithTimeout(ctx, f.deadline)
	defer cancel()
	if f.progress.AwaitAll(ctx, ends) != nil {
		return unknownNews()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := f.news
	f.news = noNews()
	return taken
}
