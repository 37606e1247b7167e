package remoteread

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxRemoteBytes bounds the samples that a remote read holds. It is under Prometheus's limit for a frame.
const maxRemoteBytes = 40 << 20

// Prometheus's order is not that of the rows, so the samples of some series, a wave, are held until all of them are read.
// Waves grow while they take little memory, and shrink when they take too much.
const (
	firstWave   = 32
	largestWave = 256
)

// answerer reads the samples of one request.
type answerer struct {
	view                  query.View
	fetched               prometheus.Counter
	streamed, legacyNames bool
	// names is for the series of a query, and samples for those of a wave.
	names, samples *memory.Lease
}

// eachAnswer visits a query's series in Prometheus's order. The visitor holds no scanner.
func (a *answerer) eachAnswer(ctx context.Context, q *compiledQuery, visit func(*prom.Answer, gts.Labels) error) error {
	defer a.names.Release()
	series, err := q.find(ctx, a.view, a.legacyNames, a.names)
	if err != nil {
		return err
	}
	width := firstWave
	for len(series) > 0 {
		wave := series[:min(width, len(series))]
		answers, held, err := a.readWave(ctx, wave, q.span)
		if errors.Is(err, fault.TooLarge) && len(wave) > 1 {
			width = max(1, len(wave)/4)
			continue
		}
		if err != nil {
			return err
		}
		for _, s := range wave {
			if err := visit(answers[s.id], s.labels); err != nil {
				return err
			}
		}
		series = series[len(wave):]
		if held < maxRemoteBytes/8 {
			width = min(2*width, largestWave)
		}
	}
	return nil
}

// readWave returns the samples of some series, and the bytes that they take. Past maxRemoteBytes it fails with fault.TooLarge.
func (a *answerer) readWave(ctx context.Context, wave []namedSeries, span gts.Span) (map[keys.ID]*prom.Answer, int, error) {
	answers := make(map[keys.ID]*prom.Answer, len(wave))
	ids := make([]keys.ID, len(wave))
	for i, s := range wave {
		answers[s.id] = &prom.Answer{Streamed: a.streamed}
		ids[i] = s.id
	}
	ids = a.view.Sorted(ids)
	held := 0
	add := func(ctx context.Context, batch *query.Batch, answer *prom.Answer, block *gts.Points) error {
		before := answer.Size()
		if err := answer.Add(block); err != nil {
			return err
		}
		held += answer.Size() - before
		a.fetched.Add(float64(block.Len()))
		if held > maxRemoteBytes {
			const tooLarge = "the samples of one series take more than the limit of %d MiB; ask for a shorter range"
			return fault.TooLarge.Errorf(tooLarge, maxRemoteBytes>>20)
		}
		return batch.Cover(ctx, a.samples, 2*int64(held)) // they are copied as they are laid out
	}
	err := a.view.EachBatch(ctx, ids, query.Hints{}, func(ctx context.Context, batch *query.Batch) error {
		return batch.Read(ctx, span, query.Hints{}, func(i int, block *gts.Points) (bool, error) {
			return true, add(ctx, batch, answers[batch.IDs[i]], block)
		})
	})
	return answers, held, err
}
