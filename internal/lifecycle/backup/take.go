package backup

import (
	"context"
	"io"
	"time"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// A frame of series ends at either size.
	frameBytes  = 1 << 20
	framePoints = 256 << 10
	// seriesBytes is about what a series takes in a frame, besides its name and its points.
	seriesBytes = 64
)

// TakerParts is what a Taker works with.
type TakerParts struct {
	Topic   *control.Topic
	Querier *query.Querier
	Ring    *keys.Ring
	Annexes []Annex
	// IsBlocking reports whether the block with an id is in force.
	IsBlocking func(id string) bool
	// Format and Origin are the deployment's.
	Format *format.InUse
	Origin string
	Now    func() time.Time
}

// Taker takes backups and ledgers. It is safe for concurrent use.
type Taker struct {
	topic      *control.Topic
	querier    *query.Querier
	ring       *keys.Ring
	annexes    []Annex
	isBlocking func(id string) bool
	format     *format.InUse
	origin     string
	now        func() time.Time
}

// NewTaker returns a Taker.
func NewTaker(p TakerParts) *Taker {
	return &Taker{
		topic: p.Topic, querier: p.Querier, ring: p.Ring, annexes: p.Annexes, isBlocking: p.IsBlocking,
		format: p.Format, origin: p.Origin, now: p.Now,
	}
}

// Take writes a backup that holds everything below ends, but for damaged points, whose gaps it lists. It reads as a fetch does,
// so writes go on. It holds no scanner while it writes, so out may be slow.
func (t *Taker) Take(ctx context.Context, out io.Writer, ends log.Offsets) (*proto.LastBackup, error) {
	version := t.format.Get()
	w, err := newWriter(out, t.ring, magic, version)
	if err != nil {
		return nil, err
	}
	start := t.start()
	if err := w.write(frameStart, start); err != nil {
		return nil, err
	}
	// The series are read as of the same ends or later, so the backup holds no point of an erasure that it shows as hidden.
	err = t.topic.Replay(ctx, 0, ends[log.Control][0], func(_ int64, c *proto.Control) error { return w.write(frameControl, c) })
	if err != nil {
		return nil, err
	}
	if version >= format.Two {
		if err := t.writeAnnexes(ctx, w); err != nil {
			return nil, err
		}
	}

	series := &seriesWriter{out: w, format: version}
	view := t.querier.ForAllApps(ends)
	err = view.Find(ctx, query.Matching(gts.Everything()), func(page []*record.Series) error {
		return view.EachBatch(ctx, record.IDs(page), query.Hints{}, func(ctx context.Context, batch *query.Batch) error {
			copying := batchCopy{out: series, batch: batch, series: page[batch.First:][:len(batch.IDs)]}
			return copying.run(ctx)
		})
	})
	if err != nil {
		return nil, err
	}
	if err := series.endFrame(); err != nil {
		return nil, err
	}
	return &proto.LastBackup{Time: start.Time, Gaps: series.total.GetGaps()}, w.write(frameEnd, &series.total)
}

func (t *Taker) start() *proto.BackupStart {
	return &proto.BackupStart{Time: t.now().UnixMilli(), KeyFingerprint: t.ring.Fingerprint(), Origin: new(t.origin)}
}

func (t *Taker) writeAnnexes(ctx context.Context, w *writer) error {
	for _, annex := range t.annexes {
		if err := annex.Export(ctx, func(part *proto.Annex) error { return w.write(frameAnnex, part) }); err != nil {
			return err
		}
	}
	return nil
}

// seriesWriter gathers series and their points into frames. It is for one goroutine at a time.
type seriesWriter struct {
	out    *writer
	format format.Number
	codec  encoder.Codec
	total  proto.BackupEnd

	// frame is the one being filled, which so far has about that many bytes, and that many points.
	frame  proto.BackedUp
	bytes  int
	points int
}

func (w *seriesWriter) full() bool { return w.bytes >= frameBytes || w.points >= framePoints }

// begin names a series in the frame, after writing that out if it is full.
func (w *seriesWriter) begin(ctx context.Context, batch *query.Batch, s *record.Series) error {
	if w.full() {
		if err := batch.Pause(ctx, w.endFrame); err != nil {
			return err
		}
	}
	w.frame.Series = append(w.frame.Series, &proto.BackedUpSeries{Series: s.Proto()})
	w.bytes += seriesBytes + len(s.Class) + s.Labels.Chars() + s.Attributes.Chars()
	return nil
}

// addPoints adds points to s, which was begun last, as cells from the newest on. Each frame that they run into names s again.
func (w *seriesWriter) addPoints(ctx context.Context, batch *query.Batch, s *record.Series, points gts.Points) error {
	for points.Len() > 0 {
		if w.full() {
			if err := w.begin(ctx, batch, s); err != nil {
				return err
			}
		}
		n, textBytes := encoder.Fit(&points)
		rest := points.Len() - n
		newest := points.Slice(rest, points.Len())
		points = points.Slice(0, rest)

		cell := w.encode(&newest)
		last := w.frame.Series[len(w.frame.Series)-1]
		last.Cells = append(last.Cells, cell)
		w.bytes += len(cell) + textBytes
		w.points += n
		w.total.Points += int64(n)
	}
	return nil
}

// encode returns a cell in the format that the backup's header gives.
func (w *seriesWriter) encode(points *gts.Points) []byte {
	if w.format == format.One {
		return w.codec.AppendFormat1Cell(nil, points)
	}
	return w.codec.AppendCell(nil, points)
}

// addGap notes a gap of s, which was begun last.
func (w *seriesWriter) addGap(ctx context.Context, batch *query.Batch, s *record.Series, gap *proto.BackupGap) error {
	if w.full() {
		if err := w.begin(ctx, batch, s); err != nil {
			return err
		}
	}
	last := w.frame.Series[len(w.frame.Series)-1]
	last.Gaps = append(last.Gaps, gap)
	w.bytes += len(gap.Cause)
	w.total.Gaps = new(w.total.GetGaps() + 1)
	return nil
}

func (w *seriesWriter) endFrame() error {
	if err := w.out.write(frameSeries, &w.frame); err != nil {
		return err
	}
	w.frame.Series = nil
	w.bytes = 0
	w.points = 0
	return nil
}
