package curve

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha512"
	"encoding/asn1"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachGeneratorHasItsOrder(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(parameters) {
		if line[0] != '#' {
			c := Named(line[:strings.IndexAny(line, ", ")])
			g, err := c.Decode(c.Encode(c.G))
			require.NoError(t, err, c.Name)
			if c.Cofactor == 1 { // Decode has checked the others
				require.Nil(t, c.Times(g, c.N).X, c.Name)
			}
		}
	}
}

func TestSignaturesAgreeWithGos(t *testing.T) {
	t.Parallel()
	hash := sha512.Sum512(nil)
	for _, theirs := range []elliptic.Curve{elliptic.P224(), elliptic.P521()} {
		c := withoutLibrary(Named(theirs.Params().Name))
		d := c.Random()
		q := c.Times(c.G, d)
		signature, err := c.Sign(d, hash[:])
		require.NoError(t, err)
		key, err := ecdsa.ParseUncompressedPublicKey(theirs, c.Encode(q))
		require.NoError(t, err)
		der, err := asn1.Marshal(signature)
		require.NoError(t, err)
		require.True(t, ecdsa.VerifyASN1(key, hash[:], der))
		require.True(t, c.Verify(q, hash[:], signature))
		require.False(t, c.Verify(q, hash[1:], signature))
		even, _, _ := c.Recover(hash[:], signature, 0, false)
		odd, _, _ := c.Recover(hash[:], signature, 0, true)
		require.Contains(t, [][]byte{c.Encode(even), c.Encode(odd)}, c.Encode(q))
	}
}

func FuzzDecode(f *testing.F) {
	c := Named("secp112r2")
	f.Add(c.Encode(c.G))
	f.Add(append([]byte{3}, c.G.X.Bytes()...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := c.Decode(data); err == nil {
			require.Nil(t, c.Times(p, c.N).X)
			require.Equal(t, data[1:], c.Encode(p)[1:len(data)])
		}
	})
}
