package erasure

import (
	"bytes"
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// importDeadlines is how many deadlines Import waits for the Driver to apply one erasure, which takes a pass over its app's series.
const importDeadlines = 30

// History is the erasures, with all their series and entries, that some records of a control topic hold. It is for one goroutine.
type History struct {
	book    *book
	entries map[string][]receipt.Receipt // by erasure
}

// NewHistory returns a history of no records.
func NewHistory() *History {
	return &History{book: newBook(), entries: map[string][]receipt.Receipt{}}
}

// Apply takes in the next record.
func (h *History) Apply(c *proto.Control) error {
	entry, err := h.book.apply(0, c)
	if entry != nil {
		h.entries[entry.ID] = append(h.entries[entry.ID], *entry)
	}
	return err
}

// Len returns the number of erasures.
func (h *History) Len() int { return len(h.book.erasures) }

// Includes reports whether h has every erasure of another history.
func (h *History) Includes(other *History) bool {
	for id := range other.book.erasures {
		if !h.book.entered(id) {
			return false
		}
	}
	return true
}

// Later returns a filter of the erasures whose points a backup may hold: those that it does not know, and those that were
// not yet hidden when it was taken.
func (h *History) Later(ring *keys.Ring, backup *History) (*Filter, error) {
	later := copiesOf(h.book.erasures, func(e *Erasure) bool {
		then := backup.book.erasures[e.ID]
		return then == nil || then.State == receipt.Requested
	})
	return newFilter(ring, later)
}

// Source is the deployment that a backup was taken from.
type Source struct {
	// Identity is that of its key ring, if that is not this deployment's.
	Identity []byte
	// Origin is empty if the backup does not say.
	Origin string
}

// Import enters the erasures of a backup that the ledger lacks, and the entries that it lacks of the others.
// It returns once what they erased is hidden here too, with the number of the new ones that found anything to delete.
func (l *Ledger) Import(ctx context.Context, backup *History, source Source) (reapplied int, err error) {
	all := copiesOf(backup.book.erasures, func(*Erasure) bool { return true })
	isNew := map[string]bool{}
	ours := &archive{topic: l.topic, history: NewHistory()}
	for _, e := range all {
		if _, known := l.Get(e.ID); !known {
			isNew[e.ID] = true
			if err := l.logParts(ctx, &e); err != nil {
				return 0, err
			}
		}
		if err := l.importEntries(ctx, e, backup.entries[e.ID], source, ours); err != nil {
			return 0, err
		}
	}

	// Deletes that came later would take the backup's own points, which are newer than these erasures.
	for _, e := range all {
		here, err := l.awaitHidden(ctx, e.ID)
		if err != nil {
			return 0, err
		}
		if isNew[e.ID] && here.foundAny {
			reapplied++
		}
	}
	return reapplied, nil
}

// importEntries makes the chain hold the entries that a backup has of an erasure, so that receipts saved then still verify.
func (l *Ledger) importEntries(ctx context.Context, e Erasure, entries []receipt.Receipt, source Source, ours *archive) error {
	_, err := l.write(ctx, e.App, e.ID, func(known *Erasure) (*Erasure, error) {
		if known == nil {
			return l.imported(e, entries, source), nil
		}
		known, err := ours.whole(ctx, known)
		if err != nil {
			return nil, err
		}
		known.Earlier = known.lacks(entries)
		if len(known.Earlier) == 0 {
			return nil, nil
		}
		return known, nil
	})
	return err
}

// imported returns an erasure of a backup as it is first entered here: requested, since nothing has been checked yet.
func (l *Ledger) imported(e Erasure, entries []receipt.Receipt, source Source) *Erasure {
	e.Restored = true
	e.Earlier = entries
	e.State = receipt.Requested
	e.Hidden = time.Time{}
	e.Removed = time.Time{}
	e.Purged = time.Time{}
	e.rolledBack = source.Origin == l.origin
	if e.identity == nil {
		e.identity = source.Identity
	}
	if bytes.Equal(e.identity, l.ring.Identity()) {
		e.identity = nil
	}
	return &e
}

// awaitHidden returns an erasure that has been entered, once it is hidden or further.
func (l *Ledger) awaitHidden(ctx context.Context, id string) (Erasure, error) {
	ctx, cancel := context.WithTimeout(ctx, importDeadlines*l.deadline)
	defer cancel()
	var e Erasure
	err := l.changed.Until(ctx, func() bool {
		e, _ = l.Get(id)
		return e.State != receipt.Requested
	})
	if err != nil {
		return e, fault.Unavailable.Errorf(
			"erasure %s of the backup is not applied yet, so no point was restored; see weft status, and restore again: %w", id, err)
	}
	return e, nil
}
