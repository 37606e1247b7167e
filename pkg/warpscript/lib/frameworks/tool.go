package frameworks

import (
	"fmt"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// recipe is the call that made an aggregator, a filter or a filler, which is how it is shown and written as a script.
type recipe struct {
	name string
	args []any
	// bytes is about what the value holds beside args.
	bytes int
}

// tool is a value that a framework runs.
type tool interface {
	ws.Object
	origin() *recipe
}

func (r *recipe) origin() *recipe { return r }

// Memory implements Sized.
func (r *recipe) Memory() (int, []any) { return 128 + r.bytes, r.args }

// AppendScript implements Scripted.
func (r *recipe) AppendScript(dst []byte, s *ws.Stack) []byte {
	if len(r.args) == 0 {
		return append(dst, r.reference()+" "...)
	}
	for _, arg := range r.args {
		dst = s.AppendScript(dst, arg)
	}
	return append(append(dst, r.name...), ' ')
}

func (r *recipe) reference() string { return "'" + r.name + "' FUNCREF" }

// Export implements Exported. It gives the call as text, or if an argument is more than a plain value as a macro.
func (r *recipe) Export() any {
	if len(r.args) == 0 {
		return r.reference()
	}
	var text []byte
	for _, arg := range r.args {
		if v, plain := ws.ScalarOf(arg); !plain {
			return r.macro()
		} else if v.Kind == ws.String {
			text = append(ws.AppendQuoted(text, v.Text), ' ')
		} else {
			text = append(text, agg.Text(v)+" "...)
		}
	}
	return string(text) + r.name
}

func (r *recipe) macro() *ws.Macro {
	m := &ws.Macro{}
	for _, arg := range r.args {
		m.Statements = append(m.Statements, ws.Statement{Value: ws.SlotOf(arg)})
	}
	m.Statements = append(m.Statements, ws.Statement{Function: &ws.Function{Name: r.name}})
	return m
}

func (r *recipe) String() string {
	if text, ok := r.Export().(string); ok {
		return text
	}
	return r.name
}

// mostArguments is the most that a function that makes a tool pops.
const mostArguments = 3

// pushing returns a function that pushes the tool that build makes.
func pushing[T tool](f ws.Function, build func(s *ws.Stack) T) ws.Function {
	name := f.Name
	f.Run = func(s *ws.Stack) {
		var top [mostArguments]ws.Slot
		depth := s.Depth()
		n := copy(top[:], s.Top(min(depth, mostArguments)))
		made := build(s)
		r := made.origin()
		r.name = name
		for _, arg := range top[n-(depth-s.Depth()) : n] {
			r.args = append(r.args, arg.Any())
		}
		s.Push(made)
	}
	return f
}

// resolve returns the tool that a reference to a function without arguments stands for, or else v.
func resolve(s *ws.Stack, v any) any {
	if f, ok := v.(*ws.Function); ok && f.Binding() != nil {
		return ofBinding(f)
	}
	if f, ok := v.(*ws.Function); ok && (f.Signature == "→ AGGREGATOR" || f.Signature == "→ FILLER") {
		s.Apply(f)
		return s.Pop()
	}
	return v
}

// role is the frameworks that take an aggregator.
type role uint8

const (
	mapper role = 1 << iota
	bucketizer
	reducer
	operator
)

// aggregator is a mapper, a bucketizer, a reducer or an operator, or several of them.
type aggregator struct {
	recipe
	roles role
	run   agg.Func
	// plain, if set, gives what run does and faster.
	plain agg.Plain
	// timed, if set, does so for the windows of one series.
	timed agg.Timed
	// widens says that a group with both longs and doubles is reduced as doubles.
	widens bool
	// scripted says that it runs a macro, which sees empty windows too.
	scripted bool
	// wrapped counts the aggregators inside it.
	wrapped int
}

// TypeName implements Object.
func (*aggregator) TypeName() string { return "AGGREGATOR" }

// isQuickFor reports whether runQuickly takes the windows of a series.
func (a *aggregator) isQuickFor(g *ws.Series) bool {
	return (a.plain != nil || a.timed != nil) && bare(g)
}

// runQuickly gives the value that run does for points from to to-1.
func (a *aggregator) runQuickly(g *ws.Series, from, to int) (ws.Kind, uint64) {
	if a.plain != nil {
		return a.plain(g.Kind, g.Bits[from:to])
	}
	return a.timed(g.Kind, g.Ticks[from:to], g.Bits[from:to])
}

// aggregatorOf returns a value that must have a role. A mapper or a bucketizer may be a macro.
func aggregatorOf(s *ws.Stack, v any, wanted role) *aggregator {
	what := map[role]string{mapper: "a mapper or a macro", bucketizer: "a bucketizer or a macro", reducer: "a reducer", operator: "an operator"}[wanted]
	if macro, ok := v.(*ws.Macro); ok && wanted&(mapper|bucketizer) != 0 {
		return &aggregator{run: onSeries(macro), scripted: true}
	}
	a := ws.As[*aggregator](s, resolve(s, v), what)
	if a.roles&wanted == 0 {
		s.Failf("expects %s, and got %s", what, a.name)
	}
	return a
}

// words joins those that are not empty.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// seriesOf returns a script that makes a series of some values, at ticks from 1.
func seriesOf(values string) string {
	var ticks []string
	for i := range strings.Fields(values) {
		ticks = append(ticks, fmt.Sprint(i+1))
	}
	return "[ " + words(ticks...) + " ] [] [] [] [ " + values + " ] MAKEGTS"
}

// journey is a script that makes a series with places.
const journey = "[ 1 s 2 s 3 s ] [ 0.0 0.0 45.0 ] [ 0.0 90.0 90.0 ] [ 5000 9000 1000 ] [ 4 1 7 ] MAKEGTS"
