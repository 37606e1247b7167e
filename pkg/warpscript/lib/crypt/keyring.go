package crypt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
)

// The tags of the packets that are keys.
const (
	tagSecretKey    = 5
	tagPublicKey    = 6
	tagSecretSubkey = 7
	tagPublicSubkey = 14
)

const (
	// mostKeyBytes lets a secret key of mostBits through.
	mostKeyBytes = 4096
	// sampleRing is a script that stores a throwaway ring, whose first key signs and whose second decrypts.
	sampleRing                    = "'xVgEX14QABYJKwYBBAHaRw8BAQdAi3B5OzMbekpc41qKvVXHMLy0WbcXZjW0hfT9CwsEz4oAAQDBfE/8hw5kM9qEruVnfXaJbNk3kmx4A/Y0XhyWqko08A/Qx10EX14QABIKKwYBBAGXVQEFAQEHQPb0thvu1d8ZfqzD1UOCijSK+SwE2nM7Rnb3MuXyF4NiAwEKCQAA/0zql6OOtCnlCqtUWX9zEw4Z5hD1UvcPRAXDPTZtIJuIDr8=' B64-> PGPRING 0 GET 'ring' STORE "
	sampleSigner, sampleRecipient = "D2E065B1EF9A5B4D", "1C8E42DD1968CAAC"
)

func isKeyTag(tag uint8) bool {
	return tag == tagSecretKey || tag == tagPublicKey || tag == tagSecretSubkey || tag == tagPublicSubkey
}

// keyRing is a primary key and its subkeys. As in Warp 10, the signatures that bind them are not checked.
type keyRing struct {
	keys    []*pgpKey
	encoded []byte
}

type pgpKey struct {
	*packet.PublicKey
	// secret is the packet of its private part, if the ring has it.
	secret *packet.OpaquePacket
	// encoded is its public packet, and those that follow it.
	encoded       []byte
	users, images []any
	lifetime      time.Duration
	renewed       time.Time
}

// TypeName is KEY for a secret ring, as in Warp 10.
func (r *keyRing) TypeName() string {
	if r.keys[0].secret != nil {
		return "KEY"
	}
	return "KEYRING"
}

func (*pgpKey) TypeName() string { return "KEY" }

func (r *keyRing) Memory() (int, []any) { return len(r.encoded), warpscript.ListOf(r.keys).Items }
func (k *pgpKey) Memory() (int, []any)  { return 500 + 3*len(k.encoded), nil }

func (r *keyRing) AppendScript(dst []byte, s *stack) []byte {
	return append(s.AppendScript(dst, r.encoded), "PGPRING 0 GET "...)
}

func (k *pgpKey) AppendScript(dst []byte, s *stack) []byte {
	return append(s.AppendScript(dst, k.encoded), "PGPPUBLIC '"+k.id()+"' GET 'key' GET "...)
}

func (k *pgpKey) id() string { return fmt.Sprintf("%016X", k.KeyId) }

func keyRingFunctions() []function {
	const ids = `[["` + sampleSigner + `","` + sampleRecipient + `"]]`
	return []function{
		{
			Name: "PGPRING", Signature: "STRING|BYTES → LIST | KEYRING → BYTES", Help: "Reads OpenPGP key rings, armored or not, or writes one.",
			Example: sampleRing + "$ring PGPRING PGPRING SIZE", Gives: "[1]", Run: func(s *stack) {
				if warpscript.Is[*keyRing](s) {
					s.Push(s.Pop().(*keyRing).encoded)
					return
				}
				s.Push(warpscript.ListOf(readRings(s)))
			},
		},
		{
			Name: "PGPINFO", Signature: "KEYRING|KEY → MAP", Help: "Describes a key, or each key of a ring by its id.",
			Example: sampleRing + "$ring PGPINFO '" + sampleSigner + "' GET 'algorithm' GET", Gives: `["EDDSA"]`, Run: func(s *stack) {
				if warpscript.Is[*pgpKey](s) {
					info := s.Pop().(*pgpKey).info(false)
					info.Remove("attributes")
					s.Push(info)
					return
				}
				byID := warpscript.NewMap()
				for _, k := range warpscript.Arg[*keyRing](s, "a key ring or one of its keys").keys {
					s.Alloc(1, 2000)
					byID.Put(k.id(), k.info(k.secret != nil))
				}
				s.Push(byID)
			},
		},
		{
			Name: "PGPPUBLIC", Signature: "KEYRING → LIST | KEYRING id:LONG → KEY | KEY → STRING | STRING|BYTES → MAP",
			Help:    "Lists the ids of a ring's keys, picks one, writes one in armor, or reads public keys and describes each by its id, with itself under key.",
			Example: sampleRing + "$ring PGPPUBLIC", Gives: ids, Run: pgpPublic,
		},
		{
			Name: "PGPPRIVATE", Signature: "KEYRING → LIST", Help: "Lists the ids of a ring's secret keys.", Example: sampleRing + "$ring PGPPRIVATE", Gives: ids,
			Run: func(s *stack) {
				keys := slices.DeleteFunc(slices.Clone(warpscript.Arg[*keyRing](s, "a secret key ring").keys), func(k *pgpKey) bool { return k.secret == nil })
				if len(keys) == 0 {
					s.Failf("expects a secret key ring, and got a public one")
				}
				s.Push(idsOf(keys))
			},
		},
	}
}

