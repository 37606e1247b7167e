package erasure

import (
	"bytes"
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// importDeadlines is how many deadlines Import waits for the Driver to apply one erasure, which takes a pass over its app's series.
const importDeadlines = 30

// History is the erasures, with their series and entries, that some records of a control topic hold.
type History struct {
	book    *book
	entries map[string][]receipt.Receipt // by erasure
}

// NewHistory returns a history of no records.
func NewHistory() *History { return &History{newBook(false), map[string][]receipt.Receipt{}} }

// Apply is a control.Handler.
func (h *History) Apply(_ int64, c *proto.Control) error {
	entry, err := h.book.apply(c)
	if entry != nil {
		h.entries[entry.ID] = append(h.entries[entry.ID], *entry)
	}
	return err
}

// Len returns the number of erasures.
func (h *History) Len() int { return len(h.book.erasures) }

// Later returns a filter of the erasures that were not yet hidden when a backup was taken, or that it does not know.
func (h *History) Later(ring *keys.Ring, backup *History) (*Filter, error) {
	return newFilter(ring, chosen(h.book.erasures, func(e *Erasure) bool {
		then := backup.book.erasures[e.ID]
		return then == nil || then.State == receipt.Requested
	}))
}

// Source is the deployment that a backup was taken from.
type Source struct {
	// Identity is that of its key ring.
	Identity []byte
	// Origin is empty if the backup does not say.
	Origin string
}

// Import enters the erasures of a backup that the ledger lacks, and the entries that it lacks of the others.
// It returns once what they erased is hidden here too, with the number of those that found anything to delete.
func (l *Ledger) Import(ctx context.Context, backup *History, source Source) (reapplied int, err error) {
	all := chosen(backup.book.erasures, func(*Erasure) bool { return true })
	fresh := map[string]bool{}
	for _, e := range all {
		_, known := l.Get(e.ID)
		if !known {
			fresh[e.ID] = true
			if err := l.logSeries(ctx, e.ID, e.IDs); err != nil {
				return 0, err
			}
		}
		entries := backup.entries[e.ID]
		_, err := l.write(ctx, e.App, e.ID, func(known *Erasure) *Erasure {
			if known == nil {
				return l.imported(e, entries, source)
			}
			known.Earlier = known.lacks(entries)
			if len(known.Earlier) == 0 {
				return nil
			}
			return known
		})
		if err != nil {
			return 0, err
		}
	}

	// Deletes that came later would take the backup's own points, which are newer than these erasures.
	for _, e := range all {
		here, err := l.awaitHidden(ctx, e.ID)
		if err != nil {
			return 0, err
		}
		if fresh[e.ID] && len(here.reapplied) > 0 {
			reapplied++
		}
	}
	return reapplied, nil
}

// imported returns an erasure of a backup as it is first entered here: requested, since nothing has been checked yet.
func (l *Ledger) imported(e Erasure, entries []receipt.Receipt, source Source) *Erasure {
	e.Restored, e.Earlier = true, entries
	e.State, e.Hidden, e.Removed, e.Purged = receipt.Requested, time.Time{}, time.Time{}, time.Time{}
	e.rolledBack = source.Origin == l.topic.Origin
	if e.identity == nil {
		e.identity = source.Identity
	}
	if bytes.Equal(e.identity, l.topic.Ring.Identity()) {
		e.identity = nil
	}
	return &e
}

func (l *Ledger) awaitHidden(ctx context.Context, id string) (e Erasure, err error) {
	ctx, cancel := context.WithTimeout(ctx, importDeadlines*l.topic.Deadline)
	defer cancel()
	err = l.changed.Until(ctx, func() bool {
		e, _ = l.Get(id)
		return e.State != receipt.Requested
	})
	if err != nil {
		return e, fault.Unavailable.Errorf("erasure %s of the backup is not applied yet, so no point was restored; see weft status, and restore again: %w", id, err)
	}
	return e, nil
}
