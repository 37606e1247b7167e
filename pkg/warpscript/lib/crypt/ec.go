package crypt

import (
	"bytes"
	"crypto/ecdh"
	"encoding/asn1"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/curve"
)

// ecKeys is a script that stores a pair of keys.
const ecKeys = "'secp256k1' ECGEN ECPUBLIC 'public' STORE ECPRIVATE 'private' STORE "

type privateKey struct {
	*curve.Curve
	d *big.Int
}

type publicKey struct {
	*curve.Curve
	q curve.Point
	// encoded is q in the form in which it was given.
	encoded []byte
}

func (*privateKey) TypeName() string       { return "KEY" }
func (*publicKey) TypeName() string        { return "KEY" }
func (k *privateKey) Memory() (int, []any) { return 300 + k.P.BitLen(), nil }
func (k *publicKey) Memory() (int, []any)  { return 300 + k.P.BitLen(), nil }

func (k *privateKey) parts() *warpscript.Map {
	return warpscript.NewMap("curve", k.Name, "d", k.d.String())
}

func (k *publicKey) parts() *warpscript.Map {
	return warpscript.NewMap("curve", k.Name, "Q", hex.EncodeToString(k.encoded))
}

func (k *privateKey) AppendScript(dst []byte, _ *stack) []byte {
	return appendKeyScript(dst, k.parts(), "ECPRIVATE")
}
func (k *publicKey) AppendScript(dst []byte, _ *stack) []byte {
	return appendKeyScript(dst, k.parts(), "ECPUBLIC")
}

func ecFunctions() []function {
	const signing = ecKeys + "'6f6b' HEX-> DUP 'SHA256withECDSA' $private ECSIGN 'SHA256withECDSA' $public ECVERIFY"
	return []function{
		{
			Name: "ECGEN", Signature: "curve:STRING → private:MAP public:MAP",
			Help:    "Generates the parts of a pair of keys on an elliptic curve: one of secp…, sect…, prime…, c2…, P-…, B-…, K-…, brainpool… or curve25519.",
			Example: "'P-256' ECGEN 'curve' GET SWAP SIZE", Gives: `[2,"P-256"]`, Run: func(s *stack) {
				k := privateKey{Curve: curveNamed(s, s.Pop())}
				k.d = k.Random()
				s.Push(k.parts(), k.public(s).parts())
			},
		},
		{
			Name: "ECPRIVATE", Signature: "MAP → KEY | KEY → MAP", Help: "Makes a private key of a map with a curve and a number d, or gives that map back.",
			Example: "{ 'curve' 'P-256' 'd' '0xff' } ECPRIVATE ECPRIVATE", Gives: `[{"curve":"P-256","d":"255"}]`, Run: ecPrivate,
		},
		{
			Name: "ECPUBLIC", Signature: "MAP → KEY | private:KEY → public:KEY | public:KEY → MAP",
			Help:    "Makes a public key of a private one, or of a map with a curve and a point Q in hexadecimal, or gives that map back.",
			Example: "{ 'curve' 'secp112r1' 'd' '1' } ECPRIVATE ECPUBLIC ECPUBLIC 'Q' GET", Gives: `["0409487239995a5ee76b55f9c2f098a89ce5af8724c0a23e0e0ff77500"]`, Run: ecPublic,
		},
		{
			Name: "ECDH", Signature: "private:KEY public:KEY → STRING", Help: "Gives, in hexadecimal, the secret that the owners of two keys share.",
			Example: "{ 'curve' 'secp112r1' 'd' '1' } ECPRIVATE DUP ECPUBLIC ECDH", Gives: `["09487239995a5ee76b55f9c2f098"]`, Run: ecAgree,
		},
		{
			Name: "ECSIGN", Signature: "BYTES algorithm:STRING private:KEY → BYTES", Help: "Signs bytes with an algorithm such as SHA256withECDSA. The signature is in DER.",
			Example: signing, Gives: "[true]", Run: func(s *stack) {
				k := warpscript.Arg[*privateKey](s, "a private EC key")
				s.Push(k.sign(s, signatureHash(s, s.Text("an algorithm"), "ECDSA").sum(s, s.Bytes("bytes"))))
			},
		},
		{
			Name: "ECVERIFY", Signature: "BYTES signature:BYTES algorithm:STRING public:KEY → BOOLEAN", Help: "Says whether a signature is that of the bytes.",
			Example: signing, Gives: "[true]", Run: func(s *stack) {
				k, a := warpscript.Arg[*publicKey](s, "a public EC key"), signatureHash(s, s.Text("an algorithm"), "ECDSA")
				signature := readSignature(s, s.Bytes("a signature"))
				s.Push(forSigning(s, k.Curve).Verify(k.q, a.sum(s, s.Bytes("bytes")), signature))
			},
		},
		{
			Name: "ECRECOVER", Signature: "MAP → LIST",
			Help: "Lists the public keys that could have made a signature. The keys are curve, hash, and sig or else r and s. " +
				"With i, only that multiple of the order is tried; with coords, each is a map of pubkey, R.x and R.y.",
			Example: ecKeys + "{ 'curve' 'secp256k1' 'hash' '01' HEX-> 'sig' '01' HEX-> 'NONEwithECDSA' $private ECSIGN } ECRECOVER SIZE", Gives: "[2]", Run: ecRecover,
		},
	}
}

