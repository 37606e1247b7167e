package erasure

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// An Eraser answers only for an erasure that it hid within hideDeadlines of entering it. The Driver takes one
// over after takeOverDeadlines, so its deletes cannot come after an answer and take a later write.
const (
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

// erase returns the receipt once the data is hidden. Its error says whether the erasure was recorded.
func (e *Eraser) erase(ctx context.Context, caller *auth.Caller, request *Request, s *selection) (receipt.Receipt, error) {
	if e.Ledger.taken(request.ID) {
		return receipt.Receipt{}, fault.Conflict.Errorf("the id %s has been used; this request erased nothing", request.ID)
	}
	erasure, err := e.prepare(ctx, caller, request, s)
	if err != nil {
		return receipt.Receipt{}, fmt.Errorf("nothing was erased: %w", err)
	}

	limit := time.Now().Add(hideDeadlines * e.Deadline)
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), limit)
	defer cancel()
	_, err = e.Ledger.enter(ctx, erasure)
	if errors.Is(err, fault.Conflict) {
		return receipt.Receipt{}, fmt.Errorf("nothing was erased: %w", err)
	}
	if err != nil {
		return receipt.Receipt{}, fault.Unavailable.Errorf("it is not known whether erasure %s was recorded; DELETE /api/v0/erasures/%[1]s settles that: %w", erasure.ID, err)
	}

	hidden, err := e.hideAsked(ctx, erasure, caller.Labels, s)
	if err == nil && time.Now().After(limit) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return receipt.Receipt{}, fault.Unavailable.Errorf("erasure %s is recorded and will go on by itself, but is not known to be hidden yet: %w", erasure.ID, err)
	}
	e.Guard.Secure(ctx, false) // its first entry is not the last frame
	return hidden, nil
}

// prepare logs what an erasure needs, none of which takes effect before it is entered.
func (e *Eraser) prepare(ctx context.Context, caller *auth.Caller, request *Request, s *selection) (Erasure, error) {
	r := receipt.Receipt{
		ID: cmp.Or(request.ID, NewID()), Ref: request.Ref, Token: caller.ID, Block: request.Block, Attributes: request.Attributes,
		SelectorDigest: e.digest(caller.App, request.Selector),
	}
	r.Start, r.End = boundsOf(s.span)
	r.Reach(receipt.Requested)

	ids, preview, err := e.match(ctx, caller, s)
	if err != nil {
		return Erasure{}, err
	}
	if preview.All && !request.All {
		return Erasure{}, fault.Invalid.Errorf(`%s; if that is meant, confirm it with "all": true, or weft erase --all`, preview.Wide)
	}
	r.Series, r.Points, r.ByAttribute, r.Warning = preview.Series, preview.Points, preview.ByAttribute, preview.Warning
	if ids, err = e.WithCompanions(ctx, ids, caller.Ends); err != nil {
		return Erasure{}, err
	}
	if err := e.checkOutranked(ctx, record.Delete{IDs: ids, Span: s.span}); err != nil {
		return Erasure{}, err
	}
	if err := e.Ledger.logSeries(ctx, r.ID, ids); err != nil {
		return Erasure{}, err
	}
	if request.Block {
		block := &proto.Block{
			ID: r.ID, App: caller.App, Scope: caller.Labels.Flat(), Selector: request.Selector, LabelsOnly: new(!s.attributes),
			First: s.span.First, Last: s.span.Last, Created: r.Requested.UnixMilli(),
		}
		if err := e.Guard.Publish(ctx, &proto.Control{Block: block}); err != nil {
			return Erasure{}, err
		}
	}
	return Erasure{App: caller.App, Receipt: r, IDs: ids, Conditions: conditionsOf(e.Ring, caller.App, caller.Labels, s)}, ctx.Err()
}

// hideAsked hides an erasure that was just entered. It searches again, for the series that a write or a restore has listed meanwhile.
func (e *Eraser) hideAsked(ctx context.Context, erasure Erasure, scope gts.Labels, s *selection) (receipt.Receipt, error) {
	if err := awaitFrames(ctx, e.Deployment); err != nil {
		return receipt.Receipt{}, err
	}
	ids, ends, err := e.findAgain(ctx, erasure.App, scope, s)
	if err != nil {
		return receipt.Receipt{}, err
	}
	return e.hideWith(ctx, erasure, ends, ids)
}

// hideWith is hide, once those series and their companions are among the erasure's.
func (e *Eraser) hideWith(ctx context.Context, erasure Erasure, ends log.Offsets, ids []keys.ID) (receipt.Receipt, error) {
	ids, err := e.WithCompanions(ctx, keys.Without(ids, erasure.IDs), ends)
	if err != nil {
		return receipt.Receipt{}, err
	}
	if err := e.checkOutranked(ctx, record.Delete{IDs: ids, Span: erasure.Span()}); err != nil {
		return receipt.Receipt{}, err
	}
	if err := e.addSeries(ctx, &erasure, ids); err != nil {
		return receipt.Receipt{}, err
	}
	return e.hide(ctx, erasure)
}

func (e *Eraser) addSeries(ctx context.Context, erasure *Erasure, ids []keys.ID) error {
	added := keys.Without(ids, erasure.IDs)
	erasure.IDs = slices.Concat(erasure.IDs, added)
	return e.Ledger.logSeries(ctx, erasure.ID, added)
}

// hide publishes an erasure's deletes, whose series have passed checkOutranked. A read that begins once they are in the log sees them, or fails.
func (e *Eraser) hide(ctx context.Context, erasure Erasure) (receipt.Receipt, error) {
	ends, err := e.Guard.CatchUp(ctx)
	if err != nil {
		return receipt.Receipt{}, err
	}
	erasure.floors = nil
	for _, end := range ends[log.Data] {
		erasure.floors = append(erasure.floors, int64(e.Layout.Packed(end-1)))
	}
	for _, t := range erasure.targets(e.Layout) {
		if err := e.Deletes().Publish(ctx, t.IDs, t.Span); err != nil {
			return receipt.Receipt{}, err
		}
	}
	return e.Ledger.advance(ctx, erasure, receipt.Hidden)
}

// catchStragglers erases what writes that were under way when a block was made have put behind it, and adds those series to the erasure.
// It goes by labels alone: a series that has since been given a blocked attribute holds other people's points.
func (e *Eraser) catchStragglers(ctx context.Context, erasure *Erasure) error {
	block := e.Blocks.get(erasure.ID)
	if block == nil || erasure.Restored {
		return nil
	}
	blocked, ends, err := e.findAgain(ctx, block.app, block.scope, &selection{selector: block.selector})
	if errors.Is(err, fault.Invalid) { // a name that has come since is too costly for the Directory's regular expressions
		blocked, ends, err = e.findBlocked(ctx, block)
	}
	if err != nil {
		return err
	}
	if blocked, err = e.WithCompanions(ctx, blocked, ends); err != nil {
		return err
	}
	if block.span != gts.AllTime() {
		blocked, err = e.Occupied(ctx, ends, blocked, block.span)
	}
	if err != nil || len(blocked) == 0 {
		return err
	}
	if _, err := e.Guard.CatchUp(ctx); err != nil || e.Blocks.get(erasure.ID) == nil { // lifted: those writes may be wanted
		return err
	}
	if err := e.addSeries(ctx, erasure, blocked); err != nil {
		return err
	}
	return e.Deletes().Publish(ctx, blocked, block.span)
}
