package outside

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/pkg/warpscript"
)

const (
	// maxMacroBytes bounds a macro from a repository. That is kept for keepFetched, with at most maxFetched others.
	maxMacroBytes = 1 << 20
	keepFetched   = 10 * time.Minute
	maxFetched    = 256
	// maxLoading bounds the files that are run while others are.
	maxLoading = 16
)

// FindMacro is for Env.Macros. A script runs a macro's file when it first uses it, and keeps the result to itself:
// so it sees each change of the file, and shares no value with another script.
func FindMacro(s *warpscript.Stack, name string) *warpscript.Macro {
	c := sessionOf(s)
	if m := c.macros[name]; m != nil || !fs.ValidPath(name) || len(name) > 255 {
		return m
	}
	text, found := c.macroText(s, name+".mc2")
	if !found {
		return nil
	} else if slices.Contains(c.loading, name) || len(c.loading) == maxLoading {
		s.Failf("cannot load @%s, whose file needs itself or too many others", name)
	} else if c.macros == nil {
		c.macros = map[string]*warpscript.Macro{}
	}
	own := warpscript.NewStack(s.Context(), s.Env)
	maps.Copy(own.Capabilities, s.Capabilities)
	*warpscript.State[session](own) = session{Caller: c.Caller, reach: c.reach, repositories: c.repositories, off: c.off, loading: append(slices.Clip(c.loading), name)}
	if err := own.Run(text); err != nil {
		s.Tick()
		s.Failf("cannot load @%s: %v", name, err)
	} else if own.Depth() != 1 || !warpscript.Is[*warpscript.Macro](own) {
		s.Failf("cannot load @%s: its file must leave one macro and nothing else", name)
	}
	c.macros[name] = own.Peek(0).(*warpscript.Macro)
	conceal(c.macros[name], name)
	return c.macros[name]
}

// conceal names a macro and those in it, and hides their text, which may hold tokens.
func conceal(m *warpscript.Macro, name string) {
	if m.Name != "" {
		return
	}
	m.Name, m.Secure = name, true
	for _, st := range m.Statements {
		if inner, ok := st.Value.Any().(*warpscript.Macro); ok {
			conceal(inner, name)
		}
	}
}

// Memory implements warpscript.Sized.
func (c *session) Memory() (bytes int, holds []any) {
	for _, m := range c.macros {
		holds = append(holds, m)
	}
	return 0, holds
}

func (c *session) macroText(s *warpscript.Stack, path string) (text string, found bool) {
	if c.reach.MacroDir != "" {
		data, err := fs.ReadFile(os.DirFS(c.reach.MacroDir), path)
		if err == nil {
			return string(data), true
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.Must(err)
		}
	}
	for i := 0; i < len(c.repositories) && !c.off && !found; i++ {
		c.requireToken(s)
		text, found = c.reach.fetchMacro(s, strings.TrimRight(c.repositories[i], "/")+"/"+(&url.URL{Path: path}).EscapedPath())
	}
	return text, found
}

type fetchedMacro struct {
	text  string
	found bool
	at    time.Time
}

func (r *Reach) fetchMacro(s *warpscript.Stack, address string) (text string, found bool) {
	r.mu.Lock()
	m := r.fetched[address]
	r.mu.Unlock()
	if time.Since(m.at) < keepFetched {
		return m.text, m.found
	}
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, address, nil)
	s.Must(err)
	response, err := r.send(request)
	s.Must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxMacroBytes))
	if m = (fetchedMacro{at: time.Now()}); response.StatusCode == http.StatusOK {
		s.Must(err)
		m.text, m.found = string(data), true
	} else if response.StatusCode != http.StatusNotFound {
		s.Must(fmt.Errorf("a macro repository answered %s", response.Status))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetched == nil || len(r.fetched) >= maxFetched {
		r.fetched = map[string]fetchedMacro{}
	}
	r.fetched[address] = m
	return m.text, m.found
}

func repositories() []warpscript.Function {
	use := func(s *warpscript.Stack, kept []string, added ...any) {
		c := sessionOf(s)
		if _, allowed := s.Capabilities["wfset"]; !allowed {
			s.Failf("needs the capability wfset")
		}
		for _, v := range added {
			address := warpscript.As[string](s, v, "the address of a repository (STRING)")
			if !slices.Contains(c.reach.Repositories, address) {
				s.Expect("one of the server's --macro-repositories", address)
			} else if !slices.Contains(kept, address) {
				kept = append(slices.Clip(kept), address)
			}
		}
		c.repositories = kept
	}
	return []warpscript.Function{
		{Name: "WF.GETREPOS", Signature: "→ LIST<STRING>", Help: "Gives the macro repositories in use.", Example: "WF.GETREPOS", Gives: "[[]]", Run: func(s *warpscript.Stack) {
			c, shown := sessionOf(s), warpscript.NewList()
			for _, address := range c.repositories {
				if u, err := url.Parse(address); err == nil {
					shown.Items = append(shown.Items, u.Redacted())
				}
			}
			s.Push(shown)
		}},
		{Name: "WF.SETREPOS", Signature: "addresses:LIST →", Help: "Chooses among the server's macro repositories. Needs the capability wfset.", Example: "[] WF.SETREPOS", Fails: "wfset",
			Run: func(s *warpscript.Stack) { use(s, nil, s.List("addresses").Items...) }},
		{Name: "WF.ADDREPO", Signature: "address:STRING →", Help: "Takes one of the server's macro repositories back into use. Needs the capability wfset.", Example: "'' WF.ADDREPO", Fails: "wfset",
			Run: func(s *warpscript.Stack) { use(s, sessionOf(s).repositories, s.Text("an address")) }},
		{Name: "WFOFF", Signature: "→", Help: "Stops looking for macros in repositories.", Example: "WFOFF 1", Gives: "[1]", Run: func(s *warpscript.Stack) { sessionOf(s).off = true }},
		{Name: "WFON", Signature: "→", Help: "Undoes WFOFF.", Example: "WFOFF WFON 1", Gives: "[1]", Run: func(s *warpscript.Stack) { sessionOf(s).off = false }},
	}
}
