package index

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
)

// conditionsRemembered is for how many conditions on one key the verdicts are kept.
const conditionsRemembered = 8

// verdicts says which values of a key a condition has been tested on, and which of those it accepts. A dashboard asks with the same
// patterns again and again, and then only new values need a test.
type verdicts struct {
	op gts.Op
	// pattern is a hash, since the text may name what is erased.
	pattern          [sha256.Size]byte
	tested, accepted roaring.Bitmap
}

// verdictList has those of a key. Searches change it although they share the index's lock, so it has one of its own.
type verdictList struct {
	mu sync.Mutex
	// all has those that were used last at its end.
	all []*verdicts
}

// recall splits some pairs into those that a condition is known to accept, and those that it must be tested on.
// It also returns where to record the tests, unless the pairs are fewer than fewest. The bitmaps must not be changed.
func (l *verdictList) recall(c *match.Condition, pairs *roaring.Bitmap, fewest uint64) (accepted, untested *roaring.Bitmap, v *verdicts) {
	if pairs.GetCardinality() < fewest {
		return roaring.New(), pairs, nil
	}
	v = &verdicts{op: c.Op, pattern: sha256.Sum256([]byte(c.Value))}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.all, func(other *verdicts) bool { return other.op == v.op && other.pattern == v.pattern })
	switch {
	case at >= 0:
		v = l.all[at]
		l.all = slices.Delete(l.all, at, at+1)
	case len(l.all) == conditionsRemembered:
		l.all = slices.Delete(l.all, 0, 1)
	}
	l.all = append(l.all, v)
	return roaring.And(pairs, &v.accepted), roaring.AndNot(pairs, &v.tested), v
}

// record notes the tests of some pairs, which must still have the values that were tested. v may have left the list.
func (l *verdictList) record(v *verdicts, tests []valueTest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, test := range tests {
		if test.accepted {
			v.accepted.Add(test.slot)
		}
		v.tested.Add(test.slot)
	}
}

// forget drops the verdicts on a pair, whose slot another may take.
func (l *verdictList) forget(slot uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, v := range l.all {
		v.tested.Remove(slot)
		v.accepted.Remove(slot)
	}
}
