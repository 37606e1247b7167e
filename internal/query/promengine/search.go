package promengine

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// nameBytes is about what a name takes in a set, while it is sorted and in a result, beside its text.
const nameBytes = 128

// Search picks the series that meet any of some selectors, or all if there are none. As in Prometheus, the span is a hint:
// some series that have no point there are picked too.
type Search struct {
	Selectors []string
	Span      gts.Span
}

// Series returns the names of the series of a search, sorted.
func (e *Engine) Series(ctx context.Context, source Source, s Search) ([]Name, error) {
	r := e.newReader(source)
	selectors, err := e.parseSelectors(ctx, r, s)
	if err != nil {
		return nil, err
	}
	var names []Name
	var n namer
	err = r.eachPage(ctx, selectors, s.Span, func(page []*record.Series) error {
		if err := r.Job.Match(len(page)); err != nil {
			return err
		}
		var bytes int64
		names, bytes = n.append(names, page)
		return r.Lease.Grow(ctx, bytes)
	})
	if err != nil {
		return nil, err
	}
	sortTexts(names)
	return slices.Compact(names), nil
}

// LabelNames returns the keys of the labels that the series of a search have, sorted.
func (e *Engine) LabelNames(ctx context.Context, source Source, s Search) ([]string, error) {
	var all gts.Labels
	return e.names(ctx, source, s, func(series *record.Series, found func(string)) {
		all = prom.AppendLabelsOf(all[:0], &series.Series)
		for _, l := range all {
			found(l.Key)
		}
	})
}

// LabelValues returns the values that the series of a search have for a key, sorted.
func (e *Engine) LabelValues(ctx context.Context, source Source, s Search, key string) ([]string, error) {
	return e.names(ctx, source, s, func(series *record.Series, found func(string)) {
		if value := prom.ValueOf(&series.Series, key); value != "" {
			found(value)
		}
	})
}

// names returns the distinct names that look finds in the series of a search. It holds those, and not the series.
func (e *Engine) names(ctx context.Context, source Source, s Search, look func(*record.Series, func(string))) ([]string, error) {
	r := e.newReader(source)
	selectors, err := e.parseSelectors(ctx, r, s)
	if err != nil {
		return nil, err
	}
	var names textSet
	found := names.add
	err = r.eachPage(ctx, selectors, s.Span, func(page []*record.Series) error {
		before := names.bytes
		for _, series := range page {
			look(series, found)
		}
		return r.Lease.Grow(ctx, names.bytes-before)
	})
	if err != nil {
		return nil, err
	}
	return names.sorted(), nil
}

// eachPage is promseries.Selector.EachUnordered for one selector after another.
func (r *reader) eachPage(ctx context.Context, selectors [][]*labels.Matcher, span gts.Span, page func([]*record.Series) error) error {
	for _, matchers := range selectors {
		selector, err := r.compile(ctx, matchers)
		if err != nil {
			return err
		}
		if err := selector.EachUnordered(ctx, r.View, span, page); err != nil {
			return err
		}
	}
	return nil
}

// parseSelectors returns the matchers of each selector. A search without any gets one without matchers.
func (e *Engine) parseSelectors(ctx context.Context, r *reader, s Search) ([][]*labels.Matcher, error) {
	if len(s.Selectors) == 0 {
		return [][]*labels.Matcher{nil}, nil
	}
	for _, text := range s.Selectors {
		if err := checkSize(ctx, &r.compiler, text); err != nil {
			return nil, err
		}
	}
	selectors, err := e.parser.ParseMetricSelectors(s.Selectors)
	if err != nil {
		return nil, badParameter("match[]", err)
	}
	for _, matchers := range selectors {
		if !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches("") }) {
			return nil, badParameter("match[]", errors.New("a selector needs a matcher that the empty value does not meet"))
		}
	}
	return selectors, nil
}
