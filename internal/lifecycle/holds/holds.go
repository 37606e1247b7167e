// Package holds keeps the legal holds, and tells those who delete what they must leave.
//
// A hold is a record of the control topic, with its selector in a form that names nobody. The selector as text, which is only
// shown, is in the table until the hold is lifted. Whoever deletes asks Check or Spare first, once it has caught up on the topic.
// So a hold stops all that begins after it was acknowledged.
package holds

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Parts is what Holds work with.
type Parts struct {
	// Topic must not be running yet.
	Topic   *control.Topic
	Querier *query.Querier
	Table   table.Table
	Ring    *keys.Ring
	Logger  *slog.Logger
	Now     func() time.Time
}

// Holds is those of every app. It is safe for concurrent use. For those who delete, a nil Holds has none.
type Holds struct {
	topic   *control.Topic
	querier *query.Querier
	table   table.Table
	ring    *keys.Ring
	logger  *slog.Logger
	now     func() time.Time

	// lifts is notified when a hold is lifted.
	lifts wait.Signal

	mu   sync.Mutex // guards the rest
	byID map[string]*proto.Hold
	// lifted is kept for good, so that a backup does not bring a hold back.
	lifted map[string]bool
	// matchers holds one for each app that has been asked about since the holds last changed.
	matchers map[string]matcher
}

// New returns holds that follow the topic.
func New(p Parts) *Holds {
	h := &Holds{
		topic: p.Topic, querier: p.Querier, table: p.Table, ring: p.Ring, logger: p.Logger, now: p.Now,
		byID: map[string]*proto.Hold{}, lifted: map[string]bool{}, matchers: map[string]matcher{},
	}
	p.Topic.Subscribe(h.apply)
	return h
}

func (h *Holds) apply(_ int64, c *proto.Control) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case c.Hold != nil && !h.lifted[c.Hold.ID]:
		h.byID[c.Hold.ID] = c.Hold
		clear(h.matchers)
	case c.LiftedHold != nil:
		h.lifted[*c.LiftedHold] = true
		delete(h.byID, *c.LiftedHold)
		clear(h.matchers)
		h.lifts.Notify()
	}
	return nil
}

// Lifted returns a channel that the next lift closes.
func (h *Holds) Lifted() <-chan struct{} {
	if h == nil {
		return nil
	}
	return h.lifts.Changed()
}

// get returns a hold if it is in force, or nil, and whether it was lifted.
func (h *Holds) get(id string) (hold *proto.Hold, lifted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byID[id], h.lifted[id]
}

// inForce returns the holds of every app, oldest first.
func (h *Holds) inForce() []*proto.Hold {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Values(h.byID), byAge)
}

func byAge(a, b *proto.Hold) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
}

func spanOf(hold *proto.Hold) gts.Span { return gts.Span{First: hold.First, Last: hold.Last} }

// nameOf returns a hold as messages name it.
func nameOf(hold *proto.Hold) string { return fmt.Sprintf("legal hold %s (%q)", hold.ID, hold.Ref) }

// ringOf returns the ring under which a hold's conditions were kept.
func (h *Holds) ringOf(hold *proto.Hold) *keys.Ring {
	if hold.Identity == nil {
		return h.ring
	}
	return keys.RingOfIdentity(hold.Identity)
}

// matcher holds an app's holds, by the identity of their key ring. It is empty if there are none, and is never changed.
type matcher map[string]*conditions.Index[*proto.Hold]

func (m matcher) on(s *gts.Series) []*proto.Hold {
	var holds []*proto.Hold
	for _, index := range m {
		holds = append(holds, index.MetBy(s)...)
	}
	return holds
}

func (h *Holds) matcherOf(app string) (matcher, error) {
	if h == nil {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if m, known := h.matchers[app]; known {
		return m, nil
	}
	m := matcher{}
	for _, hold := range h.byID {
		if hold.App != app {
			continue
		}
		identity := string(hold.Identity)
		if m[identity] == nil {
			m[identity] = conditions.NewIndex[*proto.Hold](h.ringOf(hold))
		}
		if err := m[identity].Add(app, hold.Conditions, hold); err != nil {
			return nil, fmt.Errorf("compiling hold %s: %w", hold.ID, err)
		}
	}
	h.matchers[app] = m
	return m, nil
}
