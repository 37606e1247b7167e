package erasure

import (
	"net/http"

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
}

// Mount adds the endpoints for erasures and blocks. All need the delete scope, and reach the caller's app alone.
func Mount(mux *api.Mux, p EndpointParts) {
	e := &endpoints{topic: p.Topic, ledger: p.Ledger, blocks: p.Blocks, eraser: p.Eraser}
	route := func(pattern string, h auth.CallerHandler) {
		mux.Route("erasures", auth.Admitting(p.Guard, auth.Delete, h), pattern)
	}
	route("POST /api/v0/erasures", e.post)
	route("GET /api/v0/erasures", e.list)
	route("GET /api/v0/erasures/chain", e.chain)
	route("GET /api/v0/erasures/{id}", e.show)
	route("DELETE /api/v0/erasures/{id}", e.withdraw)
	route("GET /api/v0/blocks", e.listBlocks)
	route("DELETE /api/v0/blocks/{id}", e.lift)
}

type endpoints struct {
	topic  *control.Topic
	ledger *Ledger
	blocks *Blocks
	eraser *Eraser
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
	erasure, recorded := e.ledger.Get(id)
	switch {
	case !recorded:
		return reply.WriteJSON(map[string]any{"id": id, "withdrawn": true})
	case visible(&erasure, caller):
		return fault.Conflict.Errorf("erasure %s is recorded, and goes on by itself; it is %s", id, erasure.State)
	default:
		return fault.NotFound.Errorf("this token sees no erasure '%s'", id)
	}
}

// visible keeps a token to its app's erasures, and one with labels to its own.
func visible(e *Erasure, caller *auth.Caller) bool {
	return e.App == caller.App && (len(caller.Labels) == 0 || e.Token == caller.ID)
}

func (e *endpoints) list(reply *api.Reply, _ *http.Request, caller *auth.Caller) error {
	receipts := []receipt.Receipt{}
	for _, erasure := range e.ledger.Of(caller.App) {
		if visible(&erasure, caller) {
			receipts = append(receipts, erasure.Receipt)
		}
	}
	return reply.WriteJSON(receipts)
}

func (e *endpoints) show(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	id := r.PathValue("id")
	erasure, recorded := e.ledger.Get(id)
	if !recorded || !visible(&erasure, caller) {
		return fault.NotFound.Errorf("this token sees no erasure '%s'", gts.Excerpt(id))
	}
	return reply.WriteJSON(erasure.Receipt)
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

func (e *endpoints) lift(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	id := r.PathValue("id")
	b := e.blocks.get(id)
	if b == nil || !b.within(caller.App, caller.Labels) {
		return fault.NotFound.Errorf("this token sees no block '%s'", gts.Excerpt(id))
	}
	for _, twin := range e.blocks.twins(b) {
		if err := e.topic.Publish(r.Context(), &proto.Control{Lifted: new(twin.shown.ID)}); err != nil {
			return err
		}
	}
	return reply.WriteJSON(b.shown)
}
