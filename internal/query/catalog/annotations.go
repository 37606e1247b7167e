package catalog

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// maxAnnotations bounds the annotations of one reply.
	maxAnnotations = 100_000
	// annotationBytes is about what one takes beside its text.
	annotationBytes = 256
	// manySeries is the number from which it pays to ask whether a class has annotations at all.
	manySeries = 64
)

// Within returns the catalog with a lease, which it grows by the annotations that it reads.
func (c Catalog) Within(lease *memory.Lease) Catalog {
	c.lease = lease
	return c
}

// Annotated returns the series that a tsuid stands for, or for none that of the global annotations.
// It returns nil if the view has no such series.
func (c Catalog) Annotated(ctx context.Context, tsuid opentsdb.Text) (*record.Series, error) {
	if tsuid == "" {
		global := gts.Series{App: c.view.App(), Labels: c.view.Scope()}
		return &record.Series{ID: c.ring.ID(&global), Series: global}, nil
	}
	ids, err := opentsdb.ParseTSUIDs([]opentsdb.Text{tsuid})
	if err != nil {
		return nil, err
	}
	var found *record.Series
	err = c.view.Find(ctx, query.Among(ids), func(page []*record.Series) error {
		if !opentsdb.IsReserved(page[0].Class) {
			found = page[0]
		}
		return nil
	})
	return found, err
}

// Global returns, sorted, the annotations on no series that start in a span.
func (c Catalog) Global(ctx context.Context, span gts.Span) ([]opentsdb.Annotation, error) {
	selector := gts.Selector{Class: gts.Matcher{Value: gts.CompanionPrefix}}
	ids, err := c.view.IDs(ctx, query.Matching(selector))
	if err != nil {
		return nil, err
	}
	var all []opentsdb.Annotation
	err = c.readAnnotations(ctx, ids, span, func(_ keys.ID, a opentsdb.Annotation) { all = append(all, a) })
	return opentsdb.SortAnnotations(all), err
}

// On returns the annotations that start in a span, by series.
func (c Catalog) On(ctx context.Context, series []*record.Series, span gts.Span) (map[keys.ID][]opentsdb.Annotation, error) {
	if possible, err := c.mayBeAnnotated(ctx, series); !possible || err != nil {
		return nil, err
	}
	companions, err := c.view.Companions(ctx, record.IDs(series))
	if err != nil {
		return nil, err
	}
	all := map[keys.ID][]opentsdb.Annotation{}
	err = c.readAnnotations(ctx, slices.Compact(companions), span, func(companion keys.ID, a opentsdb.Annotation) {
		id := companion.Principal()
		a.TSUID = opentsdb.Text(opentsdb.TSUID(id))
		all[id] = append(all[id], a)
	})
	return all, err
}

// mayBeAnnotated returns false for many series of one class in which none has annotations. That takes one search, where
// looking for each companion takes time for each series.
func (c Catalog) mayBeAnnotated(ctx context.Context, series []*record.Series) (bool, error) {
	if len(series) < manySeries || slices.ContainsFunc(series, func(s *record.Series) bool { return s.Class != series[0].Class }) {
		return true, nil
	}
	companions := gts.Selector{Class: gts.Matcher{Value: gts.CompanionPrefix + series[0].Class}}
	count, err := c.view.Count(ctx, query.Matching(companions))
	return count > 0, err
}

// readAnnotations skips a point that is no annotation, since a companion can be written to like any series.
func (c Catalog) readAnnotations(ctx context.Context, ids []keys.ID, span gts.Span, visit func(keys.ID, opentsdb.Annotation)) error {
	count := 0
	return c.view.Read(ctx, ids, span, query.Hints{}, func(series int, block *gts.Points) (bool, error) {
		count += block.Len()
		if count > maxAnnotations {
			const tooMany = "The range holds more than the limit of %d annotations; shorten it, or ask for none"
			return false, fault.TooLarge.Errorf(tooMany, maxAnnotations)
		}
		if c.lease != nil {
			// The text is held once as it is read, and once in the reply.
			if err := c.lease.GrowNow(int64(annotationBytes*block.Len() + 2*len(block.Blob))); err != nil {
				return false, err
			}
		}
		var p gts.Point
		for i := range block.Len() {
			block.Get(i, &p)
			if annotation, ok := opentsdb.AnnotationOf(&p); ok {
				visit(ids[series], annotation)
			}
		}
		return true, nil
	})
}