func curveNamed(s *stack, name any) *curve.Curve {
	text, _ := name.(string)
	c := curve.Named(text)
	if c == nil {
		s.Expect("the name of a curve, such as secp256k1, P-256, brainpoolp256r1 or curve25519", name)
	}
	return c
}

// isMontgomery reports whether a curve is that of X25519, whose private keys are not taken modulo its order.
func isMontgomery(c *curve.Curve) bool { return strings.EqualFold(c.Name, "curve25519") }

func forSigning(s *stack, c *curve.Curve) *curve.Curve {
	if isMontgomery(c) {
		s.Failf("cannot use curve25519, which is only for ECDH")
	}
	return c
}

func ecPrivate(s *stack) {
	if warpscript.Is[*privateKey](s) {
		s.Push(s.Pop().(*privateKey).parts())
		return
	}
	m := s.Map("a private EC key or a map of its parts")
	k := &privateKey{curveNamed(s, m.Value("curve")), integer(s, m.Value("d"), "d")}
	if new(big.Int).Mod(k.d, k.N).Sign() == 0 || (isMontgomery(k.Curve) && k.d.BitLen() > 256) {
		s.Failf("expects d to be from 1 to the order of the curve")
	}
	s.Push(k)
}

func ecPublic(s *stack) {
	switch v := s.Pop().(type) {
	case *privateKey:
		s.Push(v.public(s))
	case *publicKey:
		s.Push(v.parts())
	default:
		m := warpscript.As[*warpscript.Map](s, v, "an EC key or a map of its parts")
		s.Push(readPublicKey(s, m.Value("curve"), warpscript.As[string](s, m.Value("Q"), "a point in hexadecimal under 'Q'")))
	}
}

func readPublicKey(s *stack, name any, point string) *publicKey {
	k := &publicKey{Curve: curveNamed(s, name)}
	var err error
	if k.encoded, err = hex.DecodeString(point); err == nil {
		k.q, err = k.Decode(k.encoded)
	}
	s.Must(err)
	return k
}

func reversed(data []byte) []byte {
	slices.Reverse(data)
	return data
}

// montgomeryShift is what is added to the u of X25519 to get the x of the same curve's other form.
func montgomeryShift(c *curve.Curve) *big.Int {
	third := new(big.Int).ModInverse(big.NewInt(3), c.P)
	return third.Mul(third, big.NewInt(486662))
}

