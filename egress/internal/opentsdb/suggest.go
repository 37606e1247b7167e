package opentsdb

import (
	"context"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	defaultResults = 25
	// mostResults bounds a reply of names or of series.
	mostResults = 1_000_000
)

type suggestRequest struct {
	Type, Q wire.Text
	Max     wire.Integer
}

// serveSuggest serves /api/suggest.
func serveSuggest(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	most, err := integerOf(request, "max", 0)
	if err != nil {
		return err
	}
	asked := suggestRequest{Type: wire.Text(request.Params.Get("type")), Q: wire.Text(request.Params.Get("q")), Max: most}
	if request.Verb == http.MethodPost && request.HasBody() {
		if err := request.Decode(&asked); err != nil {
			return err
		}
	}
	kind := wire.NameKind(asked.Type)
	if !slices.Contains(wire.NameKinds(), kind) {
		return fault.Invalid.Errorf("Invalid 'type' parameter %q: want metrics, tagk or tagv", gts.Excerpt(string(kind)))
	}
	if asked.Max <= 0 {
		asked.Max = defaultResults
	}
	names, err := r.catalog.Suggest(ctx, kind, string(asked.Q), int(min(asked.Max, mostResults)))
	if err != nil {
		return err
	}
	return reply.WriteJSON(append([]string{}, names...))
}
