package backup

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Sink writes what a backup holds, as a client would.
type Sink interface {
	// Series lists a series and sets its attributes, and Point adds to it. The calls up to a Flush have the same ctx.
	Series(ctx context.Context, s *record.Series) error
	Point(p *gts.Point) error
	// Flush returns once everything so far is durable. Nothing is published before it.
	Flush() error
}

// RestorerParts is what a Restorer works with.
type RestorerParts struct {
	Topic   *control.Topic
	Ledger  *erasure.Ledger
	Frames  *restores.Frames
	Ring    *keys.Ring
	Annexes []Annex
	Querier *query.Querier
	// Origin is the deployment's.
	Origin string
}

// Restorer adds backups to a deployment. It is safe for concurrent use.
type Restorer struct {
	topic   *control.Topic
	ledger  *erasure.Ledger
	frames  *restores.Frames
	ring    *keys.Ring
	annexes []Annex
	querier *query.Querier
	origin  string
}

// NewRestorer returns a Restorer.
func NewRestorer(p RestorerParts) *Restorer {
	return &Restorer{topic: p.Topic, ledger: p.Ledger, frames: p.Frames, ring: p.Ring, annexes: p.Annexes, querier: p.Querier, origin: p.Origin}
}

// Options says how a backup is restored.
type Options struct {
	// NoLedger accepts that the deployment may not know of what was erased or revoked after the backup.
	NoLedger bool
}

// restore is how far one call of Restore has got.
type restore struct {
	outcome contract.RestoreOutcome
	points  pointWriter
	options Options

	source      erasure.Source
	fingerprint string
	sameRing    bool
	// theirs is the backup's control records, and ours the deployment's below the offset followed.
	theirs   *controls
	ours     *controls
	followed int64
	// filter is nil until the backup's control records have been added.
	filter *erasure.Filter
}

// otherIdentity returns that of the backup's key ring, or nil if that is this deployment's.
func (run *restore) otherIdentity() []byte {
	if run.sameRing {
		return nil
	}
	return run.source.Identity
}

// Restore adds a backup or a ledger to the deployment. It leaves out what erasures that the backup does not know have erased, and
// applies those that only the backup knows to the older data that is there. It is safe to run again.
// It fails with fault.Conflict, and changes nothing, if the deployment cannot know what came after the backup.
func (r *Restorer) Restore(ctx context.Context, body io.Reader, sink Sink, options Options) (contract.RestoreOutcome, error) {
	if err := r.ledger.Writable("a restore"); err != nil {
		return contract.RestoreOutcome{}, err
	}
	in := bufio.NewReader(body)
	header, err := readHeader(in, r.ring)
	if err != nil {
		return contract.RestoreOutcome{}, err
	}
	run := &restore{points: pointWriter{sink: sink, ring: r.ring}, options: options, theirs: newControls(), ours: newControls()}
	run.outcome.Ledger = IsLedger(header)
	err = readFrames(in, r.ring, header, func(_ byte, m proto.Message) error {
		summarize(&run.outcome.BackupSummary, m)
		switch m := m.(type) {
		case *proto.BackupStart:
			return r.start(ctx, run, m)
		case *proto.Control:
			return run.theirs.apply(m)
		case *proto.Annex:
			if err := r.addControls(ctx, run); err != nil {
				return err
			}
			return r.addAnnex(ctx, run, m)
		case *proto.BackedUp:
			if err := r.addControls(ctx, run); err != nil {
				return err
			}
			return r.addFrame(ctx, run, m)
		default:
			return r.addControls(ctx, run)
		}
	})
	run.outcome.ErasedPoints = run.points.leftOut
	return run.outcome, err
}

func (r *Restorer) start(ctx context.Context, run *restore, start *proto.BackupStart) error {
	run.source = erasure.Source{Identity: start.Identity, Origin: start.GetOrigin()}
	run.fingerprint = start.KeyFingerprint
	run.sameRing = start.KeyFingerprint == r.ring.Fingerprint()
	if !run.sameRing && start.Identity == nil {
		return fault.Invalid.Errorf(
			"the backup was encrypted anew without what its erasures need; restore it with the weft command of the server's release")
	}
	if run.outcome.Ledger || run.options.NoLedger {
		return nil
	}
	known, err := r.knowsLater(ctx, run)
	if err != nil || known {
		return err
	}
	return fault.Conflict.Errorf("nothing was restored: the backup is of another deployment, and this one does not know whom that has " +
		"erased since, or which tokens it has revoked. Give that deployment's ledger with weft restore --ledger, " +
		"or accept that they come back with --no-ledger")
}

