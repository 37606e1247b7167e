package crypt

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"encoding/asn1"
	"math/big"
	"slices"

	"filippo.io/bigmod"

	"github.com/weftdb/weft/pkg/warpscript"
)

const (
	leastRSABits = 128
	// rsaPadding is the least that PKCS #1 v1.5 adds to a block.
	rsaPadding = 11
)

// The keys that crypto/rsa generates. It has only one public exponent, and refuses a smaller size.
// It cannot be stopped at a script's time limit, and a larger size can take it seconds.
const (
	libraryRSAExponent  = 65537
	leastLibraryRSABits = 1024
	mostLibraryRSABits  = 2048
)

// rsaKey is a modulus and one exponent, which is all that WarpScript keeps of a key.
//
// crypto/rsa cannot use such keys with the same answers:
//   - To sign, it needs the public exponent too, against which it checks each signature.
//   - It decrypts only blocks with random filling, and Warp 10 fills them with ones.
//   - It neither encrypts with a private key nor decrypts with a public one.
//   - It refuses a modulus under 1024 bits, and a public exponent over 31 bits.
//
// So the padding is done here, and the arithmetic by bigmod, which is crypto/rsa's own as a module.
type rsaKey struct {
	modulus, exponent *big.Int
	private           bool
}

func (*rsaKey) TypeName() string       { return "KEY" }
func (k *rsaKey) Memory() (int, []any) { return 2 * k.size(), nil }
func (k *rsaKey) size() int            { return (k.modulus.BitLen() + 7) / 8 }

func (k *rsaKey) AppendScript(dst []byte, _ *stack) []byte {
	m := warpscript.NewMap("algorithm", "RSA", "exponent", k.exponent.String(), "modulus", k.modulus.String())
	if k.private {
		return appendKeyScript(dst, m, "RSAPRIVATE")
	}
	return appendKeyScript(dst, m, "RSAPUBLIC")
}

func rsaFunctions() []function {
	const (
		keys    = "65537 512 RSAGEN RSAPUBLIC 'public' STORE RSAPRIVATE 'private' STORE '6f6b' HEX-> "
		secrecy = keys + "$public RSAENCRYPT $private RSADECRYPT"
		signing = keys + "DUP 'SHA256withRSA' $private RSASIGN 'SHA256withRSA' $public RSAVERIFY"
	)
	reading := func(name, kind string) function {
		return function{
			Name: name, Signature: "MAP → KEY", Help: "Makes a " + kind + " key of a map with the algorithm RSA, a modulus and an exponent.", Example: secrecy, Gives: `["ok"]`,
			Run: func(s *stack) {
				m := s.Map("a map of a key's parts")
				if m.Value("algorithm") != "RSA" {
					s.Expect("'RSA' under 'algorithm'", m.Value("algorithm"))
				}
				s.Push(&rsaKey{integer(s, m.Value("modulus"), "the modulus"), integer(s, m.Value("exponent"), "the exponent"), kind == "private"})
			},
		}
	}
	return []function{
		{
			Name: "RSAGEN", Signature: "exponent:LONG|STRING bits:LONG → private:MAP public:MAP", Help: "Generates the parts of a pair of RSA keys, of 128 to 8192 bits.",
			Example: "65537 512 RSAGEN SWAP DROP 'exponent' GET", Gives: `["65537"]`, Run: rsaGenerate,
		},
		reading("RSAPUBLIC", "public"),
		reading("RSAPRIVATE", "private"),
		{
			Name: "RSAENCRYPT", Signature: "BYTES KEY → BYTES", Help: "Encrypts 8 random bytes and those given, in blocks of PKCS #1 v1.5, with either key of a pair.",
			Example: secrecy, Gives: `["ok"]`, Run: rsaEncrypt,
		},
		{Name: "RSADECRYPT", Signature: "BYTES KEY → BYTES", Help: "Decrypts what RSAENCRYPT made with the other key.", Example: secrecy, Gives: `["ok"]`, Run: rsaDecrypt},
		{
			Name: "RSASIGN", Signature: "BYTES algorithm:STRING private:KEY → BYTES", Help: "Signs bytes as PKCS #1 v1.5 does, with an algorithm such as SHA256withRSA.",
			Example: signing, Gives: "[true]", Run: func(s *stack) {
				k := popRSAKey(s, "a private RSA key", true)
				signature, _ := k.apply(k.signed(s, signatureHash(s, s.Text("an algorithm"), "RSA"), s.Bytes("bytes")))
				s.Push(signature)
			},
		},
		{
			Name: "RSAVERIFY", Signature: "BYTES signature:BYTES algorithm:STRING public:KEY → BOOLEAN", Help: "Says whether a signature is that of the bytes.",
			Example: signing, Gives: "[true]", Run: func(s *stack) {
				k, a := popRSAKey(s, "a public RSA key", false), signatureHash(s, s.Text("an algorithm"), "RSA")
				block, ok := k.apply(s.Bytes("a signature"))
				s.Push(bytes.Equal(block, k.signed(s, a, s.Bytes("bytes"))) && ok)
			},
		},
	}
}

