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
	if points.HasHistogram() {
		return nil, fault.Invalid.Errorf("A macro cannot be run on %s: scripts have no type for its native histograms.", gts.Excerpt(series.AppendText(nil, false)))
	}
	if err := m.runner.places.Enter(ctx, m.app); err != nil {
		return nil, err
	}
	defer m.runner.places.Leave(m.app)
	s, share := m.runner.newStack(ctx, m.app, outside.Caller{Admitted: func() bool { return m.admitted }})
	defer share.lease.Release()
	results, err := m.runOn(s, series, points)
	m.runner.countOutcome(bySplit, err)
	if share.refusal != nil {
		return nil, share.refusal
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("The macro failed on %s: %v", gts.Excerpt(series.AppendText(nil, false)), err)
	}
	return results, nil
}

func (m *Macro) runOn(s *warpscript.Stack, series *gts.Series, points gts.Points) ([]Result, error) {
	widenNumbers(&points)
	err := s.Do(func() {
		addCapabilities(s, m.capabilities)
		s.Fetched = int64(points.Len())
		pushStored(s, &warpscript.Encoder{Metadata: warpscript.MetadataOf(series), Points: points})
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
	err = s.Do(func() { results = appendResults(nil, s, series.App, s.PopN(s.Depth()), 0) })
	return results, err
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
