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

func (l *keyList) summary() string {
	oldest := slices.IndexFunc(l.Keys, func(key []byte) bool { return len(key) > 0 })
	return fmt.Sprintf("%d of %d-%d", l.Active, oldest, len(l.Keys)-1)
}

// follows reports whether l can have come from old by rotations.
func (l *keyList) follows(old *keyList, mayRetire bool) bool {
	return len(l.Keys) >= len(old.Keys) && slices.EqualFunc(l.Keys[:len(old.Keys)], old.Keys, func(now, before []byte) bool {
		return bytes.Equal(now, before) || (mayRetire && len(now) == 0)
	})
}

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

// Adopt makes r hold the keys of next, which must be r after some rotations.
func (r *Ring) Adopt(next *Ring) error {
	old, file := r.file.Load(), next.file.Load()
	follows := file.Encryption.follows(&old.Encryption, false) && file.Token.follows(&old.Token, true) && file.Signing.follows(&old.Signing, false)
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
