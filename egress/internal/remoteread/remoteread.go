// Package remoteread serves Prometheus's remote read, at /api/v1/read. Package prom reads its requests and lays out its samples.
package remoteread

import (
	"context"
	"net/http"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// Front is safe for concurrent use.
type Front struct {
	Guard   *auth.Guard
	Querier *query.Querier
	Fetches *gate.Reads
	// Fetched counts the points that are read.
	Fetched prometheus.Counter
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("remote-read", f.serve, "POST /api/v1/read") }

func (f *Front) serve(reply *api.Reply, r *http.Request) error {
	ctx := r.Context()
	caller, err := f.Guard.Admit(ctx, auth.TokenOf(r), auth.Read)
	if err != nil {
		return err
	}
	names := r.URL.Query().Get("names")
	if names != "" && names != "legacy" {
		return fault.Invalid.Errorf("Invalid parameter names='%s': want legacy or none.", gts.Excerpt(names))
	}
	request, err := readRequest(r)
	if err != nil {
		return err
	}
	ctx, pass, err := f.Fetches.Enter(ctx, caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	queries, err := compile(ctx, request.Queries, pass.Lease())
	if err != nil {
		return err
	}

	a := &answerer{
		view: f.Querier.For(caller), fetched: f.Fetched, streamed: request.Streamed, legacyNames: names == "legacy",
		names: pass.Lease(), samples: pass.Lease(),
	}
	if request.Streamed {
		return sendChunks(ctx, reply, a, queries)
	}
	return sendSamples(ctx, reply, a, queries, pass.Lease())
}

func readRequest(r *http.Request) (prom.Read, error) {
	r, err := prom.Packed(r)
	if err != nil {
		return prom.Read{}, err
	}
	message, err := prom.Unpack(r.Body, prom.MaxReadBytes, func(int) error { return nil })
	if err != nil {
		return prom.Read{}, err
	}
	return prom.ParseRead(message)
}

// sendChunks sends a frame for each series as it is read.
func sendChunks(ctx context.Context, reply *api.Reply, a *answerer, queries []compiledQuery) error {
	reply.Header().Set("Content-Type", prom.Streamed)
	var frame []byte
	for i := range queries {
		err := a.eachAnswer(ctx, &queries[i], func(answer *prom.Answer, labels gts.Labels) error {
			frame = answer.Append(frame[:0], labels, i)
			_, err := reply.Write(frame)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sendSamples sends one message, once all is read.
func sendSamples(ctx context.Context, reply *api.Reply, a *answerer, queries []compiledQuery, lease *memory.Lease) error {
	var response, result []byte
	for i := range queries {
		result = result[:0]
		err := a.eachAnswer(ctx, &queries[i], func(answer *prom.Answer, labels gts.Labels) error {
			result = answer.Append(result, labels, i)
			if len(response)+len(result) > maxRemoteBytes {
				const tooLarge = "the samples take more than the limit of %d MiB; ask for streamed chunks, or for less"
				return fault.TooLarge.Errorf(tooLarge, maxRemoteBytes>>20)
			}
			// The result is copied into the response, and that is compressed.
			return lease.Cover(ctx, 3*int64(len(response)+len(result)))
		})
		if err != nil {
			return err
		}
		response = prom.AppendResult(response, result)
	}
	reply.Header().Set("Content-Type", prom.Protobuf)
	reply.Header().Set("Content-Encoding", "snappy")
	_, err := reply.Write(snappy.Encode(nil, response))
	return err
}
