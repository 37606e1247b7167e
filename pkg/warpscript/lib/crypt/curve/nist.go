package curve

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"math/big"
)

// nistCurve returns the standard library's curve with that prime and that order, or nil if it has none.
func nistCurve(prime, order *big.Int) elliptic.Curve {
	for _, c := range []elliptic.Curve{elliptic.P224(), elliptic.P256(), elliptic.P384(), elliptic.P521()} {
		if c.Params().P.Cmp(prime) == 0 && c.Params().N.Cmp(order) == 0 {
			return c
		}
	}
	return nil
}

// nistScalar returns k, which must be at most N, in as many bytes as N has.
func (c *Curve) nistScalar(k *big.Int) []byte {
	size := (c.N.BitLen() + 7) / 8
	return k.FillBytes(make([]byte, size))
}

// nistTimes is Times in constant time.
// crypto/ecdh cannot serve: it lacks P-224, and gives only the x of a product, where Recover needs the y too.
func (c *Curve) nistTimes(p Point, k *big.Int) Point {
	x, y := c.nist.ScalarMult(p.X, p.Y, c.nistScalar(k)) //nolint:staticcheck // see above for its successor
	if x.Sign() == 0 && y.Sign() == 0 {
		return Point{}
	}
	return Point{x, y}
}

// nistSign is Sign in constant time.
func (c *Curve) nistSign(d *big.Int, hash []byte) (Signature, error) {
	key, err := ecdsa.ParseRawPrivateKey(c.nist, c.nistScalar(d))
	if err != nil {
		return Signature{}, err
	}
	r, s, err := ecdsa.Sign(rand.Reader, key, hash)
	return Signature{r, s}, err
}

// nistVerify is Verify by the standard library.
func (c *Curve) nistVerify(q Point, hash []byte, sig Signature) bool {
	key, err := ecdsa.ParseUncompressedPublicKey(c.nist, c.Encode(q))
	if err != nil {
		return false
	}
	return ecdsa.Verify(key, hash, sig.R, sig.S)
}
