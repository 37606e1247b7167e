package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"

	"github.com/weftdb/weft/pkg/fault"
)

// Purpose says what a sealed message is. One sealed for a purpose opens for no other.
type Purpose string

// The purposes.
const (
	ForRecord Purpose = "record"
	ForSeries Purpose = "series"
	ForValues Purpose = "values"
	ForBackup Purpose = "backup"
	ForCall   Purpose = "call"
	ForSpool  Purpose = "spool"
	ForToken  Purpose = "token"
)

// Random GCM nonces are safe for 2³² messages under one key, which a busy cluster logs in a day.
// So each message has a key of its own, derived from the ring's and a random salt.
const (
	sealFormat = 1
	saltSize   = 16
	headerSize = 2 + saltSize
)

// Seal appends plain to dst, encrypted and authenticated with AES-256-GCM. The same context,
// which is not included, is needed to open it.
func (r *Ring) Seal(dst []byte, purpose Purpose, plain, context []byte) []byte {
	list := r.keysFor(purpose)
	header := [headerSize]byte{sealFormat, byte(list.Active)}
	_, _ = rand.Read(header[2:]) // never fails
	aead := messageCipher(list.Keys[list.Active], purpose, header[:])
	return aead.Seal(append(dst, header[:]...), make([]byte, aead.NonceSize()), plain, context)
}

// Open appends the content of a sealed message to dst.
func (r *Ring) Open(dst []byte, purpose Purpose, sealed, context []byte) ([]byte, error) {
	list := r.keysFor(purpose)
	switch {
	case len(sealed) < headerSize:
		return nil, fault.Corrupt.Errorf("the sealed %s is cut short", purpose)
	case sealed[0] != sealFormat:
		return nil, fault.Corrupt.Errorf("the sealed %s has format %d, which this release cannot read", purpose, sealed[0])
	case int(sealed[1]) >= len(list.Keys) || len(list.Keys[sealed[1]]) == 0:
		return nil, fault.Corrupt.Errorf("the %s is sealed with key %d, which the key ring lacks", purpose, sealed[1])
	}
	aead := messageCipher(list.Keys[sealed[1]], purpose, sealed[:headerSize])
	plain, err := aead.Open(dst, make([]byte, aead.NonceSize()), sealed[headerSize:], context)
	if err != nil {
		return nil, fault.Corrupt.Errorf("the %s is damaged, or was sealed with another key ring", purpose)
	}
	return plain, nil
}

func (r *Ring) keysFor(purpose Purpose) *keyList {
	if purpose == ForToken {
		return &r.file.Load().Token
	}
	return &r.file.Load().Encryption
}

func messageCipher(key []byte, purpose Purpose, header []byte) cipher.AEAD {
	block, err := aes.NewCipher(derive(key, string(purpose), header))
	if err != nil {
		panic(err) // the key has 32 bytes
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // the block is AES
	}
	return aead
}
