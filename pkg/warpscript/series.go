package warpscript

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/pkg/gts"
)

// What a point has in place of a position or an elevation. Scripts can see both numbers.
const (
	NoPosition  gts.Position = 91480763316633925
	NoElevation int64        = math.MinInt64
)

// PointBytes is about the memory that a point of a series takes, beside any text.
const PointBytes = 24

// Point is one point of a series. Make one with NewPoint, or set its place.
type Point struct {
	Tick      int64
	Position  gts.Position
	Elevation int64
	Value     Scalar
}

// NewPoint returns a point without a place.
func NewPoint(tick int64, value Scalar) Point { return Point{tick, NoPosition, NoElevation, value} }

// Fields returns tick, latitude, longitude, elevation and value, with NaN for what is absent, as scripts see a point.
func (p Point) Fields() []any {
	fields := []any{p.Tick, math.NaN(), math.NaN(), math.NaN(), p.Value.Any()}
	if p.Position != NoPosition {
		fields[1], fields[2] = p.Position.LatLon()
	}
	if p.Elevation != NoElevation {
		fields[3] = p.Elevation
	}
	return fields
}

// Metadata is the name of a series. Labels and Attributes are replaced, never changed, so copies share them.
type Metadata struct {
	Class              string
	Labels, Attributes gts.Labels
	LastActivity       int64
	// Source is the name under which the points, or those that they were computed from, were fetched.
	// It is nil if they were not, and once the script has set the class itself.
	Source *Metadata
}

// ReplacesSource reports whether storing the series would overwrite the one that it comes from.
func (m *Metadata) ReplacesSource() bool {
	return m.Source != nil && m.Class == m.Source.Class && slices.Equal(m.Labels, m.Source.Labels)
}

// Buckets says how a series is bucketized. Bucket i, from 0, is the Span that ends at Last - i×Span.
type Buckets struct{ Last, Span, Count int64 }

// Series is a GTS: points of one kind, in columns, in the order in which they were added. Ticks may repeat.
type Series struct {
	Metadata
	Buckets Buckets
	Kind    Kind
	Ticks   []int64
	// Bits holds the values, as Scalar does, unless they are strings, which Texts holds.
	Bits  []uint64
	Texts []string
	// Positions and Elevations are empty, or as long as Ticks.
	Positions  []gts.Position
	Elevations []int64
	// Ends is the ticks of the stale markers that were read with the points. They are no points, and no series that is
	// computed from this one has them. UPDATE stores them again, so that a copy ends where its original does.
	Ends []int64

	// mayBeStale says that it, or a series that it was cut from, has been given a stale marker. It spares the others a search.
	mayBeStale bool
}

// Len returns the number of points.
func (g *Series) Len() int { return len(g.Ticks) }

// Bucketized reports whether it has buckets. As in Warp 10, a last bucket of 0 means that it has not.
func (g *Series) Bucketized() bool {
	return g.Buckets.Last != 0 && g.Buckets.Span != 0 && g.Buckets.Count != 0
}

// Value returns the value of point i.
func (g *Series) Value(i int) Scalar {
	if g.Kind == String {
		return TextScalar(g.Texts[i])
	}
	return Scalar{Kind: g.Kind, Bits: g.Bits[i]}
}

// Float returns the value of point i, which is not a string, as a double.
func (g *Series) Float(i int) float64 { return Scalar{Kind: g.Kind, Bits: g.Bits[i]}.Float() }

// At returns point i.
func (g *Series) At(i int) Point {
	p := NewPoint(g.Ticks[i], g.Value(i))
	if len(g.Positions) > 0 {
		p.Position = g.Positions[i]
	}
	if len(g.Elevations) > 0 {
		p.Elevation = g.Elevations[i]
	}
	return p
}

// Append is TryAppend for a function of a script, which it fails on an error.
func (g *Series) Append(p Point) {
	if err := g.TryAppend(p); err != nil {
		panic(err)
	}
}

