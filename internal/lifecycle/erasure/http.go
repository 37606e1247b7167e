package erasure

import (
	"context"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// EndpointParts is what the endpoints work with.
type EndpointParts struct {
	Guard  *auth.Guard
	Topic  *control.Topic
	Ledger *Ledger
	Blocks *Blocks
	Eraser *Eraser
	Trail  *audit.Trail
}

// Mount adds the endpoints for erasures and blocks. All need the delete scope, and reach the caller's app alone.
func Mount(mux *api.Mux, p EndpointParts) {
	e := &endpoints{topic: p.Topic, ledger: p.Ledger, blocks: p.Blocks, eraser: p.Eraser, trail: p.Trail}
	route := func(pattern string, h auth.CallerHandler) {
		mux.Route("erasures", auth.Admitting(p.Guard, auth.Delete, h), pattern)
	}
	route("POST /api/v0/erasures", e.post)
	mux.Route("erasures", auth.AdmittingParams(p.Guard, auth.Delete, e.list), "GET /api/v0/erasures")
	route("GET /api/v0/erasures/chain", e.chain)
	route("GET /api/v0/erasures/{id}", e.show)
	route("DELETE /api/v0/erasures/{id}", e.withdraw)
	route("GET /api/v0/blocks", e.listBlocks)
	route("GET /api/v0/blocks/{id}", e.showBlock)
	route("DELETE /api/v0/blocks/{id}", e.lift)
}

type endpoints struct {
	topic  *control.Topic
	ledger *Ledger
	blocks *Blocks
	eraser *Eraser
	trail  *audit.Trail
}

func (e *endpoints) post(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request contract.ErasureRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	if request.DryRun {
		preview, err := e.eraser.Preview(r.Context(), caller, request)
		if err != nil {
			return err
		}
		return reply.WriteJSON(preview)
	}
	hidden, err := e.eraser.Erase(r.Context(), caller, request)
	if err != nil {
		return err
	}
	reply.Status = http.StatusAccepted
	reply.Header().Set("Location", "/api/v0/erasures/"+hidden.ID)
	return reply.WriteJSON(hidden)
}

// withdraw settles what became of a request that got no answer. If it has not been recorded, it now never will be.
func (e *endpoints) withdraw(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	id := r.PathValue("id")
	if err := contract.CheckErasureID(id); err != nil {
		return err
	}
	if err := e.ledger.withdraw(r.Context(), id); err != nil {
		return err
	}
	if _, recorded := e.ledger.Get(id); !recorded {
		return reply.WriteJSON(map[string]any{"id": id, "withdrawn": true})
	}
	latest, err := e.find(r.Context(), id, caller)
	if err != nil {
		return err
	}
	return fault.Conflict.Errorf("erasure %s is recorded, and goes on by itself; it is %s", id, latest.State)
}

// visible keeps a token with labels to its own, among its app's receipts.
func visible(r *receipt.Receipt, caller *auth.Caller) bool {
	return len(caller.Labels) == 0 || r.Token == caller.ID
}

// find returns an erasure's latest receipt, or fault.NotFound if the caller sees no such erasure.
func (e *endpoints) find(ctx context.Context, id string, caller *auth.Caller) (receipt.Receipt, error) {
	unseen := fault.NotFound.Errorf("this token sees no erasure '%s'", gts.Excerpt(id))
	erasure, recorded := e.ledger.Get(id)
	if !recorded || erasure.App != caller.App {
		return receipt.Receipt{}, unseen
	}
	latest, err := e.ledger.receiptOf(ctx, erasure)
	if err != nil {
		return receipt.Receipt{}, err
	}
	if !visible(&latest, caller) {
		return receipt.Receipt{}, unseen
	}
	return latest, nil
}

func (e *endpoints) list(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	params := api.AddressParamsOf(r)
	byRef, ref := params.Has("ref"), params.String("ref")
	params.RefuseOthers()
	if err := params.Err(); err != nil {
		return err
	}
	receipts, err := e.ledger.receiptsOf(r.Context(), e.ledger.Of(caller.App))
	if err != nil {
		return err
	}
	unwanted := func(latest receipt.Receipt) bool { return !visible(&latest, caller) || (byRef && latest.Ref != ref) }
	return reply.WriteJSON(slices.DeleteFunc(receipts, unwanted))
}

func (e *endpoints) show(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	latest, err := e.find(r.Context(), r.PathValue("id"), caller)
	if err != nil {
		return err
	}
	return reply.WriteJSON(latest)
}

// chain streams every entry, one a line.
func (e *endpoints) chain(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	if len(caller.Labels) > 0 {
		return fault.Forbidden.Errorf("The chain holds all of an app's receipts, so it needs a token without labels.")
	}
	// A topic that has lost its last records would give a shorter chain that verifies. Only the table's copy can tell.
	if err := e.topic.CheckCopy(r.Context()); err != nil {
		return err
	}
	reply.Start(r, api.JSONLines)
	return e.ledger.Chain(r.Context(), caller.App, func(entry *receipt.Receipt) error {
		_, err := reply.Write(append(entry.JSON(), '\n'))
		return err
	})
}

func (e *endpoints) listBlocks(reply *api.Reply, _ *http.Request, caller *auth.Caller) error {
	return reply.WriteJSON(e.blocks.list(caller.App, caller.Labels))
}

// findBlock fails with fault.NotFound unless the caller sees a block in force with that id.
func (e *endpoints) findBlock(id string, caller *auth.Caller) (*block, error) {
	b := e.blocks.get(id)
	if b == nil || !b.within(caller.App, caller.Labels) {
		return nil, fault.NotFound.Errorf("this token sees no block '%s'", gts.Excerpt(id))
	}
	return b, nil
}

func (e *endpoints) showBlock(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	b, err := e.findBlock(r.PathValue("id"), caller)
	if err != nil {
		return err
	}
	return reply.WriteJSON(e.blocks.inContext(b, caller.Labels))
}

func (e *endpoints) lift(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	id := r.PathValue("id")
	b, err := e.findBlock(id, caller)
	if err != nil {
		return err
	}
	for _, twin := range e.blocks.twins(b) {
		if err := e.topic.Publish(r.Context(), &proto.Control{Lifted: new(twin.shown.ID)}); err != nil {
			return err
		}
	}
	e.trail.Note(r.Context(), caller, audit.Event{Action: audit.LiftBlock, Subject: id, App: caller.App, Selector: &b.selector})
	return reply.WriteJSON(b.shown)
}
