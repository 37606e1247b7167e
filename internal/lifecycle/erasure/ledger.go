package erasure

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// loggedSeries is how many ids one record of the control topic holds.
	loggedSeries = 64 << 10
	// keptPurged is how many purged erasures a Ledger holds whole. It settles those before them.
	keptPurged = 1024
)

// LedgerParts is what a Ledger works with.
type LedgerParts struct {
	// Topic must not be running yet.
	Topic *control.Topic
	Ring  *keys.Ring
	// Format may be nil.
	Format *format.InUse
	// Origin is the deployment's, by which a backup of its own is told from another's.
	Origin   string
	Deadline time.Duration
	Now      func() time.Time
}

// Ledger is the erasures of every app, with their receipts. It is safe for concurrent use.
type Ledger struct {
	topic    *control.Topic
	ring     *keys.Ring
	format   *format.InUse
	origin   string
	deadline time.Duration
	now      func() time.Time

	// changed is notified after each record of the topic.
	changed wait.Signal
	// writing is held to add an entry, which spares this process's writers from racing one another. It is taken before mu.
	writing chan struct{}

	keptPurged int

	mu   sync.RWMutex // guards the rest
	book *book
	// purged holds the ids of the purged erasures that are not settled, oldest first.
	purged []string
}

// NewLedger returns a ledger that follows the topic.
func NewLedger(p LedgerParts) *Ledger {
	l := &Ledger{
		topic:    p.Topic,
		ring:     p.Ring,
		format:   p.Format,
		origin:   p.Origin,
		deadline: p.Deadline,
		now:      p.Now,
		writing:  make(chan struct{}, 1),
		book:     newBook(),

		keptPurged: keptPurged,
	}
	p.Topic.Subscribe(l.apply)
	return l
}

func (l *Ledger) apply(offset int64, c *proto.Control) error {
	defer l.changed.Notify()
	l.mu.Lock()
	defer l.mu.Unlock()
	entry, err := l.book.apply(offset, c)
	if entry == nil {
		return err
	}
	e := l.book.erasures[entry.ID]
	if e == nil { // it is settled
		return nil
	}
	e.seen = l.now()
	if e.State == receipt.Purged {
		e.forgetIDs() // only a restore needs them again, and that reads the topic itself
		l.keepPurged(e.ID)
	}
	return nil
}

// keepPurged notes that an erasure is purged, and settles the oldest if that makes too many. l.mu must be held.
func (l *Ledger) keepPurged(id string) {
	if !slices.Contains(l.purged, id) {
		l.purged = append(l.purged, id)
	}
	if len(l.purged) > l.keptPurged {
		l.book.settle(l.purged[0])
		l.purged = l.purged[1:]
	}
}

// Get returns an erasure. Of one that was purged long ago, only the app, the id and the state are set.
func (l *Ledger) Get(id string) (Erasure, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if e := l.book.get(id); e != nil {
		return *e, true
	}
	return Erasure{}, false
}

// Of returns an app's erasures, oldest first, as Get does.
func (l *Ledger) Of(app string) []Erasure {
	l.mu.RLock()
	defer l.mu.RUnlock()
	all := copiesOf(l.book.erasures, func(e *Erasure) bool { return e.App == app })
	for id, s := range l.book.settled {
		if s.app == app {
			all = append(all, s.erasure(id))
		}
	}
	slices.SortFunc(all, byAge)
	return all
}

// Waiting returns the erasures that are in a state, which is one before purged.
func (l *Ledger) Waiting(state receipt.State) []Erasure {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return copiesOf(l.book.unpurged, func(e *Erasure) bool { return e.State == state })
}

