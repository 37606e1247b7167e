// Package outside is what takes a script out of its process: files of macros, programs, and other servers.
// A script reaches none of them until a Reach is attached to its stack.
package outside

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/warpscript"
)

// Reach is what scripts may use. Set its fields, then share it among stacks; Close ends its programs.
type Reach struct {
	// MacroDir holds the macro @a/b in the file a/b.mc2. Repositories is addresses under which the same is looked for next.
	MacroDir     string
	Repositories []string
	// CallDir holds the programs that CALL runs.
	CallDir string
	// Hosts is the servers that REXEC reaches, each as host:port, or as host for its scheme's usual port.
	Hosts []string
	// Transport may be nil, for the default.
	Transport http.RoundTripper

	mu       sync.Mutex
	programs map[string]*program
	fetched  map[string]fetchedMacro
}

// Caller is what a script's host knows of the one who runs it.
type Caller struct {
	// Admitted reports whether it has shown a valid token, which the macro repositories need.
	Admitted func() bool
	// Reschedule is set for a scheduled script, which may choose the time of its next run.
	Reschedule func(time.Time)
}

// session is a stack's State.
type session struct {
	Caller
	reach *Reach
	// repositories is those in use, in order, unless off.
	repositories []string
	off          bool
	macros       map[string]*warpscript.Macro
	// loading is the macros whose files are being run, the outermost first.
	loading []string
}

// Attach lets a stack use the reach. Its Env needs Macros set to FindMacro.
func (r *Reach) Attach(s *warpscript.Stack, caller Caller) {
	*warpscript.State[session](s) = session{Caller: caller, reach: r, repositories: r.Repositories}
}

func sessionOf(s *warpscript.Stack) *session {
	state := warpscript.State[session](s)
	if state.reach == nil {
		state.reach = new(Reach)
	}
	return state
}

func (c *session) requireToken(s *warpscript.Stack) {
	if c.Admitted == nil || !c.Admitted() {
		s.Failf("needs a valid token, in the script or in the header X-Warp10-Token")
	}
}

// send follows no redirect, which could lead anywhere.
func (r *Reach) send(request *http.Request) (*http.Response, error) {
	return (&http.Client{Transport: r.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(request)
}

// Family returns the functions.
func Family() warpscript.Family {
	removed := func(name, instead string) warpscript.Function {
		return warpscript.Function{Name: name, Signature: "→", Help: "Fails: Warp 10 has removed it. Instead, " + instead + ".", Example: name, Fails: instead,
			Run: func(s *warpscript.Stack) { s.Failf("is removed, as from Warp 10 3; instead, %s", instead) }}
	}
	return warpscript.Family{
		Name: "outside", Help: "Programs, other servers, macro repositories and schedules. Each is off until the operator configures it.",
		Functions: slices.Concat(calling(), remote(), repositories(), schedules(), []warpscript.Function{
			removed("UDF", "CALL a program or register a Go extension"), removed("CUDF", "CALL a program or register a Go extension"),
			removed("WEBCALL", "CALL a program that makes the request"),
		}),
	}
}
