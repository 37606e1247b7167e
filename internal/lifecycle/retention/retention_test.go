package retention

import (
	"context"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const app = lifecycletest.App

type fixture struct {
	*lifecycletest.Fixture
	t        *testing.T
	rules    *Rules
	enforcer *Enforcer
}

func newFixture(t *testing.T) *fixture {
	base := lifecycletest.New(t)
	rules := NewRules(base.Topic)
	base.Follow(base.Topic)
	enforcer := NewEnforcer(DefaultConfig(), EnforcerParts{
		Rules: rules, Topic: base.Topic, Log: base.Log, Querier: base.Querier, Deletes: base.Deletes,
		Table: base.Table, Ring: base.Ring, Layout: base.Layout, Logger: base.Logger, Deadline: base.Deadline, Now: base.Clock.Now,
	})
	follow(t, enforcer)
	return &fixture{Fixture: base, t: t, rules: rules, enforcer: enforcer}
}

// follow runs an Enforcer's follower until stop is called or the test ends, and leaves the passes to the test.
func follow(tb testing.TB, e *Enforcer) (stop func()) {
	return deploytest.Run(tb, func(ctx context.Context) error {
		e.follower.run(ctx)
		return nil
	})
}

func (f *fixture) set(selector string, keep time.Duration) {
	rule := &proto.Retention{App: app, Selector: selector, Keep: keep.Milliseconds()}
	require.NoError(f.t, f.Topic.Publish(f.t.Context(), &proto.Control{Retention: rule}))
}

// enforce makes a pass, and returns all that has been deleted so far.
func (f *fixture) enforce() map[keys.ID][]gts.Span {
	require.Empty(f.t, f.enforcer.enforceAll(f.t.Context()))
	return f.Deleted()
}

func (f *fixture) ago(d time.Duration) int64 { return f.Clock.Now().Add(-d).UnixMicro() }

func (f *fixture) olderThan(d time.Duration) []gts.Span {
	return []gts.Span{gts.AllTime().Before(f.ago(d))}
}

func TestASeriesFollowsItsLongestSelectorRuleOrElseItsApps(t *testing.T) {
	f := newFixture(t)
	f.set(wholeApp, 10*day)
	f.set("~debug.*{}", day)
	f.set("~.*{audit=yes}", 100*day)
	require.Equal(t, []contract.RetentionRule{
		{Selector: "~.*{audit=yes}", Keep: "100d"}, {Selector: "~debug.*{}", Keep: "1d"}, {Keep: "10d"},
	}, f.rules.of(app).list())

	plain := f.Write("plain{}", f.ago(50*day))
	debug := f.Write("debug{}", f.ago(5*day))
	f.Write("plain{n=young}", f.ago(5*day))
	f.Write("debug{audit=yes}", f.ago(50*day))
	companion := &record.Series{ID: debug.ID.Companion(), Series: debug.Series}
	companion.Class = gts.CompanionPrefix + debug.Class
	f.Directory.List(companion)
	f.PutPoints(companion.ID, f.Layout.Delta(f.NextOffset()), f.ago(5*day))

	dryRun := &endpoints{querier: f.Querier, layout: f.Layout, now: f.Clock.Now}
	effect, err := dryRun.effectOf(t.Context(), app, f.Ends(), f.rules.of(app))
	require.NoError(t, err)
	require.EqualValues(t, 3, effect.Points)
	want := map[keys.ID][]gts.Span{plain.ID: f.olderThan(10 * day), debug.ID: f.olderThan(day), companion.ID: f.olderThan(day)}
	require.Equal(t, want, f.enforce())
}

func TestASeriesThatALongerRulesSearchPassedOverStillFollowsIt(t *testing.T) {
	f := newFixture(t)
	f.set(wholeApp, day)
	f.set("kept{}", 100*day)
	f.Directory.OnFind = func(q *service.Query) error {
		if q.During != nil && q.Selector.Class.Value != "kept" {
			f.Write("kept{}", f.ago(5*day))
		}
		return nil
	}
	require.Empty(t, f.enforce())
	require.EqualValues(t, 1, f.Ends()[log.Data][0], "it was written between the searches")
}

func TestAPointGoesOnceItIsOlderThanItsRule(t *testing.T) {
	f := newFixture(t)
	f.set(wholeApp, time.Hour)
	s := f.Write("c{}", f.ago(0))
	f.Clock.Advance(time.Hour)
	require.Empty(t, f.enforce())
	f.Clock.Advance(time.Microsecond)
	require.Equal(t, map[keys.ID][]gts.Span{s.ID: f.olderThan(time.Hour)}, f.enforce())
}

func TestOnlyAnEmptyIdleSeriesWithARuleIsUnlisted(t *testing.T) {
	f := newFixture(t)
	f.set("c{}", 100*day)
	idle := f.Write("c{n=idle}")
	f.Write("c{n=occupied}", f.ago(0))
	f.Write("unruled{}")
	f.Clock.Advance(DefaultConfig().Idle)
	f.Write("c{n=active}")
	require.Empty(t, f.enforce())
	f.Clock.Advance(time.Millisecond)
	require.Equal(t, map[keys.ID][]gts.Span{idle.ID: {gts.AllTime()}}, f.enforce())
}

func TestARuleThatIsTakenBackDuringAPassDeletesNoMore(t *testing.T) {
	f := newFixture(t)
	f.set(wholeApp, day)
	f.Write("c{}", f.ago(2*day))
	f.Directory.OnFind = func(*service.Query) error {
		f.set(wholeApp, 0)
		return nil
	}
	require.Empty(t, f.enforce())
	require.Empty(t, f.rules.of(app))
}

func TestCheckRule(t *testing.T) {
	present := appRules{"c{k=a,k=b}": day}
	for rule, want := range map[contract.RetentionRule]time.Duration{
		{Keep: "1h"}:                  time.Hour,
		{Selector: "c{}", Keep: "2d"}: 2 * day,
		{Selector: "c{k=a,k=b}", Keep: contract.KeepForever}: 0, // one that could not be set can still be removed
	} {
		keep, err := checkRule(rule, app, present)
		require.NoError(t, err, rule)
		require.Equal(t, want, keep, rule)
	}
	for rule, want := range map[contract.RetentionRule]fault.Kind{
		{Keep: "59m"}:                        fault.Invalid,
		{Keep: "soon"}:                       fault.Invalid,
		{Selector: "c{k=a,k=b}", Keep: "1d"}: fault.Invalid,
		{Keep: contract.KeepForever}:         fault.NotFound,
	} {
		_, err := checkRule(rule, app, present)
		require.ErrorIs(t, err, want, rule)
	}
}

func TestAPassIsCountedAndItsFailureNamed(t *testing.T) {
	f := newFixture(t)
	f.set(wholeApp, day)
	s := f.Write("old{}", f.ago(2*day))
	damaged := table.Cell{Row: f.Layout.MarkerRow(s.ID), Qualifier: []byte("no marker"), Version: 1}
	f.Put(table.Values, damaged)
	m := f.enforcer.metrics
	figures := func() []float64 {
		return []float64{testutil.ToFloat64(m.failures), testutil.ToFloat64(m.expired), testutil.ToFloat64(m.lastPass)}
	}
	_, err := f.Topic.CatchUp(t.Context())
	require.NoError(t, err)

	require.False(t, f.enforcer.pass(t.Context()))
	require.ErrorContains(t, f.enforcer.Problems()[0], "retention fails")
	require.Equal(t, []float64{1, 0, 0}, figures())

	require.NoError(t, f.Table.Delete(t.Context(), table.Values, []table.Cell{damaged}))
	require.True(t, f.enforcer.pass(t.Context()))
	require.Empty(t, f.enforcer.Problems())
	require.Equal(t, []float64{1, 1, float64(f.Clock.Now().Unix())}, figures())
}
