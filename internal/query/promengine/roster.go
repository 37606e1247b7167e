package promengine

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/prometheus/schema"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/promseries"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

var (
	// errNamesMayCollide ends a search whose series must be seen all together.
	errNamesMayCollide = errors.New("two series may have the same labels")
	// errNamesCollide ends a pushdown in whose window two series have the same labels. Prometheus's engine joins them, or fails.
	errNamesCollide = errors.New("two series have the same labels")
)

// roster is what a pushdown keeps of the series of one batch.
type roster struct {
	// number counts the batches in row order, from 0.
	number int
	batch  *query.Batch
	// names has the one that each series gets in the result.
	names []Name
	// classes has that of each, or only one if all have the same.
	classes []string
}

func (r *roster) classOf(series int) string { return r.classes[min(series, len(r.classes)-1)] }

// enroller makes the rosters of a window. It is for one goroutine.
type enroller struct {
	reader   *reader
	window   *window
	selector *promseries.Selector
	namer    namer
	// batches and series are how many there have been.
	batches, series int
}

// stream hands over the rosters as their series are found. It fails with errNamesMayCollide if that cannot be ruled out page by page.
func (e *enroller) stream(ctx context.Context, take func([]*roster)) error {
	var class string
	mayCollide := func(s *record.Series) bool {
		return promseries.HasEmptyLabel(s) || (!e.window.keepsName() && (s.Class != class || hasMetadataLabel(s)))
	}
	return e.selector.Each(ctx, e.reader.View, e.window.span(), func(page []*record.Series) error {
		if e.series == 0 && len(page) > 0 {
			class = page[0].Class
		}
		if slices.ContainsFunc(page, mayCollide) {
			return errNamesMayCollide
		}
		if err := e.count(len(page)); err != nil {
			return err
		}
		return e.enroll(ctx, page, take)
	})
}

// gather is stream for any series. It fails with errNamesCollide.
func (e *enroller) gather(ctx context.Context, take func([]*roster)) error {
	all, err := e.selector.Find(ctx, e.reader.View, e.window.span(), e.reader.Lease, e.count)
	if err != nil {
		return err
	}
	if !e.window.keepsName() && namesCollide(all, e.window.filter()) {
		return errNamesCollide
	}
	return e.enroll(ctx, all, take)
}

func (e *enroller) count(series int) error {
	e.series += series
	return e.reader.Job.Match(series)
}

// reset takes the series so far back from the job's count, since they will be found again.
func (e *enroller) reset() {
	_ = e.count(-e.series) // the count was within the limit before
	e.batches = 0
}

func (e *enroller) enroll(ctx context.Context, series []*record.Series, take func([]*roster)) error {
	names, bytes := e.namer.append(nil, series)
	if err := e.reader.Lease.Grow(ctx, bytes); err != nil {
		return err
	}
	var rosters []*roster
	for _, batch := range e.reader.View.Batches(record.IDs(series), query.Hints{Parallel: true}) {
		end := batch.First + len(batch.IDs)
		rosters = append(rosters, &roster{number: e.batches, batch: batch, names: names[batch.First:end], classes: classesOf(series[batch.First:end])})
		e.batches++
	}
	take(rosters)
	return nil
}

// classesOf returns those of a roster.
func classesOf(series []*record.Series) []string {
	if !slices.ContainsFunc(series, func(s *record.Series) bool { return s.Class != series[0].Class }) {
		return []string{series[0].Class}
	}
	classes := make([]string, len(series))
	for i, s := range series {
		classes[i] = s.Class
	}
	return classes
}

func hasMetadataLabel(s *record.Series) bool {
	return slices.ContainsFunc(s.Labels, func(l gts.Label) bool { return schema.IsMetadataLabel(l.Key) })
}

func namesCollide(all []*record.Series, filter labelFilter) bool {
	n := namer{filter: filter}
	names, _ := n.append(nil, all)
	return !sortDistinct(names, func(n *Name) Name { return *n })
}
