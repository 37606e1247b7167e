package erasure

import (
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// Mount adds the endpoints. All need the delete scope, and reach the caller's app alone.
func (e *Eraser) Mount(mux *api.Mux) {
	for pattern, h := range map[string]auth.CallerHandler{
		"POST /api/v0/erasures": e.post, "GET /api/v0/erasures": e.list, "GET /api/v0/erasures/{id}": e.show,
		"DELETE /api/v0/erasures/{id}": e.withdraw,
		"GET /api/v0/erasures/chain":   e.chain, "GET /api/v0/blocks": e.listBlocks, "DELETE /api/v0/blocks/{id}": e.lift,
	} {
		mux.Route("erasures", auth.Admitting(e.Guard, auth.Delete, h), pattern)
	}
}

func (e *Eraser) post(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request Request
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	selected, err := request.check(caller.App)
	if err != nil {
		return err
	}
	if request.DryRun {
		_, preview, err := e.match(r.Context(), caller, selected)
		if err != nil {
			return err
		}
		preview.SelectorDigest = e.digest(caller.App, request.Selector)
		return reply.WriteJSON(preview)
	}
	hidden, err := e.erase(r.Context(), caller, &request, selected)
	if err != nil {
		return err
	}
	reply.Status = http.StatusAccepted
	reply.Header().Set("Location", "/api/v0/erasures/"+hidden.ID)
	return reply.WriteJSON(hidden)
}

// withdraw settles what became of a request that got no answer. If it has not been recorded, it now never will be.
func (e *Eraser) withdraw(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	id := r.PathValue("id")
	if err := checkID(id); err != nil {
		return err
	}
	if !e.Ledger.taken(id) {
		if err := e.Guard.Publish(r.Context(), &proto.Control{Withdrawn: &id}); err != nil {
			return err
		}
	}
	erasure, recorded := e.Ledger.Get(id)
	switch {
	case !recorded:
		return reply.WriteJSON(map[string]any{"id": id, "withdrawn": true})
	case visible(&erasure, caller):
		return fault.Conflict.Errorf("erasure %s is recorded, and goes on by itself; it is %s", id, erasure.State)
	default:
		return fault.NotFound.Errorf("this token sees no erasure '%s'", id)
	}
}

// visible keeps a token with labels to its own erasures.
func visible(e *Erasure, caller *auth.Caller) bool {
	return e.App == caller.App && (len(caller.Labels) == 0 || e.Token == caller.ID)
}

func (e *Eraser) list(reply *api.Reply, _ *http.Request, caller *auth.Caller) error {
	receipts := []receipt.Receipt{}
	for _, erasure := range e.Ledger.Of(caller.App) {
		if visible(&erasure, caller) {
			receipts = append(receipts, erasure.Receipt)
		}
	}
	return reply.WriteJSON(receipts)
}

func (e *Eraser) show(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	erasure, ok := e.Ledger.Get(r.PathValue("id"))
	if !ok || !visible(&erasure, caller) {
		return fault.NotFound.Errorf("this token sees no erasure '%s'", gts.Excerpt(r.PathValue("id")))
	}
	return reply.WriteJSON(erasure.Receipt)
}

// chain streams every entry, one a line.
func (e *Eraser) chain(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	if len(caller.Labels) > 0 {
		return fault.Forbidden.Errorf("The chain holds all of an app's receipts, so it needs a token without labels.")
	} else if err := e.Guard.CheckCopy(r.Context()); err != nil {
		return err
	}
	reply.Start(r, api.JSONLines)
	return e.Ledger.Chain(r.Context(), caller.App, func(entry *receipt.Receipt) error {
		_, err := reply.Write(append(entry.JSON(), '\n'))
		return err
	})
}

func (e *Eraser) listBlocks(reply *api.Reply, _ *http.Request, caller *auth.Caller) error {
	return reply.WriteJSON(e.Blocks.list(caller.App, caller.Labels))
}

func (e *Eraser) lift(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	b := e.Blocks.get(r.PathValue("id"))
	if b == nil || !b.within(caller.App, caller.Labels) {
		return fault.NotFound.Errorf("this token sees no block '%s'", gts.Excerpt(r.PathValue("id")))
	}
	for _, twin := range e.Blocks.twins(b) {
		if err := e.Guard.Publish(r.Context(), &proto.Control{Lifted: &twin.ID}); err != nil {
			return err
		}
	}
	return reply.WriteJSON(b)
}
