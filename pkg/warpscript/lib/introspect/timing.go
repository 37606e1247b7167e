package introspect

import (
	"maps"
	"slices"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// stopwatch adds up the time under one name. Starts may nest, as in a macro that calls itself, and then the outermost counts.
type stopwatch struct {
	started        time.Time
	open           int
	pending, calls int64
	total          time.Duration
}

type stopwatches map[string]*stopwatch

func (w *stopwatches) Memory() (bytes int, holds []any) {
	for name := range *w {
		holds = append(holds, name)
	}
	return 128 * len(*w), holds
}

func timing() []ws.Function {
	const example = "'a' CHRONOSTART 'a' CHRONOEND CHRONOSTATS 'a' GET 'total_calls' GET"
	return []ws.Function{
		{Name: "TIMINGS", Signature: "→", Help: "Has the time of each line of the script noted from now on, for ELAPSED.",
			Example: "TIMINGS\n1 DROP\nELAPSED SIZE", Gives: "[3]", Run: func(s *ws.Stack) { s.Timings = true }},
		{Name: "NOTIMINGS", Signature: "→", Help: "Undoes TIMINGS.",
			Example: "TIMINGS\nNOTIMINGS\nELAPSED SIZE", Gives: "[2]", Run: func(s *ws.Stack) { s.Timings = false }},
		{Name: "ELAPSED", Signature: "→ LIST", Help: "Gives when the script started, in nanoseconds since 1970, then the nanoseconds from then to the end of each line since TIMINGS.",
			Example: "ELAPSED SIZE", Gives: "[1]", Run: func(s *ws.Stack) {
				s.Alloc(len(s.Elapsed), 32)
				s.Push(ws.ListOf(append([]int64{s.Started.UnixNano()}, s.Elapsed...)))
			}},
		{Name: "CHRONOSTART", Signature: "name:STRING →", Help: "Starts a stopwatch.", Example: example, Gives: "[1]", Run: startWatch},
		{Name: "CHRONOEND", Signature: "name:STRING →", Help: "Stops a stopwatch.", Example: example, Gives: "[1]", Run: stopWatch},
		{Name: "CHRONOSTATS", Signature: "→ MAP", Help: "Gives each stopwatch's total_time, in nanoseconds, and total_calls; or NULL if none has stopped.",
			Example: example, Gives: "[1]", Run: watchTotals},
		{Name: "TIMED", Signature: "MACRO name:STRING → MACRO", Help: "Gives a macro that runs another under a stopwatch.",
			Example: "<% %> 'a' TIMED EVAL CHRONOSTATS KEYLIST", Gives: `[["a"]]`, Run: func(s *ws.Stack) {
				name, m := ws.Statement{Value: ws.SlotOf(s.Text("a name"))}, s.Macro("a macro")
				call := func(name string) ws.Statement { return ws.Statement{Function: s.Env.Library.Lookup(name)} }
				macro := func(statements ...ws.Statement) ws.Statement {
					return ws.Statement{Value: ws.SlotOf(&ws.Macro{Statements: statements})}
				}
				s.PushSlot(macro(name, call("CHRONOSTART"), ws.Statement{Value: ws.SlotOf(m)}, macro(call("RETHROW")), macro(name, call("CHRONOEND")), call("TRY")).Value)
			}},
	}
}

func startWatch(s *ws.Stack) {
	name, all := s.Text("a name"), ws.State[stopwatches](s)
	if *all == nil {
		*all = stopwatches{}
	}
	w := (*all)[name]
	if w == nil {
		w = new(stopwatch)
		(*all)[name] = w
	}
	if w.open, w.pending = w.open+1, w.pending+1; w.open == 1 {
		w.started = time.Now()
	}
}

func stopWatch(s *ws.Stack) {
	name := s.Text("a name")
	w := (*ws.State[stopwatches](s))[name]
	if w == nil || w.open == 0 {
		s.Expect("the name of a stopwatch that is running", name)
	} else if w.open--; w.open == 0 {
		w.total, w.calls, w.pending = w.total+time.Since(w.started), w.calls+w.pending, 0
	}
}

func watchTotals(s *ws.Stack) {
	all, totals := *ws.State[stopwatches](s), ws.NewHashMap()
	s.Alloc(len(all), 600)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if w := all[name]; w.calls > 0 {
			totals.Put(name, ws.NewMap("total_time", w.total.Nanoseconds(), "total_calls", w.calls))
		}
	}
	if totals.Len() == 0 {
		s.Push(nil)
	} else {
		s.Push(totals)
	}
}
