package suite

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

type modelPoint struct {
	class, user string
	time        int64
}

type modelErasure struct {
	user string
	span gts.Span
}

func (e modelErasure) covers(p modelPoint) bool { return e.user == p.user && e.span.Contains(p.time) }

// modelState is what a deployment or a backup holds.
type modelState struct {
	points   map[modelPoint]int
	erasures map[string]modelErasure // by id
}

func newModelState() modelState { return modelState{map[modelPoint]int{}, map[string]modelErasure{}} }

type modelBackup struct {
	modelState
	file []byte
	ring *keys.Ring
}

// restoreModel is one run of RestoreModel.
type restoreModel struct {
	User
	modelState
	random *rand.Rand
	// restored holds, for each series at time 0, the range of the times that restores have brought.
	restored map[modelPoint]gts.Span
	backups  []modelBackup
	saved    map[string][]receipt.Receipt // by id
	times    []int64                      // of every write so far
}

// RestoreModel makes seeded writes, erasures, backups and restores, and moves that many times to a deployment that fresh
// returns. After each step the points must be those of a plain model, and every receipt that the deployment should know must verify.
func RestoreModel(t *testing.T, seed, steps, moves int, fresh func() *Target) {
	m := &restoreModel{random: rand.New(rand.NewPCG(uint64(seed), 0)), saved: map[string][]receipt.Receipt{}}
	for generation := range moves + 1 {
		m.User = fresh().User(t, "modelled")
		m.modelState, m.restored = newModelState(), map[modelPoint]gts.Span{}
		for step := range steps {
			var did string
			switch n := m.random.IntN(10); {
			case n < 3 && len(m.backups) > 0:
				did = m.restore(m.backups[m.random.IntN(len(m.backups))])
			case n < 5:
				did = m.backUp()
			case n < 7:
				did = m.erase()
			default:
				did = m.write()
			}
			m.check(fmt.Sprintf("generation %d, step %d: %s", generation, step, did))
		}
		for id := range m.erasures {
			m.saved[id] = append(m.saved[id], m.Purged(receipt.Receipt{ID: id}))
		}
		m.check("once all is purged")
		m.backUp()
	}
}

func (m *restoreModel) someUser() string { return fmt.Sprint("u", m.random.IntN(3)) }

func (m *restoreModel) write() string {
	now := time.Now().UnixMicro()
	m.times = append(m.times, now)
	var lines strings.Builder
	for range 4 {
		p := modelPoint{fmt.Sprint("c", m.random.IntN(2)), m.someUser(), now}
		m.points[p] = len(m.times)
		fmt.Fprintf(&lines, "%d// %s{user=%s} %d\n", p.time, p.class, p.user, len(m.times))
	}
	m.Write(lines.String())
	return "write"
}

func (m *restoreModel) erase() string {
	e := modelErasure{m.someUser(), gts.AllTime()}
	request := contract.ErasureRequest{Selector: "~.*{user=" + e.user + "}", All: true}
	if m.random.IntN(2) == 0 {
		request.Selector = "~c.{user~" + e.user + "}"
	}
	if len(m.times) > 0 && m.random.IntN(2) == 0 {
		e.span.First = m.times[m.random.IntN(len(m.times))]
		request.Start = new(contract.Time(e.span.First))
	}
	r := m.Erase(request)
	m.erasures[r.ID], m.saved[r.ID] = e, []receipt.Receipt{r}
	maps.DeleteFunc(m.points, func(p modelPoint, _ int) bool { return e.covers(p) })
	return fmt.Sprint("erase ", e)
}

func (m *restoreModel) backUp() string {
	m.backups = append(m.backups, modelBackup{modelState{maps.Clone(m.points), maps.Clone(m.erasures)}, m.Backup(), m.Ring})
	return "back up"
}

// restore applies to each side the erasures that only the other knows: to all of the backup, and to the times that were restored here.
func (m *restoreModel) restore(b modelBackup) string {
	m.Restore(Resealed(m, b.file, b.ring, m.Ring))
	for id, e := range b.erasures {
		if _, known := m.erasures[id]; known {
			continue
		}
		m.erasures[id] = e
		maps.DeleteFunc(m.points, func(p modelPoint, _ int) bool {
			span, wasRestored := m.restored[modelPoint{p.class, p.user, 0}]
			return e.covers(p) && wasRestored && span.Contains(p.time)
		})
	}
	later := maps.Clone(m.erasures)
	maps.DeleteFunc(later, func(id string, _ modelErasure) bool { _, known := b.erasures[id]; return known })
	for p, value := range b.points {
		if slices.ContainsFunc(slices.Collect(maps.Values(later)), func(e modelErasure) bool { return e.covers(p) }) {
			continue
		}
		m.points[p] = value
		series, span := modelPoint{p.class, p.user, 0}, gts.Span{First: p.time, Last: p.time}
		if before, wasRestored := m.restored[series]; wasRestored {
			span = span.Join(before)
		}
		m.restored[series] = span
	}
	return "restore"
}

func (m *restoreModel) check(when string) {
	var want []string
	for p, value := range m.points {
		want = append(want, fmt.Sprintf("%d// %s{.app=modelled,user=%s} %d\n", p.time, p.class, p.user, value))
	}
	require.ElementsMatch(m, want, slices.Collect(strings.Lines(m.Fetch("~.*{}", "format", "fulltext"))), when)

	// An erasure's first receipts are those of the deployment that it was made in. The others are held only if that one's backup came.
	var saved []receipt.Receipt
	for id := range m.erasures {
		saved = append(saved, slices.DeleteFunc(slices.Clone(m.saved[id]), func(r receipt.Receipt) bool { return r.Restored })...)
	}
	require.Len(m, m.Receipts(), len(m.erasures), when)
	require.NoError(m, receipt.Verify(receipt.PublicKey(m.Ring), m.Chain(), saved), when)
}
