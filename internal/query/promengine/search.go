package promengine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// nameBytes is about what a name takes in a set and in the reply's list, beside its text.
const nameBytes = 64

// Search picks the series that meet any of some selectors, or all if there are none. As in Prometheus, the span is a hint:
// some series that have no point there are picked too.
type Search struct {
	Selectors []string
	Span      gts.Span
}

// Series returns the labels of the series of a search, sorted.
func (e *Engine) Series(ctx context.Context, source Source, s Search) ([]labels.Labels, error) {
	r := newReader(source)
	selectors, err := e.parseSelectors(ctx, r, s)
	if err != nil {
		return nil, err
	}
	var all []labels.Labels
	var n namer
	for _, matchers := range selectors {
		found, err := r.find(ctx, matchers, s.Span)
		if err != nil {
			return nil, err
		}
		for _, series := range found {
			all = append(all, n.name(series, nil))
		}
	}
	slices.SortFunc(all, labels.Compare)
	return slices.CompactFunc(all, labels.Equal), nil
}

// LabelNames returns the keys of the labels that the series of a search have, sorted.
func (e *Engine) LabelNames(ctx context.Context, source Source, s Search) ([]string, error) {
	var n namer
	return e.names(ctx, source, s, func(series *record.Series, found func(string)) {
		for _, l := range n.kept(series, nil) {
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
	r := newReader(source)
	selectors, err := e.parseSelectors(ctx, r, s)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	var newBytes int64
	found := func(name string) {
		if !names[name] {
			names[name] = true
			newBytes += nameBytes + int64(len(name))
		}
	}
	for _, matchers := range selectors {
		selector, err := r.compile(ctx, matchers)
		if err != nil {
			return nil, err
		}
		err = selector.Each(ctx, r.View, s.Span, func(page []*record.Series) error {
			newBytes = 0
			for _, series := range page {
				look(series, found)
			}
			return r.Lease.Grow(ctx, newBytes)
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(names)), nil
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
