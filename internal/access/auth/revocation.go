package auth

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Marks is what tokens are chosen by: keyed hashes of a name, of makers' ids and of labels. Unlike those, marks name nobody.
type Marks [][]byte

// Marks returns those of the grant. It reads only App, Name, Makers and Labels.
func (g *Grant) Marks(ring *keys.Ring) Marks {
	var marks Marks
	add := func(purpose string, l gts.Label) {
		if l.Value != "" {
			marks = append(marks, ring.Digest(purpose, encoder.AppendLabels(nil, g.App, gts.Labels{l})))
		}
	}
	for _, l := range g.Labels {
		add("token label", l)
	}
	add("token name", gts.Label{Value: g.Name})
	for _, id := range g.Makers {
		add("token maker", gts.Label{Value: id})
	}
	return marks
}

// Includes reports whether m has each of the wanted marks.
func (m Marks) Includes(wanted Marks) bool {
	for _, mark := range wanted {
		if !slices.ContainsFunc(m, func(own []byte) bool { return bytes.Equal(own, mark) }) {
			return false
		}
	}
	return true
}

// RevokeMarked ends every token of an app that has some marks and was issued up to a time, whether or not a server has seen it.
// There must be a mark. Daemons of format 1 stop at its record.
func (g *Guard) RevokeMarked(ctx context.Context, app string, marks Marks, issuedBy time.Time) error {
	return g.topic.Publish(ctx, &proto.Control{Revocation: &proto.Revocation{App: app, Marks: marks, IssuedBy: issuedBy.UnixMilli()}})
}

// IsRevoked reports whether a grant, which has those marks, has been revoked in any way. It does not read the grant's labels.
func (g *Guard) IsRevoked(grant *Grant, marks Marks) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.revoked[grant.ID] || g.isMarkedRevoked(grant, marks)
}

// addRevocation needs g.mu held.
func (g *Guard) addRevocation(r *proto.Revocation) {
	if len(r.Marks) == 0 {
		return
	}
	if g.revocations[r.App] == nil {
		g.revocations[r.App] = map[string][]*proto.Revocation{}
	}
	first := string(r.Marks[0])
	g.revocations[r.App][first] = append(g.revocations[r.App][first], r)
}

// hasEnded is IsRevoked, and works the marks out only if they matter. g.mu must be held.
func (g *Guard) hasEnded(grant *Grant) bool {
	if g.revoked[grant.ID] {
		return true
	}
	return g.revocations[grant.App] != nil && g.isMarkedRevoked(grant, grant.Marks(g.ring))
}

// isMarkedRevoked needs g.mu held.
func (g *Guard) isMarkedRevoked(grant *Grant, marks Marks) bool {
	for _, mark := range marks {
		for _, r := range g.revocations[grant.App][string(mark)] {
			if grant.Issued.UnixMilli() <= r.IssuedBy && marks.Includes(r.Marks) {
				return true
			}
		}
	}
	return false
}
