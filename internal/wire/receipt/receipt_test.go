package receipt

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/keys"
)

func chainOf(ring *keys.Ring, refs ...string) (chain []Receipt) {
	var last *Receipt
	for _, ref := range refs {
		r := Receipt{ID: "id-" + ref, Ref: ref, Series: 2}
		r.Reach(Hidden, time.Now())
		_ = r.Sign(ring, last) // the ring has signed last
		chain, last = append(chain, r), &r
	}
	return chain
}

func TestVerifyShowsWhatWasAlteredOrDropped(t *testing.T) {
	ring := keys.NewRing()
	key, chain := PublicKey(ring), chainOf(ring, "a", "b", "c")
	require.NoError(t, Verify(key, chain, chain[1:]))
	altered := slices.Clone(chain)
	altered[1].Series = 1
	for want, err := range map[string]error{
		"entry 2, of erasure id-b: it was altered": Verify(key, altered, nil),
		"entry 2 was dropped":                      Verify(key, []Receipt{chain[0], chain[2]}, nil),
		"entry 1 was dropped":                      Verify(key, chain[1:], nil),
		"entry 2 was replaced":                     Verify(key, append(chainOf(ring, "x", "y"), chain[2]), nil),
		"erasure id-c was dropped":                 Verify(key, chain[:2], chain[2:]),
		"erasure id-b was dropped":                 Verify(key, chainOf(ring, "a", "x", "c"), chain[1:2]),
		"saved receipt of erasure id-b":            Verify(key, chain, altered[1:2]),
		"another key":                              Verify(key, chainOf(keys.NewRing(), "a"), nil),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestAReceiptFromBeforeARestoreStillPinsItsChain(t *testing.T) {
	old, ring := chainOf(keys.NewRing(), "a", "b", "c"), keys.NewRing()
	restored := func(entries ...Receipt) (chain []Receipt) {
		var last *Receipt
		for _, entry := range entries {
			r := entry
			r.Restored, r.Earlier = true, []Receipt{entry}
			require.NoError(t, r.Sign(ring, last))
			chain, last = append(chain, r), &r
		}
		return chain
	}
	key := PublicKey(ring)
	require.NoError(t, Verify(key, restored(old...), old))
	require.NoError(t, Verify(key, restored(restored(old...)...), old), "after a second restore")
	require.ErrorContains(t, Verify(key, restored(old[0], old[2]), old[2:]), "entry 2 of the chain that erasure id-c came from was dropped")
	require.ErrorContains(t, Verify(key, restored(old[:2]...), old[2:]), "no backup has brought it")
	forged := chainOf(keys.NewRing(), "a", "b", "c")
	require.ErrorContains(t, Verify(key, restored(old...), forged[1:2]), "another key")
}

func FuzzNoOtherReceiptPasses(f *testing.F) {
	ring := keys.NewRing()
	signed := chainOf(ring, "<é\u2028>")[0]
	f.Add(signed.JSON())
	f.Fuzz(func(t *testing.T, text []byte) {
		if r, err := Parse(text); err == nil && r.Check(PublicKey(ring)) == nil {
			require.Equal(t, signed.Hash(), r.Hash())
		} else {
			require.NotEqual(t, signed.JSON(), text)
		}
	})
}

func TestAChainOutlivesItsSigningKeys(t *testing.T) {
	rotated := func(ring *keys.Ring) *keys.Ring {
		staged, err := ring.Staged()
		require.NoError(t, err)
		parsed, err := keys.ParseRing(staged.Activated().Text())
		require.NoError(t, err)
		return parsed
	}
	next := func(chain []Receipt, ring *keys.Ring) []Receipt {
		r := Receipt{ID: "next"}
		require.NoError(t, r.Sign(ring, &chain[len(chain)-1]))
		return append(slices.Clone(chain), r)
	}
	first := keys.NewRing()
	second := rotated(first)
	third := rotated(second)
	old := chainOf(first, "a")
	chain := next(next(old, third), third)
	newest := chain[2].Key
	require.NotEqual(t, PublicKey(first), newest)
	require.Equal(t, []int{0, 2, 0}, []int{len(chain[0].Handovers), len(chain[1].Handovers), len(chain[2].Handovers)})
	for _, key := range []string{PublicKey(third), newest} {
		require.NoError(t, Verify(key, chain, chain))
		require.NoError(t, Verify(key, chainOf(third, "b"), nil))
	}
	require.ErrorContains(t, Verify(newest, chain[:2], chain[2:]), "was dropped")
	require.ErrorContains(t, new(Receipt).Sign(second, &chain[2]), "lacks")

	// Whoever has a ring from before can neither rewrite the chain, nor go on with it, nor hand it to a key of their own.
	require.ErrorContains(t, Verify(newest, next(old, first), nil), "another key")
	require.ErrorContains(t, Verify(newest, next(old, rotated(first)), nil), "another key")
	older := chain[2]
	older.Key = PublicKey(first)
	require.ErrorContains(t, Verify(PublicKey(first), next(append(chain[:2:2], older), first), nil), "another key")
	stranger := chainOf(rotated(keys.NewRing()), "c")
	require.ErrorContains(t, Verify(PublicKey(first), stranger, nil), "none before has handed over to")

	var plain Receipt
	require.NoError(t, plain.SignWithoutHandover(third, &old[0]))
	require.NoError(t, plain.Check(PublicKey(first)))
}