// LowestFloor returns the lowest version of a marker in a partition that an erasure may yet look for. One that is entered after the
// call looks only for the markers of deletes that are not in the log yet.
func (l *Ledger) LowestFloor(ctx context.Context, layout keys.Layout, partition int32) (keys.Version, error) {
	if _, err := l.topic.CatchUp(ctx); err != nil {
		return 0, err
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	lowest := keys.Version(math.MaxUint64)
	for _, e := range l.book.unpurged {
		if len(e.floors) != int(layout.Partitions) { // it is not hidden yet, or the log has been repartitioned
			return 0, nil
		}
		lowest = min(lowest, keys.Version(e.floors[partition]))
	}
	return lowest, nil
}

// isPurged catches up, and reports whether an erasure is purged.
func (l *Ledger) isPurged(ctx context.Context, id string) (bool, error) {
	if _, err := l.topic.CatchUp(ctx); err != nil {
		return false, err
	}
	return !l.anyUnpurged(func(e *Erasure) bool { return e.ID == id }), nil
}

// anyUnpurged reports whether an erasure that is not purged meets a condition, which must not call the ledger.
func (l *Ledger) anyUnpurged(meets func(*Erasure) bool) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, e := range l.book.unpurged {
		if meets(e) {
			return true
		}
	}
	return false
}

// awaitUnpurged waits until anyUnpurged holds, but no longer than patience, and reports whether it does.
func (l *Ledger) awaitUnpurged(ctx context.Context, patience time.Duration, meets func(*Erasure) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := l.changed.Until(ctx, func() bool { return l.anyUnpurged(meets) })
	return err == nil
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
	return l.book.entered(id) || l.book.withdrawn[id]
}

// isWithdrawn reports whether an id can never be that of an erasure.
func (l *Ledger) isWithdrawn(id string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.book.withdrawn[id] && !l.book.entered(id)
}

// Chain visits every entry of an app's chain, read anew from the topic.
func (l *Ledger) Chain(ctx context.Context, app string, visit func(*receipt.Receipt) error) error {
	ends, err := l.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	replayed := newBook()
	return l.topic.Replay(ctx, 0, ends[log.Control][0], func(offset int64, c *proto.Control) error {
		ofApp := c.Entry != nil && c.Entry.App == app
		if !ofApp && c.Withdrawn == nil {
			return nil
		}
		entry, err := replayed.apply(offset, c)
		if entry == nil {
			return err
		}
		if entry.State == receipt.Purged {
			replayed.settle(entry.ID)
		}
		return visit(entry)
	})
}

// Writable fails with fault.Conflict while daemons of format 1 may be following the topic. They stop at the records of a new
// erasure, a withdrawal or a restore, or take them for something else. The erasures that they began can be seen through.
func (l *Ledger) Writable(what string) error { return l.format.Require(format.Two, what) }

// withdraw makes sure that an erasure which is not entered yet never will be. Afterwards Get tells which it is, for good.
func (l *Ledger) withdraw(ctx context.Context, id string) error {
	if l.taken(id) {
		return nil
	}
	if err := l.Writable("withdrawing an erasure"); err != nil {
		return fault.Unavailable.Errorf("%s", err) // since a conflict would say that the erasure is recorded
	}
	return l.topic.Publish(ctx, &proto.Control{Withdrawn: &id})
}

// logSeries records that a part of an erasure, which need not be entered yet, has matched some series.
func (l *Ledger) logSeries(ctx context.Context, erasure string, part int, ids []keys.ID) error {
	for some := range slices.Chunk(ids, loggedSeries) {
		erased := &proto.Erased{Erasure: erasure, Ids: keys.AppendIDs(nil, some), Part: new(int32(part))}
		if err := l.topic.Publish(ctx, &proto.Control{Erased: erased}); err != nil {
			return err
		}
	}
	return nil
}

// logParts is logSeries for all of an erasure.
func (l *Ledger) logParts(ctx context.Context, e *Erasure) error {
	for i, p := range e.parts {
		if err := l.logSeries(ctx, e.ID, i, p.ids); err != nil {
			return err
		}
	}
	return nil
}

