package scripts

import (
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

// needsToken reports whether a request may not run a script without one.
func (x *Scripts) needsToken(r *http.Request) bool {
	if x.config.Anonymous == "loopback" {
		return !api.FromThisMachine(r)
	}
	return x.config.Anonymous != "anyone"
}

func capabilityTokens(r *http.Request) []string {
	return strings.FieldsFunc(r.Header.Get("X-Warp10-Capabilities"), func(r rune) bool { return r == ',' || r == ' ' })
}

// findToken returns nil if there is a valid token, of any scope, in the headers or among the strings of the address or the script.
func (x *Scripts) findToken(r *http.Request, script string) error {
	candidates := append(capabilityTokens(r), auth.TokenOf(r))
	for _, text := range []string{r.URL.Path, script} {
		for _, quoted := range literal.FindAllString(text, maxCandidates) {
			candidates = append(candidates, quoted[1:len(quoted)-1])
		}
	}
	for _, token := range candidates {
		_, err := x.Guard.AdmitAtHand(token, auth.AnyScope)
		if err == nil { // so that only a likely one costs a call to the log
			_, err = x.Guard.Admit(r.Context(), token, auth.AnyScope)
		}
		if !errors.Is(err, fault.Forbidden) {
			return err
		}
	}
	return fault.Forbidden.Errorf("Running a script here needs a valid token, in the script or in the header X-Warp10-Token (see --script-anonymous).")
}
