// Package splits serves reads in parallel: /api/v0/splits cuts a read into parts, and /api/v0/sfetch reads some of them.
package splits

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/weftdb/weft/egress/internal/choice"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/split"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// splitPoints is the size of a split unless a request says otherwise, and leastSplitPoints the least that it can say.
	splitPoints      = 5_000_000
	leastSplitPoints = 1000

	// plannedBytes is what planning holds for a series: its id and its weight, in several lists.
	plannedBytes = 128

	splitLife     = 24 * time.Hour
	mostSplitLife = 30 * splitLife
)

// Planner serves /api/v0/splits. It is safe for concurrent use.
type Planner struct {
	Guard   *auth.Guard
	Querier *query.Querier
	Fetches *gate.Reads
	Regions Locator
	Ring    *keys.Ring
	Layout  keys.Layout
	Now     func() time.Time
}

// Mount adds the endpoint.
func (pl *Planner) Mount(mux *api.Mux) { mux.Route("splits", pl.splits, "/api/v0/splits") }

// request says how a read is to be cut.
type request struct {
	span gts.Span
	// points is about the most in a split, and parts the fewest splits that are wanted.
	points, parts int64
	// whole forbids cutting a series by time.
	whole bool
	life  time.Duration
}

// requestOf leaves its errors in p.
func requestOf(p *api.Params) request {
	asked := request{
		span:   gts.Span{First: p.Time("start", math.MinInt64), Last: p.Time("end", math.MaxInt64)},
		points: p.Int("points", splitPoints),
		parts:  p.Int("parts", 1),
		whole:  p.Flag("whole") || (!p.Has("start") && !p.Has("end")),
	}
	life := p.Duration("ttl", splitLife.Microseconds())
	switch {
	case asked.span.Empty():
		p.Fail("Parameter 'start' is after 'end'.")
	case asked.points < leastSplitPoints || asked.points > 1<<40 || asked.parts < 1:
		p.Fail("Parameter 'points' must be %d to 2^40, and 'parts' 1 or more.", leastSplitPoints)
	case life < 1 || life > mostSplitLife.Microseconds():
		p.Fail("Parameter 'ttl' must be positive, and at most P30D.")
	}
	asked.life = time.Duration(life) * time.Microsecond
	return asked
}

func (pl *Planner) splits(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(pl.Guard, r, p)
	if err != nil {
		return err
	}
	view := pl.Querier.For(caller)
	chosen := choice.Of(p, view)
	asked := requestOf(p)
	if err := p.Err(); err != nil {
		return err
	}
	ctx, pass, err := pl.Fetches.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()

	chosen.Narrow(asked.span)
	series, err := weighChosen(ctx, view, chosen, asked.span, pass.Lease())
	if err != nil {
		return err
	}
	regions := &regionMap{locator: pl.Regions, layout: pl.Layout, time: asked.span.Last}
	byServer, err := regions.byServer(ctx, series)
	if err != nil {
		return err
	}
	target := asked.target(series)

	reply.Start(r, api.Text)
	s := split.Split{Token: gate.TokenOf(r, p), Expires: pl.Now().Add(asked.life)}
	for _, server := range slices.Sorted(maps.Keys(byServer)) {
		parts, err := asked.cut(ctx, view, byServer[server], target)
		if err != nil {
			return err
		}
		host, _, _ := net.SplitHostPort(server)
		for _, part := range parts {
			s.Part = part
			line := fmt.Appendf(nil, "%s %s ", host, regions.of(part.IDs[0]).Name)
			line = s.AppendSealed(line, pl.Ring)
			if _, err := reply.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

// weighChosen returns the series in row order, each with an estimate of its points in a span.
// It grows the lease by what planning takes for them.
func weighChosen(ctx context.Context, view query.View, chosen *choice.Choice, span gts.Span, lease *memory.Lease) ([]split.Series, error) {
	var ids []keys.ID
	err := chosen.EachPage(ctx, func(page []*record.Series) error {
		ids = append(ids, record.IDs(page)...)
		return lease.Grow(ctx, plannedBytes*int64(len(page)))
	})
	if err != nil {
		return nil, err
	}
	ids = view.Sorted(ids)
	series := make([]split.Series, len(ids))
	for i, id := range ids {
		series[i].ID = id
	}
	err = view.EachBatch(ctx, ids, query.Hints{Parallel: true}, func(ctx context.Context, b *query.Batch) error {
		return b.Weigh(ctx, span, func(i int, w cells.Weight) { series[b.First+i].Points += w.Points })
	})
	return series, err
}

// target returns the cost of a split: less than was asked for, if that would give too few.
func (r *request) target(series []split.Series) int64 {
	var total int64
	for _, s := range series {
		total += s.Cost()
	}
	return max(min(r.points, 1+total/r.parts), leastSplitPoints)
}

// cut makes the parts of one region server's series.
func (r *request) cut(ctx context.Context, view query.View, series []split.Series, target int64) ([]split.Part, error) {
	var parts []split.Part
	var small []split.Series
	for _, s := range series {
		switch {
		case s.Points <= target:
			small = append(small, s)
		case r.whole:
			parts = append(parts, split.Part{IDs: []keys.ID{s.ID}, Span: r.span})
		default:
			weights, err := weightsOf(ctx, view, s.ID, r.span)
			if err != nil {
				return nil, err
			}
			parts = append(parts, split.Cut(s.ID, weights, r.span, target)...)
		}
	}
	return append(parts, split.Pack(small, r.span, target)...), nil
}

// weightsOf returns where the points of one series lie in a span.
func weightsOf(ctx context.Context, view query.View, id keys.ID, span gts.Span) ([]cells.Weight, error) {
	var weights []cells.Weight
	err := view.EachBatch(ctx, []keys.ID{id}, query.Hints{}, func(ctx context.Context, b *query.Batch) error {
		return b.Weigh(ctx, span, func(_ int, w cells.Weight) { weights = append(weights, w) })
	})
	return weights, err
}
