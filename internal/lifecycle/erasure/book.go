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
	early     map[string]map[int][]keys.ID // by part, the series of erasures that have no entry yet
	withdrawn map[string]bool
	// settled holds the purged erasures that have been moved out of erasures.
	settled map[string]settled
}

func newBook() *book {
	return &book{
		last:      map[string]*receipt.Receipt{},
		erasures:  map[string]*Erasure{},
		unpurged:  map[string]*Erasure{},
		early:     map[string]map[int][]keys.ID{},
		withdrawn: map[string]bool{},
		settled:   map[string]settled{},
	}
}

// apply takes in the next record, and returns the entry that it adds to a chain, if any.
// The offset matters only to a book whose erasures are settled.
func (b *book) apply(offset int64, c *proto.Control) (*receipt.Receipt, error) {
	switch {
	case c.Entry != nil:
		return b.addEntry(offset, c.Entry)
	case c.Settled != nil:
		b.settled[c.Settled.Erasure] = settledOf(c.Settled)
	case c.Erased != nil:
		return nil, b.addSeries(c.Erased)
	case c.Reapplied != nil:
		return nil, b.addReapplied(c.Reapplied)
	case c.Withdrawn != nil:
		b.withdraw(*c.Withdrawn)
	}
	return nil, nil
}

// get returns a copy of an erasure, or nil.
func (b *book) get(id string) *Erasure {
	if e := b.erasures[id]; e != nil {
		return new(*e)
	}
	if s, found := b.settled[id]; found {
		return new(s.erasure(id))
	}
	return nil
}

// entered reports whether an erasure exists.
func (b *book) entered(id string) bool {
	_, isSettled := b.settled[id]
	return isSettled || b.erasures[id] != nil
}

// withdraw keeps an erasure from ever being entered. Of a withdrawal and a first entry, the one that the topic has first counts.
func (b *book) withdraw(id string) {
	if b.entered(id) {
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
	id, index := erased.Erasure, int(erased.GetPart())
	e := b.erasures[id]
	switch {
	case e != nil:
		e.addIDs(index, ids)
	case !b.withdrawn[id] && !b.entered(id):
		if b.early[id] == nil {
			b.early[id] = map[int][]keys.ID{}
		}
		b.early[id][index] = append(b.early[id][index], ids...)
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
	e.foundAny = true
	return nil
}

// addEntry returns nil for an entry that does not count: one that lost the race for its number, or to a withdrawal.
func (b *book) addEntry(offset int64, entry *proto.Entry) (*receipt.Receipt, error) {
	r, err := receipt.Parse(entry.Receipt)
	if err != nil {
		return nil, fault.Corrupt.Errorf("the control topic holds an entry that this release cannot read: %w", err)
	}
	last := b.last[entry.App]
	if b.withdrawn[r.ID] || (last != nil && r.Sequence <= last.Sequence) {
		return nil, nil
	}
	b.last[entry.App] = &r

	if s, isSettled := b.settled[r.ID]; isSettled { // a restore has brought earlier entries of it
		s.lastOffset = offset
		b.settled[r.ID] = s
		return &r, nil
	}
	e := b.erasures[r.ID]
	if e == nil {
		e, err = b.addErasure(entry, &r)
		if err != nil {
			return nil, err
		}
	}
	e.Receipt = r
	e.lastOffset = offset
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
func (b *book) addErasure(first *proto.Entry, r *receipt.Receipt) (*Erasure, error) {
	parts, err := partsOf(first, r)
	if err != nil {
		return nil, err
	}
	for i := range parts {
		parts[i].ids = b.early[r.ID][i]
	}
	e := &Erasure{
		App:           first.App,
		parts:         parts,
		identity:      first.Identity,
		rolledBack:    first.GetRolledBack(),
		firstSequence: r.Sequence,
	}
	delete(b.early, r.ID)
	b.erasures[r.ID] = e
	b.unpurged[r.ID] = e
	return e, nil
}

// copiesOf returns copies of the chosen erasures, oldest first.
func copiesOf(erasures map[string]*Erasure, choose func(*Erasure) bool) []Erasure {
	var copies []Erasure
	for _, e := range erasures {
		if choose(e) {
			copies = append(copies, *e)
		}
	}
	slices.SortFunc(copies, byAge)
	return copies
}

func byAge(a, b Erasure) int { return cmp.Compare(a.firstSequence, b.firstSequence) }
