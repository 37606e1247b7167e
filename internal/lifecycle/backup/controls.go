package backup

import (
	"context"
	"math"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// controls is what some records of a control topic amount to.
type controls struct {
	history *erasure.History
	// latest holds the last word on each subject, and order the subjects as they first came.
	latest map[control.Subject]*proto.Control
	order  []control.Subject
}

func newControls() *controls {
	return &controls{history: erasure.NewHistory(), latest: map[control.Subject]*proto.Control{}}
}

// apply takes in the next record.
func (cs *controls) apply(c *proto.Control) error {
	s, decides := control.SubjectOf(c)
	if !decides { // so the format and the use of keys are not restored: they say nothing of the deployment that a backup comes to
		return cs.history.Apply(c)
	}
	if cs.latest[s] == nil {
		cs.order = append(cs.order, s)
	}
	cs.latest[s] = c
	return nil
}

// decided returns when the decision in a record was made, or 0 if it does not say. A lift comes after any block or hold.
func decided(c *proto.Control) int64 {
	switch {
	case c.Lifted != nil, c.LiftedHold != nil:
		return math.MaxInt64
	case c.Knowledge != nil:
		return c.Knowledge.AsOf
	case c.TrailMark != nil && c.TrailMark.Last:
		return math.MaxInt64
	case c.TrailMark != nil:
		return c.TrailMark.GetPlace().GetNumber()
	case c.TrailCutoff != nil:
		return *c.TrailCutoff
	case c.Retention != nil:
		return c.Retention.Decided
	case c.Limit != nil:
		return c.Limit.Decided
	case c.Adopted != nil && c.Adopted.Grant != nil:
		return c.Adopted.Grant.Issued
	default:
		return 0
	}
}

// laterThan returns the decisions that are later than ours on the same subject, so that backups end the same in any order.
// Under another key ring it skips the adopted tokens, and counts them: only their hash under the old ring is known.
func (cs *controls) laterThan(ours *controls, sameRing bool) (later []*proto.Control, skippedTokens int) {
	for _, s := range cs.order {
		theirs := cs.latest[s]
		switch {
		case theirs.Adopted != nil && !sameRing:
			skippedTokens++
		case ours.latest[s] == nil || decided(theirs) > decided(ours.latest[s]):
			later = append(later, theirs)
		}
	}
	return later, skippedTokens
}

// knownAsOf returns the time as of which a ledger, or a backup, of another deployment has been restored, or 0.
func (cs *controls) knownAsOf(origin string, byLedger bool) int64 {
	subject, _ := control.SubjectOf(&proto.Control{Knowledge: &proto.Knowledge{Origin: origin, ByLedger: byLedger}})
	if c := cs.latest[subject]; c != nil {
		return c.Knowledge.AsOf
	}
	return 0
}

// follow takes in a topic's records from an offset up to where it ends now, and returns that end.
func (cs *controls) follow(ctx context.Context, topic *control.Topic, from int64) (int64, error) {
	ends, err := topic.CatchUp(ctx)
	if err != nil {
		return from, err
	}
	end := ends[log.Control][0]
	return end, topic.Replay(ctx, from, end, func(_ int64, c *proto.Control) error { return cs.apply(c) })
}
