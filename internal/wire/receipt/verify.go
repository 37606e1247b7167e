package receipt

import (
	"fmt"
	"slices"
)

// Verify checks that a chain is whole and signed with key, and that it holds the saved receipts, with every entry
// that came before each. Only saved receipts can show that a chain's last entries were dropped.
//
// key may be any that the chain has had. A later one vouches for the entries before it by their hashes, and an earlier one for
// the later keys by its handover.
//
// A receipt that was saved before a restore is held as one of the Earlier entries, and may have another key.
func Verify(key string, chain, saved []Receipt) error {
	chainKeys, err := checkChain(key, chain)
	if err != nil {
		return err
	}
	held := entriesOf(chain)
	for i := range saved {
		r := &saved[i]
		if err := r.Check(r.Key); err != nil {
			return fmt.Errorf("the saved receipt of erasure %s: %w", r.ID, err)
		}
		entry := held.find(r)
		switch {
		case entry == nil && !slices.Contains(chainKeys, r.Key):
			return fmt.Errorf("the saved receipt of erasure %s: it is signed with another key, and no backup has brought it to this chain",
				r.ID)
		case entry == nil:
			return fmt.Errorf("erasure %s was dropped: its saved receipt is entry %d, which the chain of %d does not hold",
				r.ID, r.Sequence, len(chain))
		}
		if err := held.checkRooted(entry); err != nil {
			return err
		}
	}
	return nil
}

// checkChain fails unless each entry follows the one before it, and is signed with that one's key or one that this has handed
// over to. key must be among those, which it returns.
func checkChain(key string, chain []Receipt) ([]string, error) {
	had := []string{key}
	if slices.ContainsFunc(chain, func(r Receipt) bool { return r.handsOverTo(key) }) {
		had[0] = chain[0].FirstKey()
	}
	previous := ""
	for i := range chain {
		r := &chain[i]
		for _, h := range r.Handovers {
			current := had[len(had)-1]
			if h.From != current || !isSignedBy(current, h.signed(), h.Signature) || slices.Contains(had, h.To) {
				return nil, fmt.Errorf("entry %d, of erasure %s: it is signed with another key, which none before has handed over to", i+1, r.ID)
			}
			had = append(had, h.To)
		}
		if err := r.Check(had[len(had)-1]); err != nil {
			return nil, fmt.Errorf("entry %d, of erasure %s: %w", i+1, r.ID, err)
		}
		if r.Sequence != int64(i+1) {
			return nil, fmt.Errorf("entry %d was dropped or moved: entry %d stands in its place", i+1, r.Sequence)
		}
		if r.Previous != previous {
			return nil, fmt.Errorf("entry %d was replaced: entry %d follows another", i, i+1)
		}
		previous = r.Hash()
	}
	return had, nil
}

// handsOverTo reports whether one of the entry's handovers leads to a key.
func (r *Receipt) handsOverTo(key string) bool {
	return slices.ContainsFunc(r.Handovers, func(h Handover) bool { return h.To == key })
}

// entries is those of a chain, with the earlier ones that they hold.
type entries struct {
	byHash map[string]*Receipt
	// restored holds the earlier ones by erasure.
	restored map[string][]*Receipt
	// rooted holds the hashes of those whose predecessors are all there.
	rooted map[string]bool
}

func entriesOf(chain []Receipt) *entries {
	es := &entries{byHash: map[string]*Receipt{}, restored: map[string][]*Receipt{}, rooted: map[string]bool{"": true}}
	for i := range chain {
		r := &chain[i]
		es.byHash[r.Hash()] = r
		for earlier := range r.AllEarlier() {
			es.byHash[earlier.Hash()] = earlier
			es.restored[earlier.ID] = append(es.restored[earlier.ID], earlier)
		}
	}
	return es
}

// find returns the entry that is r. If a backup was taken before r's state was reached, it returns the latest that the backup had.
func (es *entries) find(r *Receipt) *Receipt {
	if entry := es.byHash[r.Hash()]; entry != nil {
		return entry
	}
	var latest *Receipt
	for _, earlier := range es.restored[r.ID] {
		sameChain := earlier.Key == r.Key && earlier.Restored == r.Restored && earlier.Sequence < r.Sequence
		if sameChain && (latest == nil || latest.Sequence < earlier.Sequence) {
			latest = earlier
		}
	}
	return latest
}

// checkRooted fails unless every entry before this one, in whichever chain it was made, is held too.
func (es *entries) checkRooted(entry *Receipt) error {
	for r := entry; !es.rooted[r.Previous]; {
		before := es.byHash[r.Previous]
		if before == nil {
			return fmt.Errorf("entry %d of the chain that erasure %s came from was dropped, or its restore was cut off",
				r.Sequence-1, entry.ID)
		}
		es.rooted[r.Previous] = true
		r = before
	}
	return nil
}
