package control

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"slices"
	"sync"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// secureKey is a digest of what SECUREKEY has set, or empty.
type secureKey struct{ digest []byte }

// sealer seals a script, after the digest of its author's key, under the server's secret.
type sealer struct {
	// fallback stands in for Env.Secret.
	fallback func() string
}

func secrets() []ws.Function {
	seals := sealer{sync.OnceValue(rand.Text)}
	const hidden = `["<% /* Secure Macro */ %>"]`
	return []ws.Function{
		{Name: "SECUREKEY", Signature: "key:STRING →", Help: "Sets the key that SECURE puts with a script, and that UNSECURE asks for.",
			Example: "'k' SECUREKEY '4' SECURE UNSECURE", Gives: `["4"]`, Run: func(s *ws.Stack) {
				digest := sha256.Sum256([]byte(s.Text("a key")))
				ws.State[secureKey](s).digest = digest[:]
			}},
		{Name: "SECURE", Signature: "script:STRING → STRING",
			Help:    "Seals a script, so that anyone can run it on this server and only who knows the key can read it. <S … S> does the same.",
			Example: "'k' SECUREKEY '4' SECURE EVALSECURE", Gives: "[4]", Run: func(s *ws.Stack) { s.Push(seals.seal(s, keyOf(s), s.Text("a script"))) }},
		{Name: "UNSECURE", Scratch: 2, Signature: "sealed:STRING → STRING", Help: "Gives the text of a sealed script, if SECUREKEY has set the key that it was sealed with.",
			Example: "'k' SECUREKEY '4' SECURE UNSECURE", Gives: `["4"]`, Run: func(s *ws.Stack) {
				key, script := seals.open(s)
				if subtle.ConstantTimeCompare(key, keyOf(s)) != 1 {
					s.Failf("is given a script that was sealed with another key")
				}
				s.Push(script)
			}},
		{Name: "EVALSECURE", Scratch: 2, Signature: "sealed:STRING → …",
			Help:    "Runs a sealed script, whose macros are secure and which cannot use what DEF defines. If it fails, the stack is emptied.",
			Example: "'k' SECUREKEY <S 4 DUP S> EVALSECURE", Gives: "[4,4]", Run: func(s *ws.Stack) {
				_, script := seals.open(s)
				evalSecure(s, script)
			}},
		{Name: "XEVAL", Signature: "script:STRING → …", Help: "Is EVAL for a script whose macros are not secure, even when a secure macro calls it.",
			Example: "<% '<%25 4 %25>' XEVAL %> MSEC EVAL", Gives: `["<% 4 %>"]`, Run: func(s *ws.Stack) { evalAs(s, s.Text("a script"), false) }},
		{Name: "MSEC", Signature: "MACRO → MACRO", Help: "Gives a secure copy of a macro, whose text cannot be seen.",
			Example: "<% 4 %> MSEC", Gives: hidden, Run: func(s *ws.Stack) {
				m := s.Macro("a macro")
				s.Push(&ws.Macro{Statements: m.Statements, Name: m.Name, Secure: true})
			}},
		{Name: "MRSEC", Signature: "MACRO → MACRO", Help: "Is MSEC for the macros in it too.",
			Example: "<% <% 4 %> %> MRSEC EVAL", Gives: hidden, Run: func(s *ws.Stack) { s.Push(secureAll(s, s.Macro("a macro"), 0)) }},
	}
}

func keyOf(s *ws.Stack) []byte {
	key := ws.State[secureKey](s).digest
	if key == nil {
		s.Failf("needs a key, which SECUREKEY sets")
	}
	return key
}

func (z sealer) cipher(s *ws.Stack) cipher.AEAD {
	secret := s.Env.Secret
	if len(secret) == 0 {
		secret = []byte(z.fallback())
	}
	key := sha256.Sum256(slices.Concat([]byte("warpscript secure script\x00"), secret))
	block, err := aes.NewCipher(key[:])
	s.Must(err)
	aead, err := cipher.NewGCMWithRandomNonce(block)
	s.Must(err)
	return aead
}

func (z sealer) seal(s *ws.Stack, key []byte, script string) string {
	s.Alloc(len(script), 4)
	return base64.RawURLEncoding.EncodeToString(z.cipher(s).Seal(nil, nil, append(slices.Clip(key), script...), nil))
}

func (z sealer) open(s *ws.Stack) (key []byte, script string) {
	data, err := base64.RawURLEncoding.DecodeString(s.Text("a sealed script"))
	if err == nil {
		data, err = z.cipher(s).Open(nil, nil, data, nil)
	}
	if err != nil {
		s.Failf("expects a script that SECURE has sealed on this server")
	}
	return data[:sha256.Size], string(data[sha256.Size:])
}

// evalAs runs a script in a macro, from which those in the script take whether they are secure.
func evalAs(s *ws.Stack, script string, secure bool) {
	m := macroOf(script, s.Env.Library.Lookup("EVAL"))
	m.Secure = secure
	s.Call(m)
}

// evalSecure keeps the caller from seeing the script's values by way of EXPORT or of a failure.
func evalSecure(s *ws.Stack, script string) {
	exports, debug, ruledOut, failed := s.Exports, s.Debug, s.NoRedefinitions, true
	s.Exports, s.Debug, s.NoRedefinitions = nil, 0, true
	defer func() {
		if s.NoRedefinitions = ruledOut; failed && !s.Jumping() {
			s.Drop(s.Depth())
		} else {
			s.Exports, s.Debug = exports, debug
		}
	}()
	evalAs(s, script, true)
	failed = false
}

func secureAll(s *ws.Stack, m *ws.Macro, depth int) *ws.Macro {
	s.Nest(depth)
	s.Alloc(1+len(m.Statements), statementBytes)
	out := &ws.Macro{Statements: slices.Clone(m.Statements), Name: m.Name, Secure: true}
	for i, st := range out.Statements {
		if inner, ok := st.Value.Any().(*ws.Macro); ok {
			out.Statements[i].Value = ws.SlotOf(secureAll(s, inner, depth+1))
		}
	}
	return out
}
