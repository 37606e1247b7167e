// Package stream answers a fetch: it reads batches of series at the same time, and sends their text in order, with bounded memory.
//
// The points of each batch go through a chain of its own, of which every link but the first is a format.Writer:
//
//	query.Batch → sampling → outline, unpacking or macro, if one is asked for → the format's writer → chunks → the reply
package stream

import (
	"context"
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// batchesAhead is how many batches a fetch works on beyond the one being sent, if there is memory for them,
	// and chunksAhead how many chunks of text each may have ready.
	batchesAhead = 3
	chunksAhead  = 8
	// batchBytes is about the memory of a batch: its chunks, its scan, and the line that its format gathers.
	batchBytes = 1 << 20
)

// Shape says what becomes of the points that are read. At most one of Outline, Unpack and Macro may be set.
type Shape struct {
	Format format.Format
	// Outline, unless 0, is the most points of each series. OfTrack says that they are chosen by position, and not by value.
	Outline int
	OfTrack bool
	// Unpack says that each value is a wrapper, of a series whose class ends in Suffix.
	Unpack bool
	Suffix string
	// Macro is what each series goes through.
	Macro Macro
}

// Page is some series that a view has found, in row order, and the points that are wanted of them.
type Page struct {
	View   query.View
	Series []*record.Series
	// Options picks the points, which go out newest first. It is nil if Times picks them, and they go out oldest first.
	Options *sample.Options
	Times   Times
}

// Pages visits the pages of a fetch, in the order of its reply.
type Pages func(ctx context.Context, visit func(Page) error) error

// Streamer is safe for concurrent use.
type Streamer struct {
	fetches *gate.Reads
	ring    *keys.Ring
	fetched prometheus.Counter
	buffers format.Buffers
}

// New returns a Streamer that takes a pass for each fetch, and counts the points that it lays out.
// The ring gives their ids to the series that macros make.
func New(fetches *gate.Reads, ring *keys.Ring, fetched prometheus.Counter) *Streamer {
	return &Streamer{fetches: fetches, ring: ring, fetched: fetched}
}

// Reply answers an app's request with the points of some pages.
func (s *Streamer) Reply(reply *api.Reply, r *http.Request, app string, shape *Shape, pages Pages) error {
	ctx, pass, err := s.fetches.Enter(r.Context(), app, batchBytes)
	if err != nil {
		return err
	}
	defer pass.Leave()
	startReply(reply, r, &shape.Format)
	return s.write(ctx, reply, shape, pages, pass.Lease())
}

func startReply(reply *api.Reply, r *http.Request, f *format.Format) {
	reply.Start(r, f.ContentType)
	reply.ErrorNote = f.ErrorNote
	reply.Header().Set("X-Warp10-Timeunit", "1000000")
	reply.Header().Set("Access-Control-Expose-Headers", "X-Warp10-Timeunit")
}

// chunkWriter sends the chunks of a reply, and takes their memory back.
type chunkWriter struct {
	w       io.Writer
	buffers *format.Buffers
	// skip is the length of the separator before the first series, until that has been left out.
	skip int
}

func (c *chunkWriter) write(chunk []byte) error {
	if _, err := c.w.Write(chunk[c.skip:]); err != nil {
		return err
	}
	c.skip = 0
	c.buffers.Put(chunk)
	return nil
}

// batchText is the text of one batch, on its way to the reply.
type batchText struct {
	chunks chan []byte
	// err is why the text is cut short. It may be read once chunks is closed.
	err error
}

// write grows the lease for each batch but one that it has at work at once.
func (s *Streamer) write(ctx context.Context, w io.Writer, shape *Shape, pages Pages, lease *memory.Lease) error {
	window := newWindow(lease)
	group, ctx := errgroup.WithContext(ctx)
	texts := make(chan *batchText, 1+batchesAhead)
	startBatches := func(page Page) error {
		hints := query.Hints{Lazy: page.Options != nil && page.Options.Lazy(), Parallel: true}
		batches := page.View.Batches(record.IDs(page.Series), hints)
		for i, batch := range batches {
			batches[i] = nil // so that its heads can be freed once it is read
			text := &batchText{chunks: make(chan []byte, chunksAhead)}
			if err := window.enter(ctx); err != nil {
				return err
			}
			texts <- text // which has room for all that the window lets in
			group.Go(func() error {
				defer close(text.chunks)
				gathered := lease.Sibling()
				defer gathered.Release()
				text.err = s.layOut(ctx, shape, page, batch, text.chunks, gathered)
				return text.err
			})
		}
		return nil
	}
	group.Go(func() error {
		defer close(texts)
		return pages(ctx, startBatches)
	})
	group.Go(func() error { return s.copyInOrder(w, &shape.Format, texts, window) })
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := io.WriteString(w, shape.Format.Closing)
	return err
}

func send[T any](ctx context.Context, to chan<- T, v T) error {
	select {
	case to <- v:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// copyInOrder writes all of a reply but its closing.
func (s *Streamer) copyInOrder(w io.Writer, f *format.Format, texts <-chan *batchText, window *window) error {
	if _, err := io.WriteString(w, f.Opening); err != nil {
		return err
	}
	chunks := chunkWriter{w: w, buffers: &s.buffers, skip: len(f.Separator)}
	for text := range texts {
		for chunk := range text.chunks {
			if err := chunks.write(chunk); err != nil {
				return err
			}
		}
		if text.err != nil { // nothing may follow a batch that is cut short
			return text.err
		}
		window.leave()
	}
	return nil
}

// layOut reads one of a page's batches, and sends its text to chunks. The lease is for the points that its stages gather.
func (s *Streamer) layOut(ctx context.Context, shape *Shape, page Page, batch *query.Batch, chunks chan<- []byte, lease *memory.Lease) error {
	out := format.NewOutput(&s.buffers, func(chunk []byte) error {
		select {
		case chunks <- chunk:
			return nil
		default: // the client is slow, or an earlier batch is
			return batch.Pause(ctx, func() error { return send(ctx, chunks, chunk) })
		}
	})
	defer func() { s.fetched.Add(float64(out.Points())) }()

	cover := func(bytes int) error { return batch.Cover(ctx, lease, int64(bytes)) }
	writer := shape.Format.NewWriter(out)
	switch {
	case shape.Macro != nil:
		// The scripts that hold the places for which a macro waits may be waiting for a scanner.
		pause := func(wait func() error) error { return batch.Pause(ctx, wait) }
		writer = &macroStage{ctx: ctx, macro: shape.Macro, ring: s.ring, pause: pause, cover: cover, next: writer}
	case shape.Outline > 0:
		writer = &outlineStage{outline: newReducer(shape), cover: cover, next: writer}
	case shape.Unpack:
		writer = &unpackStage{suffix: shape.Suffix, cover: cover, next: writer}
	}
	series := page.Series[batch.First:][:len(batch.IDs)]
	var err error
	if page.Times != nil {
		err = readTimes(ctx, batch, series, page.Times, writer)
	} else {
		reader := batchReader{
			batch:     batch,
			series:    series,
			options:   page.Options,
			dropStale: shape.Macro != nil || shape.Outline > 0,
			boundary:  lease.Sibling(),
			stage:     newSamplingStage(page.Options, writer),
		}
		defer reader.boundary.Release()
		err = reader.read(ctx)
	}
	if err != nil {
		return err
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	return out.Close()
}
