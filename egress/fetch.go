package egress

import (
	"context"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/arrow"
)

const (
	// batchesAhead is how many batches a fetch works on beyond the one being sent, and chunksAhead
	// how many chunks of text each may have ready. Together they bound its memory.
	batchesAhead = 3
	chunksAhead  = 8
	chunkBytes   = 64 << 10

	// The series in a batch, which is one scan.
	smallBatch = 32
	largeBatch = 256
)

// buffer holds a chunk, with room for the point that fills it.
type buffer [chunkBytes + chunkBytes/8]byte

// fetching is one fetch in progress.
type fetching struct {
	*Egress
	caller  *auth.Caller
	options *sample.Options
	format  *format
	// unpack says that each value is a wrapper, of a series whose class has that suffix.
	unpack bool
	suffix string
	// macro, if set, is what each series goes through.
	macro *scripts.Macro
	// outlined, unless 0, is the most points of each series.
	outlined int
}

// fetch serves /api/v0/fetch.
func (e *Egress) fetch(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := e.admit(r, p)
	if err != nil {
		return err
	}
	chosen := e.choose(p, caller)
	f := &fetching{Egress: e, caller: caller, options: optionsOf(p), format: formatOf(p), unpack: p.Flag("unpack"), suffix: suffixOf(p)}
	f.outlined = f.outlineOf(p)
	reply.ShowErrors = showsErrors(p)
	if p.Err() != nil {
		return p.Err()
	}
	if f.format.columns != nil {
		if err := f.format.findColumns(r.Context(), chosen); err != nil {
			return err
		}
	}
	return f.stream(reply, r, func(ctx context.Context, visit func(*fetching, []*record.Series) error) error {
		return chosen.eachPage(ctx, func(page []*record.Series) error { return visit(f, page) })
	})
}

// showsErrors reports whether a reply that is cut short is to end with the cause, as it does unless the request declines.
func showsErrors(p *api.Params) bool { return !p.Has("showerrors") || p.Flag("showerrors") }

// stream answers with the series that pages visits, each page with how it is to be read. Batches are read in parallel and sent in order.
func (f *fetching) stream(reply *api.Reply, r *http.Request, pages func(context.Context, func(*fetching, []*record.Series) error) error) error {
	leave, err := f.enter(r.Context())
	if err != nil {
		return err
	}
	defer leave()
	if reply.Start(r, f.format.contentType); f.format.arrow {
		reply.ErrorNote = arrow.AppendFailure
	}
	reply.Header().Set("X-Warp10-Timeunit", "1000000")
	reply.Header().Set("Access-Control-Expose-Headers", "X-Warp10-Timeunit")

	group, ctx := errgroup.WithContext(r.Context())
	batches := make(chan *batch, batchesAhead)
	group.Go(func() error {
		defer close(batches)
		return pages(ctx, func(f *fetching, page []*record.Series) error {
			for series := range slices.Chunk(page, f.batchSize(len(page))) {
				b := &batch{fetching: f, series: series, chunks: make(chan []byte, chunksAhead)}
				select {
				case batches <- b:
					group.Go(func() error { return b.run(ctx) })
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			return nil
		})
	})
	group.Go(func() error { return f.send(reply, batches) })
	if err := group.Wait(); err != nil {
		return err
	}
	_, err = reply.Write([]byte(f.format.closing))
	return err
}

// enter waits for a place among the reads in progress.
func (e *Egress) enter(ctx context.Context) (leave func(), err error) {
	ctx, cancel := e.Within(ctx)
	defer cancel()
	if e.fetches.Acquire(ctx, 1) != nil {
		return nil, fault.Unavailable.Errorf("too many fetches are in progress (see --max-fetches); try again shortly")
	}
	return func() { e.fetches.Release(1) }, nil
}

func (f *fetching) batchSize(page int) int {
	if f.options.Lazy() { // each skip sends the rest of the batch's ranges again
		return smallBatch
	}
	return min(max(page/(batchesAhead+1), smallBatch), largeBatch)
}

func (f *fetching) send(reply *api.Reply, batches <-chan *batch) error {
	if _, err := reply.Write([]byte(f.format.opening)); err != nil {
		return err
	}
	drop := len(f.format.before)
	for b := range batches {
		for chunk := range b.chunks {
			if _, err := reply.Write(chunk[drop:]); err != nil {
				return err
			}
			if drop = 0; cap(chunk) == len(buffer{}) {
				f.buffers.Put((*buffer)(chunk[:cap(chunk)]))
			}
		}
		if b.err != nil { // nothing may follow a batch that is cut short
			return b.err
		}
	}
	return nil
}