func idsOf(keys []*pgpKey) *warpscript.List {
	ids := warpscript.NewList()
	for _, k := range keys {
		ids.Items = append(ids.Items, k.id())
	}
	return ids
}

func pgpPublic(s *stack) {
	switch v := s.Peek(0).(type) {
	case *keyRing:
		s.Drop(1)
		s.Push(idsOf(v.keys))
	case int64:
		s.Drop(1)
		s.Push(findKey(s, s.Pop(), v))
	case *pgpKey:
		s.Drop(1)
		s.Push(string(armored(s, "PGP PUBLIC KEY BLOCK", v.encoded)))
	default:
		byID := warpscript.NewMap()
		for _, ring := range readRings(s) {
			for _, k := range ring.keys {
				k.secret = nil
				info := k.info(false)
				info.Put("key", k)
				byID.Put(k.id(), info)
			}
		}
		s.Push(byID)
	}
}

func (k *pgpKey) info(secret bool) *warpscript.Map {
	names := map[packet.PublicKeyAlgorithm]string{1: "RSA_GENERAL", 2: "RSA_ENCRYPT", 3: "RSA_SIGN", 16: "ELGAMAL_ENCRYPT", 17: "DSA", 18: "ECDH", 19: "ECDSA", 22: "EDDSA"}
	bits, _ := k.BitLength()
	if curve, err := k.Curve(); err == nil { // whose BitLength is that of a whole point
		bits = cmp.Or(map[packet.Curve]uint16{packet.CurveNistP384: 384, packet.CurveBrainpoolP384: 384, packet.Curve448: 448, packet.CurveBrainpoolP512: 512, packet.CurveNistP521: 521}[curve], 256)
	}
	expiry := int64(0)
	if k.lifetime > 0 {
		expiry = k.CreationTime.Add(k.lifetime).UnixMicro()
	}
	return warpscript.NewMap(
		"keyid", k.id(), "fingerprint", hex.EncodeToString(k.Fingerprint), "uid", warpscript.ListOf(k.users), "bits", int64(bits),
		"algorithm", cmp.Or(names[k.PubKeyAlgo], fmt.Sprint("UNKNOWN_", int(k.PubKeyAlgo))), "master", !k.IsSubkey, "signing", secret && k.PubKeyAlgo.CanSign(),
		"encryption", k.PubKeyAlgo.CanEncrypt(), "expiry", expiry, "pubkey", k, "attributes", warpscript.ListOf(k.images),
	)
}

// findKey returns a ring's key by its id: a long, or hexadecimal that ends in one, as a fingerprint does.
func findKey(s *stack, ring, id any) *pgpKey {
	long, ok := id.(int64)
	if !ok {
		digits, err := hex.DecodeString(warpscript.As[string](s, id, "a key's id (LONG or STRING)"))
		if err != nil {
			s.Expect("a key's id in hexadecimal", id)
		}
		long = int64(binary.BigEndian.Uint64(append(make([]byte, 8), digits...)[len(digits):]))
	}
	for _, k := range warpscript.As[*keyRing](s, ring, "a key ring").keys {
		if k.KeyId == uint64(long) {
			return k
		}
	}
	s.Failf("finds no key %016X in the ring", uint64(long))
	return nil
}

func armored(s *stack, kind string, data []byte) []byte {
	s.Alloc(len(data), 2)
	var out bytes.Buffer
	w, err := armor.Encode(&out, kind, nil)
	s.Must(err)
	codecs.Feed(s, w, data)
	s.Must(w.Close())
	return append(out.Bytes(), '\n')
}