// addControls adds the backup's control records, unless that has been done. It comes before the first point, since the
// backup's erasures must be done with the older data by then. Blocks go first, so each is in force with its erasure's entry.
func (r *Restorer) addControls(ctx context.Context, run *restore) error {
	if run.filter != nil {
		return nil
	}
	if err := r.follow(ctx, run); err != nil {
		return err
	}
	later, skippedTokens := run.theirs.laterThan(run.ours, run.sameRing)
	run.outcome.SkippedTokens = skippedTokens
	var knowledge []*proto.Control // which is true only once the erasures are in
	for _, c := range later {
		if c.Knowledge != nil {
			knowledge = append(knowledge, c)
			continue
		}
		if c.Hold != nil && c.Hold.Identity == nil {
			c.Hold.Identity = run.otherIdentity()
		}
		if err := r.topic.Publish(ctx, c); err != nil {
			return err
		}
	}
	reapplied, err := r.ledger.Import(ctx, run.theirs.history, run.source)
	if err != nil {
		return err
	}
	run.outcome.Reapplied = reapplied
	for _, c := range append(knowledge, r.knowledge(run)...) {
		if err := r.topic.Publish(ctx, c); err != nil {
			return err
		}
	}
	return r.refreshFilter(ctx, run)
}

// refreshFilter makes run.filter hold every erasure that has been entered by now and that the backup may have points of.
func (r *Restorer) refreshFilter(ctx context.Context, run *restore) error {
	known := run.ours.history.Len()
	if err := r.follow(ctx, run); err != nil {
		return err
	}
	if run.filter != nil && run.ours.history.Len() == known {
		return nil
	}
	filter, err := run.ours.history.Later(r.ring, run.theirs.history)
	if err != nil {
		return err
	}
	run.filter = filter
	run.outcome.Erasures = filter.Len()
	return nil
}

// follow brings run.ours up to the end of the control topic.
func (r *Restorer) follow(ctx context.Context, run *restore) (err error) {
	run.followed, err = run.ours.follow(ctx, r.topic, run.followed)
	return err
}

func (r *Restorer) addAnnex(ctx context.Context, run *restore, part *proto.Annex) error {
	for _, annex := range r.annexes {
		if err := annex.Import(ctx, part, run.otherIdentity()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Restorer) addFrame(ctx context.Context, run *restore, backedUp *proto.BackedUp) error {
	if len(backedUp.Series) == 0 {
		return nil
	}
	fill := func(ctx context.Context, frame *restores.Frame) error {
		// Only now that the frame is open will an erasure that this misses wait for it.
		if err := r.refreshFilter(ctx, run); err != nil {
			return err
		}
		for _, series := range backedUp.Series {
			if err := run.points.addSeries(ctx, series, run.filter, frame); err != nil {
				return err
			}
		}
		return nil
	}
	return r.frames.Write(ctx, fill, run.points.sink.Flush)
}

// pointWriter gives a Sink what was not erased of a backup's series.
type pointWriter struct {
	sink Sink
	ring *keys.Ring
	// leftOut counts the points that were erased.
	leftOut int64

	codec   encoder.Codec
	decoded gts.Points
}

// addSeries writes what the filter leaves of a series, and notes that in the frame.
func (w *pointWriter) addSeries(ctx context.Context, backedUp *proto.BackedUpSeries, filter *erasure.Filter, frame *restores.Frame) error {
	s, err := seriesOf(backedUp)
	if err != nil {
		return err
	}
	s.ID = w.ring.ID(&s.Series) // the backup's may be of another key ring
	erased := filter.Spans(&s.Series)
	listed := !slices.Contains(erased, gts.AllTime())
	if listed {
		if err := w.sink.Series(ctx, s); err != nil {
			return err
		}
	}
	kept, err := w.addCells(backedUp.Cells, erased)
	if err != nil {
		return err
	}
	if listed {
		frame.Add(s.ID, kept, len(s.Attributes) > 0)
	}
	return nil
}

// addCells writes the points that lie in none of the erased spans, and returns the span of those.
func (w *pointWriter) addCells(cells [][]byte, erased []gts.Span) (gts.Span, error) {
	kept := gts.Nothing()
	var p gts.Point
	for _, cell := range cells {
		if err := w.codec.DecodeCell(cell, &w.decoded); err != nil {
			return kept, err
		}
		for i := range w.decoded.Len() {
			w.decoded.Get(i, &p)
			if gts.AnyContains(erased, p.Time) {
				w.leftOut++
				continue
			}
			kept = kept.Join(gts.Span{First: p.Time, Last: p.Time})
			if err := w.sink.Point(&p); err != nil {
				return kept, err
			}
		}
	}
	return kept, nil
}
