package scripts

import (
	"context"
	"iter"
	"math"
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
	runner       *runner
	app          string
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
	if int64(len(script)) > int64(x.maxSize) {
		return nil, fault.TooLarge.Errorf("The macro is longer than the limit of %d bytes (see --script-size).", x.maxSize)
	}
	err := x.access.findToken(r, script)
	if err != nil && x.access.needsToken(r) {
		return nil, err
	}
	app := x.access.appOf(r, script)
	return &Macro{runner: x.runner, app: app, script: script, capabilities: capabilityTokens(r), admitted: err == nil}, nil
}

// App returns the app among whose scripts the macro counts.
func (m *Macro) App() string { return m.app }

// Fits refuses a series that has grown past what a script may be given.
func (m *Macro) Fits(ps *gts.Points) error {
	limits := &m.runner.env.Limits
	if int64(ps.Len()) > limits.Fetch {
		const tooMany = "A series has more than the %d points that a macro may be given (see --script-points); read a shorter range."
		return fault.Invalid.Errorf(tooMany, limits.Fetch)
	}
	if int64(ps.Len()*warpscript.PointBytes+len(ps.Blob)) > limits.Memory {
		const tooLarge = "A series takes more than the %d bytes that a macro may hold (see --script-memory); read a shorter range."
		return fault.Invalid.Errorf(tooLarge, limits.Memory)
	}
	return nil
}

// Run runs the script with a series on the stack, and then the macro that it leaves on top, if it does. It takes the points over.
func (m *Macro) Run(ctx context.Context, series *gts.Series, points gts.Points) ([]Result, error) {
	input := Input{Series: *series, Points: points}
	if err := input.check(); err != nil {
		return nil, err
	}
	return m.run(ctx, bySplit, series.App, input.name, input.push)
}

// RunOnList is Run with one list of series on the stack.
func (m *Macro) RunOnList(ctx context.Context, inputs []*Input) ([]Result, error) {
	for _, input := range inputs {
		if err := input.check(); err != nil {
			return nil, err
		}
	}
	name := func() string { return "the points of the request" }
	return m.run(ctx, byRequest, m.app, name, func(s *warpscript.Stack) {
		list := warpscript.NewList()
		for _, input := range inputs {
			input.push(s)
			list.Items = append(list.Items, s.PopN(1)...)
		}
		s.Push(list)
	})
}

// run runs the script on what push puts on the stack, of which name tells in an error. The results are in app.
func (m *Macro) run(ctx context.Context, origin, app string, name func() string, push func(*warpscript.Stack)) ([]Result, error) {
	if err := m.runner.places.Enter(ctx, m.app); err != nil {
		return nil, err
	}
	defer m.runner.places.Leave(m.app)
	s, share := m.runner.newStack(ctx, m.app, outside.Caller{Admitted: func() bool { return m.admitted }})
	defer share.lease.Release()
	results, err := m.runOn(s, app, push)
	m.runner.countOutcome(origin, err)
	if share.refusal != nil {
		return nil, share.refusal
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("The macro failed on %s: %v", name(), err)
	}
	return results, nil
}

func (m *Macro) runOn(s *warpscript.Stack, app string, push func(*warpscript.Stack)) ([]Result, error) {
	err := s.Do(func() {
		addCapabilities(s, m.capabilities)
		push(s)
		s.Eval(m.script)
		if warpscript.Is[*warpscript.Macro](s) {
			s.Call(s.Macro("a macro"))
		}
	})
	if err != nil {
		return nil, err
	}
	// The results are taken apart from the above, which STOP ends.
	var results []Result
	err = s.Do(func() { results = appendResults(nil, s, app, s.PopN(s.Depth()), 0) })
	return results, err
}

// Input is a series that a Macro is given. It has at least one point.
type Input struct {
	Series gts.Series
	Points gts.Points
}

func (in *Input) name() string { return gts.Excerpt(in.Series.AppendText(nil, false)) }

func (in *Input) check() error {
	if in.Points.HasHistogram() {
		return fault.Invalid.Errorf("A macro cannot be run on %s: scripts have no type for its native histograms.", in.name())
	}
	return nil
}

// push must be called inside Stack.Do.
func (in *Input) push(s *warpscript.Stack) {
	widenNumbers(&in.Points)
	s.Fetched += int64(in.Points.Len())
	pushStored(s, &warpscript.Encoder{Metadata: warpscript.MetadataOf(&in.Series), Points: in.Points})
}

// widenNumbers makes doubles of longs and doubles together, as FETCH does, unless that would round a long.
// It leaves points of any other types as they are.
func widenNumbers(ps *gts.Points) {
	if !slices.ContainsFunc(ps.Shapes, func(shape gts.Shape) bool { return shape.Kind() == gts.KindDouble }) {
		return
	}
	for i, shape := range ps.Shapes {
		isExactLong := shape.Kind() == gts.KindLong && warpscript.LongScalar(int64(ps.Values[i])).FitsDouble()
		if shape.Kind() != gts.KindDouble && !isExactLong {
			return
		}
	}
	for i, shape := range ps.Shapes {
		if shape.Kind() == gts.KindLong {
			ps.Shapes[i] = shape&^gts.ShapeKind | gts.Shape(gts.KindDouble)
			ps.Values[i] = math.Float64bits(float64(int64(ps.Values[i])))
		}
	}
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

// appendResults appends the series among some values, and in the lists among them. It must be called inside Stack.Do.
func appendResults(results []Result, s *warpscript.Stack, app string, values []any, depth int) []Result {
	add := func(m warpscript.Metadata, points iter.Seq[*gts.Point]) {
		s.Alloc(1, 256) // a list may hold one series any number of times
		labels := slices.DeleteFunc(slices.Clone(m.Labels), func(l gts.Label) bool { return gts.IsInternal(l.Key) })
		series := gts.Series{App: app, Class: m.Class, Labels: labels, Attributes: m.Attributes, LastActivity: m.LastActivity}
		results = append(results, Result{Series: series, Points: points})
	}
	for _, v := range values {
		s.Nest(depth)
		switch v := v.(type) {
		case *warpscript.List:
			results = appendResults(results, s, app, v.Items, depth+1)
		case *warpscript.Series:
			add(v.Metadata, eachPoint(v.Len(), func(i int, p *gts.Point) { *p = v.At(i).Stored() }))
		case *warpscript.Encoder:
			add(v.Metadata, eachPoint(v.Points.Len(), v.Points.Get))
		default:
			s.Failf("it must leave series, encoders or lists of them, and left a %s", warpscript.TypeOf(v))
		}
	}
	return results
}

func eachPoint(count int, get func(i int, p *gts.Point)) iter.Seq[*gts.Point] {
	return func(yield func(*gts.Point) bool) {
		var p gts.Point
		for i := range count {
			get(i, &p)
			if !yield(&p) {
				return
			}
		}
	}
}
