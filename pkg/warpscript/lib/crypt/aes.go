package crypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
)

const (
	// nonceBytes random bytes go before what AESWRAP and RSAENCRYPT encrypt.
	nonceBytes = 8
	// keyWrapCheck is the initial value of RFC 3394.
	keyWrapCheck = 0xa6a6a6a6a6a6a6a6
)

func aesFunctions() []function {
	const example = "'00112233445566778899aabbccddeeff' HEX-> 'key' STORE 'ok' $key AESWRAP $key AESUNWRAP"
	lora := func(name string) function {
		return function{
			Name: name, Signature: "→", Help: "Has been removed, with Warp 10's other functions for LoRaWAN.", Example: name, Fails: "has been removed",
			Run: func(s *stack) {
				s.Failf("has been removed: have the LoRaWAN network server decrypt and check frames, or use a program through CALL")
			},
		}
	}
	return []function{
		{
			Name: "AESWRAP", Signature: "STRING|BYTES key:BYTES → BYTES", Example: example, Gives: `["ok"]`, Run: aesWrap,
			Help: "Encrypts with the AES key wrap of RFC 3394, after 8 random bytes. The key has 16, 24 or 32 bytes.",
		},
		{
			Name: "AESUNWRAP", Signature: "BYTES key:BYTES → BYTES", Example: example, Gives: `["ok"]`, Run: aesUnwrap,
			Help: "Decrypts what AESWRAP made. It fails if the key is another or the bytes have changed.",
		},
		lora("LORAENC"), lora("LORAMIC"),
	}
}

func aesKey(s *stack) cipher.Block {
	key := s.Bytes("a key")
	block, err := aes.NewCipher(key)
	if err != nil {
		s.Failf("expects a key of 16, 24 or 32 bytes, and got one of %d", len(key))
	}
	return block
}

// wrapStep puts the check value and the 8 bytes that step t is for, from 1, through the cipher. It returns the new check value.
func wrapStep(crypt func(dst, src []byte), block []byte, check uint64, data []byte, t int) uint64 {
	part := data[(t-1)*8%len(data):][:8]
	binary.BigEndian.PutUint64(block, check)
	copy(block[8:], part)
	crypt(block, block)
	copy(part, block[8:])
	return binary.BigEndian.Uint64(block)
}

func aesWrap(s *stack) {
	key, plain := aesKey(s), codecs.Data(s)
	s.Alloc(len(plain)+32, 1)
	padding := 8 - len(plain)%8
	out := slices.Concat(make([]byte, 8), random(nonceBytes), plain, bytes.Repeat([]byte{byte(padding)}, padding))
	data, check, block := out[8:], uint64(keyWrapCheck), make([]byte, aes.BlockSize)
	for t := 1; t <= 6*len(data)/8; t++ {
		s.Tick()
		check = wrapStep(key.Encrypt, block, check, data, t) ^ uint64(t)
	}
	binary.BigEndian.PutUint64(out, check)
	s.Push(out)
}

func aesUnwrap(s *stack) {
	key, wrapped := aesKey(s), s.Bytes("wrapped bytes")
	if len(wrapped) < 24 || len(wrapped)%8 != 0 {
		s.Failf("expects what AESWRAP made, which cannot be %d bytes", len(wrapped))
	}
	s.Alloc(len(wrapped), 1)
	data, check, block := slices.Clone(wrapped[8:]), binary.BigEndian.Uint64(wrapped), make([]byte, aes.BlockSize)
	for t := 6 * len(data) / 8; t >= 1; t-- {
		s.Tick()
		check = wrapStep(key.Decrypt, block, check^uint64(t), data, t)
	}
	padding := int(data[len(data)-1])
	if check != keyWrapCheck || padding < 1 || padding > 8 {
		s.Failf("cannot decrypt: the key is wrong, or the bytes have changed")
	}
	s.Push(data[nonceBytes : len(data)-padding])
}
