package crypt

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/asn1"
	"hash"
	"slices"
	"strings"

	"github.com/dchest/siphash"
	"golang.org/x/crypto/md4" //nolint:staticcheck // scripts ask for it by name

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/digest"
)

// algorithm is a hash function.
type algorithm struct {
	name, title string
	// oid names it in an RSA signature.
	oid  asn1.ObjectIdentifier
	make func() digest.Func
	// start is how its hash of no bytes starts.
	start string
}

func standard[H hash.Hash](create func() H) func() digest.Func {
	return func() digest.Func {
		return func(data []byte, tick func()) []byte {
			h := create()
			for part := range slices.Chunk(data, 64<<10) {
				tick()
				_, _ = h.Write(part) // a hash does not fail
			}
			return h.Sum(nil)
		}
	}
}

func algorithms() []algorithm {
	sized := func(family func(int) digest.Func, size int) func() digest.Func {
		return func() digest.Func { return family(size) }
	}
	nist := func(n int) []int { return []int{2, 16, 840, 1, 101, 3, 4, 2, n} }
	rsa := func(n int) []int { return []int{1, 2, 840, 113549, 2, n} }
	ripe := func(n int) []int { return []int{1, 3, 36, 3, 2, n} }
	return []algorithm{
		{"MD2", "MD2", rsa(2), digest.MD2, "8350e5a3"},
		{"MD4", "MD4", rsa(4), standard(md4.New), "31d6cfe0"},
		{"MD5", "MD5", rsa(5), standard(md5.New), "d41d8cd9"},
		{"SHA1", "SHA-1", []int{1, 3, 14, 3, 2, 26}, standard(sha1.New), "da39a3ee"},
		{"SHA224", "SHA-224", nist(4), standard(sha256.New224), "d14a028c"},
		{"SHA256", "SHA-256", nist(1), standard(sha256.New), "e3b0c442"},
		{"SHA384", "SHA-384", nist(2), standard(sha512.New384), "38b060a7"},
		{"SHA512", "SHA-512", nist(3), standard(sha512.New), "cf83e135"},
		{"SHA3.224", "SHA3-224", nist(7), standard(sha3.New224), "6b4e0342"},
		{"SHA3.256", "SHA3-256", nist(8), standard(sha3.New256), "a7ffc6f8"},
		{"SHA3.384", "SHA3-384", nist(9), standard(sha3.New384), "0c63a75b"},
		{"SHA3.512", "SHA3-512", nist(10), standard(sha3.New512), "a69f73cc"},
		{"KECCAK.128", "Keccak-128", nil, sized(digest.Keccak, 128), "bcf56ac8"},
		{"KECCAK.224", "Keccak-224", nil, sized(digest.Keccak, 224), "f7183750"},
		{"KECCAK.256", "Keccak-256", nil, sized(digest.Keccak, 256), "c5d24601"},
		{"KECCAK.288", "Keccak-288", nil, sized(digest.Keccak, 288), "6753e338"},
		{"KECCAK.384", "Keccak-384", nil, sized(digest.Keccak, 384), "2c23146a"},
		{"KECCAK.512", "Keccak-512", nil, sized(digest.Keccak, 512), "0eab42de"},
		{"RIPEMD128", "RIPEMD-128", ripe(2), sized(digest.RIPEMD, 128), "cdf26213"},
		{"RIPEMD160", "RIPEMD-160", ripe(1), sized(digest.RIPEMD, 160), "9c1185a5"},
		{"RIPEMD256", "RIPEMD-256", ripe(3), sized(digest.RIPEMD, 256), "02ba4c4e"},
		{"RIPEMD320", "RIPEMD-320", nil, sized(digest.RIPEMD, 320), "22d65d56"},
		{"TIGER", "Tiger", nil, digest.Tiger, "3293ac63"},
		{"WHIRLPOOL", "Whirlpool", nil, digest.Whirlpool, "19fa61d7"},
		{"GOST", "GOST R 34.11-94", nil, digest.GOST, "981e5f3c"},
	}
}