// TryAppend adds a point, unless its value is NULL. Longs and doubles together become doubles. Any other value takes the kind
// of the series, if no number is made up or rounded by that. Otherwise the series stays as it was, and the error is an *Error.
func (g *Series) TryAppend(p Point) error {
	if p.Value.Kind == Undefined {
		return nil
	}
	if p.Value.Kind != g.Kind {
		value, err := g.admit(p.Value)
		if err != nil {
			return err
		}
		p.Value = value
	}
	if p.Position != NoPosition || len(g.Positions) > 0 {
		g.Positions = append(padded(g.Positions, g.Len(), NoPosition), p.Position)
	}
	if p.Elevation != NoElevation || len(g.Elevations) > 0 {
		g.Elevations = append(padded(g.Elevations, g.Len(), NoElevation), p.Elevation)
	}
	g.Ticks = append(g.Ticks, p.Tick)
	if g.Kind == String {
		g.Texts = append(g.Texts, p.Value.Text)
	} else {
		g.Bits = append(g.Bits, p.Value.Bits)
		g.mayBeStale = g.mayBeStale || p.Value.Bits == gts.StaleBits
	}
	return nil
}

// AppendBackward adds values of the series' own kind, the last first. Neither they nor the series have places, strings or stale markers.
func (g *Series) AppendBackward(ticks []int64, bits []uint64) {
	g.Ticks = appendBackward(g.Ticks, ticks)
	g.Bits = appendBackward(g.Bits, bits)
}

func appendBackward[T any](dst, src []T) []T {
	dst = append(dst, src...)
	slices.Reverse(dst[len(dst)-len(src):])
	return dst
}

// Truncate removes the points, and keeps their kind and their memory. No view may be in use.
func (g *Series) Truncate() {
	clear(g.Texts)
	g.Ticks, g.Bits, g.Texts = g.Ticks[:0], g.Bits[:0], g.Texts[:0]
	g.Positions, g.Elevations = g.Positions[:0], g.Elevations[:0]
}

// Set replaces point i by one that has a value. It takes and refuses the values that Append does.
func (g *Series) Set(i int, p Point) {
	value, err := g.admit(p.Value)
	if err != nil {
		panic(err)
	}
	if p.Position != NoPosition || len(g.Positions) > 0 {
		g.Positions = padded(g.Positions, g.Len(), NoPosition)
		g.Positions[i] = p.Position
	}
	if p.Elevation != NoElevation || len(g.Elevations) > 0 {
		g.Elevations = padded(g.Elevations, g.Len(), NoElevation)
		g.Elevations[i] = p.Elevation
	}
	g.Ticks[i] = p.Tick
	if g.Kind == String {
		g.Texts[i] = value.Text
	} else {
		g.Bits[i] = value.Bits
		g.mayBeStale = g.mayBeStale || value.Bits == gts.StaleBits
	}
}

func padded[T any](column []T, n int, absent T) []T {
	for len(column) < n {
		column = append(column, absent)
	}
	return column
}

// Empty returns a series with the same name and buckets, no points and no kind.
func (g *Series) Empty() *Series { return &Series{Metadata: g.Metadata, Buckets: g.Buckets} }

// Clone returns a copy.
func (g *Series) Clone() *Series {
	return &Series{
		g.Metadata, g.Buckets, g.Kind, slices.Clone(g.Ticks), slices.Clone(g.Bits), slices.Clone(g.Texts),
		slices.Clone(g.Positions), slices.Clone(g.Elevations), slices.Clone(g.Ends), g.mayBeStale,
	}
}

// View returns points i to j-1, for reading, without a copy.
func (g *Series) View(i, j int) *Series {
	return &Series{
		g.Metadata, g.Buckets, g.Kind, g.Ticks[i:j:j], cut(g.Bits, i, j), cut(g.Texts, i, j),
		cut(g.Positions, i, j), cut(g.Elevations, i, j), nil, g.mayBeStale,
	}
}

func cut[T any](column []T, i, j int) []T {
	if len(column) == 0 {
		return nil
	}
	return column[i:j:j]
}

// Pick returns a series of the points at those indexes, in that order.
func (g *Series) Pick(indexes []int) *Series {
	return &Series{
		g.Metadata, g.Buckets, g.Kind, kernel.Pick(g.Ticks, indexes), kernel.Pick(g.Bits, indexes), kernel.Pick(g.Texts, indexes),
		kernel.Pick(g.Positions, indexes), kernel.Pick(g.Elevations, indexes), nil, g.mayBeStale,
	}
}