// popRSAKey pops a key, which must be private or not as one of those says.
func popRSAKey(s *stack, what string, private ...bool) *rsaKey {
	k := warpscript.Arg[*rsaKey](s, what)
	if !slices.Contains(private, k.private) {
		s.Failf("expects %s, and got the other kind", what)
	} else if k.modulus.BitLen() < leastRSABits || k.modulus.Bit(0) == 0 {
		s.Failf("expects a key whose modulus is odd and has at least %d bits", leastRSABits)
	}
	return k
}

// apply raises a block to the key's exponent, if it is less than the modulus, which must be odd.
// Its time depends on the lengths of the numbers, and not on their bits.
func (k *rsaKey) apply(block []byte) ([]byte, bool) {
	modulus, err := bigmod.NewModulus(k.modulus.Bytes())
	if err != nil {
		return nil, false
	}
	// A signature may come with zeros in front, which make it longer than bigmod takes.
	base, err := bigmod.NewNat().SetBytes(bytes.TrimLeft(block, "\x00"), modulus)
	if err != nil {
		return nil, false
	}
	power := bigmod.NewNat().Exp(base, k.exponent.Bytes(), modulus)
	return power.Bytes(modulus), true
}

// padded fills a block: with ones for a private key, and otherwise with random bytes that are not zero.
func (k *rsaKey) padded(data []byte, private bool) []byte {
	kind, filler := byte(1), bytes.Repeat([]byte{0xff}, k.size()-3-len(data))
	if !private {
		kind, filler = 2, random(len(filler))
		for i := bytes.IndexByte(filler, 0); i >= 0; i = bytes.IndexByte(filler, 0) {
			filler[i] = random(1)[0]
		}
	}
	return slices.Concat([]byte{0, kind}, filler, []byte{0}, data)
}

// signed returns the block that a signature of data holds.
func (k *rsaKey) signed(s *stack, a *algorithm, data []byte) []byte {
	type identifier struct {
		OID        asn1.ObjectIdentifier
		Parameters asn1.RawValue
	}
	content := a.sum(s, data)
	if a.oid != nil {
		var err error
		content, err = asn1.Marshal(struct {
			Algorithm identifier
			Hash      []byte
		}{identifier{a.oid, asn1.NullRawValue}, content})
		s.Must(err)
	}
	if len(content) > k.size()-rsaPadding {
		s.Failf("is given a key of %d bits, which is too short for that algorithm", k.modulus.BitLen())
	}
	return k.padded(content, true)
}

