package promengine

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// rawStorage gives Prometheus's engine the samples of the selectors that are not pushed down. It holds them all until the query ends.
// It is for one goroutine.
type rawStorage struct {
	reader *reader
	// reserve is told how many samples a step the engine is about to get.
	reserve func(ctx context.Context, perStep int) error
	// failure is why a read failed. The engine passes that on without its kind.
	failure error
}

// Querier implements storage.Queryable.
func (r *rawStorage) Querier(int64, int64) (storage.Querier, error) { return r, nil }

// Select implements storage.Querier. The series are always sorted, and are read only once the engine asks for the first.
func (r *rawStorage) Select(ctx context.Context, _ bool, hints *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	return &rawSet{load: func() (promql.Matrix, error) {
		loaded, err := r.load(ctx, matchers, prom.SpanOf(hints.Start, hints.End))
		r.failure = err
		return loaded, err
	}}
}

func (r *rawStorage) load(ctx context.Context, matchers []*labels.Matcher, span gts.Span) (promql.Matrix, error) {
	series, err := r.reader.find(ctx, matchers, span)
	if err != nil {
		return nil, err
	}
	loaded := make(promql.Matrix, len(series))
	batches := r.reader.View.Batches(record.IDs(series), query.Hints{Parallel: true})
	err = r.reader.Job.Parallel(ctx, len(batches), func(w *compute.Worker, i int) error {
		batch := batches[i]
		batches[i] = nil // so that its heads can be freed once it is read
		loader := &rawLoader{series: series[batch.First:], loaded: loaded[batch.First:], current: -1}
		return r.reader.read(w, batch, reading{span: span}, loader)
	})
	if err != nil {
		return nil, err
	}
	loaded = sortedWithSamples(loaded)
	return loaded, r.reserve(ctx, samplesPerStep(loaded))
}

// samplesPerStep returns the size of one sample of each series, in floats.
func samplesPerStep(all promql.Matrix) (total int) {
	for _, s := range all {
		largest := 1
		for _, p := range s.Histograms {
			largest = max(largest, sizeInFloats(p))
		}
		total += largest
	}
	return total
}

// sizeInFloats returns how many floats, with their times, take as much memory. Prometheus's limit on samples counts so too.
func sizeInFloats(p promql.HPoint) int { return (p.H.Size() + 8) / 16 }

// sortedWithSamples returns those of some series that have samples, sorted by labels.
func sortedWithSamples(all promql.Matrix) promql.Matrix {
	all = slices.DeleteFunc(all, func(s promql.Series) bool { return len(s.Floats)+len(s.Histograms) == 0 })
	slices.SortFunc(all, func(a, b promql.Series) int { return labels.Compare(a.Metric, b.Metric) })
	return all
}

// LabelValues implements storage.Querier. The engine never calls it.
func (*rawStorage) LabelValues(context.Context, string, *storage.LabelHints, ...*labels.Matcher) ([]string, annotations.Annotations, error) {
	return nil, nil, errors.ErrUnsupported
}

// LabelNames implements storage.Querier. The engine never calls it.
func (*rawStorage) LabelNames(context.Context, *storage.LabelHints, ...*labels.Matcher) ([]string, annotations.Annotations, error) {
	return nil, nil, errors.ErrUnsupported
}

// Close implements storage.Querier.
func (*rawStorage) Close() error { return nil }

// rawLoader is a consumer that keeps every sample.
type rawLoader struct {
	series []*record.Series
	loaded promql.Matrix

	current int
	samples samples
	// histograms has those of the current series, the newest first.
	histograms []promql.HPoint
	decoded    gts.Histogram
	name       []byte
	builder    labels.ScratchBuilder
	// finished is the number of floats of the series before the current one, and the size in floats of all histograms.
	finished int
	err      error
}

func (l *rawLoader) add(series int, block *gts.Points) bool {
	if series != l.current {
		l.endSeries()
		l.current = series
	}
	if !block.HasHistogram() {
		l.samples.prepend(block, true)
		return true
	}
	for i := block.Len() - 1; i >= 0 && l.err == nil; i-- {
		if block.Shapes[i].Kind() == gts.KindHistogram {
			l.err = l.addHistogram(prom.Millis(block.Times[i]), block.Bytes(i))
		} else {
			l.samples.prepend(new(block.Slice(i, i+1)), true)
		}
	}
	return l.err == nil
}

// addHistogram takes one unless a later sample, of either kind, lies in the same millisecond.
func (l *rawLoader) addHistogram(t int64, stored []byte) error {
	if t == l.samples.oldest {
		return nil
	}
	l.samples.oldest = t
	if err := prom.HistogramOf(stored, &l.decoded); err != nil {
		return err
	}
	p := promql.HPoint{T: t, H: prom.FloatHistogram(&l.decoded)}
	l.histograms = append(l.histograms, p)
	l.finished += sizeInFloats(p)
	return nil
}

func (*rawLoader) summarized() func(int, *cells.Summary) (taken, more bool) { return nil }

func (l *rawLoader) held() int { return l.finished + l.samples.len() }

func (l *rawLoader) finish() error {
	l.endSeries()
	return l.err
}

func (l *rawLoader) endSeries() {
	if s := &l.samples; s.len()+len(l.histograms) > 0 {
		slices.Reverse(l.histograms)
		l.name = appendName(l.name[:0], l.series[l.current], nil)
		floats := appendPoints(nil, s.times[s.from:], s.values[s.from:])
		l.loaded[l.current] = promql.Series{Metric: Name(l.name).labels(&l.builder), Floats: floats, Histograms: l.histograms}
		l.finished += len(floats)
	}
	l.samples.reset()
	l.histograms = nil
}

// rawSet is a storage.SeriesSet that is loaded when it is first used.
type rawSet struct {
	load    func() (promql.Matrix, error)
	left    promql.Matrix
	current storage.Series
	err     error
}

func (s *rawSet) Next() bool {
	if s.load != nil {
		s.left, s.err = s.load()
		s.load = nil
	}
	if s.err != nil || len(s.left) == 0 {
		return false
	}
	s.current = promql.NewStorageSeries(s.left[0])
	s.left = s.left[1:]
	return true
}

func (s *rawSet) At() storage.Series { return s.current }

func (s *rawSet) Err() error { return s.err }

func (*rawSet) Warnings() annotations.Annotations { return nil }
