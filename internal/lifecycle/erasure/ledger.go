// Package erasure erases series with proof.
//
// An Eraser logs which series match, and enters the erasure in its app's chain. Until that entry nothing has
// happened; from it on, the erasure is seen through whatever fails. The Eraser deletes the series, and answers with
// a receipt once they are hidden. One Driver in the deployment then takes each erasure through removed and purged,
// reporting a state only once it has checked it. All that they know is on the control topic, which a Ledger
// follows, so either can die at any moment. Blocks keeps erased series from being written again.
//
// Restores and erasures meet in three places. A Filter leaves out of a backup what was erased since. Import enters
// the erasures that only a backup knows, and the Driver applies them to what earlier restores brought. A Frame
// keeps an erasure from passing over points that a restore is writing at that moment.
package erasure

import (
	"context"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// loggedSeries is how many ids one record of the control topic holds.
const loggedSeries = 64 << 10

// Ledger is the receipts of every app. It is safe for concurrent use.
type Ledger struct {
	topic   *control.Topic
	changed wait.Signal
	// writing spares this process's writers from racing one another.
	writing chan struct{}

	mu   sync.RWMutex
	book *book
}

// NewLedger returns a ledger that follows the topic.
func NewLedger(topic *control.Topic) *Ledger {
	l := &Ledger{topic: topic, writing: make(chan struct{}, 1), book: newBook(true)}
	topic.Subscribe(func(_ int64, c *proto.Control) error {
		defer l.changed.Notify()
		l.mu.Lock()
		defer l.mu.Unlock()
		_, err := l.book.apply(c)
		return err
	})
	return l
}

// Get returns an erasure.
func (l *Ledger) Get(id string) (Erasure, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if e := l.book.erasures[id]; e != nil {
		return *e, true
	}
	return Erasure{}, false
}

// Of returns an app's erasures, oldest first.
func (l *Ledger) Of(app string) []Erasure {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return chosen(l.book.erasures, func(e *Erasure) bool { return e.App == app })
}

// Waiting returns the erasures that are in a state before purged.
func (l *Ledger) Waiting(state receipt.State) []Erasure {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return chosen(l.book.unpurged, func(e *Erasure) bool { return e.State == state })
}

// anyWaiting reports whether Waiting would return any.
func (l *Ledger) anyWaiting(state receipt.State) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, e := range l.book.unpurged {
		if e.State == state {
			return true
		}
	}
	return false
}

// lastEntered returns the id of the erasure that an app's last entry is of, or "".
func (l *Ledger) lastEntered(app string) string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if last := l.book.last[app]; last != nil {
		return last.ID
	}
	return ""
}

// taken reports whether an id is that of an erasure, or was withdrawn.
func (l *Ledger) taken(id string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.book.erasures[id] != nil || l.book.withdrawn[id]
}

// Chain visits every entry of an app's chain, read anew from the topic.
func (l *Ledger) Chain(ctx context.Context, app string, visit func(*receipt.Receipt) error) error {
	ends, err := l.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	b := newBook(true)
	return l.topic.Replay(ctx, 0, ends[log.Control][0], func(_ int64, c *proto.Control) error {
		if c.Withdrawn == nil && (c.Entry == nil || c.Entry.App != app) {
			return nil
		}
		r, err := b.apply(c)
		if r == nil {
			return err
		}
		return visit(r)
	})
}

func (l *Ledger) logSeries(ctx context.Context, erasure string, ids []keys.ID) error {
	for some := range slices.Chunk(ids, loggedSeries) {
		if err := l.topic.Publish(ctx, &proto.Control{Erased: &proto.Erased{Erasure: erasure, Ids: keys.AppendIDs(nil, some)}}); err != nil {
			return err
		}
	}
	return nil
}

// write adds an entry of an erasure to its app's chain, and returns its latest receipt. next is given the erasure as the
// ledger knows it, or nil. It returns the erasure to enter, or nil if there is no more need, and may be called again.
func (l *Ledger) write(ctx context.Context, app, id string, next func(known *Erasure) *Erasure) (receipt.Receipt, error) {
	select {
	case l.writing <- struct{}{}:
		defer func() { <-l.writing }()
	case <-ctx.Done():
		return receipt.Receipt{}, fault.Unavailable.Errorf("too many erasures are being entered: %w", ctx.Err())
	}
	for {
		l.mu.RLock()
		last, known, withdrawn := l.book.last[app], l.book.erasures[id], l.book.withdrawn[id]
		if known != nil {
			known = new(*known)
		}
		l.mu.RUnlock()
		if withdrawn {
			return receipt.Receipt{}, fault.Conflict.Errorf("erasure %s was withdrawn", id)
		}
		e := next(known)
		if e == nil {
			return known.Receipt, nil
		}

		e.Sign(l.topic.Ring, last)
		entry := &proto.Entry{App: app, Receipt: e.JSON()}
		if known == nil {
			entry.Conditions, entry.Identity, entry.RolledBack = e.Conditions, e.identity, &e.rolledBack
		}
		if e.State == receipt.Hidden {
			entry.Floors = e.floors
		}
		if err := l.topic.Publish(ctx, &proto.Control{Entry: entry}); err != nil {
			return receipt.Receipt{}, err
		}
	}
}

// enter adds e's receipt to its chain, unless the erasure has got that far already. It returns the latest receipt.
func (l *Ledger) enter(ctx context.Context, e Erasure) (receipt.Receipt, error) {
	return l.write(ctx, e.App, e.ID, func(known *Erasure) *Erasure {
		if known != nil && !known.State.Before(e.State) {
			return nil
		}
		return &e
	})
}

// advance enters the next state of an erasure.
func (l *Ledger) advance(ctx context.Context, e Erasure, state receipt.State) (receipt.Receipt, error) {
	e.Reach(state)
	e.Earlier = nil
	return l.enter(ctx, e)
}
