package control

import (
	"slices"
	"strconv"

	"github.com/weftdb/weft/proto"
)

// Subject is what a decision is about, such as one app's limits.
type Subject struct{ kind, id, selector string }

// SubjectOf returns what a record decides. It reports false for the records of erasures, and for those of the format and the keys.
func SubjectOf(c *proto.Control) (Subject, bool) {
	switch {
	case c.Revoked != nil:
		return Subject{kind: "revoked", id: *c.Revoked}, true
	case c.Revocation != nil:
		return Subject{kind: "revocation", id: string(proto.Append(nil, c.Revocation))}, true
	case c.Adopted != nil:
		return Subject{kind: "adopted", id: string(c.Adopted.Digest)}, true
	case c.Block != nil:
		return Subject{kind: "block", id: c.Block.ID}, true
	case c.Lifted != nil:
		return Subject{kind: "block", id: *c.Lifted}, true
	case c.Hold != nil:
		return Subject{kind: "hold", id: c.Hold.ID}, true
	case c.LiftedHold != nil:
		return Subject{kind: "hold", id: *c.LiftedHold}, true
	case c.Knowledge != nil:
		return Subject{kind: "knowledge", id: c.Knowledge.Origin, selector: strconv.FormatBool(c.Knowledge.ByLedger)}, true
	case c.TrailMark != nil:
		return Subject{kind: "trail mark", id: c.TrailMark.GetPlace().GetRun()}, true
	case c.TrailCutoff != nil:
		return Subject{kind: "trail cutoff"}, true
	case c.Retention != nil:
		return Subject{kind: "retention", id: c.Retention.App, selector: c.Retention.Selector}, true
	case c.Limit != nil:
		return Subject{kind: "limit", id: c.Limit.App}, true
	default:
		return Subject{}, false
	}
}

// dropReplaced removes the decisions that a later one on their subject has replaced. A block or a hold replaces nothing,
// since a lift is for good.
func dropReplaced(records []*proto.KeptControl) []*proto.KeptControl {
	replacedBelow := map[Subject]int64{}
	for _, r := range records {
		if subject, decides := SubjectOf(r.Control); decides && r.Control.Block == nil && r.Control.Hold == nil {
			replacedBelow[subject] = r.Offset
		}
	}
	return slices.DeleteFunc(records, func(r *proto.KeptControl) bool {
		subject, decides := SubjectOf(r.Control)
		return decides && r.Offset < replacedBelow[subject]
	})
}
