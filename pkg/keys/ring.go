package keys

import (
	"bytes"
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

	"github.com/natefinch/atomic"

	"github.com/weftdb/weft/pkg/fault"
)

// RingFile is the name of the key ring in a deployment's directory.
const RingFile = "keyring.json"

const (
	ringFormat = 1
	keySize    = 32
)

// Ring holds a deployment's secrets.
type Ring struct {
	file ringFile
	sip  [4]uint64
}

// ringFile is the stored form. A sealed message names its key by its place in a list, and the
// last key of a list seals.
type ringFile struct {
	Format     int      `json:"format"`
	Identity   []byte   `json:"identity"`
	Encryption [][]byte `json:"encryption"`
	Token      [][]byte `json:"token"`
}

// NewRing returns a ring of fresh keys.
func NewRing() *Ring {
	key := func() []byte {
		b := make([]byte, keySize)
		_, _ = rand.Read(b) // never fails
		return b
	}
	return ringOf(ringFile{ringFormat, key(), [][]byte{key()}, [][]byte{key()}})
}

func ringOf(file ringFile) *Ring {
	r := &Ring{file: file}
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
	for _, list := range [][][]byte{{file.Identity}, file.Encryption, file.Token} {
		whole := len(list) > 0 && len(list) <= 256
		for _, key := range list {
			whole = whole && len(key) == keySize
		}
		if !whole {
			return nil, fault.Corrupt.Errorf("the key ring lacks a key, or has one that is not %d bytes", keySize)
		}
	}
	return ringOf(file), nil
}

// LoadRing reads the key ring in dir. If there is none the error is fs.ErrNotExist.
func LoadRing(dir string) (*Ring, error) {
	path := filepath.Join(dir, RingFile)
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
	if err := atomic.WriteFile(filepath.Join(dir, RingFile), bytes.NewReader(r.Text())); err != nil {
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
	text, _ := json.MarshalIndent(r.file, "", "  ") // of bytes and numbers only
	return append(text, '\n')
}

// Digest returns a keyed hash of data. Hashes made for different purposes are unrelated.
func (r *Ring) Digest(purpose string, data []byte) []byte {
	return derive(r.file.Identity, purpose, data)
}

// Fingerprint tells rings apart and gives nothing away.
func (r *Ring) Fingerprint() string { return hex.EncodeToString(r.Digest("fingerprint", nil)[:8]) }

func derive(key []byte, purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(append([]byte(purpose), 0))
	mac.Write(data)
	return mac.Sum(nil)
}
