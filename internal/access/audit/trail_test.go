package audit

import (
	"cmp"
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// outage is a table that can be taken away from writers.
type outage struct {
	table.Table
	down bool
}

func (o *outage) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if o.down {
		return fault.Unavailable.Errorf("the table is away")
	}
	return o.Table.Put(ctx, family, cells)
}

type fixture struct {
	*Trail
	t      *testing.T
	table  *outage
	millis atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	d := deploytest.New(t, 1)
	f := &fixture{t: t, table: &outage{Table: d.Table}}
	f.millis.Store(time.Now().UnixMilli())
	topic := control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Logger: d.Logger, Deadline: d.Deadline})
	f.Trail = New(DefaultConfig(), Parts{
		Topic: topic, Table: f.table, Ring: d.Ring, Logger: d.Logger, Deadline: d.Deadline,
		Now: func() time.Time { return time.UnixMilli(f.millis.Load()) },
	})
	deploytest.Run(t, func(ctx context.Context) error {
		topic.Run(ctx)
		return nil
	})
	return f
}

func (f *fixture) begin(token string) *Access { return f.Begin(&auth.Grant{ID: token, App: "app"}) }

// writePages writes a page for each token, a day apart, and returns the cells of all pages.
func (f *fixture) writePages(tokens string) (cells []table.Cell) {
	for token := range strings.FieldsSeq(tokens) {
		f.millis.Add((24 * time.Hour).Milliseconds())
		require.NoError(f.t, f.begin(token).Searched(f.t.Context()))
		_, err := f.Flush(f.t.Context())
		require.NoError(f.t, err)
	}
	require.NoError(f.t, table.Each(f.t.Context(), f.table, rowsBetween(0, math.MaxInt64), func(c table.Cell) error {
		cells = append(cells, c)
		return nil
	}))
	return cells
}

// lines returns the token of each access, and the action of each other line.
func (f *fixture) lines(servers ...*proto.TrailState) string {
	var words []string
	require.NoError(f.t, f.Search(f.t.Context(), Query{App: "app", Times: gts.AllTime(), Servers: servers}, func(a contract.Access) error {
		words = append(words, cmp.Or(a.Token, a.Action))
		return nil
	}))
	return strings.Join(words, " ")
}

func TestADroppedOrAlteredPageShows(t *testing.T) {
	for want, dropped := range map[string][]int{
		"a b c": nil, "tampered b c": {0}, "a tampered c": {1}, "a b tampered": {2}, "tampered": {0, 1, 2},
	} {
		f := newFixture(t)
		cells := f.writePages("a b c")
		require.NoError(t, f.close(t.Context()))
		for _, i := range dropped {
			require.NoError(t, f.table.Delete(t.Context(), table.Meta, cells[i:i+1]))
		}
		require.Equal(t, want, f.lines())
	}

	f := newFixture(t)
	cells := f.writePages("a b c")
	require.NoError(t, f.close(t.Context()))
	cells[1].Value = cells[0].Value
	require.NoError(t, f.table.Put(t.Context(), table.Meta, cells[1:2]))
	require.Equal(t, "a tampered c", f.lines())
}

func TestARunThatEndsUnclosedIsAGap(t *testing.T) {
	f := newFixture(t)
	f.writePages("a")
	require.Equal(t, "a gap", f.lines())
	require.Equal(t, "a", f.lines(&proto.TrailState{Run: f.last.Run}))
	require.Equal(t, "a gap", f.lines(&proto.TrailState{Run: f.last.Run}, &proto.TrailState{Off: true}))
}

func TestExpiredPagesAreNoHole(t *testing.T) {
	f := newFixture(t)
	f.writePages("a b c")
	require.NoError(t, f.close(t.Context()))
	f.millis.Add((time.Duration(f.config.Retention) - time.Hour).Milliseconds())
	require.NoError(t, f.expire(t.Context()))
	require.Len(t, f.writePages(""), 1)
	require.Equal(t, "c", f.lines())
}

func TestAccessesWaitOutAnOutageAndThenReadsAreRefused(t *testing.T) {
	f := newFixture(t)
	f.table.down = true
	require.NoError(t, f.begin("a").Searched(t.Context()))
	_, err := f.Flush(t.Context())
	require.ErrorIs(t, err, fault.Unavailable)
	f.backlog.Add(backlogBytes)
	require.ErrorIs(t, f.begin("refused").Searched(t.Context()), fault.Unavailable)
	require.Len(t, f.Problems(), 1)

	f.backlog.Add(-backlogBytes)
	f.table.down = false
	f.writePages("b")
	require.NoError(t, f.close(t.Context()))
	require.Equal(t, "a b", f.lines())
	require.Zero(t, f.backlog.Load())
}

func TestALongAccessIsWrittenInStretches(t *testing.T) {
	f := newFixture(t)
	access := f.begin("a")
	for range 2 * stretchMillis / (restMillis - 100) {
		access.Served(t.Context(), 1)
		f.millis.Add(restMillis - 100)
		_, err := f.write(t.Context(), false)
		require.NoError(t, err)
	}
	require.Equal(t, "a a gap", f.lines())
}

func TestAnActionCountsTheSeriesThatWereWrittenAsRead(t *testing.T) {
	f := newFixture(t)
	access := f.begin("a")
	access.Found(t.Context(), nil, []*record.Series{{Series: gts.Series{Class: "c"}}})
	require.EqualValues(t, 1, access.take(f.millis.Load(), true).Series)
	access.Did(t.Context(), Erase, "e", 5)
	entry := access.take(f.millis.Load(), true)
	require.Equal(t, []any{"erase", int64(1), int64(5)}, []any{entry.Action, entry.Series, entry.Points})
}

func TestFormat1RecordsNothing(t *testing.T) {
	f := newFixture(t)
	f.format = format.At(format.One)
	require.Nil(t, f.begin("a"))
}

func FuzzOpenPage(f *testing.F) {
	p := pages{ring: keys.NewRing()}
	place := &proto.TrailPlace{Run: strings.Repeat("r", runChars), Number: 1, Time: 1}
	f.Add(rowOf(place), proto.Append(nil, &proto.TrailPage{Place: place, Accesses: []*proto.Access{{Pairs: []byte{1, 2, 3, 4, 5}}}}))
	f.Fuzz(func(t *testing.T, row, plain []byte) {
		if place, isPage := placeOf(row); isPage && place.Time >= 0 {
			require.Equal(t, row[2:], rowOf(place)[2:])
		}
		page, err := p.open(table.Cell{Row: row, Value: p.ring.Seal(nil, keys.ForTrail, s2.Encode(nil, plain), row)})
		if err != nil {
			return
		}
		for _, access := range page.Accesses {
			Description{"k": {"v"}}.hashed(p.ring).mayBeTouchedBy(access)
		}
	})
}
