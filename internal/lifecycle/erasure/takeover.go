package erasure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// takeoverPolls is how often in each deadline the Driver looks at an erasure that an Eraser may still be hiding.
const takeoverPolls = 10

// takeover is the Driver's stage from requested to hidden. It has no selectors, and so searches by what a Filter knows.
type takeover struct {
	topic     *control.Topic
	ledger    *Ledger
	hider     *Hider
	reapplier *reapplier
	frames    *restores.Frames
	querier   *query.Querier
	ring      *keys.Ring
	deadline  time.Duration
	now       func() time.Time
}

// reached is a listed series that an erasure reaches.
type reached struct {
	id           keys.ID
	lastActivity time.Time
}

// partKey names a part of an erasure.
type partKey struct {
	erasure string
	index   int
}

// findings is what a search for some erasures has found.
type findings struct {
	// ends is what the search is as of.
	ends log.Offsets
	// byPart holds the series that each part of an erasure reaches, in row order.
	byPart map[partKey][]reached
	// restored holds what restores have brought of those series.
	restored map[keys.ID]restores.Restored
}

// pass hides the erasures that came in a backup, and those whose Eraser has not.
func (t *takeover) pass(ctx context.Context, erasures []Erasure) error {
	due := slices.DeleteFunc(erasures, t.isWithEraser)
	if len(due) == 0 {
		t.ledger.awaitUnpurged(ctx, t.deadline/takeoverPolls, func(e *Erasure) bool { return e.Restored && e.State == receipt.Requested })
		return nil
	}
	// A restore that looked before these were entered may still be writing what they erase.
	if err := t.frames.Await(ctx); err != nil {
		return fmt.Errorf("waiting for restores: %w", err)
	}
	found, err := t.search(ctx, due)
	if err != nil {
		return fmt.Errorf("searching for the series to erase: %w", err)
	}
	var failures []error // one that fails must not hold up the others
	for _, e := range due {
		if err := t.hide(ctx, e, found); err != nil {
			failures = append(failures, fmt.Errorf("hiding erasure %s: %w", e.ID, err))
		}
	}
	return errors.Join(failures...)
}

// isWithEraser reports whether the Eraser that entered an erasure may yet answer for it. The time counts from when
// this process learnt of it, so that no two clocks are compared.
func (t *takeover) isWithEraser(e Erasure) bool {
	return !e.Restored && t.now().Sub(e.seen) < takeoverDeadlines*t.deadline
}

func (t *takeover) hide(ctx context.Context, e Erasure, found *findings) error {
	if e.Restored {
		return t.reapplier.reapply(ctx, e, found)
	}
	ids := make([][]keys.ID, len(e.parts))
	for i := range e.parts {
		for _, s := range found.byPart[partKey{erasure: e.ID, index: i}] {
			ids[i] = append(ids[i], s.id)
		}
	}
	_, err := t.hider.hideWith(ctx, e, found.ends, ids)
	return err
}

// search tests every series of the apps of some erasures against all of them, in one pass.
func (t *takeover) search(ctx context.Context, erasures []Erasure) (*findings, error) {
	ends, err := t.topic.CatchUp(ctx)
	if err != nil {
		return nil, err
	}
	filter, err := newFilter(t.ring, erasures)
	if err != nil {
		return nil, err
	}
	apps := map[string]bool{}
	for _, e := range erasures {
		apps[e.App] = true
	}

	found := &findings{ends: ends, byPart: map[partKey][]reached{}}
	ids := map[keys.ID]bool{}
	for app := range apps {
		err := eachMatch(ctx, t.querier.ForApp(app, nil, ends), gts.Everything(), func(s *record.Series) {
			for _, ref := range filter.reaching(&s.Series) {
				key := partKey{erasure: ref.erasure.ID, index: ref.index}
				found.byPart[key] = append(found.byPart[key], reached{id: s.ID, lastActivity: time.UnixMilli(s.LastActivity)})
				ids[s.ID] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if len(ids) == 0 {
		return found, nil
	}
	found.restored, err = t.frames.Restored(ctx, ids)
	return found, err
}
