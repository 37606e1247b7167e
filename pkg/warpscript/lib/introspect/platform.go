package introspect

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// revision is that of the Warp 10 whose language this is, since scripts ask for it to know what they may use.
const revision = "3.5.0"

const reference = "http://www.warp10.io/"

func platform() []ws.Function {
	return []ws.Function{
		{Name: "REV", Signature: "→ STRING", Help: "Gives the release of Warp 10 whose language this is.",
			Example: "REV MINREV", Gives: "[true]", Run: func(s *ws.Stack) { s.Push(revision) }},
		{Name: "MINREV", Signature: "revision:STRING → BOOLEAN", Help: "Says whether REV is at least that, which is X, X.Y or X.Y.Z.",
			Example: "'2.1' MINREV", Gives: "[true]", Run: func(s *ws.Stack) { s.Push(compareRevision(s) >= 0) }},
		{Name: "MAXREV", Signature: "revision:STRING → BOOLEAN", Help: "Says whether REV is at most that, which is X, X.Y or X.Y.Z.",
			Example: "'3' MAXREV", Gives: "[true]", Run: func(s *ws.Stack) { s.Push(compareRevision(s) <= 0) }},
		{Name: "IDENT", Signature: "→ STRING", Help: "Gives the name that the server was given, or NULL.",
			Example: "IDENT DEPTH SWAP DROP", Gives: "[1]", Run: func(s *ws.Stack) {
				if s.Env.Ident == "" {
					s.Push(nil)
				} else {
					s.Push(s.Env.Ident)
				}
			}},
		{Name: "FUNCTIONS", Signature: "→ LIST", Help: "Gives the name of every function. It needs the capability inventory.",
			Example: "FUNCTIONS", Fails: "needs the capability inventory", Run: func(s *ws.Stack) {
				s.Capability("inventory")
				s.Push(ws.ListOf(s.Env.Library.Names()))
			}},
		{Name: "EXTLOADED", Signature: "name:STRING → BOOLEAN", Help: "Says whether the server has a family of functions, such as an extension, of that name.",
			Example: "'nothing' EXTLOADED", Gives: "[false]", Run: func(s *ws.Stack) {
				name := s.Text("a name")
				s.Push(slices.ContainsFunc(s.Env.Library.Families(), func(f ws.Family) bool { return f.Name == name }))
			}},
		{Name: "REPORT", Signature: "→ STRING", Help: "Describes the server's runtime, limits and families of functions. It needs the capability report.",
			Example: "REPORT", Fails: "needs the capability report", Run: report},
	}
}

// compareRevision pops a revision, and returns how ours stands to it in as many parts as it has.
func compareRevision(s *ws.Stack) int {
	parts := func(text string) (numbers []int) {
		release, _, _ := strings.Cut(text, "-")
		for part := range strings.SplitSeq(release, ".") {
			n, err := strconv.Atoi(part)
			if err != nil || len(numbers) > 16 {
				s.Expect("a revision such as 2, 2.1 or 2.1.0", text)
			}
			numbers = append(numbers, n)
		}
		return numbers
	}
	ours, theirs := parts(revision), parts(s.Text("a revision"))
	return slices.Compare(ours[:min(len(ours), len(theirs))], theirs)
}

func report(s *ws.Stack) {
	s.Capability("report")
	text := fmt.Appendf(nil, "[revision]\n%s\n\n[runtime]\ngo=%s\ncpus=%d\ngoroutines=%d\n\n[limits]\ntime=%v\nmemory=%d\n",
		revision, runtime.Version(), runtime.GOMAXPROCS(0), runtime.NumGoroutine(), s.Env.Limits.Time, s.Env.Limits.Memory)
	for _, l := range settableLimits() {
		text = fmt.Appendf(text, "%s=%d\n%[1]s.hard=%[3]d\n", l.attribute, *l.in(&s.Env.Limits), l.ceiling(s))
	}
	text = append(text, "\n[extensions]\n"...)
	for _, family := range s.Env.Library.Families() {
		text = fmt.Appendln(text, family.Name)
	}
	s.Push(string(text))
}

// infoMode says whether a macro that is run stops at its own description.
type infoMode struct{ on bool }

func documentation() []ws.Function {
	toggle := func(s *ws.Stack) { ws.State[infoMode](s).on = !ws.State[infoMode](s).on }
	offer := func(s *ws.Stack, description any) {
		if ws.State[infoMode](s).on {
			s.Push(description)
			s.Jump(ws.Stop, 0)
		}
	}
	const info, doc = "INFOMODE <% { 'name' 'four' } INFO 4 %> EVAL", "DOCMODE <% 'Gives four.' DOC 4 %> EVAL"
	return []ws.Function{
		{Name: "INFO", Signature: "description:MAP →", Help: "Drops a macro's description; or after INFOMODE leaves it, and ends the script.",
			Example: info, Gives: `[{"name":"four"}]`, Run: func(s *ws.Stack) { offer(s, s.Map("a description")) }},
		{Name: "INFOMODE", Signature: "→", Help: "Turns on, or off, the mode in which INFO ends the script.", Example: info, Gives: `[{"name":"four"}]`, Run: toggle},
		{Name: "DOC", Signature: "description:STRING →", Help: "Is INFO, which replaced it, for a string.",
			Example: doc, Gives: `["Gives four."]`, Run: func(s *ws.Stack) { offer(s, s.Text("a description")) }},
		{Name: "DOCMODE", Signature: "→", Help: "Is INFOMODE, which replaced it.", Example: doc, Gives: `["Gives four."]`, Run: toggle},
		{Name: "RTFM", Signature: "→ STRING", Help: "Gives the address of Warp 10's documentation.",
			Example: "RTFM TYPEOF", Gives: `["STRING"]`, Run: func(s *ws.Stack) { s.Push(reference) }},
		{Name: "MAN", Signature: "name:STRING? → STRING", Help: "Gives a function's signature and help, or without a name what RTFM gives.",
			Example: "'DUP' MAN TYPEOF", Gives: `["STRING"]`, Run: func(s *ws.Stack) {
				name := ""
				if s.Depth() > 0 {
					name, _ = s.Pop().(string)
				}
				if f := s.Env.Library.Lookup(name); f != nil {
					s.Push(f.Name + ": " + f.Signature + "\n" + f.Help)
				} else if name != "" {
					s.Push("There is no such function; see " + reference)
				} else {
					s.Push(reference)
				}
			}},
	}
}