// addSeries logs those of some series that a part of e lacks, and adds them to it. Call it before they are deleted: afterwards
// no search would find them, and nobody would check that they are gone.
func (l *Ledger) addSeries(ctx context.Context, e *Erasure, part int, ids []keys.ID) error {
	added := keys.Without(ids, e.parts[part].ids)
	e.addIDs(part, added)
	return l.logSeries(ctx, e.ID, part, added)
}

// enter adds e's receipt to its chain, unless the erasure has got that far already. It returns the latest receipt.
func (l *Ledger) enter(ctx context.Context, e Erasure) (receipt.Receipt, error) {
	latest, err := l.write(ctx, e.App, e.ID, func(known *Erasure) (*Erasure, error) {
		if known != nil && !known.State.Before(e.State) {
			return nil, nil
		}
		return &e, nil
	})
	if err != nil {
		return receipt.Receipt{}, err
	}
	return l.receiptOf(ctx, *latest)
}

// advance enters the next state of an erasure, which the caller has checked.
func (l *Ledger) advance(ctx context.Context, e Erasure, state receipt.State) (receipt.Receipt, error) {
	e.Reach(state, l.now())
	e.Earlier = nil
	return l.enter(ctx, e)
}

// advanceAll is advance for each of some erasures, until it fails.
func (l *Ledger) advanceAll(ctx context.Context, erasures []Erasure, state receipt.State) error {
	for _, e := range erasures {
		if _, err := l.advance(ctx, e, state); err != nil {
			return fmt.Errorf("entering erasure %s as %s: %w", e.ID, state, err)
		}
	}
	return nil
}

// write adds an entry of an erasure to its app's chain, and returns the erasure as it then is. It fails with fault.Conflict
// if the erasure was withdrawn.
//
// next is given a copy of the erasure as the ledger knows it, or nil. It returns the erasure to enter, or nil if the known
// one will do. It is asked again after each entry that is published, since another server's may have taken that number.
func (l *Ledger) write(ctx context.Context, app, id string, next func(known *Erasure) (*Erasure, error)) (*Erasure, error) {
	select {
	case l.writing <- struct{}{}:
		defer func() { <-l.writing }()
	case <-ctx.Done():
		return nil, fault.Unavailable.Errorf("too many erasures are being entered: %w", ctx.Err())
	}
	for {
		known, last, err := l.lookUp(app, id)
		if err != nil {
			return nil, err
		}
		e, err := next(known)
		if err != nil {
			return nil, err
		}
		if e == nil {
			return known, nil
		}

		if err := l.sign(e, last); err != nil {
			return nil, fault.Unavailable.Errorf("signing the receipt: %w", err)
		}
		entry := &proto.Entry{App: app, Receipt: e.JSON()}
		if known == nil {
			e.putConditions(entry)
			entry.Identity = e.identity
			entry.RolledBack = &e.rolledBack
		}
		if e.State == receipt.Hidden {
			entry.Floors = e.floors
		}
		if err := l.topic.Publish(ctx, &proto.Control{Entry: entry}); err != nil {
			return nil, err
		}
	}
}

// sign keeps to the first key while daemons of format 1, which cannot read a handover, may be following the topic.
func (l *Ledger) sign(e *Erasure, last *receipt.Receipt) error {
	if l.format.Get() < format.Two {
		return e.SignWithoutHandover(l.ring, last)
	}
	return e.Sign(l.ring, last)
}

// lookUp returns a copy of an erasure and the last entry of its app's chain, either of which may be nil. Both are of one
// moment, so an entry that is numbered after last counts only if the erasure is still as known.
func (l *Ledger) lookUp(app, id string) (known *Erasure, last *receipt.Receipt, err error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.book.withdrawn[id] {
		return nil, nil, fault.Conflict.Errorf("erasure %s was withdrawn", id)
	}
	return l.book.get(id), l.book.last[app], nil
}
