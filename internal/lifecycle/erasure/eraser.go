package erasure

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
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
	Topic  *control.Topic
	Ledger *Ledger
	Hider  *Hider
	// Holds may be nil.
	Holds    *holds.Holds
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
	holds    *holds.Holds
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
		holds:    p.Holds,
		frames:   p.Frames,
		querier:  p.Querier,
		ring:     p.Ring,
		deadline: p.Deadline,
		now:      p.Now,
	}
}

// Preview says what a request would erase, and changes nothing.
func (e *Eraser) Preview(ctx context.Context, caller *auth.Caller, request contract.ErasureRequest) (*contract.ErasurePreview, error) {
	selections, err := checkRequest(&request, caller.App, caller.Labels)
	if err != nil {
		return nil, err
	}
	found, err := e.survey(ctx, e.querier.For(caller), caller, selections)
	if err != nil {
		return nil, err
	}
	err = e.checkHolds(ctx, caller, selections, found)
	if errors.Is(err, fault.Conflict) {
		found.preview.Held = err.Error()
		return found.preview, nil
	}
	return found.preview, err
}

// checkHolds fails with fault.Conflict if a legal hold is on anything that the selections take.
func (e *Eraser) checkHolds(ctx context.Context, caller *auth.Caller, selections []*selection, found *survey) error {
	for i, s := range selections {
		if err := e.holds.Check(ctx, caller, found.ids[i], s.span); err != nil {
			return err
		}
	}
	return nil
}

// survey returns what some selections take of the caller's series, with their companions and the digests of the selectors.
func (e *Eraser) survey(ctx context.Context, view query.View, caller *auth.Caller, selections []*selection) (*survey, error) {
	found, err := surveyOf(ctx, view, selections)
	if err != nil {
		return nil, err
	}
	var texts []string
	for i, s := range selections {
		found.ids[i], err = e.querier.ForAllApps(caller.Ends).WithCompanions(ctx, found.ids[i])
		if err != nil {
			return nil, err
		}
		texts = append(texts, s.text)
	}
	p := found.preview
	p.SelectorDigest = e.selectorDigest(caller.App, strings.Join(slices.Compact(slices.Clone(texts)), " "))
	for i := range p.Parts {
		p.Parts[i].SelectorDigest = e.selectorDigest(caller.App, texts[i])
	}
	return found, nil
}

// Erase returns the receipt once the data is hidden. Its error says whether the erasure was recorded.
func (e *Eraser) Erase(ctx context.Context, caller *auth.Caller, request contract.ErasureRequest) (receipt.Receipt, error) {
	selections, err := checkRequest(&request, caller.App, caller.Labels)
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
	view := e.querier.For(caller)
	erasure, err := e.prepare(ctx, view, caller, &request, selections)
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
	view.Access().Did(ctx, audit.Erase, erasure.ID, erasure.Points)
	if err != nil {
		return receipt.Receipt{}, fault.Unavailable.Errorf(
			"it is not known whether erasure %s was recorded; DELETE /api/v0/erasures/%[1]s settles that: %w", erasure.ID, err)
	}

	hidden, err := e.hideBy(ctx, limit, erasure, selections)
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
func (e *Eraser) prepare(
	ctx context.Context, view query.View, caller *auth.Caller, request *contract.ErasureRequest, selections []*selection,
) (Erasure, error) {
	requested := e.now()
	found, err := e.survey(ctx, view, caller, selections)
	if err != nil {
		return Erasure{}, err
	}
	if found.preview.All && !request.All {
		return Erasure{}, fault.Invalid.Errorf(`%s; if that is meant, confirm it with "all": true, or weft erase --all`, found.preview.Wide)
	}
	if err := e.checkHolds(ctx, caller, selections, found); err != nil {
		return Erasure{}, err
	}
	erasure := Erasure{App: caller.App, Receipt: receiptFor(request, selections, found.preview)}
	erasure.Token = caller.ID
	erasure.Reach(receipt.Requested, requested)

	for i, s := range selections {
		ids := found.ids[i]
		if err := e.hider.checkOutranked(ctx, record.Delete{IDs: ids, Span: s.span}); err != nil {
			return Erasure{}, err
		}
		erasure.parts = append(erasure.parts, part{span: s.span, conditions: s.conditions(e.ring), ids: ids})
	}
	if err := e.ledger.logParts(ctx, &erasure); err != nil {
		return Erasure{}, err
	}
	if request.Block {
		if err := e.logBlocks(ctx, &erasure.Receipt, selections); err != nil {
			return Erasure{}, err
		}
	}
	// All that may have taken long enough for a hold to come.
	if err := e.checkHolds(ctx, caller, selections, found); err != nil {
		return Erasure{}, err
	}
	// This is the last moment at which a client that has gone calls the erasure off.
	return erasure, ctx.Err()
}

// receiptFor returns a request's receipt, without its token and its state.
func receiptFor(request *contract.ErasureRequest, selections []*selection, p *contract.ErasurePreview) receipt.Receipt {
	r := receipt.Receipt{
		ID: request.ID, Ref: request.Ref, Block: request.Block, SelectorDigest: p.SelectorDigest,
		Series: p.WithPoints, Points: p.Points, ByAttribute: p.ByAttribute, NarrowedBy: p.NarrowedBy, Parts: p.Parts, Warning: p.Warning,
	}
	if p.Series > p.WithPoints {
		r.Matched = p.Series
	}
	times := gts.Nothing()
	for _, s := range selections {
		times = times.Join(s.span)
		r.Attributes = r.Attributes || s.attributes
	}
	r.Times = receipt.TimesOf(times)
	return r
}

func (e *Eraser) logBlocks(ctx context.Context, r *receipt.Receipt, selections []*selection) error {
	for i, s := range selections {
		err := e.topic.Publish(ctx, &proto.Control{Block: &proto.Block{
			ID:         blockID(r.ID, i),
			App:        s.app,
			Scope:      s.scope.Flat(),
			Selector:   s.text,
			LabelsOnly: new(!s.attributes),
			First:      s.span.First,
			Last:       s.span.Last,
			Created:    r.Requested.UnixMilli(),
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// hideBy hides an erasure that was just entered, and fails if that was not done by limit: the Driver may then be deleting too.
// It searches again, once the restores that cannot know of the erasure have written, for what they or a write have listed meanwhile.
func (e *Eraser) hideBy(ctx context.Context, limit time.Time, erasure Erasure, selections []*selection) (receipt.Receipt, error) {
	if err := e.frames.Await(ctx); err != nil {
		return receipt.Receipt{}, err
	}
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return receipt.Receipt{}, err
	}
	ids := make([][]keys.ID, len(selections))
	for i, s := range selections {
		ids[i], err = s.find(ctx, e.querier, ends)
		if err != nil {
			return receipt.Receipt{}, err
		}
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
