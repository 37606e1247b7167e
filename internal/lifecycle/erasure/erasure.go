// Package erasure erases series with proof.
//
// An Eraser logs which series match, and enters the erasure in its app's chain. Until that entry nothing has
// happened; from it on, the erasure is seen through whatever fails. The Eraser has a Hider delete the series, and answers
// with a receipt once they are hidden. One Driver in the deployment then takes each erasure through removed and purged,
// reporting a state only once it has checked it. All that they know is on the control topic, which a Ledger
// follows, so either can die at any moment. Blocks keeps erased series from being written again.
//
// Restores and erasures meet in three places. A Filter leaves out of a backup what was erased since. Ledger.Import enters
// the erasures that only a backup knows, and the Driver applies them to what earlier restores brought. Package restores
// keeps an erasure from passing over points that a restore is writing at that moment.
package erasure

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Erasure is one in its latest state.
type Erasure struct {
	App string
	receipt.Receipt
	// parts is what it erases. Copies of an erasure share it, so it is replaced and never changed.
	parts []part
	// identity is the key of its ids and conditions, if that is not this deployment's.
	identity []byte
	// floors holds, from hidden on, the lowest version that its markers can have in each partition.
	floors []int64

	// original is, for one that came in a backup, its latest state there.
	original *receipt.Receipt
	// rolledBack says that the backup was of this very deployment.
	rolledBack bool
	// reapplied is what one that came in a backup deletes here.
	reapplied []record.Delete
	// foundAny says that reapplied has held something since this process started.
	foundAny bool

	// settled says that the Ledger has forgotten all but App, ID, State, foundAny, firstSequence and lastOffset.
	settled bool

	lastOffset    int64     // of its latest entry
	hashes        []string  // of its entries, earlier ones included
	firstSequence int64     // of its first entry
	seen          time.Time // when this process learnt of its state
}

// part is one selector of an erasure with one of its ranges.
type part struct {
	span gts.Span
	// conditions may be nil.
	conditions *proto.Conditions
	// ids is the series that it matched. A Ledger forgets them once the erasure is purged.
	ids []keys.ID
}

// partsOf returns those of an erasure, without their series, from its first entry. r is that entry's receipt.
func partsOf(first *proto.Entry, r *receipt.Receipt) ([]part, error) {
	if len(r.Parts) == 0 {
		return []part{{span: r.Span(), conditions: first.Conditions}}, nil
	}
	conditions := append([]*proto.Conditions{first.Conditions}, first.LaterConditions...)
	if len(conditions) != len(r.Parts) {
		return nil, fault.Corrupt.Errorf("erasure %s has %d parts, and conditions for %d", r.ID, len(r.Parts), len(conditions))
	}
	parts := make([]part, len(r.Parts))
	for i := range parts {
		parts[i] = part{span: r.Parts[i].Span(), conditions: conditions[i]}
	}
	return parts, nil
}

// putConditions is the inverse of partsOf.
func (e *Erasure) putConditions(first *proto.Entry) {
	for i, p := range e.parts {
		if i == 0 {
			first.Conditions = p.conditions
		} else {
			first.LaterConditions = append(first.LaterConditions, p.conditions)
		}
	}
}

// addIDs adds series to a part, if there is such a part.
func (e *Erasure) addIDs(index int, ids []keys.ID) {
	if index < 0 || index >= len(e.parts) {
		return
	}
	e.parts = slices.Clone(e.parts)
	e.parts[index].ids = slices.Concat(e.parts[index].ids, ids)
}

func (e *Erasure) forgetIDs() {
	e.parts = slices.Clone(e.parts)
	for i := range e.parts {
		e.parts[i].ids = nil
	}
}

// targets returns what the erasure deletes in this deployment, each in row order.
func (e *Erasure) targets(layout keys.Layout) []record.Delete {
	targets := e.reapplied
	if !e.Restored {
		targets = nil
		for _, p := range e.parts {
			targets = append(targets, record.Delete{IDs: p.ids, Span: p.span})
		}
	}
	sorted := make([]record.Delete, len(targets))
	for i, t := range targets {
		sorted[i] = record.Delete{IDs: layout.Sorted(slices.Clone(t.IDs)), Span: t.Span}
	}
	return sorted
}

// floor returns the lowest version that the erasure's marker on a series can have.
// A marker below it is that of an earlier delete, and does not show that the erasure's own was applied.
func (e *Erasure) floor(id keys.ID) keys.Version {
	if len(e.floors) == 0 {
		return 0
	}
	// The log may have been repartitioned since.
	then := keys.Layout{Partitions: int32(len(e.floors))}
	return keys.Version(e.floors[then.Partition(id)])
}

// lacks returns those of some entries that the erasure does not hold.
func (e *Erasure) lacks(entries []receipt.Receipt) []receipt.Receipt {
	return slices.DeleteFunc(slices.Clone(entries), func(r receipt.Receipt) bool { return slices.Contains(e.hashes, r.Hash()) })
}
