package erasure

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Erasure is one in its latest state.
type Erasure struct {
	App string
	receipt.Receipt
	// IDs is the series that it matched. A Ledger forgets them once it is purged.
	IDs        []keys.ID
	Conditions *proto.Conditions
	// identity is the key of its ids and conditions, if that is not this deployment's.
	identity []byte
	// floors holds, from hidden on, the lowest version that its markers can have in each partition.
	floors []int64

	// Of one that came in a backup: original is its latest state there, rolledBack says that the backup was
	// of this very deployment, and reapplied is what it deletes here.
	original   *receipt.Receipt
	rolledBack bool
	reapplied  []record.Delete

	hashes []string  // of its entries, earlier ones included
	first  int64     // the sequence of its first entry
	seen   time.Time // when this process learnt of its state
}

// targets returns what the erasure deletes in this deployment, each in row order.
func (e *Erasure) targets(layout keys.Layout) []record.Delete {
	targets := e.reapplied
	if !e.Restored {
		targets = []record.Delete{{IDs: e.IDs, Span: e.Span()}}
	}
	sorted := make([]record.Delete, len(targets))
	for i, t := range targets {
		sorted[i] = record.Delete{IDs: layout.Sorted(slices.Clone(t.IDs)), Span: t.Span}
	}
	return sorted
}

// floor returns the lowest version that the erasure's marker on a series can have.
func (e *Erasure) floor(id keys.ID) keys.Version {
	if len(e.floors) == 0 {
		return 0
	}
	then := keys.Layout{Partitions: int32(len(e.floors))}
	return keys.Version(e.floors[then.Partition(id)])
}

// lacks returns those of some entries that the erasure does not hold.
func (e *Erasure) lacks(entries []receipt.Receipt) []receipt.Receipt {
	return slices.DeleteFunc(slices.Clone(entries), func(r receipt.Receipt) bool { return slices.Contains(e.hashes, r.Hash()) })
}

// book is the receipts as some records of the control topic leave them.
//
// An erasure exists from its first entry on. The records that come before that entry do nothing without it.
//
// Any daemon may add to a chain. It numbers its entry after the last that it knows, and of two entries
// with one number every reader takes the first.
type book struct {
	// forget says to drop an erasure's series once it is purged.
	forget    bool
	last      map[string]*receipt.Receipt // by app
	erasures  map[string]*Erasure
	unpurged  map[string]*Erasure
	early     map[string][]keys.ID // of erasures that have no entry yet
	withdrawn map[string]bool
}

func newBook(forget bool) *book {
	return &book{
		forget: forget, last: map[string]*receipt.Receipt{}, erasures: map[string]*Erasure{}, unpurged: map[string]*Erasure{},
		early: map[string][]keys.ID{}, withdrawn: map[string]bool{},
	}
}

// apply returns the entry that c adds to a chain, if any.
func (b *book) apply(c *proto.Control) (*receipt.Receipt, error) {
	switch {
	case c.Entry != nil:
		return b.addEntry(c.Entry)
	case c.Erased != nil:
		return nil, b.addSeries(c.Erased)
	case c.Reapplied != nil && b.unpurged[c.Reapplied.Erasure] != nil:
		e := b.unpurged[c.Reapplied.Erasure]
		target, err := record.DeleteOf(c.Reapplied.Target)
		e.reapplied = append(e.reapplied, target)
		return nil, err
	case c.Withdrawn != nil && b.erasures[*c.Withdrawn] == nil:
		b.withdrawn[*c.Withdrawn] = true
		delete(b.early, *c.Withdrawn)
	}
	return nil, nil
}

func (b *book) addSeries(erased *proto.Erased) error {
	ids, err := keys.ParseIDs(erased.Ids)
	if e := b.erasures[erased.Erasure]; e != nil {
		e.IDs = append(e.IDs, ids...)
	} else if !b.withdrawn[erased.Erasure] {
		b.early[erased.Erasure] = append(b.early[erased.Erasure], ids...)
	}
	return err
}

func (b *book) addEntry(entry *proto.Entry) (*receipt.Receipt, error) {
	r, err := receipt.Parse(entry.Receipt)
	if err != nil {
		return nil, fault.Corrupt.Errorf("the control topic holds an entry that this release cannot read: %w", err)
	}
	last := b.last[entry.App]
	if b.withdrawn[r.ID] || (last != nil && r.Sequence <= last.Sequence) {
		return nil, nil
	}
	b.last[entry.App] = &r

	e := b.erasures[r.ID]
	if e == nil {
		e = &Erasure{
			App: entry.App, IDs: b.early[r.ID], Conditions: entry.Conditions,
			identity: entry.Identity, rolledBack: entry.GetRolledBack(), first: r.Sequence,
		}
		b.erasures[r.ID], b.unpurged[r.ID] = e, e
		delete(b.early, r.ID)
	}
	e.Receipt, e.seen = r, time.Now()
	if entry.Floors != nil {
		e.floors = entry.Floors
	}
	e.hashes = append(e.hashes, r.Hash())
	for earlier := range r.AllEarlier() {
		e.hashes = append(e.hashes, earlier.Hash())
		if e.original == nil || e.original.State.Before(earlier.State) {
			e.original = earlier
		}
	}
	if r.State == receipt.Purged {
		delete(b.unpurged, r.ID)
		e.floors, e.original = nil, nil
		if b.forget {
			e.IDs = nil
		}
	}
	return &r, nil
}

// chosen returns copies of some erasures, oldest first.
func chosen(from map[string]*Erasure, choose func(*Erasure) bool) (all []Erasure) {
	for _, e := range from {
		if choose(e) {
			all = append(all, *e)
		}
	}
	slices.SortFunc(all, func(a, b Erasure) int { return cmp.Compare(a.first, b.first) })
	return all
}
