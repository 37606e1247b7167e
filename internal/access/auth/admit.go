package auth

import (
	"net/http"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
)

// CallerHandler serves an admitted request.
type CallerHandler func(w *api.Reply, r *http.Request, caller *Caller) error

// Admitting returns a handler for requests whose token has a scope. These endpoints take JSON, so parameters
// in the address are refused: left unread, a range given there would make an erasure wider.
func Admitting(guard *Guard, scope Scope, h CallerHandler) api.Handler {
	return AdmittingParams(guard, scope, func(w *api.Reply, r *http.Request, caller *Caller) error {
		if r.URL.RawQuery != "" {
			return fault.Invalid.Errorf("this endpoint takes no parameters in its address")
		}
		return h(w, r, caller)
	})
}

// AdmittingParams is Admitting for a handler that reads the parameters in the address, and refuses those that it does not know.
func AdmittingParams(guard *Guard, scope Scope, h CallerHandler) api.Handler {
	return func(w *api.Reply, r *http.Request) error {
		caller, err := guard.Admit(r.Context(), TokenOf(r), scope)
		if err != nil {
			return err
		}
		return h(w, r, caller)
	}
}

// TokenOf returns the token in a request's headers, or "".
func TokenOf(r *http.Request) string {
	if token := r.Header.Get("X-Warp10-Token"); token != "" {
		return token
	}
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Token") {
		return strings.TrimSpace(token)
	}
	return ""
}
