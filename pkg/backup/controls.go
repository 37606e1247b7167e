package backup

import (
	"context"

	"github.com/weftdb/weft/pkg/control"
	"github.com/weftdb/weft/pkg/erasure"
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

// publish adds what the deployment has never had a word on, so that an old backup takes back no later decision.
// It returns how many adopted tokens it skipped: only their hash under the old key ring is known.
func (cs *controls) publish(ctx context.Context, topic *control.Topic, ours *controls, sameRing bool) (skipped int, err error) {
	for _, s := range cs.order {
		if c := cs.latest[s]; c.Adopted != nil && !sameRing {
			skipped++
		} else if ours.latest[s] == nil {
			if err := topic.Publish(ctx, c); err != nil {
				return skipped, err
			}
		}
	}
	return skipped, nil
}
