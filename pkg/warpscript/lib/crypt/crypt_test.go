package crypt_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt"
)

const (
	rsaKeys = "3 512 RSAGEN RSAPUBLIC 'public' STORE RSAPRIVATE 'private' STORE "
	aesKey  = "'000102030405060708090a0b0c0d0e0f' HEX-> "
	// damage adds one to the last byte.
	damage = "DUP -1 GET 1 + 1 ->LONGBYTES ->HEX SWAP ->HEX 0 2 PICK SIZE 2 - SUBSTRING SWAP + HEX-> "

	encrypted = crypt.SampleRing + "'ok' { 'keyring' $ring 'recipient' '" + crypt.SampleRecipient + "' 'armor' false } PGPENCRYPT "
	decrypt   = "$ring '" + crypt.SampleRecipient + "' '' PGPDECRYPT"
	signed    = crypt.SampleRing + "'ok' { 'keyring' $ring 'keyid' '" + crypt.SampleSigner + "' 'passphrase' '' 'detached' false 'armor' false } PGPSIGN "
	verify    = "$ring '" + crypt.SampleSigner + "' PGPVERIFY"
)

func TestValues(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for script, want := range map[string]string{
		rsaKeys + "'6f6b' HEX-> $private RSAENCRYPT $public SNAPSHOT EVAL RSADECRYPT":                                `["ok"]`,
		rsaKeys + "'' HEX-> DUP 'MD5withRSA' $private RSASIGN " + damage + "'MD5withRSA' $public RSAVERIFY":          "[false]",
		crypt.ECKeys + "'' HEX-> DUP 'SHA1withECDSA' $private ECSIGN " + damage + "'SHA1withECDSA' $public ECVERIFY": "[false]",
		crypt.ECKeys + "$private $public SNAPSHOT EVAL ECPUBLIC SWAP ECPUBLIC ECPUBLIC ==":                           "[true]",
		crypt.ECKeys + "<% <% 1 %> %> $private MSIGN SWAP DROP <% <% 2 %> %> SWAP + MCHECKSIG SWAP DROP":             "[false]",
		"'6f6b' HEX-> 255 200 false ->SSSS DUP [ 55 254 ] SUBLIST SSSS-> SWAP 0 GET SIZE":                            `[4,"ok"]`,
		"[ '0099' '0103' + HEX-> '0205' HEX-> ] SSSS-> ->HEX":                                                        `["01"]`, // 1 + 2x, after filler
		signed + verify:          `[true,"ok"]`,
		signed + damage + verify: `[false,"ok"]`,
		crypt.SampleRing + "$ring 0x" + crypt.SampleSigner + " PGPPUBLIC SNAPSHOT EVAL PGPPUBLIC PGPRING 0 GET DUP TYPEOF SWAP PGPPUBLIC": `[["` + crypt.SampleSigner + `"],"KEYRING"]`,
	} {
		r.Gives(script, want)
	}
}

func TestCurve25519IsX25519(t *testing.T) { // the keys of RFC 7748, whose bytes are the lowest first
	key := func(digits string) string {
		return "{ 'curve' 'curve25519' 'd' '" + digits + "' HEX-> REVERSE } ECPRIVATE "
	}
	wstest.NewRunner(t, lib.Standard()).Gives(
		key("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a")+key("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb")+"ECPUBLIC ECDH",
		`["4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"]`)
}

func TestRefusals(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for script, words := range map[string]string{
		"'ok' " + aesKey + "AESWRAP " + damage + aesKey + "AESUNWRAP": "cannot decrypt",
		rsaKeys + "'' HEX-> 'SHA512withRSA' $private RSASIGN":         "too short",
		rsaKeys + "'' HEX-> 'SHA1withRSA' $public RSASIGN":            "got the other kind",
		"4 512 RSAGEN":                          "odd exponent",
		"3 1000000 RSAGEN":                      "from 128 to 8192 bits",
		"'sm2p256v1' ECGEN":                     "the name of a curve",
		"{ 'curve' 'P-256' 'd' '0' } ECPRIVATE": "from 1 to the order",
		"'P-256' ECGEN DUP 'Q' GET HEX-> " + damage + "->HEX 'Q' PUT ECPUBLIC": "not a point of the curve",
		crypt.ECKeys + "'P-256' ECGEN DROP ECPRIVATE $public ECDH":             "different curves",
		"'00' HEX-> 3 2 ->SSSS 0 GET DUP 2 ->LIST SSSS->":                      "same share twice",
		encrypted + damage + decrypt:                                           "PGPDECRYPT failed",
		encrypted + "$ring '" + crypt.SampleSigner + "' '' PGPDECRYPT":         "a session key for that key",
		"{ 'password' '' 'memory' 2000000000 } ARGON2":                         "more memory than the limit",
		"{ 'password' '' 'parallelism' 2000000000 } ARGON2":                    "more memory than the limit",
	} {
		r.Fails(script, words)
	}
}

func TestEndlessWorkIsStopped(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Time = time.Millisecond
	r.Fails("{ 'password' '' 'memory' 8 'iterations' 2000000000 } ARGON2", "ran past the limit")
	r.Fails("<% true %> <% 65537 4096 RSAGEN CLEAR %> WHILE", "ran past the limit")
}

func FuzzReaders(f *testing.F) {
	readers := []string{"PGPRING <% PGPINFO %> FOREACH", decrypt, verify, "'' HEX-> SWAP 'SHA1withECDSA' $public ECVERIFY", aesKey + "AESUNWRAP", "'0102' HEX-> 2 ->LIST SSSS->"}
	env := wstest.NewRunner(f, lib.Standard()).Env
	env.Limits.Memory = 4 << 20
	keys := warpscript.NewStack(f.Context(), &env)
	require.NoError(f, keys.Run(crypt.SampleRing+crypt.ECKeys))
	for i, script := range []string{"$ring PGPRING", encrypted, signed, "'' HEX-> 'SHA1withECDSA' $private ECSIGN", "'' " + aesKey + "AESWRAP", "'00010203' HEX->"} {
		require.NoError(f, keys.Run(script))
		f.Add(uint8(i), keys.Pop().([]byte))
	}
	f.Fuzz(func(t *testing.T, reader uint8, data []byte) {
		s := warpscript.NewStack(t.Context(), &env)
		s.Variables = keys.Variables
		s.Push(data)
		require.NotContains(t, fmt.Sprint(s.Run(readers[int(reader)%len(readers)])), "hit an internal error")
	})
}
