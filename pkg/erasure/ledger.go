// Package erasure erases series with proof.
//
// An Eraser logs which series match, deletes them, and answers with a receipt once they are hidden.
// One Driver in the deployment then sees each erasure through removed and purged, reporting a state
// only once it has checked it. All that they know is on the control topic, which a Ledger follows, so
// either can die at any moment. Blocks keeps erased series from being written again.
package erasure

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/control"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/receipt"
	"github.com/weftdb/weft/pkg/wait"
	"github.com/weftdb/weft/proto"
)

// loggedSeries is how many ids one record of the control topic holds.
const loggedSeries = 64 << 10

// Erasure is one in its latest state.
type Erasure struct {
	App string
	receipt.Receipt
	// IDs is its series. A Ledger forgets them once it is purged.
	IDs        []keys.ID
	Conditions *proto.Conditions

	first int64     // the sequence of its first entry
	seen  time.Time // when this process learnt of its state
}

// book is the receipts as some records of the control topic leave them.
//
// Any daemon may add to a chain. It numbers its entry after the last that it knows, and of two entries
// with one number every reader takes the first.
type book struct {
	forget   bool
	last     map[string]*receipt.Receipt // by app
	erasures map[string]*Erasure
	unpurged map[string]*Erasure
	early    map[string][]keys.ID // of erasures that have no entry yet
}

func newBook(forget bool) *book {
	return &book{forget, map[string]*receipt.Receipt{}, map[string]*Erasure{}, map[string]*Erasure{}, map[string][]keys.ID{}}
}

// apply returns the entry that c adds to a chain, if any.
func (b *book) apply(c *proto.Control) (*receipt.Receipt, error) {
	if c.Erased != nil {
		ids, err := keys.ParseIDs(c.Erased.Ids)
		if e := b.erasures[c.Erased.Erasure]; e != nil {
			e.IDs = append(e.IDs, ids...)
		} else {
			b.early[c.Erased.Erasure] = append(b.early[c.Erased.Erasure], ids...)
		}
		return nil, err
	} else if c.Entry == nil {
		return nil, nil
	}
	r, err := receipt.Parse(c.Entry.Receipt)
	if err != nil {
		return nil, fault.Corrupt.Errorf("the control topic holds an entry that this release cannot read: %w", err)
	} else if last := b.last[c.Entry.App]; last != nil && r.Sequence <= last.Sequence {
		return nil, nil
	}
	e := b.erasures[r.ID]
	if e == nil {
		e = &Erasure{App: c.Entry.App, IDs: b.early[r.ID], Conditions: c.Entry.Conditions, first: r.Sequence}
		b.erasures[r.ID], b.unpurged[r.ID] = e, e
		delete(b.early, r.ID)
	}
	if e.Receipt, e.seen, b.last[e.App] = r, time.Now(), &r; r.State == receipt.Purged {
		if delete(b.unpurged, r.ID); b.forget {
			e.IDs = nil
		}
	}
	return &r, nil
}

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

func chosen(from map[string]*Erasure, choose func(*Erasure) bool) (all []Erasure) {
	for _, e := range from {
		if choose(e) {
			all = append(all, *e)
		}
	}
	slices.SortFunc(all, func(a, b Erasure) int { return cmp.Compare(a.first, b.first) })
	return all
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

// Chain visits every entry of an app's chain, read anew from the topic.
func (l *Ledger) Chain(ctx context.Context, app string, visit func(*receipt.Receipt) error) error {
	ends, err := l.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	b := newBook(true)
	return l.topic.Replay(ctx, 0, ends[log.Control][0], func(_ int64, c *proto.Control) error {
		if c.Entry == nil || c.Entry.App != app {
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

// enter adds e's receipt to its chain, unless the erasure has got that far already. It returns the latest receipt.
func (l *Ledger) enter(ctx context.Context, e Erasure) (receipt.Receipt, error) {
	select {
	case l.writing <- struct{}{}:
		defer func() { <-l.writing }()
	case <-ctx.Done():
		return receipt.Receipt{}, fault.Unavailable.Errorf("too many erasures are being entered: %w", ctx.Err())
	}
	for {
		l.mu.RLock()
		last, known := l.book.last[e.App], l.book.erasures[e.ID]
		if known != nil && !known.State.Before(e.State) {
			defer l.mu.RUnlock()
			return known.Receipt, nil
		}
		l.mu.RUnlock()
		e.Sign(l.topic.Ring, last)
		entry := &proto.Entry{App: e.App, Receipt: e.JSON()}
		if known == nil {
			entry.Conditions = e.Conditions
		}
		if err := l.topic.Publish(ctx, &proto.Control{Entry: entry}); err != nil {
			return receipt.Receipt{}, err
		}
	}
}

// advance enters the next state of an erasure.
func (l *Ledger) advance(ctx context.Context, e Erasure, state receipt.State) (receipt.Receipt, error) {
	e.Reach(state)
	return l.enter(ctx, e)
}