// made keeps the functions that a script has used, since some first work out their tables.
type made struct{ byName map[string]digest.Func }

func (a *algorithm) sum(s *stack, data []byte) []byte {
	m := warpscript.State[made](s)
	if m.byName == nil {
		m.byName = map[string]digest.Func{}
	}
	if m.byName[a.name] == nil {
		m.byName[a.name] = a.make()
	}
	return m.byName[a.name](data, s.Tick)
}

// signatureHash returns the hash of a signature algorithm, such as SHA256withRSA. That of NONEwithRSA is the data itself.
func signatureHash(s *stack, name, cipher string) *algorithm {
	upper := strings.TrimSuffix(strings.ToUpper(name), "ENCRYPTION")
	is := func(hash string) bool {
		return upper == hash+"WITH"+cipher || upper == cipher+"WITH"+hash || upper == hash+"/"+cipher
	}
	if is("NONE") || (upper == cipher && cipher == "RSA") {
		return &algorithm{name: "NONE", make: func() digest.Func { return func(data []byte, _ func()) []byte { return data } }}
	}
	for _, a := range algorithms() {
		if a.oid != nil && (is(a.name) || is(a.title) || (a.name == "SHA1" && upper == cipher)) {
			return &a
		}
	}
	s.Expect("an algorithm such as SHA256with"+cipher, name)
	return nil
}

func hashFunctions() (all []function) {
	for _, a := range algorithms() {
		all = append(all, function{
			Name: a.name, Signature: "BYTES → BYTES", Help: "Hashes bytes with " + a.title + ".",
			Example: "'' HEX-> " + a.name + " ->HEX 0 8 SUBSTRING", Gives: `["` + a.start + `"]`, Run: func(s *stack) { s.Push(a.sum(s, s.Bytes("bytes"))) },
		})
	}
	mac := func(name, title, start string, create func() hash.Hash) function {
		return function{
			Name: name, Signature: "data:BYTES key:BYTES → BYTES", Help: "Authenticates bytes with HMAC over " + title + ".",
			Example: "'' HEX-> DUP " + name + " ->HEX 0 8 SUBSTRING", Gives: `["` + start + `"]`, Run: func(s *stack) {
				h := hmac.New(create, s.Bytes("a key"))
				codecs.Feed(s, h, s.Bytes("bytes"))
				s.Push(h.Sum(nil))
			},
		}
	}
	return append(all, mac("SHA1HMAC", "SHA-1", "fbdb1d1b", sha1.New), mac("SHA256HMAC", "SHA-256", "b613679a", sha256.New),
		function{
			Name: "HASH", Signature: "STRING|BYTES [k0:LONG k1:LONG] → LONG", Help: "Hashes with SipHash-2-4, under a fixed key or the one given.",
			Example: "'' 0x0706050403020100 0x0f0e0d0c0b0a0908 HASH ->HEX", Gives: `["726fdb47dd0e0e31"]`, Run: func(s *stack) {
				var k0, k1 uint64 = 0xf214f9635af54bbe, 0x8dd1e8d856d26e46
				if warpscript.Is[int64](s) {
					k1, k0 = uint64(s.Long("half a key")), uint64(s.Long("half a key"))
				}
				s.PushLong(int64(siphash.Hash(k0, k1, codecs.Data(s))))
			},
		},
		function{
			Name: "ARGON2", Signature: "MAP → BYTES",
			Help: "Hashes a password with Argon2. The keys are password, salt, secret, additional, type (i, d, or by default id), " +
				"iterations (3), memory (4096 KiB), parallelism (1) and size (32 bytes).",
			Example: "{ 'password' 'open' 'salt' '0001020304050607' HEX-> 'memory' 32 'size' 8 } ARGON2 SIZE", Gives: "[8]", Run: argon2Hash,
		})
}
