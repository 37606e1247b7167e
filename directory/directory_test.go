package directory

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

type fixture struct {
	*testing.T
	*deploy.Deployment
}

func newFixture(t *testing.T) fixture { return newFixtureOf(t, 1) }

func newFixtureOf(t *testing.T, partitions int32) fixture {
	return fixture{T: t, Deployment: deploytest.New(t, partitions)}
}

func (f fixture) start() (*Directory, func()) {
	return f.startWith(wholeConfig(), f.parts())
}

// wholeConfig holds every partition, and leaves checkpoints to the test.
func wholeConfig() Config {
	return Config{CheckpointInterval: time.Hour, IndexCache: DefaultConfig().IndexCache, Shard: service.Shard{Of: 1}}
}

func (f fixture) parts() Parts {
	return Parts{Log: f.Log, Table: f.Table, Ring: f.Ring, Layout: f.Layout, Logger: f.Logger, Deadline: time.Minute, Now: time.Now}
}

// startWith returns a Directory that has caught up and owns its partitions.
func (f fixture) startWith(c Config, p Parts) (*Directory, func()) {
	d := New(c, p)
	_, assigned := d.Partitions()
	stop := deploytest.Run(f.T, d.Run)
	<-assigned
	_, err := d.follower.caughtUp(f.Context(), f.ends())
	require.NoError(f, err)
	require.NoError(f, d.Ready())
	return d, stop
}

func (f fixture) ends() []int64 {
	ends, err := f.Log.Ends(f.Context())
	require.NoError(f, err)
	return ends[log.Metadata]
}

func (f fixture) series(text string) *record.Series {
	s, err := gts.ParseSeries([]byte(text), "app", nil)
	require.NoError(f, err)
	return &record.Series{ID: f.Ring.ID(&s), Series: s}
}

func (f fixture) publish(records ...log.Record) {
	require.NoError(f, f.Log.Append(f.Context(), records))
}

// announce lists series of one partition, for points at time 0.
func (f fixture) announce(all ...*record.Series) log.Record {
	m := announcing(gts.Span{}, all...)
	return m.Seal(f.Ring, f.Layout.Partition(all[0].ID))
}

func announcing(span gts.Span, all ...*record.Series) *record.Metadata {
	m := &record.Metadata{Time: 1}
	for _, s := range all {
		m.Announced = append(m.Announced, record.Announcement{
			LabelsID: s.ID.Labels, Labels: string(encoder.AppendLabels(nil, s.App, s.Labels)),
			Classes: &record.Classes{Names: []string{s.Class}, IDs: []uint64{s.ID.Class}}, Span: span,
		})
	}
	return m
}

func (f fixture) change(s *record.Series, merge bool, pairs ...string) log.Record {
	m := record.Metadata{Time: 1, Changes: []record.Change{{ID: s.ID, Attributes: gts.FromFlat(pairs), Merge: merge}}}
	return m.Seal(f.Ring, f.Layout.Partition(s.ID))
}

func (f fixture) remove(s *record.Series) log.Record {
	return record.SealMessage(f.Ring, record.CompleteDelete, f.Layout.Partition(s.ID), record.Delete{IDs: []keys.ID{s.ID}}.Proto())
}

func (f fixture) find(d *Directory, text string) (names []string) {
	selector, err := gts.ParseSelector(text)
	require.NoError(f, err)
	q := &service.Query{App: "app", Selector: selector, Active: gts.AllTime(), Count: -1, MetadataEnds: f.ends()}
	require.NoError(f, d.Find(f.Context(), q, func(page []*record.Series) error {
		require.LessOrEqual(f, len(page), pageSeries)
		for _, s := range page {
			names = append(names, string(s.AppendText(nil, true)))
		}
		return nil
	}))
	slices.Sort(names)
	return names
}

