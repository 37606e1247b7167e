package promql

import (
	"context"
	"runtime"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"

	"github.com/weftdb/weft/internal/query/promengine"
)

const (
	// maxSteps is Prometheus's own limit on a range query.
	maxSteps = 11_000
	// shownNotes is how many warnings an answer has at most, and how many hints.
	shownNotes = 10
)

func (f *Front) instantQuery(ctx context.Context, r request) (answer, error) {
	at := r.params.time("time", f.Now())
	return f.evaluate(ctx, r, promengine.Request{Start: at, End: at})
}

func (f *Front) rangeQuery(ctx context.Context, r request) (answer, error) {
	p := r.params
	p.require("start", "end", "step")
	q := promengine.Request{Start: p.time("start", time.Time{}), End: p.time("end", time.Time{}), Step: p.duration("step")}
	length := q.End.UnixMilli() - q.Start.UnixMilli()
	switch {
	case length < 0:
		p.refuse("end", "it is before the start")
	case q.Step < time.Millisecond:
		p.refuse("step", "want a millisecond or more")
	case length/q.Step.Milliseconds() > maxSteps:
		p.Fail("the range has more than the limit of %d steps; use a longer step", maxSteps)
	}
	return f.evaluate(ctx, r, q)
}

func (f *Front) evaluate(ctx context.Context, r request, q promengine.Request) (answer, error) {
	q.Query = r.params.String("query")
	q.Lookback = r.params.duration("lookback_delta")
	limit := r.params.limit()
	if err := r.params.Err(); err != nil {
		return answer{}, err
	}
	result, err := f.Engine.Evaluate(ctx, r.source, q)
	if err != nil {
		return answer{}, err
	}

	var a answer
	a.warnings, a.infos = result.Annotations.AsStrings(q.Query, shownNotes, shownNotes)
	value := result.Value
	switch all := value.(type) {
	case promql.Vector:
		value = firstOf(all, limit, &a)
	case promql.Matrix:
		value = firstOf(all, limit, &a)
	}
	a.data = func(out *output) { out.value(value) }
	return a, nil
}

// firstOf returns at most so many of some items, and warns in the answer if that is not all.
func firstOf[S ~[]T, T any](all S, limit int, a *answer) S {
	if len(all) <= limit {
		return all
	}
	a.warnings = append(a.warnings, "results truncated due to limit")
	return all[:limit]
}

// list answers with what find makes of a request's search.
func list[T ~string](r request, find func(promengine.Search) ([]T, error), write func(*output, T)) (answer, error) {
	search := promengine.Search{Selectors: r.params.Strings("match[]"), Span: r.params.span()}
	limit := r.params.limit()
	if err := r.params.Err(); err != nil {
		return answer{}, err
	}
	found, err := find(search)
	if err != nil {
		return answer{}, err
	}
	var a answer
	found = firstOf(found, limit, &a)
	a.data = func(out *output) { writeLongList(out, found, write, weighText) }
	return a, nil
}

func (f *Front) series(ctx context.Context, r request) (answer, error) {
	r.params.require("match[]")
	find := func(s promengine.Search) ([]promengine.Name, error) { return f.Engine.Series(ctx, r.source, s) }
	return list(r, find, (*output).name)
}

func (f *Front) labelNames(ctx context.Context, r request) (answer, error) {
	find := func(s promengine.Search) ([]string, error) { return f.Engine.LabelNames(ctx, r.source, s) }
	return list(r, find, (*output).string)
}

func (f *Front) labelValues(ctx context.Context, r request) (answer, error) {
	// A client writes a name that is not fit for a path as U__ and its escaped form.
	key := model.UnescapeName(r.label, model.ValueEncodingEscaping)
	if !utf8.ValidString(key) {
		r.params.Fail("the label's name is not UTF-8")
	}
	find := func(s promengine.Search) ([]string, error) { return f.Engine.LabelValues(ctx, r.source, s, key) }
	return list(r, find, (*output).string)
}

func (f *Front) formatQuery(ctx context.Context, r request) (answer, error) {
	formatted, err := f.Engine.Format(ctx, r.source.Lease, r.params.String("query"))
	return answer{data: func(out *output) { out.string(formatted) }}, err
}

// buildInfo gives the version of the engine, from which clients tell what they may ask.
func buildInfo(context.Context, request) (answer, error) {
	info := labels.FromStrings("application", "Weft", "version", promengine.Version, "goVersion", runtime.Version())
	return answer{data: func(out *output) { out.labels(info) }}, nil
}