// WithoutStale returns the series itself if it has not been given a stale marker, and otherwise a copy without them.
func (g *Series) WithoutStale() *Series {
	if g.Kind != Double || !g.mayBeStale {
		return g
	}
	var kept []int
	for i, bits := range g.Bits {
		if bits != gts.StaleBits {
			kept = append(kept, i)
		}
	}
	return g.Pick(kept)
}

// Reverse turns the order of the points around.
func (g *Series) Reverse() {
	slices.Reverse(g.Ticks)
	slices.Reverse(g.Bits)
	slices.Reverse(g.Texts)
	slices.Reverse(g.Positions)
	slices.Reverse(g.Elevations)
}

// Sort orders the points by tick. Those of one tick keep their order.
func (g *Series) Sort() {
	descending := 1
	for descending < g.Len() && g.Ticks[descending] < g.Ticks[descending-1] {
		descending++
	}
	if descending >= g.Len() { // as a fetch gives them
		g.Reverse()
	} else if !slices.IsSorted(g.Ticks) {
		g.SortBy(func(i, j int) int { return cmp.Compare(g.Ticks[i], g.Ticks[j]) })
	}
}

// SortBy orders the points by a comparison of their present indexes. Equal ones keep their order.
func (g *Series) SortBy(compare func(i, j int) int) {
	order := make([]int, g.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	sorted := g.Pick(order)
	sorted.Ends = g.Ends
	*g = *sorted
}

// Encoder is a GTSENCODER: points in the order in which they were added, each of any type, bytes included.
type Encoder struct {
	Metadata
	Points gts.Points
}

// PointOf returns a stored point as a series holds it. A histogram becomes its text.
func PointOf(p *gts.Point) Point {
	out := NewPoint(p.Time, Scalar{Kind: Kind(p.Kind) + Long, Bits: p.Bits})
	switch p.Kind {
	case gts.KindString:
		out.Value = TextScalar(string(p.Bytes))
	case gts.KindBinary:
		out.Value = TextScalar(Latin1(p.Bytes))
	case gts.KindHistogram:
		out.Value = TextScalar(string(p.Value.AppendText(nil)))
	}
	if p.HasPosition {
		out.Position = p.Position
	}
	if p.HasElevation {
		out.Elevation = p.Elevation
	}
	return out
}

// Stored is the inverse of PointOf, for a point that has a value.
func (p Point) Stored() gts.Point {
	out := gts.Point{Time: p.Tick, Value: gts.Value{Kind: gts.Kind(p.Value.Kind - Long), Bits: p.Value.Bits}}
	if p.Value.Kind == String {
		out.Bytes = []byte(p.Value.Text)
	}
	if p.Position != NoPosition {
		out.Position, out.HasPosition = p.Position, true
	}
	if p.Elevation != NoElevation {
		out.Elevation, out.HasElevation = p.Elevation, true
	}
	return out
}

// Series returns the encoder's points as a series, without stale markers. It fails the script where Append does.
func (e *Encoder) Series() *Series {
	g := &Series{Metadata: e.Metadata}
	var p gts.Point
	for i := range e.Points.Len() {
		e.Points.Get(i, &p)
		if !p.IsStale() {
			g.Append(PointOf(&p))
		}
	}
	return g
}

// Places returns a series with the ticks and the places of the encoder's points, whatever their types. Each value is true.
func (e *Encoder) Places() *Series {
	g := &Series{Metadata: e.Metadata}
	var p gts.Point
	for i := range e.Points.Len() {
		e.Points.Get(i, &p)
		p.Value = gts.Bool(true)
		g.Append(PointOf(&p))
	}
	return g
}

// Encoder returns the series' points as an encoder.
func (g *Series) Encoder() *Encoder {
	e := &Encoder{Metadata: g.Metadata}
	for i := range g.Len() {
		e.Points.Append(new(g.At(i).Stored()))
	}
	return e
}
