package remoteread

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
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
}

// eachAnswer visits a query's series in Prometheus's order. The visitor holds no scanner.
func (a *answerer) eachAnswer(ctx context.Context, q *compiledQuery, visit func(*prom.Answer, gts.Labels) error) error {
	series, err := q.find(ctx, a.view, a.legacyNames)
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
	err := a.view.Read(ctx, ids, span, query.Hints{}, func(i int, block *gts.Points) (bool, error) {
		answer := answers[ids[i]]
		before := answer.Size()
		answer.Add(block)
		held += answer.Size() - before
		a.fetched.Add(float64(block.Len()))
		if held > maxRemoteBytes {
			const tooLarge = "the samples of one series take more than the limit of %d MiB; ask for a shorter range"
			return false, fault.TooLarge.Errorf(tooLarge, maxRemoteBytes>>20)
		}
		return true, nil
	})
	return answers, held, err
}
