package crypt

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/weftdb/weft/pkg/warpscript"
)

// signatureLength is the statements of a macro's signature: a curve, a public key, the signature proper and MSIG.
const signatureLength = 4

type statements = []warpscript.Statement

func macroFunctions() []function {
	const signed = ecKeys + "<% 2 3 + %> $private MSIGN + "
	onMacro := func(run func(s *stack, m *warpscript.Macro)) func(*stack) {
		return func(s *stack) { run(s, s.Macro("a macro")) }
	}
	return []function{
		{
			Name: "MSIGN", Signature: "MACRO private:KEY → MACRO signature:MACRO", Help: "Signs a macro's text with an EC key. + joins the signature to it.",
			Example: signed + "MVERIFY EVAL", Gives: "[5]", Run: func(s *stack) {
				k, m := warpscript.Arg[*privateKey](s, "a private EC key"), s.Macro("a macro")
				var signature statements
				for _, part := range []string{k.Name, hex.EncodeToString(k.public(s).encoded), hex.EncodeToString(k.sign(s, hashOf(s, m.Statements)))} {
					signature = append(signature, warpscript.Statement{Value: warpscript.SlotOf(part)})
				}
				s.Push(m, &warpscript.Macro{Statements: append(signature, warpscript.Statement{Function: s.Env.Library.Lookup("MSIG")})})
			},
		},
		{
			Name: "MSIG", Signature: "MACRO → MACRO signature:MACRO | curve:STRING key:STRING signature:STRING →",
			Help:    "Gives a macro's last signature, or an empty macro. It also ends each signature, where it drops the three strings.",
			Example: signed + "MSIG SIZE SWAP DROP", Gives: "[4]", Run: func(s *stack) {
				if !warpscript.Is[*warpscript.Macro](s) {
					_, _, _ = s.Text("a macro or a signature"), s.Text("a public key"), s.Text("a curve")
					return
				}
				_, signature := cutSignature(s.Peek(0).(*warpscript.Macro).Statements)
				s.Push(&warpscript.Macro{Statements: signature})
			},
		},
		{
			Name: "MDETACH", Signature: "MACRO → MACRO signature:MACRO", Help: "Takes a macro's last signature off it.",
			Example: signed + "MDETACH DROP SIZE", Gives: "[3]", Run: onMacro(func(s *stack, m *warpscript.Macro) {
				body, signature := cutSignature(m.Statements)
				s.Push(&warpscript.Macro{Statements: body, Name: m.Name, Secure: m.Secure}, &warpscript.Macro{Statements: signature})
			}),
		},
		{
			Name: "MSIGCOUNT", Signature: "MACRO → LONG", Help: "Counts the signatures at the end of a macro, without checking them.",
			Example: signed + "$private MSIGN + MSIGCOUNT", Gives: "[2]", Run: onMacro(func(s *stack, m *warpscript.Macro) {
				n := int64(0)
				for body, signature := cutSignature(m.Statements); signature != nil; body, signature = cutSignature(body) {
					n++
				}
				s.PushLong(n)
			}),
		},
		{
			Name: "MSIGINFO", Signature: "MACRO → MACRO MAP | MACRO → false", Help: "Gives the sig and the key of a macro's last signature, or only false if it has none.",
			Example: signed + "MSIGINFO SWAP DROP 'key' GET ECPUBLIC 'curve' GET", Gives: `["secp256k1"]`, Run: onMacro(func(s *stack, m *warpscript.Macro) {
				if _, signature := cutSignature(m.Statements); signature == nil {
					s.Push(false)
				} else {
					k, der := openSignature(s, signature)
					s.Push(m, warpscript.NewMap("sig", der, "key", k))
				}
			}),
		},
		{
			Name: "MCHECKSIG", Signature: "MACRO → MACRO BOOLEAN", Help: "Says whether a macro's last signature is right for the key that it names. MSIGINFO tells whose that is.",
			Example: signed + "MCHECKSIG SWAP DROP", Gives: "[true]", Run: onMacro(func(s *stack, m *warpscript.Macro) { s.Push(m, isSigned(s, m)) }),
		},
		{
			Name: "MVERIFY", Signature: "MACRO → MACRO", Help: "Fails unless MCHECKSIG would give true.",
			Example: signed + "MVERIFY EVAL", Gives: "[5]", Run: onMacro(func(s *stack, m *warpscript.Macro) {
				if !isSigned(s, m) {
					s.Failf("is given a macro whose signature is missing or wrong")
				}
				s.Push(m)
			}),
		},
	}
}

func cutSignature(all statements) (body, signature statements) {
	n := len(all) - signatureLength
	isNoString := func(st warpscript.Statement) bool { return warpscript.TypeOf(st.Value.Any()) != "STRING" }
	if n < 0 || all[n+3].Function == nil || all[n+3].Function.Name != "MSIG" || slices.ContainsFunc(all[n:n+3], isNoString) {
		return all, nil
	}
	return all[:n:n], slices.Clone(all[n:])
}

func openSignature(s *stack, signature statements) (k *publicKey, der []byte) {
	der, err := hex.DecodeString(signature[2].Value.Any().(string))
	s.Must(err)
	return readPublicKey(s, signature[0].Value.Any(), signature[1].Value.Any().(string)), der
}

func isSigned(s *stack, m *warpscript.Macro) bool {
	body, signature := cutSignature(m.Statements)
	if signature == nil {
		return false
	}
	k, der := openSignature(s, signature)
	return forSigning(s, k.Curve).Verify(k.q, hashOf(s, body), readSignature(s, der))
}

func hashOf(s *stack, body statements) []byte {
	sum := sha256.Sum256(bytes.TrimSpace(s.AppendScript(nil, revealed(s, body, 0))))
	return sum[:]
}

// revealed returns a macro in which none is secure, so that a signature covers their text too.
func revealed(s *stack, body statements, depth int) *warpscript.Macro {
	s.Nest(depth)
	s.Alloc(len(body)+1, 56)
	m := &warpscript.Macro{Statements: slices.Clone(body)}
	for i, st := range body {
		if inner, ok := st.Value.Any().(*warpscript.Macro); ok {
			m.Statements[i].Value = warpscript.SlotOf(revealed(s, inner.Statements, depth+1))
		}
	}
	return m
}
