package backup

import (
	"context"
	"math"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/proto"
)

// controls is what some records of a control topic amount to.
type controls struct {
	history *erasure.History
	// latest holds the last word on each subject, and order the subjects as they first came.
	latest map[subject]*proto.Control
	order  []subject
}

// subject is what a record is about. A later record about the same replaces it.
type subject struct{ kind, id, selector string }

func newControls() *controls {
	return &controls{history: erasure.NewHistory(), latest: map[subject]*proto.Control{}}
}

func (cs *controls) apply(offset int64, c *proto.Control) error {
	var s subject
	switch {
	case c.Revoked != nil:
		s = subject{kind: "revoked", id: *c.Revoked}
	case c.Adopted != nil:
		s = subject{kind: "adopted", id: string(c.Adopted.Digest)}
	case c.Block != nil:
		s = subject{kind: "block", id: c.Block.ID}
	case c.Lifted != nil:
		s = subject{kind: "block", id: *c.Lifted}
	case c.Retention != nil:
		s = subject{"retention", c.Retention.App, c.Retention.Selector}
	case c.Limit != nil:
		s = subject{kind: "limit", id: c.Limit.App}
	default:
		return cs.history.Apply(offset, c)
	}
	if cs.latest[s] == nil {
		cs.order = append(cs.order, s)
	}
	cs.latest[s] = c
	return nil
}

// decided returns when the decision in a record was made, or 0 if it does not say. A lift comes after any block.
func decided(c *proto.Control) int64 {
	switch {
	case c.Lifted != nil:
		return math.MaxInt64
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

// publish adds the decisions that are later than the deployment's on the same subject, so that backups end the same in any order.
// It returns how many adopted tokens it skipped: only their hash under the old key ring is known.
func (cs *controls) publish(ctx context.Context, topic *control.Topic, ours *controls, sameRing bool) (skipped int, err error) {
	for _, s := range cs.order {
		theirs := cs.latest[s]
		if theirs.Adopted != nil && !sameRing {
			skipped++
			continue
		}
		if ours.latest[s] != nil && decided(ours.latest[s]) >= decided(theirs) {
			continue
		}
		if err := topic.Publish(ctx, theirs); err != nil {
			return skipped, err
		}
	}
	return skipped, nil
}
