package crypt_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt"
)

func rsaParts(modulus, exponent any) string {
	return fmt.Sprintf("{ 'algorithm' 'RSA' 'modulus' '%v' 'exponent' '%v' } ", modulus, exponent)
}

func TestRSASignaturesAgreeWithGos(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	hash := sha256.Sum256([]byte("ok"))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, hash[:])
	require.NoError(t, err)

	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("'6f6b' HEX-> 'SHA256withRSA' "+rsaParts(key.N, key.D)+"RSAPRIVATE RSASIGN ->HEX", fmt.Sprintf(`["%x"]`, signature))

	verifying := func(signature []byte) string {
		return fmt.Sprintf("'6f6b' HEX-> '%x' HEX-> 'SHA256withRSA' %s RSAPUBLIC RSAVERIFY", signature, rsaParts(key.N, key.E))
	}
	overModulus := new(big.Int).SetBytes(signature)
	overModulus.Add(overModulus, key.N)
	r.Gives(verifying(signature), "[true]")
	r.Gives(verifying(append(make([]byte, 20), signature...)), "[true]")
	r.Gives(verifying(overModulus.Bytes()), "[false]")
	r.Gives(verifying(nil), "[false]")
}

// A script may give any exponent, whether or not it belongs to the modulus.
func TestRSAAgreesWithBigNumbers(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	modulus := new(big.Int).Lsh(big.NewInt(1), 128)
	modulus.Add(modulus, big.NewInt(51))
	block, _ := new(big.Int).SetString("0001ffffffffffffffffffffffff006f6b", 16)
	for _, exponent := range []*big.Int{big.NewInt(0), big.NewInt(1), big.NewInt(4), new(big.Int).Lsh(modulus, 100)} {
		want := new(big.Int).Exp(block, exponent, modulus)
		r.Gives("'6f6b' HEX-> 'NONEwithRSA' "+rsaParts(modulus, exponent)+"RSAPRIVATE RSASIGN ->HEX", fmt.Sprintf(`["%034x"]`, want))
	}
}

func TestRSAGeneratesAPairOfTheSizeAsked(t *testing.T) {
	for _, c := range []struct {
		exponent int64
		bits     int
		library  bool
	}{
		{65537, 128, false},
		{65537, 1023, false},
		{65537, 1024, true},
		{65537, 1025, true},
		{65537, 2048, true},
		{65537, 2049, false},
		{3, 1024, false},
	} {
		require.Equal(t, c.library, crypt.LibraryHasRSAPair(c.bits, big.NewInt(c.exponent)), c)

		r := wstest.NewRunner(t, lib.Standard())
		s := warpscript.NewStack(t.Context(), &r.Env)
		require.NoError(t, s.Run(fmt.Sprint(c.exponent, c.bits, " RSAGEN 'exponent' GET SWAP DUP 'exponent' GET SWAP 'modulus' GET")))
		modulus, _ := new(big.Int).SetString(s.Pop().(string), 10)
		private := rsaParts(modulus, s.Pop()) + "RSAPRIVATE "
		public := rsaParts(modulus, c.exponent) + "RSAPUBLIC "
		require.Equal(t, fmt.Sprint(c.exponent), s.Pop())
		require.Equal(t, c.bits, modulus.BitLen())
		r.Gives("'6f6b' HEX-> "+public+"RSAENCRYPT "+private+"RSADECRYPT", `["ok"]`)
	}
}
