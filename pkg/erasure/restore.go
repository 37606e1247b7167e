package erasure

import (
	"context"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/receipt"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/proto"
)

// A backup may hold a series that was gone, by a plain delete or by retention, when an erasure looked for it.
// So an erasure also keeps a keyed hash of each of its conditions, where these are all exact.

func conditionDigest(ring *keys.Ring, app string, l gts.Label) []byte {
	return ring.Digest("erased condition", encoder.AppendLabels(nil, app, gts.Labels{l}))
}

func conditionsOf(ring *keys.Ring, app string, scope gts.Labels, selector gts.Selector) *proto.Conditions {
	pairs := slices.Clone(scope)
	for _, m := range selector.All() {
		if m.Op == gts.Equals {
			pairs = append(pairs, gts.Label{Key: m.Key, Value: m.Value})
		} else if m.Key != "" || (m.Value != ".*" && m.Value != ".+") {
			return nil
		}
	}
	conditions := new(proto.Conditions)
	for _, l := range pairs {
		conditions.Digests = append(conditions.Digests, conditionDigest(ring, app, l))
	}
	return conditions
}

// History is the erasures, with their series, that some records of a control topic hold.
type History struct{ book *book }

// NewHistory returns a history of no records.
func NewHistory() *History { return &History{newBook(false)} }

// Apply is a control.Handler.
func (h *History) Apply(_ int64, c *proto.Control) error {
	_, err := h.book.apply(c)
	return err
}

// Len returns the number of erasures.
func (h *History) Len() int { return len(h.book.erasures) }

// Import enters the erasures of a backup that the ledger lacks. Ids and conditions mean nothing under another key ring.
func (l *Ledger) Import(ctx context.Context, backup *History, sameRing bool) error {
	for _, e := range chosen(backup.book.erasures, func(*Erasure) bool { return true }) {
		if _, known := l.Get(e.ID); known {
			continue
		}
		if !sameRing {
			e.IDs, e.Conditions = nil, nil
		}
		if e.Restored = true; e.State == receipt.Requested { // the restore leaves its data out
			e.Reach(receipt.Hidden)
		}
		if err := l.logSeries(ctx, e.ID, e.IDs); err != nil {
			return err
		} else if _, err := l.enter(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// Filter tells what erasures take out of a backup.
type Filter struct {
	ring     *keys.Ring
	bySeries map[keys.ID][]gts.Span
	// byCondition holds each erasure under the last of its conditions, or if it has none under its app's name.
	byCondition map[string][]Erasure
	// Erasures is how many apply.
	Erasures int
}

// Later returns a filter of the erasures that were not yet hidden when a backup was taken, or that it does not know.
func (h *History) Later(ring *keys.Ring, backup *History) *Filter {
	f := &Filter{ring: ring, bySeries: map[keys.ID][]gts.Span{}, byCondition: map[string][]Erasure{}}
	for id, e := range h.book.erasures {
		if then := backup.book.erasures[id]; then != nil && then.State != receipt.Requested {
			continue
		}
		f.Erasures++
		for _, id := range e.IDs {
			f.bySeries[id] = append(f.bySeries[id], e.Span())
		}
		if e.Conditions != nil {
			key := e.App
			if n := len(e.Conditions.Digests); n > 0 {
				key = string(e.Conditions.Digests[n-1])
			}
			f.byCondition[key] = append(f.byCondition[key], *e)
		}
	}
	return f
}

// Spans returns the times to leave out of a series, whose id is under the filter's key ring.
func (f *Filter) Spans(s *record.Series) []gts.Span {
	spans := slices.Clip(f.bySeries[s.ID])
	if s.ID.IsCompanion() {
		spans = append(spans, f.bySeries[s.ID.Principal()]...)
	}
	if len(f.byCondition) == 0 {
		return spans
	}
	has := map[string]bool{s.App: true}
	for _, l := range slices.Concat(gts.Labels{{Value: s.Class}, {Value: strings.TrimPrefix(s.Class, gts.CompanionPrefix)}}, s.Labels, s.Attributes) {
		has[string(conditionDigest(f.ring, s.App, l))] = true
	}
	for key := range has {
		for _, e := range f.byCondition[key] {
			if e.App == s.App && !slices.ContainsFunc(e.Conditions.Digests, func(digest []byte) bool { return !has[string(digest)] }) {
				spans = append(spans, e.Span())
			}
		}
	}
	return spans
}
