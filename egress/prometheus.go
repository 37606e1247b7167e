package egress

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/klauspost/compress/snappy"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// maxRemoteSeries bounds the series of one query, which are held to be sorted.
	maxRemoteSeries = 1_000_000
	// maxRemoteBytes bounds the samples that a remote read holds. It is under Prometheus's limit for a frame.
	maxRemoteBytes = 40 << 20
)

// remoteReading is one request of Prometheus's remote read.
type remoteReading struct {
	*Egress
	prom.Read
	ctx    context.Context
	caller *auth.Caller
	legacy bool
}

// remoteSeries is a series under the name that Prometheus knows it by.
type remoteSeries struct {
	id     keys.ID
	labels gts.Labels
	stored int // its number of labels in Weft
}

// remoteRead serves /api/v1/read.
func (e *Egress) remoteRead(reply *api.Reply, r *http.Request) error {
	caller, err := e.guard.Admit(r.Context(), auth.TokenOf(r), auth.Read)
	if err != nil {
		return err
	}
	names := r.URL.Query().Get("names")
	if names != "" && names != "legacy" {
		return fault.Invalid.Errorf("Invalid parameter names='%s': want legacy or none.", gts.Excerpt(names))
	} else if r, err = prom.Packed(r); err != nil {
		return err
	}
	message, err := prom.Unpack(r.Body, prom.MaxReadBytes, func(int) error { return nil })
	if err != nil {
		return err
	}
	rr := remoteReading{Egress: e, ctx: r.Context(), caller: caller, legacy: names == "legacy"}
	if rr.Read, err = prom.ParseRead(message); err != nil {
		return err
	}
	leave, err := e.enter(r.Context())
	if err != nil {
		return err
	}
	defer leave()
	if rr.Streamed {
		return rr.sendChunks(reply)
	}
	return rr.sendSamples(reply)
}

func (r *remoteReading) sendChunks(reply *api.Reply) error {
	reply.Header().Set("Content-Type", prom.Streamed)
	var frame []byte
	for i := range r.Queries {
		if err := r.answer(&r.Queries[i], func(a *prom.Answer, labels gts.Labels) error {
			frame = a.Append(frame[:0], labels, i)
			_, err := reply.Write(frame)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (r *remoteReading) sendSamples(reply *api.Reply) error {
	var response, series []byte
	for i := range r.Queries {
		if err := r.answer(&r.Queries[i], func(a *prom.Answer, labels gts.Labels) error {
			if series = a.Append(series, labels, i); len(response)+len(series) > maxRemoteBytes {
				return fault.TooLarge.Errorf("the samples take more than the limit of %d MiB; ask for streamed chunks, or for less", maxRemoteBytes>>20)
			}
			return nil
		}); err != nil {
			return err
		}
		response, series = prom.AppendResult(response, series), series[:0]
	}
	reply.Header().Set("Content-Type", prom.Protobuf)
	reply.Header().Set("Content-Encoding", "snappy")
	_, err := reply.Write(snappy.Encode(nil, response))
	return err
}

// answer visits a query's series in Prometheus's order. It reads them a wave at a time, as many as fit in memory.
func (r *remoteReading) answer(q *prom.Query, visit func(*prom.Answer, gts.Labels) error) error {
	series, err := r.match(q)
	if err != nil {
		return err
	}
	for width := smallBatch; len(series) > 0; {
		wave := series[:min(width, len(series))]
		answers, held, err := r.readWave(wave, q.Span)
		if errors.Is(err, fault.TooLarge) && len(wave) > 1 {
			width = max(1, len(wave)/4)
			continue
		} else if err != nil {
			return err
		}
		for _, s := range wave {
			if err := visit(answers[s.id], s.labels); err != nil {
				return err
			}
		}
		if series = series[len(wave):]; held < maxRemoteBytes/8 {
			width = min(2*width, largeBatch)
		}
	}
	return nil
}

func (r *remoteReading) match(q *prom.Query) (series []remoteSeries, err error) {
	query := query.QueryOf(r.caller)
	query.Selector = q.Selector
	if err := r.directory.Find(r.ctx, &query, func(page []*record.Series) error {
		for _, s := range page {
			if labels := prom.LabelsOf(&s.Series, r.legacy); labels != nil && q.Matches(labels) {
				series = append(series, remoteSeries{s.ID, labels, len(s.Labels)})
			}
		}
		if len(series) > maxRemoteSeries {
			return fault.TooLarge.Errorf("the query matches more series than the limit of %d", maxRemoteSeries)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	// Series that differ only by empty labels are one to Prometheus. It gets that with the fewest.
	slices.SortStableFunc(series, func(a, b remoteSeries) int { return cmp.Or(prom.Compare(a.labels, b.labels), a.stored-b.stored) })
	return slices.CompactFunc(series, func(a, b remoteSeries) bool { return slices.Equal(a.labels, b.labels) }), nil
}

func (r *remoteReading) readWave(wave []remoteSeries, span gts.Span) (answers map[keys.ID]*prom.Answer, held int, err error) {
	answers, ids := make(map[keys.ID]*prom.Answer, len(wave)), make([]keys.ID, len(wave))
	for i, s := range wave {
		answers[s.id], ids[i] = &prom.Answer{Streamed: r.Streamed}, s.id
	}
	targets, err := service.Targets(r.ctx, r.store, r.Layout, r.caller.Ends, r.Layout.Sorted(ids), span)
	if err != nil {
		return nil, 0, err
	} else if err := r.scanners.Acquire(r.ctx, 1); err != nil {
		return nil, 0, err
	}
	defer r.scanners.Release(1)
	reader := r.readers.Get().(*cells.Reader)
	defer r.readers.Put(reader)
	err = reader.Read(r.ctx, cells.Read{Targets: targets, Visit: func(i int, block *gts.Points) (bool, error) {
		a := answers[targets[i].ID]
		held -= a.Size()
		a.Add(block)
		r.points.Add(float64(block.Len()))
		if held += a.Size(); held > maxRemoteBytes {
			return false, fault.TooLarge.Errorf("the samples of one series take more than the limit of %d MiB; ask for a shorter range", maxRemoteBytes>>20)
		}
		return true, nil
	}})
	return answers, held, err
}
