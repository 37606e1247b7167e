package erasure

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// An Eraser answers only for an erasure that it hid within hideDeadlines of entering it. The Driver takes one
// over after takeoverDeadlines, so its deletes cannot come after an answer and take a later write.
const (
	hideDeadlines     = 2
	takeoverDeadlines = 3
)

// EraserParts is what an Eraser works with.
type EraserParts struct {
	Topic    *control.Topic
	Ledger   *Ledger
	Hider    *Hider
	Frames   *restores.Frames
	Querier  *query.Querier
	Ring     *keys.Ring
	Deadline time.Duration
	Now      func() time.Time
}

// Eraser takes a request as far as hidden. It is safe for concurrent use.
type Eraser struct {
	topic    *control.Topic
	ledger   *Ledger
	hider    *Hider
	frames   *restores.Frames
	querier  *query.Querier
	ring     *keys.Ring
	deadline time.Duration
	now      func() time.Time
}

// NewEraser returns an Eraser. Every server may have one.
func NewEraser(p EraserParts) *Eraser {
	return &Eraser{
		topic:    p.Topic,
		ledger:   p.Ledger,
		hider:    p.Hider,
		frames:   p.Frames,
		querier:  p.Querier,
		ring:     p.Ring,
		deadline: p.Deadline,
		now:      p.Now,
	}
}

// Preview says what a request would erase, and changes nothing.
func (e *Eraser) Preview(ctx context.Context, caller *auth.Caller, request contract.ErasureRequest) (*contract.ErasurePreview, error) {
	s, err := checkRequest(&request, caller.App, caller.Labels)
	if err != nil {
		return nil, err
	}
	_, preview, err := previewOf(ctx, s.view(e.querier, caller.Ends), s)
	if err != nil {
		return nil, err
	}
	preview.SelectorDigest = e.selectorDigest(caller.App, request.Selector)
	return preview, nil
}

// Erase returns the receipt once the data is hidden. Its error says whether the erasure was recorded.
func (e *Eraser) Erase(ctx context.Context, caller *auth.Caller, request contract.ErasureRequest) (receipt.Receipt, error) {
	s, err := checkRequest(&request, caller.App, caller.Labels)
	if err != nil {
		return receipt.Receipt{}, err
	}
	if err := e.ledger.Writable("an erasure"); err != nil {
		return receipt.Receipt{}, fmt.Errorf("nothing was erased: %w", err)
	}
	if e.ledger.taken(request.ID) {
		return receipt.Receipt{}, fault.Conflict.Errorf("the id %s has been used; this request erased nothing", request.ID)
	}
	if request.ID == "" {
		request.ID = contract.NewErasureID()
	}
	erasure, err := e.prepare(ctx, caller, &request, s)
	if err != nil {
		return receipt.Receipt{}, fmt.Errorf("nothing was erased: %w", err)
	}

	// From its first entry on the erasure is to be seen through, so a client that hangs up stops nothing.
	limit := e.now().Add(hideDeadlines * e.deadline)
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), limit)
	defer cancel()
	_, err = e.ledger.enter(ctx, erasure)
	if errors.Is(err, fault.Conflict) {
		return receipt.Receipt{}, fmt.Errorf("nothing was erased: %w", err)
	}
	if err != nil {
		return receipt.Receipt{}, fault.Unavailable.Errorf(
			"it is not known whether erasure %s was recorded; DELETE /api/v0/erasures/%[1]s settles that: %w", erasure.ID, err)
	}

	hidden, err := e.hideBy(ctx, limit, erasure, s)
	if err != nil {
		return receipt.Receipt{}, fault.Unavailable.Errorf(
			"erasure %s is recorded and will go on by itself, but is not known to be hidden yet: %w", erasure.ID, err)
	}
	// The receipt must outlive the loss of the log's tail. Its first entry is not the log's last frame, so no sync is needed.
	e.topic.Secure(ctx)
	return hidden, nil
}

func (e *Eraser) selectorDigest(app, selector string) string {
	return hex.EncodeToString(e.ring.Digest("erased selector", append(encoder.AppendField(nil, app), selector...)))
}

// prepare logs all that the Driver would need to see an erasure through, none of which takes effect before it is entered.
func (e *Eraser) prepare(ctx context.Context, caller *auth.Caller, request *contract.ErasureRequest, s *selection) (Erasure, error) {
	r := receipt.Receipt{
		ID:             request.ID,
		Ref:            request.Ref,
		Token:          caller.ID,
		SelectorDigest: e.selectorDigest(caller.App, request.Selector),
		Block:          request.Block,
		Attributes:     request.Attributes,
	}
	r.Start, r.End = boundsOf(s.span)
	r.Reach(receipt.Requested, e.now())

	ids, preview, err := previewOf(ctx, s.view(e.querier, caller.Ends), s)
	if err != nil {
		return Erasure{}, err
	}
	if preview.All && !request.All {
		return Erasure{}, fault.Invalid.Errorf(`%s; if that is meant, confirm it with "all": true, or weft erase --all`, preview.Wide)
	}
	r.Series = preview.Series
	r.Points = preview.Points
	r.ByAttribute = preview.ByAttribute
	r.Warning = preview.Warning

	ids, err = e.querier.ForAllApps(caller.Ends).WithCompanions(ctx, ids)
	if err != nil {
		return Erasure{}, err
	}
	if err := e.hider.checkOutranked(ctx, record.Delete{IDs: ids, Span: s.span}); err != nil {
		return Erasure{}, err
	}
	if err := e.ledger.logSeries(ctx, r.ID, ids); err != nil {
		return Erasure{}, err
	}
	if request.Block {
		if err := e.logBlock(ctx, &r, request.Selector, s); err != nil {
			return Erasure{}, err
		}
	}
	// This is the last moment at which a client that has gone calls the erasure off.
	if err := ctx.Err(); err != nil {
		return Erasure{}, err
	}
	return Erasure{App: caller.App, Receipt: r, IDs: ids, Conditions: conditionsOf(e.ring, s)}, nil
}

func (e *Eraser) logBlock(ctx context.Context, r *receipt.Receipt, selector string, s *selection) error {
	return e.topic.Publish(ctx, &proto.Control{Block: &proto.Block{
		ID:         r.ID,
		App:        s.app,
		Scope:      s.scope.Flat(),
		Selector:   selector,
		LabelsOnly: new(!s.attributes),
		First:      s.span.First,
		Last:       s.span.Last,
		Created:    r.Requested.UnixMilli(),
	}})
}

// hideBy hides an erasure that was just entered, and fails if that was not done by limit: the Driver may then be deleting too.
// It searches again, once the restores that cannot know of the erasure have written, for what they or a write have listed meanwhile.
func (e *Eraser) hideBy(ctx context.Context, limit time.Time, erasure Erasure, s *selection) (receipt.Receipt, error) {
	if err := e.frames.Await(ctx); err != nil {
		return receipt.Receipt{}, err
	}
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return receipt.Receipt{}, err
	}
	ids, err := s.find(ctx, e.querier, ends)
	if err != nil {
		return receipt.Receipt{}, err
	}
	hidden, err := e.hider.hideWith(ctx, erasure, ends, ids)
	if err != nil {
		return receipt.Receipt{}, err
	}
	// A process that was frozen can get this far before its context notices.
	if e.now().After(limit) {
		return receipt.Receipt{}, context.DeadlineExceeded
	}
	return hidden, nil
}
