package digest_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/argon2"

	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/digest"
)

// Each answer is the start of the SHA-256 of Warp 10's hashes of 0 to 199 letters x, which takes in every case of padding.
func TestEveryLength(t *testing.T) {
	for want, sum := range map[string]digest.Func{
		"c4fd4774403c48e0": digest.MD2(),
		"cd3313f9c3fa6d4a": digest.GOST(),
		"e858e74fe30793e2": digest.Tiger(),
		"b1eb3a27026f2f10": digest.Whirlpool(),
		"d87cbd3262e84a44": digest.RIPEMD(128),
		"ca735f3358469071": digest.RIPEMD(160),
		"033397c100f683a6": digest.RIPEMD(256),
		"db0416405f45b2e1": digest.RIPEMD(320),
		"88565596d30c8a93": digest.Keccak(128),
		"555a4a86dda3c24e": digest.Keccak(256),
		"db0c70f94b0db737": digest.Keccak(288),
		"0389ad92b7e71ec1": digest.Keccak(512),
	} {
		all := sha256.New()
		for n := range 200 {
			all.Write(sum(bytes.Repeat([]byte("x"), n), func() {}))
		}
		require.Equal(t, want, hex.EncodeToString(all.Sum(nil)[:8]))
	}
}

func TestArgon2HasTheAnswersOfRFC9106(t *testing.T) {
	of := func(b byte, n int) []byte { return bytes.Repeat([]byte{b}, n) }
	for variant, want := range []string{"512b391b6f116297", "c814d9d1dc7f37aa", "0d640df58d78766c"} {
		a := digest.Argon2{Variant: variant, Passes: 3, Memory: 32, Lanes: 4, Size: 32, Salt: of(2, 16), Secret: of(3, 8), Associated: of(4, 12)}
		require.Equal(t, want, hex.EncodeToString(a.Sum(of(1, 32), func() {})[:8]))
	}
}

func TestArgon2AgreesWithGos(t *testing.T) {
	for _, size := range []int{4, 64, 65, 100, 128} {
		a := digest.Argon2{Variant: digest.Argon2id, Passes: 2, Memory: 1700, Lanes: 3, Size: size, Salt: []byte("saltsalt")}
		require.Equal(t, argon2.IDKey([]byte("p"), a.Salt, 2, 1700, 3, uint32(size)), a.Sum([]byte("p"), func() {}))
	}
}
