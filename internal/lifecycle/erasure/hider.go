package erasure

import (
	"context"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
)

// HiderParts is what a Hider works with.
type HiderParts struct {
	Topic   *control.Topic
	Ledger  *Ledger
	Querier *query.Querier
	Deletes *deletes.Publisher
	Table   table.Table
	Layout  keys.Layout
	// Watch is told of a cell that shows the log to have lost its tail.
	Watch *deploy.Watch
}

// Hider takes an erasure from requested to hidden, for an Eraser or for the Driver that takes over. It is safe for concurrent use.
type Hider struct {
	topic   *control.Topic
	ledger  *Ledger
	querier *query.Querier
	deletes *deletes.Publisher
	table   table.Table
	layout  keys.Layout
	watch   *deploy.Watch
}

// NewHider returns a Hider.
func NewHider(p HiderParts) *Hider {
	return &Hider{
		topic:   p.Topic,
		ledger:  p.Ledger,
		querier: p.Querier,
		deletes: p.Deletes,
		table:   p.Table,
		layout:  p.Layout,
		watch:   p.Watch,
	}
}

// hideWith adds to each part of an erasure the series that a search as of ends has found for it, with their companions, and hides it.
func (h *Hider) hideWith(ctx context.Context, e Erasure, ends log.Offsets, found [][]keys.ID) (receipt.Receipt, error) {
	for i, p := range e.parts {
		added, err := h.querier.ForAllApps(ends).WithCompanions(ctx, keys.Without(found[i], p.ids))
		if err != nil {
			return receipt.Receipt{}, err
		}
		if err := h.checkOutranked(ctx, record.Delete{IDs: added, Span: p.span}); err != nil {
			return receipt.Receipt{}, err
		}
		if err := h.ledger.addSeries(ctx, &e, i, added); err != nil {
			return receipt.Receipt{}, err
		}
	}
	return h.hide(ctx, e)
}

// hide publishes an erasure's deletes, and only then enters it as hidden: a read that begins once they are in the log
// sees them, or fails. Its series must have passed checkOutranked.
func (h *Hider) hide(ctx context.Context, e Erasure) (receipt.Receipt, error) {
	// The floors are taken before the deletes are published, so that their markers cannot be lower.
	ends, err := h.topic.CatchUp(ctx)
	if err != nil {
		return receipt.Receipt{}, err
	}
	e.floors = nil
	for _, end := range ends[log.Data] {
		e.floors = append(e.floors, int64(h.layout.Packed(end-1)))
	}
	for _, target := range e.targets(h.layout) {
		if err := h.deletes.Publish(ctx, target.IDs, target.Span); err != nil {
			return receipt.Receipt{}, err
		}
	}
	return h.ledger.advance(ctx, e, receipt.Hidden)
}
