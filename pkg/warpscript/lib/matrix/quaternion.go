package matrix

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

const (
	// steps is how finely the range of each part, -1 to 1, is cut when it is packed.
	steps = 65535
	// slack is the most that packing changes a unit quaternion's squared norm: each part, at most ½ on average, falls by up to a step.
	slack = 8.001 / steps
)

func quaternions() []ws.Function {
	const quarter, half = "0.0 0.0 1.0 90.0 ROTATIONQ ", "0.0 0.0 1.0 180.0 ROTATIONQ "
	return []ws.Function{
		{Name: "->Q", Signature: "w:DOUBLE x:DOUBLE y:DOUBLE z:DOUBLE → LONG", Help: "Scales a quaternion to a norm of 1, and packs it into a long with 16 bits for each part.",
			Example: "0.0 0.0 0.0 2.0 ->Q", Gives: "[9223231297218936831]", Run: func(s *ws.Stack) {
				v := popTriple(s)
				s.PushLong(quaternion{popFinite(s), v}.pack())
			}},
		{Name: "Q->", Signature: "LONG → w:DOUBLE x:DOUBLE y:DOUBLE z:DOUBLE", Help: "Unpacks a unit quaternion.",
			Example: "1.0 0.0 0.0 0.0 ->Q Q-> DROP DROP DROP", Gives: "[1.0]", Run: func(s *ws.Stack) {
				q := popQuaternion(s)
				s.Push(q.w, q.v[0], q.v[1], q.v[2])
			}},
		{Name: "QCONJUGATE", Signature: "LONG → LONG", Help: "Gives the conjugate of a quaternion, which is the opposite rotation.",
			Example: quarter + "QCONJUGATE QROTATION DROP ROUND SWAP DROP SWAP DROP", Gives: "[-1]", Run: func(s *ws.Stack) { s.PushLong(popQuaternion(s).conjugate().pack()) }},
		{Name: "QMULTIPLY", Signature: "q:LONG r:LONG → LONG", Help: "Gives the product q × r of two quaternions.",
			Example: quarter + "DUP QMULTIPLY QROTATION ROUND 4 ->LIST 3 GET", Gives: "[180]", Run: func(s *ws.Stack) {
				r, q := popQuaternion(s), popQuaternion(s)
				s.PushLong(q.times(r).pack())
			}},
		{Name: "QDIVIDE", Signature: "q:LONG r:LONG → LONG", Help: "Gives the quotient r⁻¹ × q of two quaternions.",
			Example: half + quarter + "QDIVIDE QROTATION ROUND 4 ->LIST 3 GET", Gives: "[90]", Run: func(s *ws.Stack) {
				r, q := popQuaternion(s), popQuaternion(s)
				s.PushLong(r.conjugate().times(q).pack())
			}},
		{Name: "QROTATE", Signature: "x:DOUBLE y:DOUBLE z:DOUBLE q:LONG → x:DOUBLE y:DOUBLE z:DOUBLE", Help: "Gives the coordinates of a vector on axes that a quaternion has rotated.",
			Example: "1.0 0.0 0.0 " + quarter + "QROTATE 3 ->LIST ROUND", Gives: "[[0,-1,0]]", Run: func(s *ws.Stack) {
				q := popQuaternion(s)
				v := popTriple(s)
				turn := q.v.cross(v)
				v = v.plus(turn.scaled(-2 * q.w)).plus(q.v.cross(turn).scaled(2))
				s.Push(v[0], v[1], v[2])
			}},
		{Name: "QROTATION", Signature: "LONG → x:DOUBLE y:DOUBLE z:DOUBLE degrees:DOUBLE", Help: "Gives the axis and the angle of a quaternion's rotation.",
			Example: quarter + "QROTATION 4 ->LIST ROUND", Gives: "[[0,0,1,90]]", Run: func(s *ws.Stack) {
				q := popQuaternion(s)
				halfAngle := math.Acos(q.w)
				if sine := math.Sin(halfAngle); math.Abs(q.w) < 1 {
					q.v = q.v.scaled(1 / sine)
				}
				s.Push(q.v[0], q.v[1], q.v[2], halfAngle*360/math.Pi)
			}},
		{Name: "ROTATIONQ", Signature: "x:DOUBLE y:DOUBLE z:DOUBLE degrees:DOUBLE → LONG", Help: "Gives the quaternion of a rotation about an axis.",
			Example: half + "Q-> 4 ->LIST ROUND", Gives: "[[0,0,0,1]]", Run: func(s *ws.Stack) {
				sine, cosine := math.Sincos(popFinite(s) / 360 * math.Pi)
				axis := popTriple(s)
				if length := math.Sqrt(axis.dot(axis)); length != 0 {
					axis = axis.scaled(sine / length)
				}
				s.PushLong(quaternion{cosine, axis}.pack())
			}},
	}
}

type triple [3]float64

func (a triple) scaled(k float64) triple { return triple{k * a[0], k * a[1], k * a[2]} }
func (a triple) plus(b triple) triple    { return triple{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a triple) dot(b triple) float64    { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a triple) cross(b triple) triple {
	return triple{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

type quaternion struct {
	w float64
	v triple
}

func (q quaternion) conjugate() quaternion { return quaternion{q.w, q.v.scaled(-1)} }
func (q quaternion) squaredNorm() float64  { return q.w*q.w + q.v.dot(q.v) }

func (q quaternion) times(r quaternion) quaternion {
	return quaternion{q.w*r.w - q.v.dot(r.v), r.v.scaled(q.w).plus(q.v.scaled(r.w)).plus(q.v.cross(r.v))}
}

func (q quaternion) pack() (packed int64) {
	norm := math.Sqrt(q.squaredNorm())
	for _, part := range [...]float64{q.w, q.v[0], q.v[1], q.v[2]} {
		if norm != 0 {
			part /= norm
		}
		packed = packed<<16 | ws.Truncate((part+1)/2*steps)&steps
	}
	return packed
}

func popQuaternion(s *ws.Stack) quaternion {
	packed := s.Long("a quaternion")
	part := func(shift int) float64 { return float64(packed>>shift&steps)/steps*2 - 1 }
	q := quaternion{part(48), triple{part(32), part(16), part(0)}}
	if math.Abs(q.squaredNorm()-1) > slack {
		s.Expect("a packed quaternion whose norm is 1", packed)
	}
	return q
}

func popTriple(s *ws.Stack) triple {
	z, y, x := popFinite(s), popFinite(s), popFinite(s)
	return triple{x, y, z}
}

func popFinite(s *ws.Stack) float64 {
	v := ws.Arg[float64](s, "a DOUBLE")
	if math.IsNaN(v) || math.IsInf(v, 0) {
		s.Expect("a finite number", v)
	}
	return v
}
