package scripts

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
)

// maxCandidates bounds the strings of a script that are tried as tokens.
const maxCandidates = 10_000

// literal matches a string that could be a token.
var literal = regexp.MustCompile(`'[^'\s]+'|"[^"\s]+"`)

// access decides which requests may run scripts.
type access struct {
	guard     *auth.Guard
	anonymous string // as in Config
}

// needsToken reports whether a request may not run a script without one.
func (a access) needsToken(r *http.Request) bool {
	if a.anonymous == "loopback" {
		return !api.FromThisMachine(r)
	}
	return a.anonymous != "anyone"
}

func capabilityTokens(r *http.Request) []string {
	return strings.FieldsFunc(r.Header.Get("X-Warp10-Capabilities"), func(r rune) bool { return r == ',' || r == ' ' })
}

// candidates yields what may be tokens: those of the headers, and then the strings of the address and of the script.
func candidates(r *http.Request, script string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, token := range append([]string{auth.TokenOf(r)}, capabilityTokens(r)...) {
			if !yield(token) {
				return
			}
		}
		for _, text := range []string{r.URL.Path, script} {
			for range maxCandidates {
				at := literal.FindStringIndex(text)
				if at == nil {
					break
				}
				if !yield(text[at[0]+1 : at[1]-1]) {
					return
				}
				text = text[at[1]:]
			}
		}
	}
}

// appOf returns the app among whose scripts one counts: that of its first valid token.
func (a access) appOf(r *http.Request, script string) string {
	for token := range candidates(r, script) {
		if caller, err := a.guard.AdmitAtHand(token, auth.AnyScope); err == nil {
			return caller.App
		}
	}
	return anonymousApp
}

// findToken returns nil if there is a valid token, of any scope, among the candidates.
func (a access) findToken(r *http.Request, script string) error {
	for token := range candidates(r, script) {
		if err := a.check(r.Context(), token); !errors.Is(err, fault.Forbidden) {
			return err
		}
	}
	return fault.Forbidden.Errorf("Running a script here needs a valid token, " +
		"in the script or in the header X-Warp10-Token (see --script-anonymous).")
}

// check tries a token against what is at hand first, so that only a likely one costs a call to the log.
func (a access) check(ctx context.Context, token string) error {
	if _, err := a.guard.AdmitAtHand(token, auth.AnyScope); err != nil {
		return err
	}
	_, err := a.guard.Admit(ctx, token, auth.AnyScope)
	return err
}
