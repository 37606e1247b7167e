package erasure

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const randomErasures = 12

func randomApps() []string { return []string{app, "other"} }

// follower is what one server knows of erasures.
type follower struct {
	t      *testing.T
	topic  *control.Topic
	ledger *Ledger
	blocks *Blocks
}

func newControlParts() control.Parts {
	return control.Parts{
		Log: memory.NewLog(1), Table: memory.NewTable(), Ring: keys.NewRing(),
		Logger: slog.New(slog.DiscardHandler), Deadline: time.Minute, SnapshotEvery: 7,
	}
}

// startFollower starts a server that holds that many purged erasures whole.
func startFollower(t *testing.T, p control.Parts, keptPurged int) follower {
	topic := control.New(p)
	ledger := NewLedger(LedgerParts{Topic: topic, Ring: p.Ring, Deadline: time.Minute, Now: time.Now})
	ledger.keptPurged = keptPurged
	f := follower{t: t, topic: topic, ledger: ledger, blocks: NewBlocks(topic, ledger)}
	go topic.Run(t.Context())
	synctest.Wait()
	require.NoError(t, topic.Ready())
	return f
}

// knowledge is all that the users of a Ledger and its Blocks can learn from them.
type knowledge struct {
	Receipts [][]receipt.Receipt
	Blocks   [][]contract.Block
	Last     []*receipt.Receipt
	Waiting  map[string]Erasure
	Taken    []bool
}

func (f follower) knowledge() knowledge {
	k := knowledge{Waiting: map[string]Erasure{}}
	for _, app := range randomApps() {
		receipts, err := f.ledger.receiptsOf(f.t.Context(), f.ledger.Of(app))
		require.NoError(f.t, err)
		_, last, err := f.ledger.lookUp(app, "")
		require.NoError(f.t, err)
		k.Receipts = append(k.Receipts, receipts)
		k.Blocks = append(k.Blocks, f.blocks.list(app, nil))
		k.Last = append(k.Last, last)
	}
	for _, state := range receipt.UnfinishedStates() {
		for _, e := range f.ledger.Waiting(state) {
			k.Waiting[e.ID] = e
		}
	}
	for n := range randomErasures {
		k.Taken = append(k.Taken, f.ledger.taken(fmt.Sprint(n)))
	}
	return k
}

// randomRecord returns one that some server could publish next, were it late or racing.
func (f follower) randomRecord(r *rand.Rand) *proto.Control {
	n := r.IntN(randomErasures)
	id, app := fmt.Sprint(n), randomApps()[n%2]
	ids := []keys.ID{{Class: 2 * r.Uint64N(100)}}
	switch choice := r.IntN(40); {
	case choice < 1:
		return &proto.Control{Withdrawn: &id}
	case choice < 2:
		return &proto.Control{Lifted: &id}
	case choice < 6:
		block := blockRecord(id, fmt.Sprintf("c%s{n=%d}", id, r.IntN(2)), false)
		block.Block.App = app
		return block
	case choice < 10:
		return &proto.Control{Erased: &proto.Erased{Erasure: id, Ids: keys.AppendIDs(nil, ids)}}
	case choice < 12:
		target := record.Delete{IDs: ids, Span: gts.AllTime()}
		return &proto.Control{Reapplied: &proto.Reapplied{Erasure: id, Target: target.Proto()}}
	}

	entry := receipt.Receipt{ID: id, State: receipt.Requested, Points: r.Int64N(1000)}
	if known, entered := f.ledger.Get(id); entered {
		states := receipt.States()
		entry.State = states[min(slices.Index(states, known.State)+1+r.IntN(2), len(states)-1)]
	}
	_, last, _ := f.ledger.lookUp(app, "")
	entry.Sequence = 1
	if last != nil {
		entry.Sequence = last.Sequence + 1
	}
	if r.IntN(4) == 0 { // it may have lost the race for its number
		entry.Sequence = 1 + r.Int64N(entry.Sequence)
	}
	return &proto.Control{Entry: &proto.Entry{App: app, Receipt: entry.JSON(), Floors: []int64{r.Int64N(100)}}}
}

