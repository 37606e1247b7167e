package retention

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/lifecycle/dating"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	modelSeeds = 12
	modelSteps = 200
	byClass    = "b{}"
	byTier     = "~.*{tier=low}"
)

// modelSeries is what a series should be.
type modelSeries struct {
	class, host string
	id          keys.ID
	times       map[int64]bool
	lowTier     bool
	listed      bool
	// active is no earlier than its last activity, and lastTime is that of the last point written.
	active   time.Time
	lastTime int64
	// emptied says that this Enforcer has deleted its last points, under the present rules.
	emptied bool
}

// trial does to plain maps what it has the roles do.
type trial struct {
	*roles
	random *rand.Rand
	keeps  map[string]time.Duration
	series []*modelSeries
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func TestPassesAgreeWithAModel(t *testing.T) {
	for seed := range modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newTrial(t, seed).run() })
		})
	}
}

func newTrial(t *testing.T, seed int) *trial {
	inUse := format.Two
	if seed%4 == 3 {
		inUse = format.One
	}
	m := &trial{roles: startRoles(t, memory.NewLog(2), memory.NewTable(), 2, inUse), random: gtstest.Rand(seed), keeps: map[string]time.Duration{}}
	for _, class := range []string{"a", "b"} {
		for _, host := range []string{"1", "2", "3"} {
			m.series = append(m.series, &modelSeries{class: class, host: host, id: m.idOf(class, host), times: map[int64]bool{}, lastTime: m.ago(0)})
		}
	}
	dater := &dating.Dater{Log: m.log, Querier: m.querier, Ring: m.ring, Layout: m.layout, Format: m.format, Logger: m.logger, Deadline: deadline}
	deploytest.Run(t, func(ctx context.Context) error {
		dater.Run(ctx)
		return nil
	})
	return m
}

func (m *trial) run() {
	for range 3 {
		m.changeRule()
	}
	for step := range modelSteps {
		if step == modelSteps/3 {
			m.format.Raise(format.Two)
		}
		m.step()
	}

	// In the end nothing is left of an app that has a rule.
	m.setRule(wholeApp, 30*day)
	for range 8 {
		m.skip(30 * day)
		m.checkedPass()
	}
	require.Empty(m.tb, m.find(query.Matching(gts.Everything())))
}

func (m *trial) step() {
	s := pick(m.random, m.series...)
	switch n := m.random.IntN(100); {
	case n < 15:
		m.writePoint(s, m.ago(0))
	case n < 21:
		m.writePoint(s, m.ago(time.Duration(m.random.Int64N(int64(pick(m.random, 3*day, 40*day, 200*day))))))
	case n < 27: // for which the Ingress may hold an announcement
		m.writePoint(s, s.lastTime+1)
	case n < 29:
		m.changeTier(s)
	case n < 30:
		m.changeRule()
	case n < 31:
		m.restartEnforcer()
		m.forgetEmptied()
	case n < 33:
		m.restartDirectory()
	case n < 38: // in which idle series leave memory, and undated ones are dated
		time.Sleep(2 * directory.DefaultConfig().CheckpointInterval)
	case n < 65:
		m.skip(pick(m.random, time.Minute, 6*time.Hour, 6*time.Hour, 26*time.Hour, 9*day))
	default:
		m.checkedPass()
	}
	synctest.Wait()
}

func (m *trial) writePoint(s *modelSeries, t int64) {
	m.write(s.class, []string{s.host}, t)
	s.times[t] = true
	s.lastTime = t
	s.listed = true
	s.emptied = false
	s.active = m.now()
}

func (m *trial) changeTier(s *modelSeries) {
	if !s.listed {
		return
	}
	s.lowTier = !s.lowTier
	s.active = m.now()
	s.emptied = false
	change := service.SeriesAttributes{Class: s.class, Labels: labelsOf(s.host)}
	if s.lowTier {
		change.Attributes = gts.Labels{{Key: "tier", Value: "low"}}
	}
	require.NoError(m.tb, m.ingress.SetAttributes(m.tb.Context(), m.token(), []service.SeriesAttributes{change}, false))
}

func (m *trial) changeRule() {
	m.setRule(pick(m.random, wholeApp, wholeApp, byClass, byTier), pick(m.random, 0, time.Hour, 2*day, 20*day, 30*day, 140*day))
}

func (m *trial) setRule(selector string, keep time.Duration) {
	m.set(selector, keep)
	m.keeps[selector] = keep
	m.forgetEmptied()
}

func (m *trial) forgetEmptied() {
	for _, s := range m.series {
		s.emptied = false
	}
}

// oldestKept returns the earliest time at which a series keeps points, as the manual gives it.
func (m *trial) oldestKept(s *modelSeries) int64 {
	var keep time.Duration
	if s.class == "b" {
		keep = m.keeps[byClass]
	}
	if s.lowTier {
		keep = max(keep, m.keeps[byTier])
	}
	if keep == 0 {
		keep = m.keeps[wholeApp]
	}
	oldest := m.ago(keep)
	switch {
	case keep == 0:
		return math.MinInt64
	case keep >= 140*day:
		return oldest - oldest%week.Microseconds()
	case keep >= 20*day:
		return oldest - oldest%day.Microseconds()
	default:
		return oldest
	}
}

func (m *trial) checkedPass() {
	m.pass()
	m.skip(0)
	undated, err := m.querier.ForAllApps(m.ends()).IDs(m.tb.Context(), query.Undated())
	require.NoError(m.tb, err)
	for _, s := range m.series {
		had := len(s.times)
		maps.DeleteFunc(s.times, func(t int64, _ bool) bool { return t < m.oldestKept(s) })
		s.emptied = s.emptied || (had > 0 && len(s.times) == 0)
		require.ElementsMatch(m.tb, slices.Collect(maps.Keys(s.times)), m.times(s.id), "the points of %s %s", s.class, s.host)
		m.checkListing(s)

		posted := m.posted(s.id)
		for t := range s.times {
			require.True(m.tb, gts.AnyContains(posted, t) || slices.Contains(undated, s.id), "no posting has a point of %s %s", s.class, s.host)
		}
	}
}

func (m *trial) checkListing(s *modelSeries) {
	wasListed := s.listed
	s.listed = m.isListed(s.id)
	s.lowTier = s.lowTier && s.listed
	idleFor := m.now().Sub(s.active)
	switch {
	case len(s.times) > 0, wasListed && idleFor < DefaultConfig().Idle-time.Hour:
		require.True(m.tb, s.listed, "%s %s is unlisted", s.class, s.host)
	case s.emptied && idleFor > DefaultConfig().Idle:
		require.False(m.tb, s.listed, "%s %s is empty and idle", s.class, s.host)
	}
}
