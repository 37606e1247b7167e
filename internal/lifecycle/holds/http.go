package holds

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

const idChars = 20

// EndpointParts is what the endpoints work with.
type EndpointParts struct {
	Guard *auth.Guard
	Holds *Holds
	// Trail and Format may be nil.
	Trail  *audit.Trail
	Format *format.InUse
}

// Mount adds the endpoints. They need the hold scope, and reach the caller's app alone.
func Mount(mux *api.Mux, p EndpointParts) {
	e := &endpoints{holds: p.Holds, trail: p.Trail, format: p.Format}
	mux.Route("holds", auth.Admitting(p.Guard, auth.Hold, e.add), "POST /api/v0/holds")
	mux.Route("holds", auth.Admitting(p.Guard, auth.Hold, e.list), "GET /api/v0/holds")
	mux.Route("holds", auth.Admitting(p.Guard, auth.Hold, e.lift), "DELETE /api/v0/holds/{id}")
}

type endpoints struct {
	holds  *Holds
	trail  *audit.Trail
	format *format.InUse
}

// checkRequest returns what a request asks to hold.
func checkRequest(r *contract.HoldRequest, app string) (contract.Part, error) {
	if strings.TrimSpace(r.Ref) == "" {
		return contract.Part{}, fault.Invalid.Errorf("'ref' is missing: it tells those whom the hold stops what it is for")
	}
	if err := contract.CheckRef(r.Ref); err != nil {
		return contract.Part{}, err
	}
	parts, err := (&contract.ErasureRequest{Selector: r.Selector, Start: r.Start, End: r.End}).Parts(app)
	if err != nil {
		return contract.Part{}, err
	}
	if pattern, found := conditions.Backtracking(parts[0].Selector); found {
		return contract.Part{}, fault.Invalid.Errorf("a hold cannot have '%s', which needs backtracking, as lookarounds and back references do: "+
			"a match that takes too long would let a delete through", gts.Excerpt(pattern))
	}
	return parts[0], nil
}

func (e *endpoints) add(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	ctx, h := r.Context(), e.holds
	var request contract.HoldRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	held, err := checkRequest(&request, caller.App)
	if err != nil {
		return err
	}
	if err := e.format.Require(format.Two, "a legal hold"); err != nil {
		return err
	}
	series, err := h.querier.ForApp(caller.App, caller.Labels, caller.Ends).Count(ctx, query.Matching(held.Selector))
	if err != nil {
		return err
	}

	hold := &proto.Hold{
		ID: strings.ToLower(rand.Text()[:idChars]), App: caller.App, Ref: request.Ref, Token: caller.ID, Created: h.now().UnixMilli(),
		First: held.Span.First, Last: held.Span.Last,
		Conditions: conditions.Of(h.ring, caller.App, caller.Labels, held.Selector, match.LabelsAndAttributes),
	}
	if err := h.putSelector(ctx, hold.ID, held.Text); err != nil {
		return err
	}
	if err := h.topic.Publish(ctx, &proto.Control{Hold: hold}); err != nil {
		return err
	}
	e.trail.Note(ctx, caller, audit.Event{Action: audit.Hold, Subject: hold.ID, App: caller.App, Selector: &held.Selector, Series: series})
	// A hold must never be taken back, and it may be the log's last frame.
	h.topic.SecureAndSync(ctx)
	return reply.WriteJSON(contract.AddedHold{Hold: describe(hold, held.Text), Series: series})
}

func describe(hold *proto.Hold, selector string) contract.Hold {
	return contract.Hold{
		ID: hold.ID, Ref: hold.Ref, Selector: selector, Times: receipt.TimesOf(spanOf(hold)),
		Created: time.UnixMilli(hold.Created).UTC(), Token: hold.Token,
	}
}

// reaches reports whether a hold goes no further than the caller's token, which may then see and lift it.
func (e *endpoints) reaches(caller *auth.Caller, hold *proto.Hold) bool {
	return hold.App == caller.App && conditions.Within(e.holds.ringOf(hold), hold.App, hold.Conditions, caller.Labels)
}

func (e *endpoints) list(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	selectors, err := e.holds.selectors(r.Context())
	if err != nil {
		return err
	}
	shown := []contract.Hold{}
	for _, hold := range e.holds.inForce() {
		if e.reaches(caller, hold) {
			shown = append(shown, describe(hold, selectors[hold.ID]))
		}
	}
	return reply.WriteJSON(shown)
}

func (e *endpoints) lift(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	ctx, h, id := r.Context(), e.holds, r.PathValue("id")
	hold, _ := h.get(id)
	if hold == nil || !e.reaches(caller, hold) {
		return fault.NotFound.Errorf("this token sees no hold '%s'", gts.Excerpt(id))
	}
	selectors, err := h.selectors(ctx)
	if err != nil {
		return err
	}
	if err := h.topic.Publish(ctx, &proto.Control{LiftedHold: &id}); err != nil {
		return err
	}
	selector, err := gts.ParseSelector(selectors[id])
	if err != nil { // only a ledger has brought it
		selector = gts.Everything()
	}
	e.trail.Note(ctx, caller, audit.Event{Action: audit.LiftHold, Subject: id, App: caller.App, Selector: &selector})
	if _, err := h.dropSelectors(ctx); err != nil {
		h.logger.Warn("the selector of a lifted hold stays until the next erasure", "hold", id, "error", err)
	}
	return reply.WriteJSON(describe(hold, selectors[id]))
}
