package keys

import (
	"bytes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	atomicfile "github.com/natefinch/atomic"

	"github.com/weftdb/weft/internal/base/fault"
)

// RingFile is the name of the key ring in a deployment's directory.
const RingFile = "keyring.json"

const (
	ringFormat = 1
	keySize    = 32
)

// Ring holds a deployment's secrets. Its identity key never changes; the others rotate.
type Ring struct {
	file atomic.Pointer[ringFile]
	sip  [4]uint64
}

// ringFile is the stored form.
type ringFile struct {
	Format     int     `json:"format"`
	Identity   []byte  `json:"identity"`
	Encryption keyList `json:"encryption"`
	Token      keyList `json:"token"`
	// Signing is absent until the first rotation. Its first key is null, and stands for the one that the identity gives.
	Signing keyList `json:"signing,omitzero"`

	ciphers *ciphers
}

func newKey() []byte {
	b := make([]byte, keySize)
	_, _ = rand.Read(b) // never fails
	return b
}

// NewRing returns a ring of fresh keys.
func NewRing() *Ring {
	return ringOf(ringFile{Format: ringFormat, Identity: newKey(), Encryption: keyList{Keys: [][]byte{newKey()}}, Token: keyList{Keys: [][]byte{newKey()}}})
}

func ringOf(file ringFile) *Ring {
	r := new(Ring)
	file.ciphers = &ciphers{sealing: map[Purpose]*sealer{}, opening: map[cipherName]cipher.AEAD{}}
	r.file.Store(&file)
	sip := r.Digest("series ids", nil)
	for i := range r.sip {
		r.sip[i] = binary.BigEndian.Uint64(sip[8*i:])
	}
	return r
}

// ParseRing reads the text of a key ring.
func ParseRing(text []byte) (*Ring, error) {
	var file ringFile
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fault.Corrupt.Errorf("not a key ring: %w", err)
	}
	if file.Format != ringFormat {
		return nil, fault.Corrupt.Errorf("the key ring has format %d, which this release cannot read", file.Format)
	}
	if len(file.Identity) != keySize || !file.Encryption.whole() || !file.Token.whole() || !file.Signing.wholeForSigning() {
		return nil, fault.Corrupt.Errorf("the key ring lacks a key, or has one that is not %d bytes", keySize)
	}
	return ringOf(file), nil
}

// LoadRing reads the key ring in dir. If there is none the error is fs.ErrNotExist.
func LoadRing(dir string) (*Ring, error) { return LoadRingFile(filepath.Join(dir, RingFile)) }

// LoadRingFile reads a key ring by any name.
func LoadRingFile(path string) (*Ring, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("no key ring (weft standalone or weft init makes one; is --dir right?): %w", err)
	}
	r, err := ParseRing(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Save writes the key ring to dir, whole or not at all, for its owner alone to read.
func (r *Ring) Save(dir string) error {
	if err := atomicfile.WriteFile(filepath.Join(dir, RingFile), bytes.NewReader(r.Text())); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Text returns what ParseRing reads.
func (r *Ring) Text() []byte {
	text, _ := json.MarshalIndent(r.file.Load(), "", "  ") // of bytes and numbers only
	return append(text, '\n')
}

// Digest returns a keyed hash of data. Hashes made for different purposes are unrelated.
func (r *Ring) Digest(purpose string, data []byte) []byte {
	return derive(r.file.Load().Identity, purpose, data)
}

// Identity returns the key from which ids, digests and the first signing key are made. It decrypts nothing.
func (r *Ring) Identity() []byte { return r.file.Load().Identity }

// RingOfIdentity returns a ring that makes the same ids and digests as the one with that identity, and has no other key.
func RingOfIdentity(identity []byte) *Ring {
	return ringOf(ringFile{Format: ringFormat, Identity: identity})
}

// Fingerprint tells rings apart and gives nothing away.
func (r *Ring) Fingerprint() string { return hex.EncodeToString(r.Digest("fingerprint", nil)[:8]) }

func derive(key []byte, purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(append([]byte(purpose), 0))
	mac.Write(data)
	return mac.Sum(nil)
}
