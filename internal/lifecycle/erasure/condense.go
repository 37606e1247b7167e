package erasure

import (
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/proto"
)

// Condense is the control.Condenser for a Ledger and its Blocks. It puts one small record in the place of each purged
// erasure's, and drops the entries that do not count. The last entry of each chain stays, since the next is linked to it.
func Condense(records []*proto.KeptControl) ([]*proto.KeptControl, error) {
	b := newBook()
	entries := make([]*receipt.Receipt, len(records))
	for i, r := range records {
		entry, err := b.apply(r.Offset, r.Control)
		if err != nil {
			return nil, err
		}
		entries[i] = entry
		if entry != nil && entry.State == receipt.Purged {
			b.settle(entry.ID)
		}
	}

	var kept []*proto.KeptControl
	placed := map[string]bool{}
	for i, r := range records {
		c, entry := r.Control, entries[i]
		id := erasureOf(c, entry)
		s, isSettled := b.settled[id]
		if isSettled && !placed[id] && (entry != nil || c.Settled != nil) {
			placed[id] = true
			kept = append(kept, &proto.KeptControl{Offset: r.Offset, Control: &proto.Control{Settled: s.proto(id)}})
		}

		needed := !isSettled && !b.withdrawn[id]
		if c.Entry != nil {
			needed = entry != nil && (!isSettled || entry == b.last[c.Entry.App])
		}
		if needed {
			kept = append(kept, r)
		}
	}
	return kept, nil
}

// erasureOf returns the id of the erasure whose series or state a record holds, or "". entry is what the record added to a chain.
func erasureOf(c *proto.Control, entry *receipt.Receipt) string {
	switch {
	case entry != nil:
		return entry.ID
	case c.Erased != nil:
		return c.Erased.Erasure
	case c.Reapplied != nil:
		return c.Reapplied.Erasure
	case c.Settled != nil:
		return c.Settled.Erasure
	default:
		return ""
	}
}
