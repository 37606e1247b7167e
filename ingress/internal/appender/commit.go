package appender

import (
	"context"
	"time"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/listing"
	"github.com/weftdb/weft/ingress/internal/spool"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// Outcome describes a write that is durable.
type Outcome struct {
	// Points counts those that were stored, and so not those that a block dropped.
	Points int
	// Histograms counts those of the Points that are histograms.
	Histograms int
	// Excess is nil unless the app's limits left something out of a partial write.
	Excess *Excess
}

// Commit publishes the request, in the order in which it came, and returns once it is durable.
// If it refuses the request, nothing is stored. After a failure of the log, any part may be.
func (w *Write) Commit() (Outcome, error) {
	if err := w.checkOn(); err != nil {
		return Outcome{}, err
	}
	if w.hasHistogram {
		if err := w.TakesHistograms(); err != nil {
			return Outcome{}, err
		}
	}
	if err := w.finishLastChunk(); err != nil {
		return Outcome{}, err
	}
	if err := w.charge(w.points); err != nil {
		return Outcome{}, err
	}
	if err := w.publishAll(); err != nil {
		return Outcome{}, err
	}
	w.appender.metrics.points.Add(float64(w.points))
	w.appender.written.Add(w.points)
	w.appender.far.Add(w.farPast, w.farFuture, w.caller.ID)
	return Outcome{Points: w.points, Histograms: w.histograms, Excess: w.excess}, nil
}

func (w *Write) finishLastChunk() error {
	if w.spool != nil {
		return w.spill()
	}
	return w.checkChunk()
}

// checkChunk does what may still refuse the request once a chunk is parsed.
func (w *Write) checkChunk() error {
	if err := w.settleChanges(); err != nil {
		return err
	}
	if err := w.admitTimes(); err != nil {
		return err
	}
	if err := w.admitSeries(); err != nil {
		return err
	}
	w.countFar()
	return nil
}

// spill checks the chunk, moves it to the spool and starts an empty one.
func (w *Write) spill() error {
	if err := w.checkChunk(); err != nil {
		return err
	}
	if w.spool == nil {
		a := w.appender
		opened, err := spool.New(a.config.SpoolDir, a.ring, a.disk.Lease(w.caller.App))
		if err != nil {
			return err
		}
		w.spool = opened
		w.screened.Spooled = true
	}
	if err := w.spool.Add(w.chunk); err != nil {
		return err
	}
	w.chunk.Reset()
	return nil
}

// charge takes points out of the app's rate. With none it only checks.
func (w *Write) charge(points int) error {
	err := w.appender.rates.Charge(w.caller.App, w.limit.Rate, points)
	if err != nil {
		w.appender.metrics.limited.Inc()
	}
	return err
}

func (w *Write) publishAll() error {
	if w.spool == nil {
		return w.publishChunk()
	}
	for i := range w.spool.Len() {
		if err := w.spool.Read(i, w.chunk, w.appender.names); err != nil {
			return err
		}
		if err := w.publishChunk(); err != nil {
			return err
		}
	}
	return nil
}

// publishChunk returns once all of the chunk that is not blocked is durable. Each chunk has a deadline of its own.
func (w *Write) publishChunk() error {
	publisher := w.appender.publisher
	ctx, cancel := context.WithTimeout(w.ctx, publisher.deadline)
	defer cancel()
	dropped, err := w.dropBlocked(ctx)
	if err != nil {
		return err
	}
	w.points -= dropped
	if w.hasHistogram {
		w.histograms += w.chunk.Histograms()
	}
	return publisher.publish(ctx, w.chunk.Parts(), w.caller, &w.sealer)
}

func (w *Write) dropBlocked(ctx context.Context) (int, error) {
	if w.options.Protocol == restored {
		return w.appender.screen.DropByName(&w.screened, w.chunk)
	}
	return w.appender.screen.Drop(ctx, &w.screened, w.chunk)
}

// publisher turns chunks into records of the log.
type publisher struct {
	lister   *listing.Lister
	log      log.Log
	ring     *keys.Ring
	deadline time.Duration
	now      func() time.Time
}

// publish lists the series of some parts, and then appends their points and changes of attributes.
func (p *publisher) publish(ctx context.Context, parts []*chunk.Part, caller *auth.Caller, sealer *record.Sealer) error {
	began := p.now()
	metadataEnds, err := p.recentEnds(ctx, caller, began)
	if err != nil {
		return err
	}
	if err := p.lister.List(ctx, parts, metadataEnds, began); err != nil {
		return err
	}
	records := make([]log.Record, 0, len(parts))
	for _, part := range parts {
		if len(part.Points.Payload) > 0 {
			records = append(records, sealer.SealPoints(p.ring, part.Partition, part.Stamp, part.Points.Payload))
		}
		if len(part.Changes) > 0 {
			changes := record.Metadata{Time: began.UnixMilli(), Changes: part.Changes}
			records = append(records, changes.Seal(p.ring, part.Partition))
		}
	}
	if err := p.log.Append(ctx, records); err != nil {
		return err
	}
	// A series that was found listed so long ago may have been unlisted as idle, or its stamp may be below the horizon, and
	// its points dropped.
	if wait.Elapsed(began, p.now()) > p.deadline {
		return fault.Unavailable.Errorf("the write took longer than --deadline")
	}
	return nil
}

// recentEnds returns where the metadata partitions ended after a request began, and no more than a deadline ago. However long the
// request has lasted, its stamps so lie past every delete whose markers may have expired.
func (p *publisher) recentEnds(ctx context.Context, caller *auth.Caller, now time.Time) ([]int64, error) {
	if wait.Elapsed(caller.Asked, now) <= p.deadline {
		return caller.Ends[log.Metadata], nil
	}
	tips, err := p.log.Tips(ctx)
	return tips.Ends[log.Metadata], err
}
