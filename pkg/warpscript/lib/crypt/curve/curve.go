// Package curve is arithmetic on the named elliptic curves.
//
// On P-224, P-256, P-384 and P-521, the standard library does Times, Sign and Verify, the first two in constant time.
// It lacks the other curves, on which the time taken depends on the numbers given, private keys included.
// Add, WithX, Decode and Recover are not in constant time on any curve, and are for public values only.
package curve

import (
	"crypto/elliptic"
	"crypto/rand"
	_ "embed" // the curves' parameters
	"errors"
	"math/big"
	"slices"
	"strings"
)

//go:embed curves.txt
var parameters string

// Point is a point of a curve. The zero value is the point at infinity.
type Point struct{ X, Y *big.Int }

// Curve is y² = x³ + Ax + B modulo the prime P, or if it is Binary y² + xy = x³ + Ax² + B modulo the polynomial P.
// G has the prime order N, and the curve has Cofactor times as many points.
type Curve struct {
	Name       string
	P, A, B, N *big.Int
	G          Point
	Cofactor   int64
	Binary     bool

	// nist is the same curve in the standard library, or nil.
	nist elliptic.Curve
}

// Named returns a curve, whatever the case of its name, or nil.
func Named(name string) *Curve {
	for line := range strings.Lines(parameters) {
		names, rest, _ := strings.Cut(line, " ")
		if names == "#" || !slices.ContainsFunc(strings.Split(names, ","), func(known string) bool { return strings.EqualFold(known, name) }) {
			continue
		}
		var v []*big.Int
		for digits := range strings.FieldsSeq(rest) {
			n, _ := new(big.Int).SetString(digits, 16)
			v = append(v, n)
		}
		c := &Curve{Name: name, P: v[0], A: v[1], B: v[2], G: Point{v[3], v[4]}, N: v[5], Cofactor: v[6].Int64(), Binary: len(v) > 7}
		c.nist = nistCurve(c.P, c.N)
		return c
	}
	return nil
}

func product(a, b, modulus *big.Int) *big.Int {
	n := new(big.Int).Mul(a, b)
	return n.Mod(n, modulus)
}

func minus(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }
func plus(a, b *big.Int) *big.Int  { return new(big.Int).Add(a, b) }

// Add returns p + q.
func (c *Curve) Add(p, q Point) Point {
	var rise, run *big.Int
	switch {
	case p.X == nil:
		return q
	case q.X == nil:
		return p
	case c.Binary:
		return c.binaryAdd(p, q)
	case p.X.Cmp(q.X) != 0:
		rise, run = minus(q.Y, p.Y), minus(q.X, p.X)
	case p.Y.Cmp(q.Y) != 0 || p.Y.Sign() == 0:
		return Point{}
	default:
		rise, run = plus(product(big.NewInt(3), product(p.X, p.X, c.P), c.P), c.A), plus(p.Y, p.Y)
	}
	slope := product(rise, run.ModInverse(run, c.P), c.P)
	x := minus(product(slope, slope, c.P), plus(p.X, q.X))
	y := minus(product(slope, minus(p.X, x), c.P), p.Y)
	return Point{x.Mod(x, c.P), y.Mod(y, c.P)}
}

// Times returns k × p, for a finite point p of the curve and a k from 0 to N.
func (c *Curve) Times(p Point, k *big.Int) Point {
	if c.nist != nil {
		return c.nistTimes(p, k)
	}
	return c.ladderTimes(p, k)
}

// ladderTimes returns k × p, for any k that is not negative. It adds and doubles once for each bit, whatever the bit is.
func (c *Curve) ladderTimes(p Point, k *big.Int) Point {
	ladder := [2]Point{1: p}
	for i := k.BitLen() - 1; i >= 0; i-- {
		bit := k.Bit(i)
		ladder[1-bit] = c.Add(ladder[0], ladder[1])
		ladder[bit] = c.Add(ladder[bit], ladder[bit])
	}
	return ladder[0]
}

// WithX returns the point with that x and an odd or an even y, if there is one.
func (c *Curve) WithX(x *big.Int, odd bool) (Point, bool) {
	if c.Binary {
		return c.binaryWithX(x, odd)
	}
	square := plus(product(plus(product(x, x, c.P), c.A), x, c.P), c.B)
	y := new(big.Int).ModSqrt(square.Mod(square, c.P), c.P)
	if y == nil || x.Cmp(c.P) >= 0 {
		return Point{}, false
	} else if (y.Bit(0) == 1) != odd {
		y.Sub(c.P, y).Mod(y, c.P)
	}
	return Point{x, y}, true
}

