package curve

import (
	"bytes"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

func nistNames() []string { return []string{"P-224", "P-256", "P-384", "P-521"} }

// withoutLibrary returns the same curve, worked by the arithmetic that the other curves use.
func withoutLibrary(c *Curve) *Curve {
	own := *c
	own.nist = nil
	return &own
}

func TestTheLibraryHasTheNISTCurvesUnderEachName(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"p-224": "P-224", "secp224r1": "P-224",
		"P-256": "P-256", "prime256v1": "P-256", "SECP256R1": "P-256",
		"P-384": "P-384", "secp384r1": "P-384",
		"P-521": "P-521", "secp521r1": "P-521",
	} {
		c := Named(name)
		require.NotNil(t, c.nist, name)
		theirs := c.nist.Params()
		require.Equal(t, want, theirs.Name)
		require.Equal(t, theirs.B, c.B, name)
		require.Equal(t, Point{theirs.Gx, theirs.Gy}, c.G, name)
	}
	for _, name := range []string{"P-192", "secp256k1", "brainpoolP256r1", "curve25519", "B-233"} {
		require.Nil(t, Named(name).nist, name)
	}
}

// Our own arithmetic cannot double a point without A, so it would panic here.
func TestPrivateKeysOfNISTCurvesReachOnlyTheLibrary(t *testing.T) {
	t.Parallel()
	for _, name := range nistNames() {
		c := Named(name)
		c.A = nil
		d := c.Random()
		require.Panics(t, func() { withoutLibrary(c).Times(c.G, d) }, name)

		signature, err := c.Sign(d, []byte("hash"))
		require.NoError(t, err, name)
		require.True(t, c.Verify(c.Times(c.G, d), []byte("hash"), signature), name)
	}
}

func TestProductsAgreeWithoutTheLibrary(t *testing.T) {
	t.Parallel()
	for _, name := range nistNames() {
		c := Named(name)
		one := big.NewInt(1)
		p := c.Times(c.G, c.Random())
		for _, k := range []*big.Int{new(big.Int), one, c.Random(), minus(c.N, one), c.N} {
			require.Equal(t, withoutLibrary(c).Times(p, k), c.Times(p, k), "%s times %v", name, k)
		}
	}
}

func TestSignaturesAgreeWithoutTheLibrary(t *testing.T) {
	t.Parallel()
	// NONEwithECDSA signs any bytes: none, zeros, or more than the order has.
	hashes := [][]byte{nil, make([]byte, 32), {1}, bytes.Repeat([]byte{0xff}, 100)}
	for _, name := range nistNames() {
		library := Named(name)
		own := withoutLibrary(library)
		d := library.Random()
		q := library.Times(library.G, d)
		for _, hash := range hashes {
			for signer, verifier := range map[*Curve]*Curve{library: own, own: library} {
				signature, err := signer.Sign(d, hash)
				require.NoError(t, err, name)
				require.True(t, verifier.Verify(q, hash, signature), "%s, %x", name, hash)
				require.False(t, verifier.Verify(q, []byte{2}, signature), "%s, %x", name, hash)

				even, _, _ := verifier.Recover(hash, signature, 0, false)
				odd, _, _ := verifier.Recover(hash, signature, 0, true)
				require.Contains(t, []Point{even, odd}, q, "%s, %x", name, hash)
			}
		}
	}
}
