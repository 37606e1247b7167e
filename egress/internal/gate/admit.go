// Package gate lets requests in: it checks the token of a read, and bounds how many requests are at work at once.
package gate

import (
	"cmp"
	"context"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// TokenOf returns the token in a request's headers, or else in its parameters.
func TokenOf(r *http.Request, p *api.Params) string {
	return cmp.Or(auth.TokenOf(r), p.String("token"))
}

// IsEventual reports whether a request settles for whatever is at hand.
func IsEventual(p *api.Params) bool {
	consistency := p.String("consistency")
	if consistency != "" && consistency != "strong" && consistency != "eventual" {
		p.Fail("Invalid parameter consistency='%s': want strong or eventual.", gts.Excerpt(consistency))
	}
	return consistency == "eventual"
}

// Admit is AdmitToken for the token and the consistency that a request gives.
func Admit(guard *auth.Guard, r *http.Request, p *api.Params) (*auth.Caller, error) {
	if err := p.Err(); err != nil { // the token may be in what could not be read
		return nil, err
	}
	return AdmitToken(r.Context(), guard, TokenOf(r, p), IsEventual(p))
}

// AdmitToken checks that a token may read. Unless the read is eventual, it also takes the log's end offsets.
func AdmitToken(ctx context.Context, guard *auth.Guard, token string, eventual bool) (*auth.Caller, error) {
	if eventual {
		return guard.AdmitAtHand(token, auth.Read)
	}
	return guard.Admit(ctx, token, auth.Read)
}
