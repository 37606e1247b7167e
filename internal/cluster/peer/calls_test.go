package peer

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// cluster is daemons on loopback, and a caller who knows them.
type cluster struct {
	t      *testing.T
	parts  Parts
	caller *Peers
}

func newCluster(t *testing.T, deadline time.Duration) *cluster {
	parts := testParts(t)
	parts.Deadline = deadline
	caller := New(parts)
	caller.started = time.Time{}
	return &cluster{t: t, parts: parts, caller: caller}
}

// add starts a daemon that serves what mount adds, and has the caller hear that heartbeat of it.
func (c *cluster) add(heartbeat proto.Heartbeat, mount func(*Peers, *api.Mux)) *httptest.Server {
	daemon := New(c.parts)
	mux := api.NewMux(slog.New(slog.DiscardHandler), nil, time.Minute)
	mount(daemon, mux)
	server := httptest.NewServer(mux)
	c.t.Cleanup(server.Close)
	heartbeat.ID = daemon.id
	heartbeat.URL = server.URL
	if heartbeat.Reads == nil {
		heartbeat.Reads = new(int32(format.Latest))
	}
	c.caller.hear(c.t.Context(), &heartbeat, 0)
	return server
}

// listing is a Directory of some series, which are in row order. It hands them out one to a page.
type listing struct {
	series []*record.Series
	// failAfter, unless 0, is the number of pages after which Find fails.
	failAfter    int
	asked        atomic.Pointer[service.Query]
	checkpointed atomic.Int32
}

