package crypt

import (
	"math/rand/v2"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/digest"
)

// A share is a point x, y for each byte of the secret, on a polynomial over GF(256) that has that byte at 0.
// A pair whose x is 0 is filler, which makes a share look like random bytes.

func shamirFunctions() []function {
	const example = "'6f6b' HEX-> 3 2 ->SSSS [ 1 2 ] SUBLIST SSSS->"
	return []function{
		{
			Name: "->SSSS", Signature: "secret:BYTES n:LONG k:LONG [filler:BOOLEAN] → LIST", Example: example, Gives: `["ok"]`, Run: splitSecret,
			Help: "Splits a secret into n shares, of which any k give it back, by Shamir's scheme. Without filler, each is exactly twice as long as the secret.",
		},
		{
			Name: "SSSS->", Signature: "LIST → BYTES", Example: example, Gives: `["ok"]`, Run: joinSecret,
			Help: "Puts a secret together from its shares. Too few give random bytes.",
		},
	}
}

func splitSecret(s *stack) {
	filler, k, n, secret := warpscript.Optional(s, true), s.Count("the shares needed"), s.Count("the shares to make"), s.Bytes("a secret")
	if k < 2 || n < k || n > 255 {
		s.Failf("expects 2 ≤ k ≤ n ≤ 255, and got n = %d and k = %d", n, k)
	}
	s.Alloc(2*n, len(secret)+16)
	source, shares, polynomial := rand.NewChaCha8([32]byte(random(32))), make([][]byte, n), make([]byte, k)
	r, xs := rand.New(source), make([]byte, 255)
	for i := range xs {
		xs[i] = byte(i + 1)
	}
	for _, b := range secret {
		s.Tick()
		_, _ = source.Read(polynomial)
		polynomial[k-1] = b
		for i := range shares {
			for filler && r.IntN(256) == 0 {
				shares[i] = append(shares[i], 0, byte(r.Uint32()))
			}
			j, y := i+r.IntN(len(xs)-i), byte(0)
			xs[i], xs[j] = xs[j], xs[i]
			for _, coefficient := range polynomial {
				y = digest.Times(y, xs[i]) ^ coefficient
			}
			shares[i] = append(shares[i], xs[i], y)
		}
	}
	s.Push(warpscript.ListOf(shares))
}

func joinSecret(s *stack) {
	items := s.List("a list of shares").Items
	if len(items) == 0 || len(items) > 255 {
		s.Failf("expects from 1 to 255 shares, and got %d", len(items))
	}
	shares, secret := make([][]byte, len(items)), []byte{}
	for i, item := range items {
		shares[i] = warpscript.As[[]byte](s, item, "shares (BYTES)")
	}
	for points := make([][2]byte, len(shares)); ; {
		s.Fit(len(secret))
		for i, rest := range shares {
			for len(rest) >= 2 && rest[0] == 0 {
				rest = rest[2:]
			}
			if len(rest) < 2 {
				s.Push(secret)
				return
			}
			points[i], shares[i] = [2]byte(rest), rest[2:]
		}
		secret = append(secret, atZero(s, points))
	}
}

// atZero is Lagrange's interpolation.
func atZero(s *stack, points [][2]byte) (value byte) {
	for i, p := range points {
		term, divisor := p[1], byte(1)
		for j, q := range points {
			if j != i {
				term, divisor = digest.Times(term, q[0]), digest.Times(divisor, p[0]^q[0])
			}
		}
		if divisor == 0 {
			s.Failf("is given the same share twice, or shares of different secrets")
		}
		for range 7 { // the inverse is the power 2 + 4 + … + 128
			divisor = digest.Times(divisor, divisor)
			term = digest.Times(term, divisor)
		}
		value ^= term
	}
	return value
}