func TestSnapshotsAndSettlingChangeNothingThatAServerKnows(t *testing.T) {
	for seed := range 8 {
		synctest.Test(t, func(t *testing.T) {
			r, p := gtstest.Rand(seed), newControlParts()
			whole := startFollower(t, p, randomErasures)
			go whole.topic.KeepSnapshot(t.Context(), nil, Condense)
			var others []follower
			for round := range 5 {
				others = append(others, startFollower(t, p, round%2))
				for range 25 {
					require.NoError(t, whole.topic.Publish(t.Context(), whole.randomRecord(r)))
					synctest.Wait()
				}
				want := whole.knowledge()
				for _, other := range others {
					require.Equal(t, want, other.knowledge(), "seed %d, round %d", seed, round)
				}
			}
			require.Empty(t, whole.ledger.book.settled)
			require.NotEmpty(t, startFollower(t, p, randomErasures).ledger.book.settled, "a snapshot is used")
		})
	}
}

// purge takes a new erasure through its states, and returns its entries.
func (f follower) purge(id string) (entries []receipt.Receipt) {
	e := Erasure{App: app, Receipt: receipt.Receipt{ID: id}}
	for _, state := range receipt.States() {
		entry, err := f.ledger.advance(f.t.Context(), e, state)
		require.NoError(f.t, err)
		entries = append(entries, entry)
	}
	return entries
}

func (f follower) history() *History {
	h := NewHistory()
	require.NoError(f.t, f.topic.Replay(f.t.Context(), 0, f.topic.Applied(), func(_ int64, c *proto.Control) error { return h.Apply(c) }))
	return h
}

func TestTheChainGoesOnFromASnapshotAndTakesABackupsEntries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newControlParts()
		first := startFollower(t, p, 1)
		go first.topic.KeepSnapshot(t.Context(), nil, Condense)
		var saved []receipt.Receipt
		for n := range 10 {
			saved = append(saved, first.purge(fmt.Sprint(n))...)
		}
		require.Len(t, first.ledger.book.erasures, 1)
		synctest.Wait()

		later := startFollower(t, p, 0)
		require.Empty(t, later.ledger.book.erasures)
		again, err := later.ledger.advance(t.Context(), Erasure{App: app, Receipt: receipt.Receipt{ID: "0"}}, receipt.Hidden)
		require.NoError(t, err)
		require.Equal(t, saved[3], again, "a late Driver gets the latest receipt")
		saved = append(saved, later.purge("new")...)

		// Another deployment has other entries of erasure 0.
		elsewhere := startFollower(t, newControlParts(), 1)
		saved = append(saved, elsewhere.purge("0")...)
		before := later.topic.Applied()
		for _, backup := range []*History{later.history(), elsewhere.history(), elsewhere.history()} {
			_, err := later.ledger.Import(t.Context(), backup, Source{})
			require.NoError(t, err)
		}
		require.Equal(t, before+1, later.topic.Applied(), "only what the chain lacks is entered")

		var chain []receipt.Receipt
		require.NoError(t, later.ledger.Chain(t.Context(), app, func(r *receipt.Receipt) error {
			chain = append(chain, *r)
			return nil
		}))
		require.NoError(t, receipt.Verify(receipt.PublicKey(p.Ring), chain, saved))
	})
}

// BenchmarkLedgerMemory reports what a server holds for each purged erasure, with and without settling.
func BenchmarkLedgerMemory(b *testing.B) {
	const erasures = 20_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for unit, kept := range map[string]int{"B/whole": erasures, "B/settled": 0} {
		p := newControlParts()
		ledger := NewLedger(LedgerParts{Topic: control.New(p), Ring: p.Ring, Now: time.Now})
		ledger.keptPurged = kept
		before := heap()
		var last *receipt.Receipt
		for range erasures {
			entry := receipt.Receipt{ID: contract.NewErasureID()}
			for _, state := range receipt.States() {
				entry.Reach(state, time.Now())
				require.NoError(b, entry.Sign(p.Ring, last))
				last = new(entry)
				require.NoError(b, ledger.apply(entry.Sequence, &proto.Control{Entry: &proto.Entry{App: app, Receipt: entry.JSON()}}))
			}
		}
		b.ReportMetric((heap()-before)/erasures, unit)
		runtime.KeepAlive(ledger)
	}
}