func (l *listing) Find(_ context.Context, q *service.Query, page func([]*record.Series) error) error {
	l.asked.Store(q)
	for i, s := range l.series[min(int(q.Skip), len(l.series)):] {
		if int64(i) == q.Count {
			break
		}
		if i > 0 && i == l.failAfter {
			return fault.Unavailable.Errorf("it broke")
		}
		if err := page([]*record.Series{s}); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) Count(context.Context, *service.Query) (int64, error) {
	return int64(len(l.series)), nil
}

func (l *listing) Names(_ context.Context, q *service.NameQuery) ([]string, error) {
	var names []string
	for _, s := range l.series {
		if strings.HasPrefix(s.Class, q.Prefix) {
			names = append(names, s.Class)
		}
	}
	return service.FirstNames(names, q.Limit), nil
}

func (l *listing) Checkpoint(context.Context, int32) error {
	l.checkpointed.Add(1)
	return nil
}

// addDirectory adds a Directory of the series with those class ids, which it names c1, c2 and so on.
func (c *cluster) addDirectory(heartbeat proto.Heartbeat, classes ...uint64) (*listing, *httptest.Server) {
	l := new(listing)
	for _, class := range classes {
		l.series = append(l.series, &record.Series{ID: keys.ID{Class: class}, Series: gts.Series{Class: fmt.Sprint("c", class)}})
	}
	heartbeat.Role = service.RoleDirectory
	return l, c.add(heartbeat, func(p *Peers, mux *api.Mux) { p.ServeDirectory(mux, l) })
}

func (c *cluster) find(q service.Query) (string, error) {
	var classes []string
	err := c.caller.Directory().Find(c.t.Context(), &q, func(page []*record.Series) error {
		for _, s := range page {
			classes = append(classes, s.Class)
		}
		return nil
	})
	return strings.Join(classes, " "), err
}

func (c *cluster) finds(want string, skip, count int64) {
	c.t.Helper()
	got, err := c.find(service.Query{Skip: skip, Count: count})
	require.NoError(c.t, err)
	require.Equal(c.t, want, got)
}

func TestAQueryArrivesAsItWasAsked(t *testing.T) {
	c := newCluster(t, time.Minute)
	l, _ := c.addDirectory(proto.Heartbeat{Shards: 1}, 1, 2, 3)
	q := service.Query{
		App: "app", Scope: gts.Labels{{Key: "k", Value: "v"}}, IDs: []keys.ID{{Class: 1, Labels: 2}}, Active: gts.Span{First: 1, Last: 9},
		Selector: gts.Selector{Class: gts.Matcher{Value: "c"}, Matchers: []gts.Matcher{{Key: "j", Op: gts.NotMatches, Value: "a|b"}}},
		Skip:     1, Count: 1, MetadataEnds: []int64{3, 4},
	}
	got, err := c.find(q)
	require.NoError(t, err)
	require.Equal(t, "c2", got)
	q.Lent = true // since each page is sent before the next is made
	require.Equal(t, &q, l.asked.Load())
}

func TestShardsAnswerAsOneDirectory(t *testing.T) {
	c := newCluster(t, 50*time.Millisecond)
	first, _ := c.addDirectory(proto.Heartbeat{Shard: 0, Shards: 2, Partitions: []int32{0}}, 1, 4, 5)
	_, err := c.find(service.Query{Count: -1})
	require.ErrorContains(t, err, "no directory of shard 2/2 is up")

	c.caller.deadline = time.Minute
	second, _ := c.addDirectory(proto.Heartbeat{Shard: 1, Shards: 2, Partitions: []int32{1}}, 2, 3, 6)
	c.finds("c1 c2 c3 c4 c5 c6", 0, -1)
	c.finds("c3 c4 c5", 2, 3)
	c.finds("", 0, 0)
	count, err := c.caller.Directory().Count(t.Context(), &service.Query{})
	require.NoError(t, err)
	require.EqualValues(t, 6, count)
	names, err := c.caller.Directory().Names(t.Context(), &service.NameQuery{Prefix: "c", Limit: 3})
	require.NoError(t, err)
	require.Equal(t, []string{"c1", "c2", "c3"}, names)
	require.NoError(t, c.caller.Directory().Checkpoint(t.Context(), 1))
	require.Equal(t, []int32{0, 1}, []int32{first.checkpointed.Load(), second.checkpointed.Load()})

	c.addDirectory(proto.Heartbeat{Shards: 1, Problem: "loading"}, 8)
	c.finds("c1 c2 c3 c4 c5 c6", 0, -1)
	c.addDirectory(proto.Heartbeat{Shards: 1}, 9)
	c.finds("c9", 0, -1)
}

func TestAnotherDirectoryIsAskedOnlyBeforeTheFirstPage(t *testing.T) {
	c := newCluster(t, time.Minute)
	_, dead := c.addDirectory(proto.Heartbeat{Shards: 1}, 1, 2, 3)
	dead.Close()
	alive, _ := c.addDirectory(proto.Heartbeat{Shards: 1}, 1, 2, 3)
	for range 10 {
		c.finds("c1 c2 c3", 0, -1)
	}

	alive.failAfter = 2
	got, err := c.find(service.Query{Count: -1})
	require.ErrorIs(t, err, fault.Unavailable)
	require.ErrorContains(t, err, "it broke")
	require.Equal(t, "c1 c2", got)
}

func TestADaemonWithAnotherKeyRingIsNotServed(t *testing.T) {
	c := newCluster(t, 50*time.Millisecond)
	c.parts.Ring = keys.NewRing()
	l, _ := c.addDirectory(proto.Heartbeat{Shards: 1}, 1)
	_, err := c.find(service.Query{Count: -1})
	require.ErrorContains(t, err, "403")
	require.Nil(t, l.asked.Load())
}

// holder is a Store that has a large head for every series.
type holder struct {
	upkeep atomic.Pointer[service.Upkeep]
}

func headOf(id keys.ID, read service.PartitionRead) service.Head {
	run := encoder.Run{{Bytes: bytes.Repeat([]byte{byte(id.Class)}, headsFrameBytes/2)}}
	return service.Head{ID: id, Run: run, Version: keys.Version(read.DataEnd + read.MetadataEnd), Deleted: id.Class == 2}
}

func (*holder) Heads(_ context.Context, reads []service.PartitionRead) ([]service.Head, error) {
	var heads []service.Head
	for _, read := range reads {
		for _, id := range read.IDs {
			heads = append(heads, headOf(id, read))
		}
	}
	return heads, nil
}

func (h *holder) Upkeep(_ context.Context, u service.Upkeep) error {
	h.upkeep.Store(&u)
	return nil
}

func (c *cluster) addStore(partition int32) (*holder, *httptest.Server) {
	h := new(holder)
	return h, c.add(proto.Heartbeat{Role: service.RoleStore, Partitions: []int32{partition}}, func(p *Peers, mux *api.Mux) {
		p.ServeStore(mux, h)
		p.ServeStatus(mux, func() []*proto.PartitionStatus { return []*proto.PartitionStatus{{Partition: partition}} })
	})
}

func TestHeadsComeFromTheOwners(t *testing.T) {
	reads := []service.PartitionRead{
		{Partition: 0, DataEnd: 1, MetadataEnd: 2, IDs: []keys.ID{{Class: 1}, {Class: 2}, {Class: 3}}},
		{Partition: 1, DataEnd: 3, MetadataEnd: 4, IDs: []keys.ID{{Class: 4}}},
	}
	want, err := new(holder).Heads(t.Context(), reads)
	require.NoError(t, err)

	c := newCluster(t, 200*time.Millisecond)
	c.addStore(0)
	got, err := c.caller.Store().Heads(t.Context(), reads)
	require.ErrorContains(t, err, "no store owns partition 1")
	require.Equal(t, want[:3], got, "what did come is returned, once")

	c.caller.deadline = time.Minute
	_, dead := c.addStore(1)
	dead.Close()
	c.addStore(1)
	got, err = c.caller.Store().Heads(t.Context(), reads)
	require.NoError(t, err)
	slices.SortFunc(got, func(a, b service.Head) int { return c.parts.Layout.Compare(a.ID, b.ID) })
	require.Equal(t, want, got)
}

func TestAStoreSendsWhatIsWantedInTheFormThatTheCallerTakes(t *testing.T) {
	var w encoder.RunWriter
	for i := range int64(5000) {
		w.Append(&gts.Point{Time: i, Value: gts.Long(i)})
	}
	sent := func(wanted *service.Wanted, takesBlocks bool) (head *proto.Head, points gts.Points) {
		head, err := headToSend(service.Head{Run: w.Run()}, wanted, takesBlocks)
		require.NoError(t, err)
		parsed, err := parseHead(head)
		require.NoError(t, err)
		require.NoError(t, encoder.DecodeRun(parsed.Run, &points))
		return head, points
	}

	old, all := sent(nil, false)
	require.Nil(t, old.Blocks)
	require.Equal(t, 5000, all.Len())

	head, some := sent(&service.Wanted{Span: gts.Span{First: 4000, Last: 4009}}, true)
	require.Empty(t, head.Points)
	require.Less(t, len(head.Blocks), w.Size()/4)
	require.Equal(t, all.Times[4000:4010], some.Within(gts.Span{First: 4000, Last: 4009}).Times)

	_, newest := sent(&service.Wanted{Span: gts.Span{Last: 3000}, Newest: 2}, true)
	require.Equal(t, []int64{2999, 3000}, newest.Times)
}

func TestUpkeepGoesToTheOwner(t *testing.T) {
	c := newCluster(t, time.Minute)
	other, _ := c.addStore(0)
	owner, _ := c.addStore(1)
	u := service.Upkeep{Partition: 1, Flush: true, Pack: true, Resweep: []keys.ID{{Class: 1}}, Reseal: [][]byte{{1}}}
	require.NoError(t, c.caller.Store().Upkeep(t.Context(), u))
	require.Equal(t, &u, owner.upkeep.Load())
	require.Nil(t, other.upkeep.Load())
}

func TestTheStatusSaysWhoDoesNotAnswer(t *testing.T) {
	c := newCluster(t, time.Minute)
	_, alive := c.addStore(0)
	_, dead := c.addStore(1)
	dead.Close()
	c.add(proto.Heartbeat{Role: service.RoleIngress, Written: 7}, func(*Peers, *api.Mux) {})

	daemons := c.caller.Daemons(t.Context())
	require.Len(t, daemons, 3)
	require.EqualValues(t, 7, daemons[0].Written)
	for _, d := range daemons[1:] {
		require.Equal(t, d.URL == alive.URL, d.Problem == "")
		require.Equal(t, d.URL == alive.URL, len(d.Store) == 1)
	}
}

func TestADaemonOfFormatOneGetsOnlyTheCallsThatItUnderstands(t *testing.T) {
	c := newCluster(t, time.Nanosecond)
	c.caller.format = format.At(format.One)
	old := proto.Heartbeat{Role: service.RoleIngress, Shards: 1, Reads: new(int32(format.One))}
	c.add(old, func(*Peers, *api.Mux) {})
	c.addDirectory(old, 1)
	c.finds("c1", 0, -1)

	require.ErrorContains(t, c.caller.Ingress().UpdateLines(t.Context(), "token", nil, false), "no ingress of this release is up")
	negated := service.Query{Count: -1, Selector: gts.Selector{Matchers: []gts.Matcher{{Key: "k", Op: gts.NotEquals, Value: "v"}}}}
	_, err := c.find(negated)
	require.ErrorContains(t, err, "no directory of this release is up")
	_, err = c.caller.Directory().Count(t.Context(), &negated)
	require.ErrorContains(t, err, "no directory of this release is up")

	c.caller.format.Raise(format.Two)
	_, err = c.find(service.Query{Count: -1})
	require.ErrorIs(t, err, fault.Unavailable, "it gets none once the format is raised")

	c.addDirectory(proto.Heartbeat{Shards: 1}, 2)
	found, err := c.find(negated)
	require.NoError(t, err)
	require.Equal(t, "c2", found)
}