func rsaEncrypt(s *stack) {
	k, data, out := popRSAKey(s, "an RSA key", true, false), s.Bytes("bytes"), []byte{}
	room := k.size() - rsaPadding
	s.Alloc((len(data)+nonceBytes)/room+1, k.size()+room)
	for part := range slices.Chunk(append(random(nonceBytes), data...), room) {
		s.Tick()
		block, _ := k.apply(k.padded(part, k.private))
		out = append(out, block...)
	}
	s.Push(out)
}

func rsaDecrypt(s *stack) {
	const refusal = "cannot decrypt: the key is wrong, or the bytes have changed"
	k, data, out := popRSAKey(s, "an RSA key", true, false), s.Bytes("bytes"), []byte{}
	s.Alloc(len(data), 1)
	for part := range slices.Chunk(data, k.size()) {
		s.Tick()
		block, ok := k.apply(part)
		if !ok {
			s.Failf(refusal)
		}
		filler, content, ended := bytes.Cut(block[2:], []byte{0})
		// Warp 10 fills with ones whichever key encrypts, so both fillings are taken.
		filled := block[1] == 2 || (block[1] == 1 && bytes.Count(filler, []byte{0xff}) == len(filler))
		if block[0] != 0 || !filled || !ended || len(filler) < rsaPadding-3 {
			s.Failf(refusal)
		}
		out = append(out, content...)
	}
	if len(out) < nonceBytes {
		s.Failf(refusal)
	}
	s.Push(out[nonceBytes:])
}

func rsaGenerate(s *stack) {
	bits := s.Long("a size in bits")
	if bits < leastRSABits || bits > mostBits {
		s.Failf("expects a size from %d to %d bits, and got %d", leastRSABits, mostBits, bits)
	}
	e := integer(s, s.Pop(), "the exponent")
	if e.Bit(0) == 0 || e.BitLen() < 2 || e.BitLen() >= int(bits) {
		s.Failf("expects an odd exponent from 3 up, with fewer bits than the key")
	}
	modulus, d := rsaPair(s, int(bits), e)
	for _, exponent := range []*big.Int{d, e} {
		s.Push(warpscript.NewMap("modulus", modulus.String(), "algorithm", "RSA", "exponent", exponent.String()))
	}
}

// libraryHasRSAPair reports whether crypto/rsa can generate keys of that size and public exponent, and soon enough.
func libraryHasRSAPair(bits int, e *big.Int) bool {
	if e.Cmp(big.NewInt(libraryRSAExponent)) != 0 {
		return false
	}
	return bits >= leastLibraryRSABits && bits <= mostLibraryRSABits
}

// rsaPair returns a new modulus of exactly that many bits, and the private exponent that goes with the public one, e.
func rsaPair(s *stack, bits int, e *big.Int) (modulus, d *big.Int) {
	if libraryHasRSAPair(bits, e) {
		key, err := rsa.GenerateKey(rand.Reader, bits)
		s.Must(err)
		return key.N, key.D
	}
	p := rsaPrime(s, (bits+1)/2, e)
	q := rsaPrime(s, bits/2, e)
	modulus = new(big.Int).Mul(p, q)

	// d is the inverse of e modulo the least common multiple of p-1 and q-1.
	p.Sub(p, big.NewInt(1))
	q.Sub(q, big.NewInt(1))
	order := new(big.Int).Mul(p, q)
	order.Div(order, new(big.Int).GCD(nil, nil, p, q))
	return modulus, new(big.Int).ModInverse(e, order)
}

// rsaPrime returns a prime p with its two highest bits set, for which p-1 and e have no common factor.
func rsaPrime(s *stack, bits int, e *big.Int) *big.Int {
	for p, common := new(big.Int), new(big.Int); ; {
		s.Tick()
		p.Rsh(p.SetBytes(random((bits+7)/8)), uint(-bits&7))
		p.SetBit(p, bits-1, 1).SetBit(p, bits-2, 1).SetBit(p, 0, 0)
		if common.GCD(nil, nil, p, e).BitLen() == 1 && p.SetBit(p, 0, 1).ProbablyPrime(2) {
			return p
		}
	}
}
