package egress

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/http"
	"slices"
	"sort"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query/split"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// splitPoints is the size of a split unless a request says otherwise, and leastSplitPoints the least that it can say.
	splitPoints      = 5_000_000
	leastSplitPoints = 1000

	splitLife     = 24 * time.Hour
	mostSplitLife = 30 * splitLife
)

// planning is one request for splits.
type planning struct {
	*Egress
	caller *auth.Caller
	span   gts.Span
	// regions holds, in row order, those that the series lie in.
	regions []table.Region
}

// splits serves /api/v0/splits.
func (e *Egress) splits(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := e.admit(r, p)
	if err != nil {
		return err
	}
	chosen := e.choose(p, caller)
	n := &planning{Egress: e, caller: caller, span: gts.Span{First: p.Time("start", math.MinInt64), Last: p.Time("end", math.MaxInt64)}}
	target, wanted, life := p.Int("points", splitPoints), p.Int("parts", 1), p.Duration("ttl", splitLife.Microseconds())
	whole := p.Flag("whole") || (!p.Has("start") && !p.Has("end"))
	switch {
	case n.span.Empty():
		p.Fail("Parameter 'start' is after 'end'.")
	case target < leastSplitPoints || target > 1<<40 || wanted < 1:
		p.Fail("Parameter 'points' must be %d to 2^40, and 'parts' 1 or more.", leastSplitPoints)
	case life < 1 || life > mostSplitLife.Microseconds():
		p.Fail("Parameter 'ttl' must be positive, and at most P30D.")
	}
	if p.Err() != nil {
		return p.Err()
	}
	ctx := r.Context()
	leave, err := e.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()

	var ids []keys.ID
	if err := chosen.eachPage(ctx, func(page []*record.Series) error {
		ids = append(ids, record.IDs(page)...)
		return nil
	}); err != nil {
		return err
	}
	servers, total, err := n.survey(ctx, e.Layout.Sorted(ids))
	if err != nil {
		return err
	}
	target = max(min(target, 1+total/wanted), leastSplitPoints)

	reply.Start(r, api.Text)
	s := split.Split{Token: tokenOf(r, p), Expires: time.Now().Add(time.Duration(life) * time.Microsecond)}
	for _, server := range slices.Sorted(maps.Keys(servers)) {
		parts, err := n.share(ctx, servers[server], target, whole)
		if err != nil {
			return err
		}
		host, _, _ := net.SplitHostPort(server)
		for _, s.Part = range parts {
			line := fmt.Appendf(nil, "%s %s ", host, n.regionOf(s.IDs[0]).Name)
			if _, err := reply.Write(append(s.AppendSealed(line, e.Ring), '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

// survey weighs series, which are in row order, and sorts them out by the region server that has their newest rows.
func (n *planning) survey(ctx context.Context, ids []keys.ID) (servers map[string][]split.Series, cost int64, err error) {
	points := make([]int64, len(ids))
	group, weighing := errgroup.WithContext(ctx)
	group.SetLimit(batchesAhead + 1)
	for from := 0; from < len(ids) && weighing.Err() == nil; from += largeBatch {
		group.Go(func() error {
			return n.weigh(weighing, ids[from:min(from+largeBatch, len(ids))], func(i int, w cells.Weight) { points[from+i] += w.Points })
		})
	}
	if err := group.Wait(); err != nil {
		return nil, 0, err
	}
	servers = map[string][]split.Series{}
	for i, id := range ids {
		if n.regionOf(id) == nil {
			region, err := n.Table.Locate(ctx, n.Layout.ValueRow(id, n.span.Last))
			if err != nil {
				return nil, 0, err
			}
			n.regions = append(n.regions, region)
		}
		server, s := n.regions[len(n.regions)-1].Server, split.Series{ID: id, Points: points[i]}
		servers[server], cost = append(servers[server], s), cost+s.Cost()
	}
	return servers, cost, ctx.Err()
}

// regionOf returns nil for a series past the regions that are known.
func (n *planning) regionOf(id keys.ID) *table.Region {
	row := n.Layout.ValueRow(id, n.span.Last)
	if i := sort.Search(len(n.regions), func(i int) bool { return len(n.regions[i].Stop) == 0 || bytes.Compare(row, n.regions[i].Stop) < 0 }); i < len(n.regions) {
		return &n.regions[i]
	}
	return nil
}

func (n *planning) weigh(ctx context.Context, ids []keys.ID, visit func(int, cells.Weight)) error {
	targets, err := n.targetsOf(ctx, n.caller, ids, n.span)
	if err == nil {
		err = n.scanners.Acquire(ctx, 1)
	}
	if err != nil {
		return err
	}
	defer n.scanners.Release(1)
	return (&cells.Reader{Table: n.Table, Layout: n.Layout}).Weigh(ctx, targets, visit)
}

// share makes the parts of one region server's series.
func (n *planning) share(ctx context.Context, series []split.Series, target int64, whole bool) (parts []split.Part, err error) {
	var small []split.Series
	for _, s := range series {
		if s.Points <= target {
			small = append(small, s)
			continue
		}
		var weights []cells.Weight
		if !whole {
			if err := n.weigh(ctx, []keys.ID{s.ID}, func(_ int, w cells.Weight) { weights = append(weights, w) }); err != nil {
				return nil, err
			}
		}
		parts = append(parts, split.Cut(s.ID, weights, n.span, target)...)
	}
	return append(parts, split.Pack(small, n.span, target)...), nil
}
