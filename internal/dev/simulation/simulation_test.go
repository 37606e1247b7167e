// Package simulation tries the five listing rules of docs/architecture.md on the real Ingress, Directory, Store and Querier.
//
// They run on a log and a table in memory, with small limits, under the fake clock of testing/synctest. Each call between them
// waits at a gate, and a seeded scheduler opens one gate at a time. It also starts writes, deletes and reads, moves the
// clock and kills daemons. So a seed always gives the same run, and a failure prints its trace:
//
//	go test ./internal/dev/simulation -run Listing -seed 17
package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
)

var (
	onlySeed = flag.Int("seed", 0, "run this seed alone")
	seeds    = flag.Int("seeds", 60, "how many seeds to run")
)

const (
	rounds        = 6
	stepsPerRound = 250
	// mostRequests is how many may be in progress at once.
	mostRequests = 6
	// tick is longer than any pause between two attempts. Those are drawn at random, and must not decide anything.
	tick = 3 * time.Second
)

// simulation is one run.
type simulation struct {
	t         *testing.T
	random    *rand.Rand
	scheduler *scheduler
	cluster   *cluster
	history   *history
}

// simulate runs a seed, and returns its trace and the promises that were broken.
func simulate(t *testing.T, seed int) (trace, violations []string) {
	cryptotest.SetGlobalRandom(t, uint64(seed)) // for the key ring, and so the series' ids
	synctest.Test(t, func(t *testing.T) {
		random := gtstest.Rand(seed)
		scheduler := newScheduler(random)
		s := &simulation{t: t, random: random, scheduler: scheduler, cluster: newCluster(t, scheduler), history: newHistory(scheduler)}
		defer s.cluster.stop()
		s.scheduler.openAll()
		for range rounds {
			for range stepsPerRound {
				s.step()
			}
			s.settle()
			if len(s.history.violations) > 0 {
				break
			}
		}
		trace, violations = scheduler.trace, s.history.violations
	})
	return trace, violations
}

// step does one thing, and returns once every goroutine is blocked again.
func (s *simulation) step() {
	defer synctest.Wait()
	switch n := s.random.IntN(1000); {
	case n < 4:
		s.cluster.restartStore()
	case n < 6:
		s.cluster.restartDirectory()
	case n < 14:
		s.cluster.restartIngress(s.random.IntN(ingresses))
	case n < 40:
		s.scheduler.advance(tick)
	case n < 250 && s.history.inProgress() < mostRequests:
		s.startRequest()
	default:
		s.scheduler.openNext()
	}
}

func (s *simulation) startRequest() {
	ingress := s.cluster.ingresses[s.random.IntN(ingresses)]
	series := s.random.IntN(len(allSeries()))
	switch n := s.random.IntN(10); {
	case n < 4:
		written := []int{series}
		if other := s.random.IntN(len(allSeries())); n == 0 && other != series {
			written = append(written, other)
		}
		s.history.startWrite(ingress, written)
	case n < 7:
		s.history.startDelete(ingress, series)
	default:
		s.history.startRead(s.cluster.egress, series)
	}
}

// settle lets every request end, and checks what must hold of a cluster at rest.
func (s *simulation) settle() {
	s.finishRequests()
	s.abandonDelete()
	s.checkNothingIsUnlisted()

	// A delete whose Ingress died gets its place from the Store, with no help.
	for range 2*stampAfter/tick + 1 {
		s.scheduler.advance(tick)
		s.scheduler.openAll()
	}
	if waiting := s.cluster.deletesWithoutPlace(); waiting > 0 {
		s.history.violate("the deletes of %d series have no place, long after they took effect", waiting)
	}
	s.checkNothingIsUnlisted()
}

// abandonDelete kills an Ingress somewhere in a delete, after which nothing more is written.
func (s *simulation) abandonDelete() {
	ingress := s.random.IntN(ingresses)
	s.history.startDelete(s.cluster.ingresses[ingress], s.random.IntN(len(allSeries())))
	for range s.random.IntN(16) {
		s.scheduler.openNext()
	}
	s.cluster.restartIngress(ingress)
	s.scheduler.openAll()
}

func (s *simulation) finishRequests() {
	s.scheduler.openAll()
	for ticks := 0; s.history.inProgress() > 0; ticks++ {
		require.Less(s.t, ticks, int(2*deadline/tick), "a request never ends:\n%s", strings.Join(s.scheduler.trace, "\n"))
		s.scheduler.advance(tick)
		s.scheduler.openAll()
	}
}

// checkNothingIsUnlisted reads each series as a client does, and by its id alone. With nothing in progress, both must give the same.
func (s *simulation) checkNothingIsUnlisted() {
	for series := range allSeries() {
		found := s.history.startRead(s.cluster.egress, series)
		stored := s.history.startReadByID(s.cluster.egress, series)
		s.finishRequests()
		if found.err != nil || stored.err != nil {
			s.history.violate("a cluster at rest cannot be read: %v, %v", found.err, stored.err)
		}
		if !found.listed && len(stored.points) > 0 {
			s.history.violate("%s has the points %v, and is not listed", allSeries()[series], stored.points)
		}
	}
}

func TestTheListingRulesKeepThePromises(t *testing.T) {
	first, last := 1, *seeds
	if *onlySeed != 0 {
		first, last = *onlySeed, *onlySeed
	}
	for seed := first; seed <= last; seed++ {
		trace, violations := simulate(t, seed)
		if len(violations) > 0 {
			t.Fatalf("%s\nseed %d breaks a promise: %s", strings.Join(trace, "\n"), seed, violations[0])
		}
	}
}

func TestASeedGivesOneRun(t *testing.T) {
	for seed := 1; seed <= 5; seed++ {
		first, _ := simulate(t, seed)
		second, _ := simulate(t, seed)
		for i := range min(len(first), len(second)) {
			if first[i] != second[i] {
				t.Fatalf("%s\nseed %d goes on with either\n%s\n%s", strings.Join(first[max(0, i-20):i], "\n"), seed, first[i], second[i])
			}
		}
		require.Len(t, second, len(first))

		whole := fmt.Sprint(first)
		for _, event := range []string{"is killed", "has deleted 1", "has read ["} {
			require.Contains(t, whole, event, "seed %d tries too little", seed)
		}
	}
}
