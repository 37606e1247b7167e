package graphics

import "math"

func lerp(from, to, t float32) float32 { return from + float32((to-from)*t) }

func magnitude(parts ...float32) float32 {
	var squares float32
	for _, v := range parts {
		squares += float32(v * v)
	}
	return float32(math.Sqrt(float64(squares)))
}

// spline returns a spline's coordinate, or its slope, for the four powers of t, highest first, or their derivatives.
func (c *call) spline(v []float32, powers [4]float32) (sum float32) {
	s := c.tightness
	for i, weights := range [4][4]float32{{(s - 1) / 2, 1 - s, (s - 1) / 2, 0}, {(s + 3) / 2, (-5 - s) / 2, 0, 1}, {(-3 - s) / 2, s + 2, (1 - s) / 2, 0}, {(1 - s) / 2, (s - 1) / 2, 0, 0}} {
		var weight float32
		for j, power := range powers {
			weight += float32(power * weights[j])
		}
		sum += float32(v[i] * weight)
	}
	return sum
}

func formula(f func(c *call, v []float32) float32) func(*call) {
	return func(c *call) {
		v := make([]float32, len(c.args))
		for i := range v {
			v[i] = c.float(i)
		}
		c.s.Push(float64(f(c, v)))
	}
}

func mathOps() []op {
	return []op{
		{"Pconstrain", "value least most", "NUMBER", "Keeps a number within two bounds. A LONG stays one.", example{"12 0 10 Pconstrain", "10"}, func(c *call) {
			if _, ok := c.args[0].(int64); ok {
				c.s.Push(int64(constrain(c.integer(0), c.integer(1), c.integer(2))))
			} else {
				c.s.Push(constrain(c.number(0), c.number(1), c.number(2)))
			}
		}},
		{"Pdist", "x1 y1 x2 y2 | x1 y1 z1 x2 y2 z2", "DOUBLE", "Gives the distance between two points.", example{"1 1 4 5 Pdist", "5.0"}, formula(func(_ *call, v []float32) float32 {
			from, to := v[:len(v)/2], v[len(v)/2:]
			for i := range to {
				to[i] -= from[i]
			}
			return magnitude(to...)
		})},
		{"Pmag", "x y | x y z", "DOUBLE", "Gives the length of a vector.", example{"3 4 Pmag", "5.0"}, formula(func(_ *call, v []float32) float32 { return magnitude(v...) })},
		{"Plerp", "from to share", "DOUBLE", "Gives the number a share of the way from one to another.", example{"2 10 0.25 Plerp", "4.0"},
			formula(func(_ *call, v []float32) float32 { return lerp(v[0], v[1], v[2]) })},
		{"Pnorm", "value from to", "DOUBLE", "Gives the share of the way from one number to another at which a value lies.", example{"4 2 10 Pnorm", "0.25"},
			formula(func(_ *call, v []float32) float32 { return (v[0] - v[1]) / (v[2] - v[1]) })},
		{"Pmap", "value from to newFrom newTo", "DOUBLE", "Carries a value from one range to another.", example{"4 2 10 0 100 Pmap", "25.0"},
			formula(func(_ *call, v []float32) float32 { return lerp(v[3], v[4], (v[0]-v[1])/(v[2]-v[1])) })},
		{"PbezierPoint", "a b c d t", "DOUBLE", "Gives one coordinate of a Bézier curve, at a t from 0 to 1.", example{"0 8 8 0 0.5 PbezierPoint", "6.0"}, formula(func(_ *call, v []float32) float32 {
			t, u := v[4], 1-v[4]
			return (v[0]*u+3*v[1]*t)*u*u + (3*v[2]*u+v[3]*t)*t*t
		})},
		{"PbezierTangent", "a b c d t", "DOUBLE", "Gives the slope of PbezierPoint with respect to t.", example{"0 8 8 0 0 PbezierTangent", "24.0"}, formula(func(_ *call, v []float32) float32 {
			t := v[4]
			return 3*t*t*(-v[0]+3*v[1]-3*v[2]+v[3]) + 6*t*(v[0]-2*v[1]+v[2]) + 3*(v[1]-v[0])
		})},
		{"PcurvePoint", "a b c d t", "DOUBLE", "Gives one coordinate of a spline, at a t from 0 at b to 1 at c.", example{"0 8 8 0 0.5 PcurvePoint", "9.0"},
			formula(func(c *call, v []float32) float32 { t := v[4]; return c.spline(v, [4]float32{t * t * t, t * t, t, 1}) })},
		{"PcurveTangent", "a b c d t", "DOUBLE", "Gives the slope of PcurvePoint with respect to t.", example{"0 8 8 0 0 PcurveTangent", "4.0"},
			formula(func(c *call, v []float32) float32 { t := v[4]; return c.spline(v, [4]float32{t * t * 3, t * 2, 1, 0}) })},
	}
}

// constrain gives the lower bound precedence if the bounds cross.
func constrain[T int | float64](v, least, most T) T {
	if v < least {
		return least
	} else if v > most {
		return most
	}
	return v
}
