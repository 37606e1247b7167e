package erasure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// book is the erasures as some records of the control topic leave them. It is for one goroutine.
//
// An erasure exists from its first entry on. The records that come before that entry do nothing without it.
//
// Any daemon may add to a chain. It numbers its entry after the last that it knows, and of two entries
// with one number every reader takes the first.
type book struct {
	last      map[string]*receipt.Receipt // by app
	erasures  map[string]*Erasure
	unpurged  map[string]*Erasure
	early     map[string][]keys.ID // the series of erasures that have no entry yet
	withdrawn map[string]bool
}

func newBook() *book {
	return &book{
		last:      map[string]*receipt.Receipt{},
		erasures:  map[string]*Erasure{},
		unpurged:  map[string]*Erasure{},
		early:     map[string][]keys.ID{},
		withdrawn: map[string]bool{},
	}
}

// apply takes in the next record, and returns the entry that it adds to a chain, if any.
func (b *book) apply(c *proto.Control) (*receipt.Receipt, error) {
	switch {
	case c.Entry != nil:
		return b.addEntry(c.Entry)
	case c.Erased != nil:
		return nil, b.addSeries(c.Erased)
	case c.Reapplied != nil:
		return nil, b.addReapplied(c.Reapplied)
	case c.Withdrawn != nil:
		b.withdraw(*c.Withdrawn)
	}
	return nil, nil
}

// withdraw keeps an erasure from ever being entered. Of a withdrawal and a first entry, the one that the topic has first counts.
func (b *book) withdraw(id string) {
	if b.erasures[id] != nil {
		return
	}
	b.withdrawn[id] = true
	delete(b.early, id)
}

func (b *book) addSeries(erased *proto.Erased) error {
	ids, err := keys.ParseIDs(erased.Ids)
	if err != nil {
		return fmt.Errorf("reading the series of erasure %s: %w", erased.Erasure, err)
	}
	e := b.erasures[erased.Erasure]
	switch {
	case e != nil:
		e.IDs = append(e.IDs, ids...)
	case !b.withdrawn[erased.Erasure]:
		b.early[erased.Erasure] = append(b.early[erased.Erasure], ids...)
	}
	return nil
}

func (b *book) addReapplied(reapplied *proto.Reapplied) error {
	e := b.unpurged[reapplied.Erasure]
	if e == nil {
		return nil
	}
	target, err := record.DeleteOf(reapplied.Target)
	if err != nil {
		return fmt.Errorf("reading what erasure %s deletes: %w", e.ID, err)
	}
	e.reapplied = append(e.reapplied, target)
	return nil
}

// addEntry returns nil for an entry that does not count: one that lost the race for its number, or to a withdrawal.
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
		e = b.addErasure(entry, &r)
	}
	e.Receipt = r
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
		e.floors = nil
		e.original = nil
	}
	return &r, nil
}

// addErasure begins an erasure with what only its first entry holds. r is that entry's receipt.
func (b *book) addErasure(first *proto.Entry, r *receipt.Receipt) *Erasure {
	e := &Erasure{
		App:           first.App,
		IDs:           b.early[r.ID],
		Conditions:    first.Conditions,
		identity:      first.Identity,
		rolledBack:    first.GetRolledBack(),
		firstSequence: r.Sequence,
	}
	delete(b.early, r.ID)
	b.erasures[r.ID] = e
	b.unpurged[r.ID] = e
	return e
}

// copiesOf returns copies of the chosen erasures, oldest first.
func copiesOf(erasures map[string]*Erasure, choose func(*Erasure) bool) []Erasure {
	var copies []Erasure
	for _, e := range erasures {
		if choose(e) {
			copies = append(copies, *e)
		}
	}
	slices.SortFunc(copies, func(a, b Erasure) int { return cmp.Compare(a.firstSequence, b.firstSequence) })
	return copies
}
