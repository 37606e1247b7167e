package scripts

import (
	"context"
	"errors"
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

// findToken returns nil if there is a valid token, of any scope, in the headers or among the strings of the address or the script.
func (a access) findToken(r *http.Request, script string) error {
	candidates := append(capabilityTokens(r), auth.TokenOf(r))
	for _, text := range []string{r.URL.Path, script} {
		for _, quoted := range literal.FindAllString(text, maxCandidates) {
			candidates = append(candidates, quoted[1:len(quoted)-1])
		}
	}
	for _, token := range candidates {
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