func (k *privateKey) x25519(s *stack) *ecdh.PrivateKey {
	key, err := ecdh.X25519().NewPrivateKey(reversed(k.d.FillBytes(make([]byte, 32))))
	s.Must(err)
	return key
}

// scalar returns d modulo the curve's order, since a script may give a larger one. It is not for curve25519.
func (k *privateKey) scalar() *big.Int { return new(big.Int).Mod(k.d, k.N) }

func (k *privateKey) public(s *stack) *publicKey {
	var q curve.Point
	if isMontgomery(k.Curve) {
		x := new(big.Int).SetBytes(reversed(k.x25519(s).PublicKey().Bytes()))
		q, _ = k.WithX(x.Add(x, montgomeryShift(k.Curve)).Mod(x, k.P), false)
	} else {
		q = k.Times(k.G, k.scalar())
	}
	return &publicKey{k.Curve, q, k.Encode(q)}
}

func ecAgree(s *stack) {
	theirs, ours := warpscript.Arg[*publicKey](s, "a public EC key"), warpscript.Arg[*privateKey](s, "a private EC key")
	if ours.P.Cmp(theirs.P) != 0 || ours.B.Cmp(theirs.B) != 0 {
		s.Failf("is given keys on different curves, %s and %s", ours.Name, theirs.Name)
	} else if !isMontgomery(ours.Curve) {
		shared := ours.Times(theirs.q, ours.scalar())
		s.Push(hex.EncodeToString(shared.X.Bytes()))
		return
	}
	u := new(big.Int).Sub(theirs.q.X, montgomeryShift(ours.Curve))
	peer, err := ecdh.X25519().NewPublicKey(reversed(u.Mod(u, ours.P).FillBytes(make([]byte, 32))))
	s.Must(err)
	secret, err := ours.x25519(s).ECDH(peer)
	s.Must(err)
	s.Push(hex.EncodeToString(secret))
}

func (k *privateKey) sign(s *stack, hash []byte) []byte {
	signature, err := forSigning(s, k.Curve).Sign(k.scalar(), hash)
	s.Must(err)
	der, err := asn1.Marshal(signature)
	s.Must(err)
	return der
}

func readSignature(s *stack, der []byte) (signature curve.Signature) {
	_, err := asn1.Unmarshal(der, &signature)
	if again, _ := asn1.Marshal(signature); err != nil || !bytes.Equal(again, der) {
		s.Failf("expects a signature in DER")
	}
	return signature
}

func ecRecover(s *stack) {
	m := s.Map("a map of parameters")
	c, hash := forSigning(s, curveNamed(s, m.Value("curve"))), warpscript.As[[]byte](s, m.Value("hash"), "BYTES under 'hash'")
	var signature curve.Signature
	if der := option[[]byte](s, m, "sig", nil); der != nil {
		signature = readSignature(s, der)
	} else {
		signature = curve.Signature{R: integer(s, m.Value("r"), "r, unless there is a sig,"), S: integer(s, m.Value("s"), "s")}
	}
	if !c.InRange(signature.R, signature.S) {
		s.Failf("expects r and s to be from 1 to the order of the curve")
	}
	only, oddFirst, keys := option[int64](s, m, "i", -1), !option(s, m, "even", true), warpscript.NewList()
	for i := range 2 * (c.Cofactor + 1) {
		if only >= 0 && only != i/2 {
			continue
		}
		q, r, ok := c.Recover(hash, signature, i/2, oddFirst == (i%2 == 0))
		if s.Tick(); !ok {
			continue
		}
		var key any = &publicKey{c, q, c.Encode(q)}
		if option(s, m, "coords", false) {
			key = warpscript.NewMap("R.x", "0x"+r.X.Text(16), "R.y", "0x"+r.Y.Text(16), "pubkey", key)
		}
		keys.Items = append(keys.Items, key)
	}
	s.Push(keys)
}