func (c *Curve) size() int {
	if c.Binary {
		return (c.degree() + 7) / 8
	}
	return (c.P.BitLen() + 7) / 8
}

// Encode returns a finite point in the uncompressed form of SEC 1.
func (c *Curve) Encode(p Point) []byte {
	return slices.Concat([]byte{4}, p.X.FillBytes(make([]byte, c.size())), p.Y.FillBytes(make([]byte, c.size())))
}

// Decode reads either form of SEC 1. It refuses a point that is no multiple of G.
func (c *Curve) Decode(data []byte) (p Point, err error) {
	ok, n := false, c.size()
	if len(data) == 1+n && data[0]&^1 == 2 {
		p, ok = c.WithX(new(big.Int).SetBytes(data[1:]), data[0] == 3)
	} else if len(data) == 1+2*n && data[0] == 4 {
		x, y := new(big.Int).SetBytes(data[1:1+n]), new(big.Int).SetBytes(data[1+n:])
		for _, odd := range []bool{false, true} {
			if q, found := c.WithX(x, odd); found && q.Y.Cmp(y) == 0 {
				p, ok = q, true
			}
		}
	}
	if !ok || !c.inGroup(p) {
		return Point{}, errors.New("the public key is not a point of the curve")
	}
	return p, nil
}

func (c *Curve) inGroup(p Point) bool { return c.Cofactor == 1 || c.Times(p, c.N).X == nil }

// Random returns a number from 1 to N-1.
func (c *Curve) Random() *big.Int {
	one := big.NewInt(1)
	k, _ := rand.Int(rand.Reader, minus(c.N, one)) // the system's generator does not fail
	return k.Add(k, one)
}

// InRange reports whether each number is from 1 to N-1.
func (c *Curve) InRange(numbers ...*big.Int) bool {
	return !slices.ContainsFunc(numbers, func(n *big.Int) bool { return n.Sign() <= 0 || n.Cmp(c.N) >= 0 })
}

// Signature is one of ECDSA.
type Signature struct{ R, S *big.Int }

func (c *Curve) number(hash []byte) *big.Int {
	z := new(big.Int).SetBytes(hash)
	return z.Rsh(z, uint(max(0, 8*len(hash)-c.N.BitLen())))
}

// Sign signs a hash with the private key d, which must be from 1 to N-1.
func (c *Curve) Sign(d *big.Int, hash []byte) (Signature, error) {
	if c.nist != nil {
		return c.nistSign(d, hash)
	}
	for {
		k := c.Random()
		padded := plus(k, c.N) // to a fixed length, since that of k would show in the time taken
		if padded.BitLen() == c.N.BitLen() {
			padded.Add(padded, c.N)
		}
		r := new(big.Int).Mod(c.ladderTimes(c.G, padded).X, c.N)
		if s := product(plus(c.number(hash), product(r, d, c.N)), k.ModInverse(k, c.N), c.N); c.InRange(r, s) {
			return Signature{r, s}, nil
		}
	}
}

// Verify reports whether the owner of the public key q has signed a hash.
func (c *Curve) Verify(q Point, hash []byte, sig Signature) bool {
	if !c.InRange(sig.R, sig.S) {
		return false
	}
	if c.nist != nil {
		return c.nistVerify(q, hash, sig)
	}
	w := new(big.Int).ModInverse(sig.S, c.N)
	p := c.Add(c.Times(c.G, product(c.number(hash), w, c.N)), c.Times(q, product(sig.R, w, c.N)))
	return p.X != nil && new(big.Int).Mod(p.X, c.N).Cmp(sig.R) == 0
}

// Recover returns the public key that made a signature, which must be in range, if the signer's random point r had
// the x of R + wraps × N and an odd or an even y.
func (c *Curve) Recover(hash []byte, sig Signature, wraps int64, odd bool) (q, r Point, ok bool) {
	if r, ok = c.WithX(plus(sig.R, new(big.Int).Mul(big.NewInt(wraps), c.N)), odd); !ok || !c.inGroup(r) {
		return q, r, false
	}
	w, z := new(big.Int).ModInverse(sig.R, c.N), c.number(hash)
	q = c.Add(c.Times(r, product(sig.S, w, c.N)), c.Times(c.G, product(z.Neg(z), w, c.N)))
	return q, r, q.X != nil
}
