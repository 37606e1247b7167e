package erasure

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func startDirectory(t *testing.T, d *deploy.Deployment) service.Directory {
	dir := directory.New(directory.DefaultConfig(), directory.Parts{
		Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now,
	})
	deploytest.Run(t, dir.Run)
	require.Eventually(t, func() bool { return dir.Ready() == nil }, time.Minute, time.Millisecond)
	return dir
}

// names draws series and selectors from few words, so that they often meet.
type names struct{ random *rand.Rand }

func (n names) oneOf(choices ...string) string { return choices[n.random.IntN(len(choices))] }

func (n names) word() string { return n.oneOf("a", "b", "ab", "A", "é", "a\nb") }

func (n names) pattern() string {
	return n.oneOf(".*", "(?s).*", "a.*", "a|b", "a?b", "(?i)a", "[^a]", ".", `\w*`, "(?!a).*", "a$", "")
}

func (n names) series() gts.Series {
	s := gts.Series{App: n.oneOf(app, app, app, "other"), Class: n.word()}
	for _, key := range []string{"x", "y", "z"} {
		pair := gts.Label{Key: key, Value: n.word()}
		switch n.random.IntN(4) {
		case 0:
		case 1:
			s.Attributes = append(s.Attributes, pair)
		default:
			s.Labels = append(s.Labels, pair)
		}
	}
	return s
}

func (n names) selector() string {
	escaped := func(word string) string { return strings.ReplaceAll(word, "\n", "%0A") }
	var conditions []string
	for _, key := range []string{"x", "y", "z"} {
		if n.random.IntN(3) == 0 {
			exact := "=" + escaped(n.word())
			pattern := "~" + n.pattern()
			conditions = append(conditions, key+n.oneOf(exact, exact, pattern, pattern, "="))
		}
	}
	return n.oneOf(escaped(n.word()), "~"+n.pattern(), "~.*") + "{" + strings.Join(conditions, ",") + "}"
}

// listSome lists that many distinct series, and returns them in row order.
func listSome(t *testing.T, d *deploy.Deployment, n names, count int) []*record.Series {
	byID := map[keys.ID]*record.Series{}
	listing := record.Metadata{Time: 1}
	for len(byID) < count {
		s := n.series()
		id := d.Ring.ID(&s)
		if byID[id] != nil {
			continue
		}
		byID[id] = &record.Series{ID: id, Series: s}
		listing.Announced = append(listing.Announced, record.Announcement{
			LabelsID: id.Labels,
			Labels:   string(encoder.AppendLabels(nil, s.App, s.Labels)),
			Classes:  &record.Classes{Names: []string{s.Class}, IDs: []uint64{id.Class}},
		})
		listing.Changes = append(listing.Changes, record.Change{ID: id, Attributes: s.Attributes})
	}
	require.NoError(t, d.Log.Append(t.Context(), []log.Record{listing.Seal(d.Ring, 0)}))
	var all []*record.Series
	for _, id := range d.Layout.Sorted(slices.Collect(maps.Keys(byID))) {
		all = append(all, byID[id])
	}
	return all
}

// A series that an erasure takes and its block or its filter misses would come back. One that they take besides would lose points.
func TestBlocksAndFiltersAgreeWithTheDirectory(t *testing.T) {
	const rounds = 300
	n := names{random: rand.New(rand.NewPCG(13, 0))}
	d := deploytest.New(t, 1)
	querier := query.New(1, query.Parts{Directory: startDirectory(t, d), Table: d.Table, Layout: d.Layout})
	all := listSome(t, d, n, 150)
	ends, err := d.Log.Ends(t.Context())
	require.NoError(t, err)

	f := newFixture(t)
	f.enter("e")
	matching := 0
	for round := range rounds {
		text := n.selector()
		selector, err := gts.ParseSelector(text)
		require.NoError(t, err)
		s := &selection{app: app, selector: selector, attributes: n.random.IntN(2) == 0}
		if n.random.IntN(4) == 0 {
			s.scope = gts.Labels{{Key: "x", Value: n.word()}}
		}
		found, err := s.find(t.Context(), querier, ends)
		require.NoError(t, err)

		blocks := NewBlocks(f.OtherTopic(), f.ledger)
		stored := blockRecord("e", text, s.attributes)
		stored.Block.Scope = s.scope.Flat()
		require.NoError(t, blocks.apply(0, stored))
		filter, err := newFilter(d.Ring, []Erasure{{App: app, parts: []part{{span: gts.AllTime(), conditions: s.conditions(d.Ring)}}}})
		require.NoError(t, err)

		var blocked, filtered []keys.ID
		for _, series := range all {
			if len(blocks.Spans(&series.Series)) > 0 {
				blocked = append(blocked, series.ID)
			}
			if len(filter.Spans(&series.Series)) > 0 {
				filtered = append(filtered, series.ID)
			}
		}
		what := fmt.Sprintf("round %d: %s within %v, attributes %v", round, text, s.scope, s.attributes)
		require.Equal(t, found, blocked, what)
		require.Equal(t, found, filtered, what)
		if len(found) > 0 {
			matching++
		}
	}
	require.Greater(t, matching, rounds/3, "too few selectors match anything")
}

func TestAFilterKnowsTheErasuresOfAnotherKeyRing(t *testing.T) {
	ours, theirs := keys.NewRing(), keys.NewRing()
	byID := &gts.Series{App: app, Class: "listed"}
	selector, err := gts.ParseSelector("exact{}")
	require.NoError(t, err)
	filter, err := newFilter(ours, []Erasure{{
		App: app,
		parts: []part{{
			span: gts.AllTime().Before(6), ids: []keys.ID{theirs.ID(byID)}, conditions: (&selection{app: app, selector: selector}).conditions(theirs),
		}},
		identity: theirs.Identity(),
	}})
	require.NoError(t, err)
	for _, class := range []string{"listed", "exact", gts.CompanionPrefix + "listed", gts.CompanionPrefix + "exact"} {
		require.Equal(t, []gts.Span{gts.AllTime().Before(6)}, filter.Spans(&gts.Series{App: app, Class: class}), class)
	}
	require.Empty(t, filter.Spans(&gts.Series{App: app, Class: "other"}))
}

func TestExactConditionsAreKeptOnlyAsDigests(t *testing.T) {
	selector, err := gts.ParseSelector("pulse{user=lovelace,site~north.*}")
	require.NoError(t, err)
	s := &selection{app: app, scope: gts.Labels{{Key: "tenant", Value: "babbage"}}, selector: selector}
	stored := string(proto.Append(nil, s.conditions(keys.NewRing())))
	require.Contains(t, stored, "north.*")
	for _, name := range []string{"pulse", "lovelace", "babbage"} {
		require.NotContains(t, stored, name)
	}
}
