package introspect

import (
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// deepestRecursion keeps a script well within the room that Go gives a goroutine's stack, whatever a token allows.
const deepestRecursion = 10_000

// limit is one that a script may set. attribute is its name for STACKATTRIBUTE.
type limit struct {
	name, attribute, bounds string
	in                      func(*ws.Limits) *int64
}

func settableLimits() []limit {
	return []limit{
		{"LIMIT", "fetch.limit", "the points that the script reads", func(l *ws.Limits) *int64 { return &l.Fetch }},
		{"MAXGTS", "gts.limit", "the series that the script reads", func(l *ws.Limits) *int64 { return &l.Series }},
		{"MAXOPS", "stack.maxops", "the statements that the script runs", func(l *ws.Limits) *int64 { return &l.Ops }},
		{"MAXDEPTH", "stack.maxdepth", "the values on the stack", func(l *ws.Limits) *int64 { return &l.Depth }},
		{"MAXSYMBOLS", "stack.symbols", "the number of variables", func(l *ws.Limits) *int64 { return &l.Symbols }},
		{"MAXRECURSION", "recursion.maxdepth", "how deep macros call one another", func(l *ws.Limits) *int64 { return &l.Recursion }},
		{"MAXLOOP", "loop.maxduration", "the milliseconds of one loop", func(l *ws.Limits) *int64 { return &l.Loop }},
		{"MAXBUCKETS", "stack.maxbuckets", "the buckets of one series", func(l *ws.Limits) *int64 { return &l.Buckets }},
		{"MAXPIXELS", "stack.maxpixels", "the pixels of one image", func(l *ws.Limits) *int64 { return &l.Pixels }},
		{"MAXGEOCELLS", "stack.maxgeocells", "the cells of one shape", func(l *ws.Limits) *int64 { return &l.GeoCells }},
		{"MAXJSON", "json.size.max", "the bytes of one text in JSON", func(l *ws.Limits) *int64 { return &l.JSON }},
	}
}

func limits() (all []ws.Function) {
	for _, l := range settableLimits() {
		all = append(all, ws.Function{Name: l.name, Signature: "limit:LONG →",
			Help: "Sets the limit on " + l.bounds + ". It needs the capability limits, which allows up to the server's ceiling, or " +
				strings.ToLower(l.name) + ", whose value is the most allowed.",
			Example: "1000 " + l.name, Fails: "needs the capability", Run: l.set})
	}
	return append(all, ws.Function{Name: "OPS", Signature: "→ LONG", Help: "Gives the number of statements that the script has run.",
		Example: "OPS TYPEOF", Gives: `["LONG"]`, Run: func(s *ws.Stack) { s.PushLong(s.Ops) }})
}

func (l limit) ceiling(s *ws.Stack) int64 { return max(*l.in(&s.Env.Limits), *l.in(&s.Env.Ceilings)) }

func (l limit) set(s *ws.Stack) {
	own, granted := s.Capabilities[strings.ToLower(l.name)]
	if _, general := s.Capabilities["limits"]; !general && !granted {
		s.Failf("needs the capability limits or %s, which CAPADD takes from a token", strings.ToLower(l.name))
	}
	most := l.ceiling(s)
	if own != "" {
		var err error
		most, err = strconv.ParseInt(own, 10, 64)
		s.Must(err)
	}
	if l.in(&s.Limits) == &s.Limits.Recursion {
		most = min(most, deepestRecursion)
	}
	wanted := s.Long("a limit")
	if wanted < 0 || wanted > most {
		s.Failf("expects a limit from 0 to %d, and got %d", most, wanted)
	}
	*l.in(&s.Limits) = wanted
}
