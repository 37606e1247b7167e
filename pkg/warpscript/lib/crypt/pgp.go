package crypt

import (
	"bytes"
	"crypto"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
)

// mostCompressions is how many times over a message may be compressed.
const mostCompressions = 2

func pgpFunctions() []function {
	const (
		secrecy = sampleRing + "'ok' { 'keyring' $ring 'recipient' '" + sampleRecipient + "' } PGPENCRYPT $ring '" + sampleRecipient + "' '' PGPDECRYPT"
		signing = sampleRing + "'ok' DUP { 'keyring' $ring 'keyid' '" + sampleSigner + "' 'passphrase' '' 'armor' false } PGPSIGN $ring '" + sampleSigner + "' true PGPVERIFY"
	)
	return []function{
		{
			Name: "PGPENCRYPT", Signature: "STRING|BYTES MAP → STRING|BYTES", Example: secrecy, Gives: `["ok"]`, Run: pgpEncrypt,
			Help: "Encrypts an OpenPGP message. The keys are recipient (a key, or an id in keyring), algorithm (AES_128, AES_192, or by default AES_256), " +
				"armor (true), throw_keyid (true) and date.",
		},
		{
			Name: "PGPDECRYPT", Signature: "message:STRING|BYTES KEYRING id:LONG|STRING passphrase:STRING → BYTES", Example: secrecy, Gives: `["ok"]`, Run: pgpDecrypt,
			Help: "Decrypts an OpenPGP message. It fails if the message has changed, or has no integrity check.",
		},
		{
			Name: "PGPSIGN", Signature: "STRING|BYTES MAP → BYTES", Example: signing, Gives: "[true]", Run: pgpSign,
			Help: "Makes an OpenPGP signature. The keys are keyring, keyid, passphrase, digest (SHA512), detached (true), armor (true) and date.",
		},
		{
			Name:      "PGPVERIFY",
			Signature: "data:STRING|BYTES signature:STRING|BYTES key true → BOOLEAN | message:STRING|BYTES key [false] → data:BYTES BOOLEAN",
			Example:   signing, Gives: "[true]", Run: pgpVerify,
			Help: "Checks a detached OpenPGP signature, or a signed message. The key is a KEY, or a KEYRING and an id.",
		},
	}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// writeLiteral writes the packet that holds a message's data, and closes w.
func writeLiteral(s *stack, w io.WriteCloser, m *warpscript.Map, data []byte) {
	s.Alloc(len(data), 1)
	literal, err := packet.SerializeLiteral(w, true, "_CONSOLE", uint32(option(s, m, "date", time.Now().UnixMicro())/1e6))
	s.Must(err)
	codecs.Feed(s, literal, data)
	s.Must(literal.Close())
}

func pgpEncrypt(s *stack) {
	m, data := s.Map("a map of parameters"), codecs.Data(s)
	k, ok := m.Value("recipient").(*pgpKey)
	if !ok {
		k = findKey(s, m.Value("keyring"), m.Value("recipient"))
	}
	ciphers := map[string]packet.CipherFunction{"AES_128": packet.CipherAES128, "AES_192": packet.CipherAES192, "AES_256": packet.CipherAES256}
	cipher, ok := ciphers[option(s, m, "algorithm", "AES_256")]
	if !ok {
		s.Expect("the algorithm AES_128, AES_192 or AES_256", m.Value("algorithm"))
	}
	var out bytes.Buffer
	session := random(cipher.KeySize())
	s.Must(packet.SerializeEncryptedKeyAEADwithHiddenOption(&out, k.PublicKey, cipher, false, session, option(s, m, "throw_keyid", true), nil))
	w, err := packet.SerializeSymmetricallyEncrypted(&out, cipher, false, packet.CipherSuite{}, session, nil)
	s.Must(err)
	if writeLiteral(s, w, m, data); option(s, m, "armor", true) {
		s.Push(string(armored(s, "PGP MESSAGE", out.Bytes())))
	} else {
		s.Push(out.Bytes())
	}
}

// message is the packets of one that are still to be read.
type message struct {
	*stack
	rest         io.Reader
	compressions int
}

// next returns the next packet that is of use in a message, and goes into one that is compressed.
func (m *message) next(what string) packet.Packet {
	for {
		m.Tick()
		raw, err := packet.NewOpaqueReader(m.rest).Next()
		if err != nil {
			m.Failf("expects an OpenPGP message with %s", what)
		} else if isKeyTag(raw.Tag) { // which may take long to parse
			continue
		}
		p, err := raw.Parse()
		m.Must(err)
		compressed, ok := p.(*packet.Compressed)
		if !ok {
			return p
		} else if m.compressions++; m.compressions > mostCompressions {
			m.Failf("is given a message that is compressed more than %d times over", mostCompressions)
		}
		m.rest = bytes.NewReader(m.all(compressed.Body))
	}
}

func (m *message) all(r io.Reader) []byte {
	data, err := wrapper.ReadAll(r, codecs.Budget(m.stack))
	m.Must(err)
	m.Alloc(len(data), 1)
	return data
}

// seek passes over packets until one of that type.
func seek[P packet.Packet](m *message, what string) P {
	for {
		if p, ok := m.next(what).(P); ok {
			return p
		}
	}
}

func pgpDecrypt(s *stack) {
	passphrase, id := s.Text("a passphrase"), s.Pop()
	private := findKey(s, s.Pop(), id).unlock(s, passphrase)
	m := &message{stack: s, rest: popPackets(s)}
	session := seek[*packet.EncryptedKey](m, "a session key")
	for session.Decrypt(private, nil) != nil {
		session = seek[*packet.EncryptedKey](m, "a session key for that key")
	}
	for {
		p := m.next("encrypted data")
		if old, ok := p.(*packet.SymmetricallyEncrypted); ok && !old.IntegrityProtected {
			s.Failf("is given a message without an integrity check")
		} else if sealed, ok := p.(packet.EncryptedDataPacket); ok {
			plain, err := sealed.Decrypt(session.CipherFunc, session.Key)
			s.Must(err)
			m.rest = bytes.NewReader(m.all(plain))
			s.Must(plain.Close()) // which is the check
			s.Push(m.all(seek[*packet.LiteralData](m, "data").Body))
			return
		}
	}
}

func pgpSign(s *stack) {
	m, data := s.Map("a map of parameters"), codecs.Data(s)
	passphrase := warpscript.As[string](s, m.Value("passphrase"), "a STRING under 'passphrase'")
	k := findKey(s, m.Value("keyring"), m.Value("keyid")).unlock(s, passphrase)
	hashes := map[string]crypto.Hash{
		"SHA224": crypto.SHA224, "SHA256": crypto.SHA256, "SHA384": crypto.SHA384, "SHA512": crypto.SHA512, "SHA3256": crypto.SHA3_256, "SHA3512": crypto.SHA3_512,
	}
	hash, ok := hashes[strings.ReplaceAll(strings.ToUpper(option(s, m, "digest", "SHA512")), "-", "")]
	if !ok {
		s.Expect("the digest SHA224, SHA256, SHA384, SHA512, SHA3-256 or SHA3-512", m.Value("digest"))
	} else if !k.PubKeyAlgo.CanSign() || k.Dummy() {
		s.Failf("is given a key that cannot sign")
	}
	config := &packet.Config{NonDeterministicSignaturesViaNotation: new(false)}
	signature := &packet.Signature{Version: k.Version, SigType: packet.SigTypeBinary, PubKeyAlgo: k.PubKeyAlgo, Hash: hash, CreationTime: time.Now(), IssuerKeyId: &k.KeyId}
	h, err := signature.PrepareSign(config)
	s.Must(err)
	codecs.Feed(s, h, data)
	s.Must(signature.Sign(h, k, config))

	kind, out := "PGP SIGNATURE", new(bytes.Buffer)
	if !option(s, m, "detached", true) {
		opening := packet.OnePassSignature{Version: 3, SigType: signature.SigType, Hash: hash, PubKeyAlgo: k.PubKeyAlgo, KeyId: k.KeyId, IsLast: true}
		if kind = "PGP MESSAGE"; k.Version == 6 {
			opening.Version, opening.KeyFingerprint, opening.Salt = 6, k.Fingerprint, signature.Salt()
		}
		s.Must(opening.Serialize(out))
		writeLiteral(s, unclosed{out}, m, data)
	}
	if s.Must(signature.Serialize(out)); option(s, m, "armor", true) {
		s.Push(armored(s, kind, out.Bytes()))
	} else {
		s.Push(out.Bytes())
	}
}

func pgpVerify(s *stack) {
	detached, id := warpscript.Optional(s, false), s.Pop()
	k, ok := id.(*pgpKey)
	if !ok {
		k = findKey(s, s.Pop(), id)
	}
	m := &message{stack: s, rest: popPackets(s)}
	var data []byte
	if detached {
		data = codecs.Data(s)
	} else {
		data = m.all(seek[*packet.LiteralData](m, "data").Body)
		s.Push(data)
	}
	signature := seek[*packet.Signature](m, "a signature")
	h, err := signature.PrepareVerify()
	s.Must(err)
	if signature.SigType == packet.SigTypeText {
		s.Alloc(len(data), 3)
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	codecs.Feed(s, h, data)
	s.Push(signature.SigType <= packet.SigTypeText && k.VerifySignature(h, signature) == nil)
}
