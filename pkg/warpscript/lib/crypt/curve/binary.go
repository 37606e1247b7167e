package curve

import "math/big"

// In a binary field a number is a polynomial over GF(2), with a bit for each coefficient.

func sum(terms ...*big.Int) *big.Int {
	total := new(big.Int)
	for _, term := range terms {
		total.Xor(total, term)
	}
	return total
}

func (c *Curve) degree() int { return c.P.BitLen() - 1 }

func (c *Curve) binaryProduct(a, b *big.Int) *big.Int {
	n := new(big.Int)
	for i := b.BitLen() - 1; i >= 0; i-- {
		if n.Lsh(n, 1); n.BitLen() > c.degree() {
			n.Xor(n, c.P)
		}
		if b.Bit(i) == 1 {
			n.Xor(n, a)
		}
	}
	return n
}

// binaryQuotient returns a ÷ b, for a b that is not 0, by Euclid's algorithm.
func (c *Curve) binaryQuotient(a, b *big.Int) *big.Int {
	u, v, inverse, other, shifted := sum(b), sum(c.P), big.NewInt(1), new(big.Int), new(big.Int)
	for u.BitLen() > 1 {
		if u.BitLen() < v.BitLen() {
			u, v, inverse, other = v, u, other, inverse
		}
		shift := uint(u.BitLen() - v.BitLen())
		u.Xor(u, shifted.Lsh(v, shift))
		inverse.Xor(inverse, shifted.Lsh(other, shift))
	}
	return c.binaryProduct(a, inverse)
}

// binaryAdd is Add for finite points.
func (c *Curve) binaryAdd(p, q Point) Point {
	var slope *big.Int
	switch {
	case p.X.Cmp(q.X) != 0:
		slope = c.binaryQuotient(sum(p.Y, q.Y), sum(p.X, q.X))
	case p.Y.Cmp(q.Y) != 0 || p.X.Sign() == 0:
		return Point{}
	default:
		slope = sum(p.X, c.binaryQuotient(p.Y, p.X))
	}
	x := sum(c.binaryProduct(slope, slope), slope, p.X, q.X, c.A)
	return Point{x, sum(c.binaryProduct(slope, sum(p.X, x)), x, p.Y)}
}

// binaryWithX is WithX, where it is y ÷ x that is odd or even. It leaves out x = 0, which is a point of order 2.
func (c *Curve) binaryWithX(x *big.Int, odd bool) (Point, bool) {
	if x.Sign() == 0 || x.BitLen() > c.degree() {
		return Point{}, false
	}
	z, ok := c.solve(sum(x, c.A, c.binaryQuotient(c.B, c.binaryProduct(x, x))))
	if odd {
		z.SetBit(z, 0, 1)
	}
	return Point{x, c.binaryProduct(x, z)}, ok
}

// solve returns the even z for which z² + z = n, if there is one. That map is linear, so it is solved by elimination.
func (c *Curve) solve(n *big.Int) (*big.Int, bool) {
	type row struct{ image, z *big.Int }
	pivots := map[int]row{}
	reduce := func(r row) row {
		for pivot, ok := pivots[r.image.BitLen()]; ok; pivot, ok = pivots[r.image.BitLen()] {
			r.image.Xor(r.image, pivot.image)
			r.z.Xor(r.z, pivot.z)
		}
		return r
	}
	for i, square := 1, big.NewInt(1); i < c.degree(); i++ {
		square = c.binaryProduct(square, big.NewInt(4))
		z := new(big.Int).Lsh(big.NewInt(1), uint(i))
		r := reduce(row{sum(square, z), z}) // never 0: only 0 and 1 map to that
		pivots[r.image.BitLen()] = r
	}
	r := reduce(row{n, new(big.Int)})
	return r.z, r.image.Sign() == 0
}
