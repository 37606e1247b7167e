package erasure

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/proto"
)

// settled is what is remembered of an erasure that was purged long ago: that its id is taken, and where the topic has its receipt.
// Purged is the last state, so no later record needs more.
type settled struct {
	app           string
	firstSequence int64
	lastOffset    int64
	foundAny      bool
}

func settledOf(p *proto.Settled) settled {
	return settled{app: p.App, firstSequence: p.FirstSequence, lastOffset: p.LastOffset}
}

func (s settled) proto(id string) *proto.Settled {
	return &proto.Settled{Erasure: id, App: s.app, FirstSequence: s.firstSequence, LastOffset: s.lastOffset}
}

func (s settled) erasure(id string) Erasure {
	return Erasure{
		App: s.app, Receipt: receipt.Receipt{ID: id, State: receipt.Purged},
		settled: true, foundAny: s.foundAny, firstSequence: s.firstSequence, lastOffset: s.lastOffset,
	}
}

// settle forgets most of a purged erasure, unless that has been done.
func (b *book) settle(id string) {
	e := b.erasures[id]
	if e == nil {
		return
	}
	b.settled[id] = settled{app: e.App, firstSequence: e.firstSequence, lastOffset: e.lastOffset, foundAny: e.foundAny}
	delete(b.erasures, id)
}

// receiptOf returns an erasure's latest receipt.
func (l *Ledger) receiptOf(ctx context.Context, e Erasure) (receipt.Receipt, error) {
	receipts, err := l.receiptsOf(ctx, []Erasure{e})
	if err != nil {
		return receipt.Receipt{}, err
	}
	return receipts[0], nil
}

// receiptsOf returns the latest receipt of each erasure. It reads those of the settled ones from the topic.
func (l *Ledger) receiptsOf(ctx context.Context, erasures []Erasure) ([]receipt.Receipt, error) {
	receipts := make([]receipt.Receipt, len(erasures))
	var offsets []int64
	indexAt := map[int64]int{}
	for i, e := range erasures {
		receipts[i] = e.Receipt
		if e.settled {
			offsets = append(offsets, e.lastOffset)
			indexAt[e.lastOffset] = i
		}
	}
	err := l.topic.Pick(ctx, offsets, func(offset int64, c *proto.Control) error {
		wanted := &receipts[indexAt[offset]]
		var text []byte
		if c.Entry != nil {
			text = c.Entry.Receipt
		}
		found, err := receipt.Parse(text)
		if err != nil || found.ID != wanted.ID {
			return fault.Corrupt.Errorf("record %d is not the receipt of erasure %s", offset, wanted.ID)
		}
		*wanted = found
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading receipts from the control topic: %w", err)
	}
	return receipts, nil
}

// archive reads settled erasures again, with all their entries. It reads no record twice, and is for one goroutine.
type archive struct {
	topic   *control.Topic
	history *History
	// end is the offset up to which history has the topic.
	end int64
}

// whole returns e, or if that is settled the erasure as of its latest entry or later.
func (a *archive) whole(ctx context.Context, e *Erasure) (*Erasure, error) {
	if !e.settled {
		return e, nil
	}
	if e.lastOffset >= a.end {
		end := max(e.lastOffset+1, a.topic.Applied())
		if err := a.topic.Replay(ctx, a.end, end, func(_ int64, c *proto.Control) error { return a.history.Apply(c) }); err != nil {
			return nil, fmt.Errorf("reading erasure %s from the control topic: %w", e.ID, err)
		}
		a.end = end
	}
	whole := a.history.book.get(e.ID)
	if whole == nil {
		return nil, fault.Corrupt.Errorf("the control topic lacks erasure %s", e.ID)
	}
	return whole, nil
}
