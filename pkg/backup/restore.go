package backup

import (
	"context"
	"io"
	"slices"

	"github.com/weftdb/weft/pkg/control"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/erasure"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/proto"
)

// Sink writes what a backup holds, as a client would.
type Sink interface {
	// Series lists a series and sets its attributes, and Point adds to it.
	Series(s *record.Series) error
	Point(p *gts.Point) error
	// Flush returns once everything so far is durable.
	Flush() error
}

// Outcome describes a restore.
type Outcome struct {
	// Series and Points count what the backup held.
	Summary
	// Erasures is how many were applied again, and ErasedPoints what they left out.
	Erasures     int   `json:"erasures"`
	ErasedPoints int64 `json:"erasedPoints"`
	// SkippedTokens counts the adopted tokens that do not work under this key ring.
	SkippedTokens int `json:"skippedTokens"`
}

type restoring struct {
	Outcome
	ctx    context.Context
	topic  *control.Topic
	ledger *erasure.Ledger
	sink   Sink

	sameRing      bool
	theirs, ours  *controls
	followed      int64 // how much of the topic ours has
	filter        *erasure.Filter
	firstErasures int
	codec         encoder.Codec
	decoded       gts.Points
}

// Restore adds a backup to a deployment, leaving out what erasures made since have erased. It is safe to run again.
func Restore(ctx context.Context, from io.Reader, topic *control.Topic, ledger *erasure.Ledger, sink Sink) (Outcome, error) {
	r := &restoring{ctx: ctx, topic: topic, ledger: ledger, sink: sink, theirs: newControls(), ours: newControls()}
	err := read(from, topic.Ring, func(_ byte, m proto.Message) error {
		switch r.note(m); m := m.(type) {
		case *proto.BackupStart:
			r.sameRing = m.KeyFingerprint == topic.Ring.Fingerprint()
			return nil
		case *proto.Control:
			return r.theirs.apply(0, m)
		case *proto.BackedUp:
			return r.addSeries(m)
		default:
			return r.refresh()
		}
	})
	if err == nil && r.Erasures > r.firstErasures {
		err = fault.Conflict.Errorf("everything is restored, but %d erasures were made meanwhile and may have missed a part of it; make them again", r.Erasures-r.firstErasures)
	}
	return r.Outcome, err
}

// refresh brings the filter up to date. The first time it also adds the backup's control records.
func (r *restoring) refresh() error {
	known, first := r.ours.history.Len(), r.filter == nil
	err := r.follow()
	if err == nil && first {
		if r.SkippedTokens, err = r.theirs.publish(r.ctx, r.topic, r.ours, r.sameRing); err == nil {
			err = r.ledger.Import(r.ctx, r.theirs.history, r.sameRing)
		}
		if err == nil {
			err = r.follow()
		}
	}
	if first || r.ours.history.Len() != known {
		r.filter = r.ours.history.Later(r.topic.Ring, r.theirs.history)
	}
	if r.Erasures = r.filter.Erasures; first {
		r.firstErasures = r.Erasures
	}
	return err
}

func (r *restoring) follow() error {
	ends, err := r.topic.CatchUp(r.ctx)
	if err != nil {
		return err
	}
	from := r.followed
	r.followed = ends[log.Control][0]
	return r.topic.Replay(r.ctx, from, r.followed, r.ours.apply)
}

func (r *restoring) addSeries(frame *proto.BackedUp) error {
	if err := r.refresh(); err != nil {
		return err
	}
	for _, in := range frame.Series {
		if in.Series == nil {
			return fault.Invalid.Errorf("the backup holds points without a series")
		}
		s, err := record.SeriesOf(in.Series)
		if err != nil {
			return err
		}
		s.ID = r.topic.Ring.ID(&s.Series)
		erased := r.filter.Spans(s)
		if !slices.Contains(erased, gts.AllTime()) {
			err = r.sink.Series(s)
		}
		for i := 0; i < len(in.Cells) && err == nil; i++ {
			err = r.addCell(in.Cells[i], erased)
		}
		if err != nil {
			return err
		}
	}
	return r.sink.Flush()
}

func (r *restoring) addCell(cell []byte, erased []gts.Span) error {
	err := r.codec.DecodeCell(cell, &r.decoded)
	var p gts.Point
	for i := 0; i < r.decoded.Len() && err == nil; i++ {
		if r.decoded.Get(i, &p); gts.AnyContains(erased, p.Time) {
			r.ErasedPoints++
		} else {
			err = r.sink.Point(&p)
		}
	}
	return err
}
