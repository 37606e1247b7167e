package crypt_test

import (
	"crypto/ecdh"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestECDHAgreesWithGos(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for name, c := range map[string]ecdh.Curve{"P-256": ecdh.P256(), "P-384": ecdh.P384(), "P-521": ecdh.P521()} {
		ours, err := c.GenerateKey(rand.Reader)
		require.NoError(t, err)
		theirs, err := c.GenerateKey(rand.Reader)
		require.NoError(t, err)
		secret, err := theirs.ECDH(ours.PublicKey())
		require.NoError(t, err)

		private := fmt.Sprintf("{ 'curve' '%s' 'd' '0x%x' } ECPRIVATE ", name, ours.Bytes())
		public := fmt.Sprintf("{ 'curve' '%s' 'Q' '%x' } ECPUBLIC ", name, theirs.PublicKey().Bytes())
		r.Gives(private+"ECPUBLIC ECPUBLIC 'Q' GET", fmt.Sprintf(`["%x"]`, ours.PublicKey().Bytes()))
		// ECDH leaves out the zero bytes in front.
		r.Gives(private+public+"ECDH", fmt.Sprintf(`["%x"]`, new(big.Int).SetBytes(secret).Bytes()))
	}
}

func TestAPrivateKeyIsTakenModuloTheOrder(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	p256 := elliptic.P256().Params()
	d := new(big.Int).Lsh(p256.N, 64)
	d.Add(d, big.NewInt(1))
	key := fmt.Sprintf("{ 'curve' 'P-256' 'd' '%v' } ECPRIVATE 'key' STORE ", d)
	r.Gives(key+"$key $key ECPUBLIC ECDH", fmt.Sprintf(`["%x"]`, p256.Gx.Bytes()))
	r.Gives(key+"'' HEX-> DUP 'NONEwithECDSA' $key ECSIGN 'NONEwithECDSA' $key ECPUBLIC ECVERIFY", "[true]")
}
