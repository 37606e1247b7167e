package backup

import (
	"context"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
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

// Outcome describes a restore.
type Outcome struct {
	// Series and Points count what the backup held.
	Summary
	// Erasures is how many were applied again, and ErasedPoints what they left out.
	Erasures     int   `json:"erasures"`
	ErasedPoints int64 `json:"erasedPoints"`
	// Reapplied is how many of the backup's own erasures found older data in the deployment, and erased it.
	Reapplied int `json:"reapplied"`
	// SkippedTokens counts the adopted tokens that do not work under this key ring.
	SkippedTokens int `json:"skippedTokens"`
}

type restoring struct {
	Outcome
	topic  *control.Topic
	ledger *erasure.Ledger
	sink   Sink

	source       erasure.Source
	sameRing     bool
	theirs, ours *controls
	followed     int64 // how much of the topic ours has
	// filter is nil until the backup's control records have been added.
	filter  *erasure.Filter
	codec   encoder.Codec
	decoded gts.Points
}

// Restore adds a backup to a deployment. It leaves out what erasures that the backup does not know have erased, and
// applies those that only the backup knows to the older data that is there. It is safe to run again.
func Restore(ctx context.Context, from io.Reader, topic *control.Topic, ledger *erasure.Ledger, sink Sink) (Outcome, error) {
	r := &restoring{topic: topic, ledger: ledger, sink: sink, theirs: newControls(), ours: newControls()}
	err := read(from, topic.Ring, func(_ byte, m proto.Message) error {
		r.note(m)
		switch m := m.(type) {
		case *proto.BackupStart:
			return r.start(m)
		case *proto.Control:
			return r.theirs.apply(0, m)
		case *proto.BackedUp:
			if err := r.addControls(ctx); err != nil {
				return err
			}
			return r.addFrame(ctx, m)
		default:
			return r.addControls(ctx)
		}
	})
	return r.Outcome, err
}

func (r *restoring) start(start *proto.BackupStart) error {
	r.source = erasure.Source{Identity: start.Identity, Origin: start.GetOrigin()}
	r.sameRing = start.KeyFingerprint == r.topic.Ring.Fingerprint()
	if !r.sameRing && start.Identity == nil {
		return fault.Invalid.Errorf("the backup was encrypted anew without what its erasures need; restore it with the weft command of the server's release")
	}
	return nil
}

// addControls adds the backup's control records, unless that has been done.
func (r *restoring) addControls(ctx context.Context) (err error) {
	if r.filter != nil {
		return nil
	}
	if err := r.follow(ctx); err != nil {
		return err
	}
	if r.SkippedTokens, err = r.theirs.publish(ctx, r.topic, r.ours, r.sameRing); err != nil {
		return err
	}
	if r.Reapplied, err = r.ledger.Import(ctx, r.theirs.history, r.source); err != nil {
		return err
	}
	return r.refreshFilter(ctx)
}

func (r *restoring) refreshFilter(ctx context.Context) (err error) {
	known := r.ours.history.Len()
	if err := r.follow(ctx); err != nil {
		return err
	}
	if r.filter != nil && r.ours.history.Len() == known {
		return nil
	}
	if r.filter, err = r.ours.history.Later(r.topic.Ring, r.theirs.history); err != nil {
		return err
	}
	r.Erasures = r.filter.Erasures
	return nil
}

func (r *restoring) follow(ctx context.Context) error {
	ends, err := r.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	from := r.followed
	r.followed = ends[log.Control][0]
	return r.topic.Replay(ctx, from, r.followed, r.ours.apply)
}

func (r *restoring) addFrame(ctx context.Context, backedUp *proto.BackedUp) error {
	if len(backedUp.Series) == 0 {
		return nil
	}
	frame, err := erasure.OpenFrame(ctx, r.topic.Deployment)
	if err != nil {
		return err
	}
	defer frame.Close(ctx)
	ctx, cancel := frame.Context(ctx)
	defer cancel()
	if err := r.refreshFilter(ctx); err != nil {
		return err
	}
	for _, series := range backedUp.Series {
		if err := r.addSeries(ctx, frame, series); err != nil {
			return err
		}
	}
	return frame.Commit(ctx, r.sink.Flush)
}

func (r *restoring) addSeries(ctx context.Context, frame *erasure.Frame, backedUp *proto.BackedUpSeries) error {
	if backedUp.Series == nil {
		return fault.Invalid.Errorf("the backup holds points without a series")
	}
	s, err := record.SeriesOf(backedUp.Series)
	if err != nil {
		return err
	}
	s.ID = r.topic.Ring.ID(&s.Series)
	erased := r.filter.Spans(s)
	listed := !slices.Contains(erased, gts.AllTime())
	if listed {
		if err := r.sink.Series(ctx, s); err != nil {
			return err
		}
	}

	kept := gts.Nothing()
	var p gts.Point
	for _, cell := range backedUp.Cells {
		if err := r.codec.DecodeCell(cell, &r.decoded); err != nil {
			return err
		}
		for i := range r.decoded.Len() {
			r.decoded.Get(i, &p)
			if gts.AnyContains(erased, p.Time) {
				r.ErasedPoints++
				continue
			}
			kept = kept.Join(gts.Span{First: p.Time, Last: p.Time})
			if err := r.sink.Point(&p); err != nil {
				return err
			}
		}
	}
	if listed {
		frame.Add(s.ID, kept, len(s.Attributes) > 0)
	}
	return nil
}
