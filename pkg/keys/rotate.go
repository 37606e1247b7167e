package keys

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
)

// keyList is the keys for one use. A sealed message names its key by its place in the list, so none
// ever moves: a retired one leaves a gap.
type keyList struct {
	Keys [][]byte `json:"keys"`
	// Active is the one that seals. Those after it are staged: they open, but do not seal yet.
	Active int `json:"active"`
}

const maxKeys = 256

func (l *keyList) whole() bool {
	return l.Active >= 0 && l.Active < len(l.Keys) && len(l.Keys) <= maxKeys && len(l.Keys[l.Active]) > 0 &&
		!slices.ContainsFunc(l.Keys, func(key []byte) bool { return len(key) != 0 && len(key) != keySize })
}

// wholeForSigning is whole for a list that may be empty, and that lacks its first key and no other.
func (l *keyList) wholeForSigning() bool {
	if len(l.Keys) == 0 {
		return l.Active == 0
	}
	lacksOne := slices.ContainsFunc(l.Keys[1:], func(key []byte) bool { return len(key) != keySize })
	return 0 <= l.Active && l.Active < len(l.Keys) && len(l.Keys) <= maxKeys && len(l.Keys[0]) == 0 && !lacksOne
}

// Held is the places in a ring of the keys for one use.
type Held struct{ Oldest, Active, Newest int }

func (l *keyList) held() Held {
	oldest := slices.IndexFunc(l.Keys, func(key []byte) bool { return len(key) > 0 })
	return Held{Oldest: oldest, Active: l.Active, Newest: len(l.Keys) - 1}
}

func (l *keyList) summary() string {
	held := l.held()
	return fmt.Sprintf("%d of %d-%d", held.Active, held.Oldest, held.Newest)
}

// follows reports whether l can have come from old by rotations, and by retiring keys from before oldestNeeded.
func (l *keyList) follows(old *keyList, oldestNeeded int) bool {
	if len(l.Keys) < len(old.Keys) {
		return false
	}
	for i, before := range old.Keys {
		isRetired := i < oldestNeeded && len(l.Keys[i]) == 0
		if !isRetired && !bytes.Equal(l.Keys[i], before) {
			return false
		}
	}
	return true
}

// EncryptionKeys returns which of them the ring holds and uses.
func (r *Ring) EncryptionKeys() Held { return r.file.Load().Encryption.held() }

// Summary says which keys the ring uses and holds, and gives nothing away.
func (r *Ring) Summary() string {
	file := r.file.Load()
	summary := fmt.Sprintf("encryption %s, token %s", file.Encryption.summary(), file.Token.summary())
	if held := len(file.Signing.Keys); held > 0 {
		summary += fmt.Sprintf(", signing %d of 0-%d", file.Signing.Active, held-1)
	}
	return summary
}

func (r *Ring) changed(change func(*ringFile)) *Ring {
	file := *r.file.Load()
	file.Encryption.Keys, file.Token.Keys = slices.Clone(file.Encryption.Keys), slices.Clone(file.Token.Keys)
	file.Signing.Keys = slices.Clone(file.Signing.Keys)
	change(&file)
	return ringOf(file)
}

// Staged returns the ring with a new key each for encryption, for tokens and for signing, none in use yet.
func (r *Ring) Staged() (*Ring, error) {
	if len(r.file.Load().Token.Keys) == maxKeys || len(r.file.Load().Encryption.Keys) == maxKeys {
		return nil, fault.Invalid.Errorf("a key ring holds at most %d keys of a kind; restore a backup into a new deployment", maxKeys)
	}
	return r.changed(func(f *ringFile) {
		f.Encryption.Keys, f.Token.Keys = append(f.Encryption.Keys, newKey()), append(f.Token.Keys, newKey())
		if len(f.Signing.Keys) == 0 {
			f.Signing.Keys = [][]byte{nil}
		}
		f.Signing.Keys = append(f.Signing.Keys, newKey())
	}), nil
}

// Activated returns the ring with its newest keys in use.
func (r *Ring) Activated() *Ring {
	return r.changed(func(f *ringFile) {
		f.Encryption.Active = len(f.Encryption.Keys) - 1
		f.Token.Active = len(f.Token.Keys) - 1
		f.Signing.Active = max(0, len(f.Signing.Keys)-1)
	})
}

// WithoutOldTokenKeys returns the ring without the token keys from before the one in use. Tokens made with them stop working.
func (r *Ring) WithoutOldTokenKeys() *Ring {
	return r.changed(func(f *ringFile) { clear(f.Token.Keys[:f.Token.Active]) })
}

// WithoutEncryptionKeysBefore returns the ring without the older ones. The key in use stays in any case.
func (r *Ring) WithoutEncryptionKeysBefore(key int) *Ring {
	return r.changed(func(f *ringFile) { clear(f.Encryption.Keys[:max(0, min(key, f.Encryption.Active))]) })
}

// EncryptingWithAtLeast returns the ring with an encryption key in use, if it holds that one and uses an older one. Otherwise it returns r.
func (r *Ring) EncryptingWithAtLeast(key int) *Ring {
	list := r.file.Load().Encryption
	if key <= list.Active || key >= len(list.Keys) || len(list.Keys[key]) == 0 {
		return r
	}
	return r.changed(func(f *ringFile) { f.Encryption.Active = key })
}

// Adopt makes r hold the keys of next, which must be r after some rotations. It may lack the encryption keys from before oldestNeeded.
func (r *Ring) Adopt(next *Ring, oldestNeeded int) error {
	old, file := r.file.Load(), next.file.Load()
	follows := file.Encryption.follows(&old.Encryption, oldestNeeded) &&
		file.Token.follows(&old.Token, file.Token.Active) &&
		file.Signing.follows(&old.Signing, 0)
	if !bytes.Equal(old.Identity, file.Identity) || !follows {
		return fault.Mismatch.Errorf("it is another deployment's key ring, or lacks keys that the one in use has")
	}
	r.file.Store(file)
	return nil
}

// SigningSeeds returns the seeds of the keys that sign receipts, oldest first, and the index of the one in use.
func (r *Ring) SigningSeeds() (seeds [][]byte, active int) {
	list := r.file.Load().Signing
	seeds = [][]byte{r.Digest("receipt signing key", nil)}
	if len(list.Keys) > 0 {
		seeds = append(seeds, list.Keys[1:]...)
	}
	return seeds, list.Active
}

// Generation changes when a ring adopts another's keys.
type Generation struct{ file *ringFile }

// Generation returns the current one.
func (r *Ring) Generation() Generation { return Generation{r.file.Load()} }

// IsCurrent reports whether a sealed message was made with the key now in use.
func (r *Ring) IsCurrent(purpose Purpose, sealed []byte) bool {
	return len(sealed) >= headerSize && int(sealed[1]) == r.file.Load().keysFor(purpose).Active
}

// IsRetired reports whether a sealed message was made with a key that the ring has dropped.
func (r *Ring) IsRetired(purpose Purpose, sealed []byte) bool {
	return len(sealed) >= headerSize && int(sealed[1]) < r.file.Load().keysFor(purpose).held().Oldest
}

// Reseal returns a sealed message as the key in use seals it.
func (r *Ring) Reseal(purpose Purpose, sealed, context []byte) ([]byte, error) {
	plain, err := r.Open(nil, purpose, sealed, context)
	if err != nil {
		return nil, err
	}
	return r.Seal(nil, purpose, plain, context), nil
}
