package scripts

import (
	"context"
	"iter"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
)

// Macro is a script that series go through on their way out. Each series is one run, with a script's limits
// and its place among those that run. It is safe for concurrent use.
type Macro struct {
	x            *Scripts
	script       string
	capabilities []string
	admitted     bool
}

// Result is a series that a Macro has left.
type Result struct {
	gts.Series
	// Points yields each for the time of the call.
	Points iter.Seq[*gts.Point]
}

// NewMacro returns one for a request that may run scripts.
func (x *Scripts) NewMacro(r *http.Request, script string) (*Macro, error) {
	if int64(len(script)) > int64(x.config.MaxSize) {
		return nil, fault.TooLarge.Errorf("The macro is longer than the limit of %d bytes (see --script-size).", x.config.MaxSize)
	}
	err := x.findToken(r, script)
	if err != nil && x.needsToken(r) {
		return nil, err
	}
	return &Macro{x, script, capabilityTokens(r), err == nil}, nil
}

// Fits refuses a series that has grown past what a script may be given.
func (m *Macro) Fits(ps *gts.Points) error {
	if limits := &m.x.config.Limits; int64(ps.Len()) > limits.Fetch {
		return fault.Invalid.Errorf("A series has more than the %d points that a macro may be given (see --script-points); read a shorter range.", limits.Fetch)
	} else if int64(ps.Len()*warpscript.PointBytes+len(ps.Blob)) > limits.Memory {
		return fault.Invalid.Errorf("A series takes more than the %d bytes that a macro may hold (see --script-memory); read a shorter range.", limits.Memory)
	}
	return nil
}

// Run runs the script with a series on the stack, and then the macro that it leaves on top, if it does. It takes the points over.
func (m *Macro) Run(ctx context.Context, series *gts.Series, points gts.Points) (results []Result, err error) {
	waiting, cancel := m.x.Within(ctx)
	defer cancel()
	leave, err := m.x.enter(waiting)
	if err != nil {
		return nil, err
	}
	defer leave()
	s := warpscript.NewStack(ctx, &m.x.env)
	m.x.reach.Attach(s, outside.Caller{Admitted: func() bool { return m.admitted }})
	err = s.Do(func() {
		for _, token := range m.capabilities {
			s.Push(token)
			s.Apply(s.Env.Library.Lookup("CAPADD"))
		}
		s.Fetched = int64(points.Len())
		pushStored(s, &warpscript.Encoder{Metadata: warpscript.MetadataOf(series), Points: points})
		if s.Eval(m.script); warpscript.Is[*warpscript.Macro](s) {
			s.Call(s.Macro("a macro"))
		}
	})
	if err == nil { // apart, since STOP ends the above
		err = s.Do(func() { results = appendResults(nil, s, series.App, s.PopN(s.Depth()), 0) })
	}
	if m.x.note("split", err); err != nil {
		return nil, fault.Invalid.Errorf("The macro failed on %s: %v", gts.Excerpt(series.AppendText(nil, false)), err)
	}
	return results, nil
}

// pushStored pushes a GTS, or the encoder itself if a GTS would change some of its values.
func pushStored(s *warpscript.Stack, e *warpscript.Encoder) {
	kind := e.Points.Shapes[0].Kind()
	if kind == gts.KindBinary || slices.ContainsFunc(e.Points.Shapes, func(shape gts.Shape) bool { return shape.Kind() != kind }) {
		s.Push(e)
		return
	}
	g := e.Series()
	s.MarkFetched(g)
	s.Push(g)
}

func appendResults(results []Result, s *warpscript.Stack, app string, values []any, depth int) []Result {
	add := func(m warpscript.Metadata, n int, get func(int, *gts.Point)) {
		s.Alloc(1, 256) // a list may hold one series any number of times
		labels := slices.DeleteFunc(slices.Clone(m.Labels), func(l gts.Label) bool { return gts.IsInternal(l.Key) })
		series := gts.Series{App: app, Class: m.Class, Labels: labels, Attributes: m.Attributes, LastActivity: m.LastActivity}
		results = append(results, Result{series, func(yield func(*gts.Point) bool) {
			var p gts.Point
			for i := range n {
				if get(i, &p); !yield(&p) {
					return
				}
			}
		}})
	}
	for _, v := range values {
		switch s.Nest(depth); v := v.(type) {
		case *warpscript.List:
			results = appendResults(results, s, app, v.Items, depth+1)
		case *warpscript.Series:
			add(v.Metadata, v.Len(), func(i int, p *gts.Point) { *p = v.At(i).Stored() })
		case *warpscript.Encoder:
			add(v.Metadata, v.Points.Len(), v.Points.Get)
		default:
			s.Failf("it must leave series, encoders or lists of them, and left a %s", warpscript.TypeOf(v))
		}
	}
	return results
}
