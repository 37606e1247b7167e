package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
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
	ForScript Purpose = "script"
	ForSplit  Purpose = "split"
	ForToken  Purpose = "token"

	ForSnapshot  Purpose = "snapshot"
	ForTokenList Purpose = "token list"
	ForHold      Purpose = "hold"
	ForTrail     Purpose = "trail"
)

// A busy cluster logs in a day more messages than random GCM nonces are safe for under one key. So the key is derived
// from the ring's and a random salt, which is drawn again after messagesPerSalt.
const (
	sealFormat      = 1
	saltSize        = 12
	headerSize      = 2 + saltSize
	messagesPerSalt = 1 << 20
	// keptCiphers bounds those that are kept for opening.
	keptCiphers = 1024
)

// ErrRetired is why a message that was sealed with a dropped key does not open.
var ErrRetired = errors.New("that key is retired")

type cipherName struct {
	purpose Purpose
	header  [headerSize]byte
}

// ciphers keeps those in use, since making one costs more than a small message does. It goes with the keys that they came from.
type ciphers struct {
	mu      sync.Mutex
	sealing map[Purpose]*sealer
	opening map[cipherName]cipher.AEAD
}

type sealer struct {
	cipher.AEAD
	header [headerSize]byte
	left   int
}

// Seal appends plain to dst, encrypted and authenticated with AES-256-GCM. The same context,
// which is not included, is needed to open it.
func (r *Ring) Seal(dst []byte, purpose Purpose, plain, context []byte) []byte {
	file := r.file.Load()
	file.ciphers.mu.Lock()
	s := file.ciphers.sealing[purpose]
	if list := file.keysFor(purpose); s == nil || s.left == 0 {
		s = &sealer{header: [headerSize]byte{sealFormat, byte(list.Active)}, left: messagesPerSalt}
		_, _ = rand.Read(s.header[2:]) // never fails
		s.AEAD, file.ciphers.sealing[purpose] = newCipher(list.Keys[list.Active], cipherName{purpose, s.header}), s
	}
	s.left--
	file.ciphers.mu.Unlock()
	return s.Seal(append(slices.Grow(dst, headerSize+len(plain)+s.Overhead()), s.header[:]...), nil, plain, context)
}

// Open appends the content of a sealed message to dst.
func (r *Ring) Open(dst []byte, purpose Purpose, sealed, context []byte) ([]byte, error) {
	file := r.file.Load()
	list, kept := file.keysFor(purpose), file.ciphers
	switch {
	case len(sealed) < headerSize:
		return nil, fault.Corrupt.Errorf("the sealed %s is cut short", purpose)
	case sealed[0] != sealFormat:
		return nil, fault.Corrupt.Errorf("the sealed %s has format %d, which this release cannot read", purpose, sealed[0])
	case r.IsRetired(purpose, sealed):
		return nil, fault.Corrupt.Errorf("the %s is sealed with key %d: %w", purpose, sealed[1], ErrRetired)
	case int(sealed[1]) >= len(list.Keys) || len(list.Keys[sealed[1]]) == 0:
		return nil, fault.Corrupt.Errorf("the %s is sealed with key %d, which the key ring lacks", purpose, sealed[1])
	}
	name := cipherName{purpose, [headerSize]byte(sealed)}
	kept.mu.Lock()
	aead, known := kept.opening[name]
	kept.mu.Unlock()
	if !known {
		aead = newCipher(list.Keys[sealed[1]], name)
	}
	plain, err := aead.Open(dst, nil, sealed[headerSize:], context)
	if err != nil {
		return nil, fault.Corrupt.Errorf("the %s is damaged, or was sealed with another key ring", purpose)
	} else if !known {
		kept.mu.Lock()
		defer kept.mu.Unlock()
		if len(kept.opening) == keptCiphers {
			clear(kept.opening)
		}
		kept.opening[name] = aead
	}
	return plain, nil
}

func (f *ringFile) keysFor(purpose Purpose) *keyList {
	if purpose == ForToken {
		return &f.Token
	}
	return &f.Encryption
}

func newCipher(key []byte, name cipherName) cipher.AEAD {
	block, err := aes.NewCipher(derive(key, string(name.purpose), name.header[:]))
	if err != nil {
		panic(err) // the key has 32 bytes
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // the block is AES
	}
	return aead
}
