package appender

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const app = "app"

// fixture is an Appender on a log of one partition, with a clock that only the test moves.
type fixture struct {
	t        *testing.T
	appender *Appender
	registry *prometheus.Registry
	ring     *keys.Ring
	// log is the log itself, and tapped is the Appender's way to it.
	log     log.Log
	tapped  *tappedLog
	deletes *deletes.Publisher

	now     time.Time
	limit   limits.Limit
	lagging error // what KeepsUp returns
	blocks  fakeBlocks
}

func newFixture(t *testing.T, tune ...func(*Config)) *fixture {
	config := Config{
		MaxRequest: size.GiB, Buffer: 64 * size.MiB, Spool: size.GiB, SpoolDir: t.TempDir(), NameCache: size.MiB,
		ActivityWindow: 10 * time.Minute, RememberedDeletes: 100,
	}
	for _, change := range tune {
		change(&config)
	}
	d := deploytest.New(t, 1)
	f := &fixture{
		t:        t,
		registry: prometheus.NewRegistry(),
		ring:     d.Ring,
		log:      d.Log,
		tapped:   &tappedLog{Log: d.Log},
		deletes:  &deletes.Publisher{Log: d.Log, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: time.Minute},
		now:      time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	f.appender = New(config, Parts{
		Log: f.tapped, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Metrics: f.registry, Deadline: time.Minute,
		Now:       func() time.Time { return f.now },
		Querier:   query.New(1, query.Parts{Directory: replayingDirectory{fixture: f}, Layout: d.Layout}),
		Deletes:   f.deletes,
		Written:   new(meter.Meter),
		Blocks:    &f.blocks,
		CheckOn:   func(limits.Action) error { return nil },
		LimitOf:   func(string) limits.Limit { return f.limit },
		CatchUp:   d.Log.Ends,
		Ingresses: func() int { return 2 },
		KeepsUp:   func(context.Context, []int64) error { return f.lagging },
	})
	deploytest.Run(t, func(ctx context.Context) error {
		f.appender.Run(ctx)
		return nil
	})
	f.catchUp()
	return f
}

func (f *fixture) ends() log.Offsets {
	ends, err := f.log.Ends(f.t.Context())
	require.NoError(f.t, err)
	return ends
}

// catchUp returns once the Appender has followed the whole metadata topic.
func (f *fixture) catchUp() {
	require.NoError(f.t, f.appender.follower.Await(f.t.Context(), 0, f.ends()[log.Metadata][0]))
}

func (f *fixture) caller() *auth.Caller {
	return &auth.Caller{Grant: auth.Grant{App: app}, Ends: f.ends(), Asked: f.now}
}

// send makes a request of lines, which are as /api/v0/update takes them and each name their series.
func (f *fixture) send(ctx context.Context, o Options, lines ...string) (Outcome, error) {
	w, err := f.appender.Open(ctx, f.caller(), o)
	if err != nil {
		return Outcome{}, err
	}
	defer w.Close()
	if err := f.add(w, lines...); err != nil {
		return Outcome{}, err
	}
	return w.Commit()
}

func (f *fixture) add(w *Write, lines ...string) error {
	var parser gts.Parser
	var line gts.Line
	for _, text := range lines {
		require.Nil(f.t, parser.Parse([]byte(text), &line))
		series, err := w.Resolve(line.Series)
		require.NoError(f.t, err)
		w.Add(series, &line.Point)
		if line.Attributes != nil {
			require.NoError(f.t, w.SetAttributes(series, line.Attributes))
		}
		if err := w.EndLine(0); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) try(lines ...string) error {
	_, err := f.send(f.t.Context(), Options{}, lines...)
	return err
}

func (f *fixture) write(lines ...string) {
	f.t.Helper()
	require.NoError(f.t, f.try(lines...))
}

// delete deletes a series completely, as another Ingress would.
func (f *fixture) delete(name string) {
	series, err := gts.ParseSeries([]byte(name), app, nil)
	require.NoError(f.t, err)
	require.NoError(f.t, f.deletes.Publish(f.t.Context(), []keys.ID{f.ring.ID(&series)}, gts.AllTime()))
}

// metric returns the value of a counter or a gauge of the Ingress.
func (f *fixture) metric(name string) int {
	families, err := f.registry.Gather()
	require.NoError(f.t, err)
	for _, family := range families {
		if family.GetName() == "weft_ingress_"+name {
			m := family.GetMetric()[0]
			return int(m.GetCounter().GetValue() + m.GetGauge().GetValue())
		}
	}
	require.FailNow(f.t, "no such metric", name)
	return 0
}

func (f *fixture) announced() int { return f.metric("announced_series_total") }

func (f *fixture) replay(topic log.Topic, end int64, apply func(log.Record) error) {
	require.NoError(f.t, log.Replay(f.t.Context(), f.log, topic, 0, 0, end, apply))
}

// listedAsOf returns the series that are listed at an offset of the metadata topic, and the fence of each one's last delete.
func (f *fixture) listedAsOf(end int64) (listed map[keys.ID]*record.Series, deleted map[keys.ID]int64) {
	listed = map[keys.ID]*record.Series{}
	deleted = map[keys.ID]int64{}
	f.replay(log.Metadata, end, func(r log.Record) error {
		m, err := record.OpenMetadata(f.ring, r)
		require.NoError(f.t, err)
		for _, announcement := range m.Announced {
			all, err := announcement.Series()
			require.NoError(f.t, err)
			for _, s := range all {
				if listed[s.ID] == nil {
					listed[s.ID] = &s
				}
				listed[s.ID].LastActivity = m.Time
			}
		}
		for _, change := range m.Changes {
			if s := listed[change.ID]; s != nil {
				s.Attributes = change.Applied(s.Attributes)
			}
		}
		for _, id := range m.Deleted {
			delete(listed, id)
			deleted[id] = r.Offset + 1
		}
		return nil
	})
	return listed, deleted
}

// spansAsOf returns the spans that each series has been announced for since its last delete, at an offset of the metadata topic.
func (f *fixture) spansAsOf(end int64) map[keys.ID][]gts.Span {
	spans := map[keys.ID][]gts.Span{}
	f.replay(log.Metadata, end, func(r log.Record) error {
		m, err := record.OpenMetadata(f.ring, r)
		for _, a := range m.Announced {
			for _, class := range a.Classes.IDs {
				id := keys.ID{Class: class, Labels: a.LabelsID}
				spans[id] = append(spans[id], a.Span)
			}
		}
		for _, id := range m.Deleted {
			delete(spans, id)
		}
		return err
	})
	return spans
}

// listed returns the series that are listed now, sorted, as class{labels}{attributes}.
func (f *fixture) listed() []string {
	var names []string
	listed, _ := f.listedAsOf(f.ends()[log.Metadata][0])
	for _, s := range listed {
		names = append(names, fmt.Sprintf("%s{%s}", gts.AppendName(nil, s.Class, s.Labels), s.Attributes.AppendText(nil)))
	}
	slices.Sort(names)
	return names
}

// stored returns the points that a Store would keep, in log order, as class@time. It checks every stamp against rule 2.
func (f *fixture) stored() []string {
	var points []string
	ends := f.ends()
	_, deleted := f.listedAsOf(ends[log.Metadata][0])
	f.replay(log.Data, ends[log.Data][0], func(r log.Record) error {
		opened, err := record.Open(f.ring, r)
		require.NoError(f.t, err)
		var reader record.PointsReader
		reader.Reset(opened.Payload)
		require.LessOrEqual(f.t, reader.Stamp, ends[log.Metadata][0])
		listed, _ := f.listedAsOf(reader.Stamp)
		spans := f.spansAsOf(reader.Stamp)
		for reader.Next() {
			require.Contains(f.t, listed, reader.ID, "a series is not listed as of its stamp")
			holdsPoint := func(s gts.Span) bool { return s.Covers(gts.Span{First: reader.Time, Last: reader.Time}) }
			require.True(f.t, slices.ContainsFunc(spans[reader.ID], holdsPoint), "a series was not announced for the time of a point")
			if reader.Stamp >= deleted[reader.ID] {
				points = append(points, fmt.Sprintf("%s@%d", listed[reader.ID].Class, reader.Time))
			}
		}
		return reader.Err()
	})
	return points
}

// bulky returns lines for a series that fill more than two chunks, and the points that stored then shows.
func bulky(class string) (lines, points []string) {
	value := strings.Repeat("x", gts.MaxValueBytes)
	for i := range 140 {
		lines = append(lines, fmt.Sprintf("%d// %s{} '%s'", i, class, value))
		points = append(points, fmt.Sprintf("%s@%d", class, i))
	}
	return lines, points
}

// tappedLog lets a test come between an Appender and its log.
type tappedLog struct {
	log.Log
	// afterAppend, if set, is called once, when the next Append is durable.
	afterAppend func()
	// While the test holds paused, readers get nothing.
	paused sync.Mutex
	// trimmed makes a reader fail once, instead of giving its next records.
	trimmed atomic.Bool
}

func (l *tappedLog) Append(ctx context.Context, records []log.Record) error {
	err := l.Log.Append(ctx, records)
	if after := l.afterAppend; after != nil {
		l.afterAppend = nil
		after()
	}
	return err
}

func (l *tappedLog) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	reader, err := l.Log.Read(topic, from)
	return tappedReader{Reader: reader, log: l}, err
}

type tappedReader struct {
	log.Reader
	log *tappedLog
}

func (r tappedReader) Next(ctx context.Context) ([]log.Record, error) {
	records, err := r.Reader.Next(ctx)
	r.log.paused.Lock()
	defer r.log.paused.Unlock()
	if r.log.trimmed.Swap(false) {
		return nil, log.ErrOutOfRange
	}
	return records, err
}

// replayingDirectory answers from the whole metadata topic. Any selector matches everything.
type replayingDirectory struct {
	service.Directory
	fixture *fixture
}

func (d replayingDirectory) matches(q *service.Query) []*record.Series {
	var found []*record.Series
	listed, _ := d.fixture.listedAsOf(d.fixture.ends()[log.Metadata][0])
	for id, s := range listed {
		asked := len(q.IDs) == 0 || slices.Contains(q.IDs, id)
		if asked && s.LastActivity >= q.Active.First {
			found = append(found, s)
		}
	}
	return found
}

func (d replayingDirectory) Find(_ context.Context, q *service.Query, page func([]*record.Series) error) error {
	if found := d.matches(q); len(found) > 0 {
		return page(found)
	}
	return nil
}

func (d replayingDirectory) Count(_ context.Context, q *service.Query) (int64, error) {
	return int64(len(d.matches(q))), nil
}

// fakeBlocks has at most one block in force.
type fakeBlocks struct{ block atomic.Pointer[fakeBlock] }

// fakeBlock holds in a span for the series that have a class or else, if that is empty, an attribute.
type fakeBlock struct {
	version   int64
	class     string
	attribute gts.Label
	span      gts.Span
}

func (f *fakeBlocks) Version(string) (int64, bool) {
	if b := f.block.Load(); b != nil {
		return b.version, b.class == ""
	}
	return 0, false
}

func (f *fakeBlocks) Newer(_ string, version int64) func(*gts.Series) bool {
	b := f.block.Load()
	return func(s *gts.Series) bool {
		return b != nil && b.version > version && (b.class == "" || b.class == s.Class)
	}
}

func (f *fakeBlocks) FollowsAny() bool {
	_, follows := f.Version(app)
	return follows
}

func (f *fakeBlocks) Follows(attributes gts.Labels) bool {
	return f.FollowsAny() && slices.Contains(attributes, f.block.Load().attribute)
}

func (f *fakeBlocks) Spans(s *gts.Series) []gts.Span {
	b := f.block.Load()
	if b != nil && (s.Class == b.class || f.Follows(s.Attributes)) {
		return []gts.Span{b.span}
	}
	return nil
}

func (f *fakeBlocks) Len() int { return 0 }
