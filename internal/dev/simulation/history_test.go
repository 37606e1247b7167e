package simulation

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// never is the step of what has not happened.
const never = math.MaxInt

type kind string

const (
	writing  kind = "write"
	deleting kind = "delete"
	reading  kind = "read"
)

// request is a write, a delete or a read. A write has one point in each of its series, whose time is its number.
// Its goroutine sets its fields, and others read them only at a later step.
type request struct {
	number int64
	kind   kind
	series []int
	// These are steps. reachedMetadata is when a delete took effect, or when a write last announced its series.
	began, reachedMetadata, ended int
	err                           error

	// listed and points are what a read found. One by id does not ask whether its series is listed.
	byID, listed bool
	points       []int64
}

func (r *request) String() string { return fmt.Sprintf("%s %d", r.kind, r.number) }

func (r *request) succeededBefore(step int) bool { return r.ended < step && r.err == nil }

type requestKey struct{}

// requestOf returns the request that a context serves, or nil.
func requestOf(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

// history makes requests, and holds each read to what the others allow.
type history struct {
	scheduler *scheduler

	// mu guards the rest, and the requests' outcomes.
	mu         sync.Mutex
	requests   []*request
	violations []string
}

func newHistory(s *scheduler) *history { return &history{scheduler: s} }

func (h *history) inProgress() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	n := 0
	for _, r := range h.requests {
		if r.ended == never {
			n++
		}
	}
	return n
}

func (h *history) violate(format string, args ...any) {
	h.violations = append(h.violations, fmt.Sprintf(format, args...))
}

// start has a process serve a request. do returns what to note if it succeeds.
func (h *history) start(p *process, r *request, do func(context.Context) (string, error)) *request {
	h.mu.Lock()
	r.number = int64(len(h.requests) + 1)
	h.mu.Unlock()
	var names []seriesName
	for _, series := range r.series {
		names = append(names, allSeries()[series])
	}
	h.scheduler.begin("%s takes %v of %v", p.name, r, names)
	r.began = h.scheduler.now()
	r.reachedMetadata = never
	r.ended = never
	h.mu.Lock()
	h.requests = append(h.requests, r)
	h.mu.Unlock()

	p.run(func(ctx context.Context) error {
		outcome, err := do(context.WithValue(ctx, requestKey{}, r))
		p.writing.CompareAndSwap(r, nil)
		h.end(r, outcome, err)
		return nil
	})
	return r
}

func (h *history) end(r *request, outcome string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r.ended = h.scheduler.now()
	r.err = err
	if err != nil {
		h.scheduler.note("%v has failed", r)
		return
	}
	h.scheduler.note("%v %s", r, outcome)
	if r.kind == reading {
		h.check(r)
	}
}

func (h *history) startWrite(in *ingressDaemon, series []int) {
	r := &request{kind: writing, series: series}
	h.start(in.process, r, func(ctx context.Context) (string, error) {
		points := new(gts.Points)
		points.Append(&gts.Point{Time: r.number, Value: gts.Long(r.number)})
		var all []service.SeriesPoints
		for _, i := range series {
			name := allSeries()[i]
			all = append(all, service.SeriesPoints{Class: name.class, Labels: name.labels(), Points: points})
		}
		return "is acknowledged", in.role.Update(ctx, in.token, all)
	})
}

func (h *history) startDelete(in *ingressDaemon, series int) {
	r := &request{kind: deleting, series: []int{series}}
	h.start(in.process, r, func(ctx context.Context) (string, error) {
		deleted, err := in.role.Delete(ctx, in.token, allSeries()[series].String(), gts.AllTime())
		if err == nil && deleted > 0 { // it has taken effect by now, in whatever way
			r.reachedMetadata = min(r.reachedMetadata, h.scheduler.now())
		}
		return fmt.Sprint("has deleted ", deleted), err
	})
}

func (h *history) startRead(e *egressDaemon, series int) *request {
	r := &request{kind: reading, series: []int{series}}
	return h.start(e.process, r, func(ctx context.Context) (string, error) { return r.read(ctx, e) })
}

func (h *history) startReadByID(e *egressDaemon, series int) *request {
	r := &request{kind: reading, series: []int{series}, byID: true}
	return h.start(e.process, r, func(ctx context.Context) (string, error) { return r.read(ctx, e) })
}

func (r *request) read(ctx context.Context, e *egressDaemon) (string, error) {
	ends, err := e.log.Ends(ctx)
	if err != nil {
		return "", err
	}
	view := e.querier.ForApp(app, nil, ends)
	name := allSeries()[r.series[0]]
	ids := []keys.ID{e.idOf(name)}
	if !r.byID {
		selector, err := gts.ParseSelector(name.String())
		if err != nil {
			return "", err
		}
		ids, err = view.IDs(ctx, query.Matching(selector))
		if err != nil {
			return "", err
		}
		r.listed = len(ids) > 0
	}
	err = view.Read(ctx, ids, gts.AllTime(), query.Hints{}, func(_ int, block *gts.Points) (bool, error) {
		r.points = append(r.points, block.Times...)
		return true, nil
	})
	slices.Sort(r.points)
	return fmt.Sprint("has read ", r.points), err
}
