// Package follow serves /api/v0/follow: the points that were written after a position, and the position that comes next.
//
// The server keeps nothing between requests. The log only says which series were written, and at what times. The points themselves
// are read through the Querier, so what has been deleted or erased meanwhile is never sent. Once the log has been trimmed past a
// position, the versions of the heads and cells say where to read instead, since those are made from the log's offsets.
// That sends some points again, and misses none.
package follow

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Front is safe for concurrent use.
type Front struct {
	Guard    *auth.Guard
	Querier  *query.Querier
	Streamer *stream.Streamer
	Fetches  *gate.Reads
	Log      log.Log
	Ring     *keys.Ring
	Layout   keys.Layout
	// Deadline is how long a request waits for the log's records.
	Deadline time.Duration
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("follow", f.follow, "/api/v0/follow") }

// request is what a client follows.
type request struct {
	caller   *auth.Caller
	selector gts.Selector
	matcher  match.Selector
	part     part
}

// answer says which points to send.
type answer struct {
	series query.Selection
	times  stream.Times
	// next is the offsets to go on from.
	next []int64
	// repeats says that the log could not be used.
	repeats bool
}

func (f *Front) follow(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	if err := p.Err(); err != nil {
		return err
	}
	caller, err := f.Guard.Admit(r.Context(), gate.TokenOf(r, p), auth.Read)
	if err != nil {
		return err
	}
	asked := request{caller: caller, selector: selectorOf(p), part: partOf(p)}
	shape := &stream.Shape{Format: format.Of(p)}
	if format.WantsCSV(p) {
		p.Fail("New points cannot be read as CSV, whose columns depend on all the series.")
	}
	reply.ShowErrors = stream.ShowsErrors(p)
	if err := p.Err(); err != nil {
		return err
	}
	if asked.matcher, err = match.Compile(asked.selector); err != nil {
		return err
	}
	if err := caller.Ends.Require(log.Data, log.Metadata); err != nil {
		return err
	}
	end := newPosition(f.Log.ID(), f.Layout.Epoch, caller.Ends[log.Data])
	after := end
	if p.Has("after") {
		if after, err = openPosition(f.Ring, p.String("after")); err != nil {
			return err
		}
	}

	lease := f.Fetches.Memory.Lease(r.Context(), caller.App)
	defer lease.Release()
	r = r.WithContext(lease.Attach(r.Context()))
	a, err := f.answer(r.Context(), &asked, after, end, lease)
	if err != nil {
		return err
	}
	next := newPosition(f.Log.ID(), f.Layout.Epoch, a.next)
	reply.Header().Set("X-Weft-Position", next.seal(f.Ring))
	reply.Header().Set("X-Weft-More", strconv.FormatBool(!slices.Equal(next.offsets, end.offsets)))
	reply.Header().Set("X-Weft-Repeats", strconv.FormatBool(a.repeats))
	return f.Streamer.Reply(reply, r, caller.App, shape, func(ctx context.Context, visit func(stream.Page) error) error {
		view := f.Querier.For(caller)
		return view.Find(ctx, a.series, func(page []*record.Series) error {
			page = slices.DeleteFunc(slices.Clone(page), func(s *record.Series) bool { return !asked.part.has(s.ID) })
			if len(page) == 0 {
				return nil
			}
			return visit(stream.Page{View: view, Series: page, Times: a.times})
		})
	})
}

// selectorOf leaves its errors in p. Several selectors, as /fetch takes them, could pass for one that matches nothing.
func selectorOf(p *api.Params) gts.Selector {
	text := p.String("selector")
	if strings.ContainsAny(strings.TrimSpace(text), " \t\n\v\f\r") {
		p.Fail("Parameter 'selector' must be one selector, with any space written as %%20.")
	}
	return p.Selector(text)
}

// answer covers what was written from one position towards another, by the log if that still has it.
func (f *Front) answer(ctx context.Context, asked *request, after, end position, lease *memory.Lease) (answer, error) {
	if !after.precedes(end) {
		return answer{}, fault.Invalid.Errorf("Parameter 'after' is a position that this deployment has never had: it has been restored " +
			"or replaced since. Fetch what is needed, and follow without 'after'.")
	}
	if after.countsLike(end) {
		a, err := f.answerByLog(ctx, asked, after, end, lease)
		if !errors.Is(err, log.ErrOutOfRange) {
			return a, err
		}
	}
	written := func(ctx context.Context, batch *query.Batch) ([][]gts.Span, error) {
		return batch.WrittenSince(ctx, after.version)
	}
	return answer{series: query.Matching(asked.selector), times: written, next: end.offsets, repeats: true}, nil
}

func (f *Front) answerByLog(ctx context.Context, asked *request, after, end position, lease *memory.Lease) (answer, error) {
	ctx, pass, err := f.Fetches.Enter(ctx, asked.caller.App, log.MaxRecordBytes)
	if err != nil {
		return answer{}, err
	}
	defer pass.Leave()
	reading, cancel := context.WithTimeout(ctx, f.Deadline)
	defer cancel()
	w, err := readWrites(reading, f.Log, f.Ring, asked.part, after.offsets, end.offsets, lease)
	if errors.Is(err, context.DeadlineExceeded) {
		return answer{}, fault.Unavailable.Errorf("the log did not give its records in time: %w", err)
	}
	if err != nil {
		return answer{}, err
	}
	ids, err := f.matching(ctx, asked, slices.Collect(maps.Keys(w.times)))
	return answer{series: query.Among(ids), times: w.timesOf, next: w.next}, err
}

// matching returns those of some series that a request follows. Its view is not the client's, whose access would record the others.
func (f *Front) matching(ctx context.Context, asked *request, ids []keys.ID) ([]keys.ID, error) {
	view := f.Querier.ForApp(asked.caller.App, asked.caller.Labels, asked.caller.Ends)
	var matches []keys.ID
	err := view.Find(ctx, query.Among(view.Sorted(ids)), func(page []*record.Series) error {
		for _, s := range page {
			ok, err := asked.matcher.Matches(&s.Series, match.LabelsAndAttributes)
			if err != nil {
				return err
			}
			if ok {
				matches = append(matches, s.ID)
			}
		}
		return nil
	})
	return matches, err
}
