package erasure

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/receipt"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/proto"
)

const (
	sampleSeries = 20
	// An Eraser answers only for an erasure that it hid within hideDeadlines of entering it. The Driver takes one
	// over after takeOverDeadlines, so its deletes cannot come after an answer and take a later write.
	hideDeadlines     = 2
	takeOverDeadlines = 3
)

// Eraser takes requests. It is safe for concurrent use.
type Eraser struct {
	*service.Roles
	Guard  *auth.Guard
	Ledger *Ledger
	Blocks *Blocks
}

func (e *Eraser) digest(app, selector string) string {
	return hex.EncodeToString(e.Ring.Digest("erased selector", append(encoder.AppendField(nil, app), selector...)))
}

func (e *Eraser) match(ctx context.Context, caller *auth.Caller, selector gts.Selector, span gts.Span) (ids []keys.ID, p Preview, err error) {
	q := api.QueryOf(caller)
	q.Selector, p.Sample = selector, []string{}
	if err := e.Directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, s := range page[:min(len(page), sampleSeries-len(p.Sample))] {
			p.Sample = append(p.Sample, string(s.AppendText(nil, true)))
		}
		ids = append(ids, record.IDs(page)...)
		return nil
	}); err != nil {
		return nil, p, err
	}
	tally, err := e.Count(ctx, caller.Ends, ids, span)
	if p.Series, p.Points, p.All = int64(len(ids)), tally.Points, matchesEverything(selector); tally.Points > 0 {
		p.First, p.Last = &tally.Span.First, &tally.Span.Last
	}
	return ids, p, err
}

// erase returns the receipt once the data is hidden.
func (e *Eraser) erase(ctx context.Context, caller *auth.Caller, request *Request, selector gts.Selector, span gts.Span) (r receipt.Receipt, err error) {
	r = receipt.Receipt{
		ID: strings.ToLower(rand.Text()[:20]), Ref: request.Ref, Token: caller.ID, Block: request.Block,
		SelectorDigest: e.digest(caller.App, request.Selector),
	}
	r.Start, r.End = boundsOf(span)
	if r.Reach(receipt.Requested); request.Block { // first, so that no series can appear between the search and the block
		if err := e.Guard.Publish(ctx, &proto.Control{Block: &proto.Block{
			ID: r.ID, App: caller.App, Scope: caller.Labels.Flat(), Selector: request.Selector, First: span.First, Last: span.Last, Created: r.Requested.UnixMilli(),
		}}); err != nil {
			return r, err
		} else if caller.Ends, err = e.Guard.CatchUp(ctx); err != nil {
			return r, err
		}
	}
	ids, preview, err := e.match(ctx, caller, selector, span)
	if err == nil {
		ids, err = e.WithCompanions(ctx, ids, caller.Ends)
	}
	if err == nil {
		err = e.Ledger.logSeries(ctx, r.ID, ids)
	}
	if err != nil {
		return r, err
	}
	r.Series, r.Points = preview.Series, preview.Points
	erasure := Erasure{App: caller.App, Receipt: r, IDs: ids, Conditions: conditionsOf(e.Ring, caller.App, caller.Labels, selector)}

	limit := time.Now().Add(hideDeadlines * e.Deadline)
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), limit)
	defer cancel()
	if _, err := e.Ledger.enter(ctx, erasure); err != nil {
		return r, err
	}
	hidden, err := e.hide(ctx, erasure)
	if err == nil && time.Now().After(limit) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return r, fault.Unavailable.Errorf("erasure %s is recorded and will go on by itself, but is not known to be hidden yet: %w", r.ID, err)
	}
	return hidden, nil
}

// hide needs no check of its own: a read that begins after the deletes are in the log sees them, or fails.
func (e *Eraser) hide(ctx context.Context, erasure Erasure) (receipt.Receipt, error) {
	if err := e.PublishDelete(ctx, erasure.IDs, erasure.Span()); err != nil {
		return receipt.Receipt{}, err
	}
	return e.Ledger.advance(ctx, erasure, receipt.Hidden)
}

// catchStragglers erases what writes that were under way when a block was made have put behind it.
// It returns the erasure with those series added.
func (e *Eraser) catchStragglers(ctx context.Context, erasure Erasure) (Erasure, error) {
	block := e.Blocks.get(erasure.ID)
	if block == nil || erasure.Restored {
		return erasure, nil
	}
	ends, err := e.Guard.CatchUp(ctx)
	if err != nil {
		return erasure, err
	}
	var blocked []keys.ID
	known := setOf(erasure.IDs)
	q := service.Query{App: block.app, Scope: block.scope, Selector: block.selector, Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]}
	err = e.Directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, s := range page {
			if ok, err := block.matches(&s.Series); err != nil {
				return err
			} else if ok || known[s.ID] {
				blocked = append(blocked, s.ID)
			}
		}
		return nil
	})
	if err == nil {
		blocked, err = e.WithCompanions(ctx, blocked, ends)
	}
	if err == nil && block.span != gts.AllTime() {
		blocked, err = e.Occupied(ctx, ends, blocked, block.span)
	}
	if err != nil || len(blocked) == 0 {
		return erasure, err
	}
	if _, err := e.Guard.CatchUp(ctx); err != nil || e.Blocks.get(erasure.ID) == nil { // lifted: those writes may be wanted
		return erasure, err
	}
	added := service.Without(blocked, erasure.IDs)
	if err := e.Ledger.logSeries(ctx, erasure.ID, added); err != nil {
		return erasure, err
	}
	erasure.IDs = append(added, erasure.IDs...)
	return erasure, e.PublishDelete(ctx, blocked, block.span)
}

func setOf(ids []keys.ID) map[keys.ID]bool {
	set := make(map[keys.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