func TestTheIndexAgreesWithAScan(t *testing.T) {
	f, r := newFixture(t), gtstest.Rand(1)
	d, _ := f.start()
	model := map[keys.ID]*record.Series{}
	for range 1500 {
		s := f.series(fmt.Sprintf("c%d{a=%d%s}", r.IntN(3), r.IntN(12), gtstest.Pick(r, "", ",b=1", ",b=2")))
		switch listed := model[s.ID]; {
		case listed == nil:
			model[s.ID] = s
			f.publish(f.announce(s))
		case r.IntN(3) == 0:
			delete(model, s.ID)
			f.publish(f.remove(s))
		default:
			listed.Attributes = gts.FromFlat(gtstest.Pick(r, nil, []string{"x", "1"}, []string{"x", "2"}))
			if _, taken := s.Labels.Get("b"); !taken && r.IntN(2) == 0 { // a key that is a label of others
				listed.Attributes = listed.Attributes.With(gts.Label{Key: "b", Value: "1"})
			}
			f.publish(f.change(s, false, listed.Attributes.Flat()...))
		}

		class := gtstest.Pick(r, "c1", "c[02]", ".*")
		key := gtstest.Pick(r, "a", "b", "x")
		value := gtstest.Pick(r, "=1", "=2", "=", "~1.?", "~.*")
		var want []string
		for _, s := range model {
			have, present := s.Labels.With(s.Attributes...).Get(key)
			if regexp.MustCompile("^("+class+")$").MatchString(s.Class) && present == (value != "=") &&
				regexp.MustCompile("^("+value[1:]+")$").MatchString(have) {
				want = append(want, string(s.AppendText(nil, true)))
			}
		}
		slices.Sort(want)
		selector := fmt.Sprintf("%s%s{%s%s}", map[bool]string{true: "=", false: "~"}[class == "c1"], class, key, value)
		require.Equal(t, want, f.find(d, selector), selector)
	}
}

func TestASelectorVisitsFewSeries(t *testing.T) {
	f := newFixture(t)
	var all []*record.Series
	for i := range 5000 {
		all = append(all, f.series(fmt.Sprintf("c%d{host=h%d}", i%50, i/50)))
	}
	f.publish(f.announce(all...))
	d, _ := f.start()
	for selector, want := range map[string]int{"c7{host=h3}": 1, "~.*{host=h3}": 50, "c1{host~h[12]}": 2, "~c[12]{}": 200, "~.*{}": 5000} {
		before := testutil.ToFloat64(d.visited)
		require.Len(t, f.find(d, selector), want)
		require.InDelta(t, want, testutil.ToFloat64(d.visited)-before, 0, selector)
	}
}

// A writer can die after its cells and before its checkpoint. The replay then meets changes that the cells already hold.
func TestAReplayOverNewerCellsChangesNothing(t *testing.T) {
	f := newFixture(t)
	kept, gone := f.series("kept{}"), f.series("gone{}")
	f.publish(f.announce(kept, gone), f.change(kept, false, "a", "1"), f.remove(kept),
		f.announce(kept), f.change(kept, true, "b", "2"), f.remove(gone))
	f.Table = deploytest.WithoutCheckpoints(f.Table)
	first, stop := f.start()
	want := []string{"kept{.app=app}{b=2}"}
	require.Equal(t, want, f.find(first, "~.*{}"))
	stop()
	second, _ := f.start()
	require.Equal(t, want, f.find(second, "~.*{}"))
	require.Zero(t, second.Status()[0].Committed)
}

func TestTheLogIsTrimmedOnlyBehindTheStore(t *testing.T) {
	f := newFixture(t)
	f.publish(f.announce(f.series("a{}")), f.announce(f.series("b{}")))
	first, stop := f.start()
	readFromStart := func() error {
		require.NoError(t, first.Checkpoint(t.Context(), 0))
		return log.Follow(t.Context(), f.Log, log.Metadata, map[int32]int64{0: 0}, func(log.Record) error { return errStop })
	}
	require.ErrorIs(t, readFromStart(), errStop)
	require.NoError(t, state.PutCheckpoint(t.Context(), f.Table, f.Layout, 0, state.StoreMetadata, proto.Checkpoint{Offset: 2}))
	require.ErrorIs(t, readFromStart(), log.ErrOutOfRange)
	stop()
	second, _ := f.start()
	require.Len(t, f.find(second, "~.*{}"), 2)
}

var errStop = fmt.Errorf("seen")
