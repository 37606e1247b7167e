package receipt

import (
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/weftdb/weft/pkg/keys"
)

// Handover is one signing key's word that another follows it.
type Handover struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Signature string `json:"signature"`
}

// signed cannot be taken for a receipt, which is JSON.
func (h *Handover) signed() []byte { return []byte("handover " + h.From + " " + h.To) }

func publicOf(key ed25519.PrivateKey) string { return hex.EncodeToString(key[ed25519.SeedSize:]) }

// PublicKey returns a deployment's first Ed25519 key. Its receipts can always be checked with that, since each key vouches for the next.
func PublicKey(ring *keys.Ring) string {
	seeds, _ := ring.SigningSeeds()
	return publicOf(ed25519.NewKeyFromSeed(seeds[0]))
}

// Sign makes r the entry after last, which is nil at the start of a chain. A chain never goes back to an older key, so it keeps
// one that the ring holds and does not use yet. It fails if the ring lacks the key of last.
func (r *Receipt) Sign(ring *keys.Ring, last *Receipt) error {
	seeds, active := ring.SigningSeeds()
	return r.sign(seeds, active, last)
}

// SignWithoutHandover is Sign with the chain's present key, for while there are readers that know of no other.
func (r *Receipt) SignWithoutHandover(ring *keys.Ring, last *Receipt) error {
	seeds, _ := ring.SigningSeeds()
	return r.sign(seeds, 0, last)
}

func (r *Receipt) sign(seeds [][]byte, wanted int, last *Receipt) error {
	key, index, err := keyOf(last, seeds)
	if err != nil {
		return err
	}
	r.Handovers = nil
	for ; index < wanted; index++ {
		next := ed25519.NewKeyFromSeed(seeds[index+1])
		handover := Handover{From: publicOf(key), To: publicOf(next)}
		handover.Signature = hex.EncodeToString(ed25519.Sign(key, handover.signed()))
		r.Handovers = append(r.Handovers, handover)
		key = next
	}

	r.Key = publicOf(key)
	r.Sequence = 1
	r.Previous = ""
	if last != nil {
		r.Sequence = last.Sequence + 1
		r.Previous = last.Hash()
	}
	r.Signature = hex.EncodeToString(ed25519.Sign(key, r.signed()))
	return nil
}

// keyOf returns the key that signed an entry, or for nil the first, with its index among some seeds.
func keyOf(entry *Receipt, seeds [][]byte) (ed25519.PrivateKey, int, error) {
	if entry == nil {
		return ed25519.NewKeyFromSeed(seeds[0]), 0, nil
	}
	for i := len(seeds) - 1; i >= 0; i-- {
		key := ed25519.NewKeyFromSeed(seeds[i])
		if publicOf(key) == entry.Key {
			return key, i, nil
		}
	}
	return nil, 0, fmt.Errorf("the last receipt is signed with a key that this server's %s lacks; copy the latest to it", keys.RingFile)
}

func isSignedBy(key string, text []byte, signature string) bool {
	public, _ := hex.DecodeString(key) // what is not a key has the wrong length
	raw, err := hex.DecodeString(signature)
	return err == nil && len(public) == ed25519.PublicKeySize && ed25519.Verify(public, text, raw)
}

// Check fails unless the receipt is as the holder of that key signed it.
func (r *Receipt) Check(key string) error {
	if r.Key != key || len(key) != hex.EncodedLen(ed25519.PublicKeySize) {
		return errors.New("it is signed with another key")
	}
	if !isSignedBy(key, r.signed(), r.Signature) {
		return errors.New("it was altered: its signature does not fit")
	}
	return nil
}

// FirstKey returns the key that the receipt's handovers start from, or without any its own.
func (r *Receipt) FirstKey() string {
	if len(r.Handovers) > 0 {
		return r.Handovers[0].From
	}
	return r.Key
}
