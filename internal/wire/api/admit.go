package api

import (
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
)

// CallerHandler serves an admitted request.
type CallerHandler func(w *Reply, r *http.Request, caller *auth.Caller) error

// Admitting returns a handler for requests whose token has a scope. These endpoints take JSON, so parameters
// in the address are refused: left unread, a range given there would make an erasure wider.
func Admitting(guard *auth.Guard, scope auth.Scope, h CallerHandler) Handler {
	return func(w *Reply, r *http.Request) error {
		caller, err := guard.Admit(r.Context(), auth.TokenOf(r), scope)
		if err != nil {
			return err
		} else if r.URL.RawQuery != "" {
			return fault.Invalid.Errorf("this endpoint takes no parameters in its address")
		}
		return h(w, r, caller)
	}
}