// popPackets pops OpenPGP data, which may be in armor.
func popPackets(s *stack) io.Reader {
	data := codecs.Data(s)
	if len(data) == 0 || data[0]&0x80 != 0 {
		return bytes.NewReader(data)
	}
	block, err := armor.Decode(bytes.NewReader(data))
	if err != nil {
		s.Failf("expects OpenPGP packets, bare or in armor")
	}
	return block.Body
}

func readRings(s *stack) (rings []*keyRing) {
	for packets := packet.NewOpaqueReader(popPackets(s)); ; {
		raw, err := packets.Next()
		if errors.Is(err, io.EOF) {
			return rings
		}
		s.Must(err)
		s.Alloc(1, 100+4*len(raw.Contents))
		isKey := isKeyTag(raw.Tag)
		if raw.Tag == tagSecretKey || raw.Tag == tagPublicKey || (isKey && len(rings) == 0) {
			rings = append(rings, new(keyRing))
		} else if len(rings) == 0 {
			continue
		}
		ring := rings[len(rings)-1]
		if ring.encoded = appendPacket(s, ring.encoded, raw); isKey {
			ring.keys = append(ring.keys, readKey(s, raw))
		} else {
			ring.keys[len(ring.keys)-1].note(s, raw, ring.keys[0].KeyId)
		}
	}
}

func appendPacket(s *stack, dst []byte, p interface{ Serialize(w io.Writer) error }) []byte {
	out := bytes.NewBuffer(dst)
	s.Must(p.Serialize(out))
	return out.Bytes()
}

func readKey(s *stack, raw *packet.OpaquePacket) *pgpKey {
	if s.Alloc(1, 2000); len(raw.Contents) > mostKeyBytes {
		s.Failf("is given a key of %d bytes, and the limit is %d", len(raw.Contents), mostKeyBytes)
	}
	parsed, err := raw.Parse()
	s.Must(err)
	k := new(pgpKey)
	if private, ok := parsed.(*packet.PrivateKey); ok {
		k.PublicKey, k.secret = new(private.PublicKey), raw
	} else {
		k.PublicKey = parsed.(*packet.PublicKey)
	}
	k.encoded = appendPacket(s, nil, k.PublicKey)
	return k
}

// note takes in a packet that follows the key. One that cannot be read is only kept.
func (k *pgpKey) note(s *stack, raw *packet.OpaquePacket, primary uint64) {
	k.encoded = appendPacket(s, k.encoded, raw)
	switch p, _ := raw.Parse(); p := p.(type) {
	case *packet.UserId:
		k.users = append(k.users, raw.Contents)
	case *packet.UserAttribute:
		k.images = append(k.images, warpscript.ListOf(p.ImageData()).Items...)
	case *packet.Signature:
		if p.IssuerKeyId != nil && *p.IssuerKeyId == primary && p.KeyLifetimeSecs != nil && !p.CreationTime.Before(k.renewed) {
			k.lifetime, k.renewed = time.Duration(*p.KeyLifetimeSecs)*time.Second, p.CreationTime
		}
	}
}

// unlock returns the private key.
func (k *pgpKey) unlock(s *stack, passphrase string) *packet.PrivateKey {
	const (
		lockedByAEAD  = 253
		longestPhrase = 1 << 16
	)
	if k.secret == nil {
		s.Failf("finds only the public part of key %s in the ring", k.id())
	} else if len(passphrase) > longestPhrase {
		s.Failf("is given a passphrase longer than the limit of %d bytes", longestPhrase)
	}
	public, err := packet.NewOpaqueReader(bytes.NewReader(k.encoded)).Next()
	s.Must(err)
	// Such a key may ask for Argon2 with any amount of memory and time.
	if rest, ok := bytes.CutPrefix(k.secret.Contents, public.Contents); !ok || len(rest) == 0 || rest[0] == lockedByAEAD {
		s.Failf("cannot unlock key %s: only a passphrase without AEAD and Argon2 is supported", k.id())
	}
	parsed, err := k.secret.Parse()
	s.Must(err)
	private := parsed.(*packet.PrivateKey)
	if private.Decrypt([]byte(passphrase)) != nil {
		s.Failf("cannot unlock key %s with that passphrase", k.id())
	}
	return private
}
