package erasure

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

func (f *fixture) block(id, selector string, attributes bool) {
	f.publish(blockRecord(id, selector, attributes))
	f.enter(id)
}

// isBlocked takes the series' attributes as pairs of key and value.
func (f *fixture) isBlocked(name string, attributes ...string) bool {
	s := f.Series(name)
	s.Attributes = gts.FromFlat(attributes)
	return len(f.blocks.Spans(&s.Series)) > 0
}

func TestABlockIsInForceFromItsEntryUntilItIsLifted(t *testing.T) {
	f := newFixture(t)
	f.publish(blockRecord("e", "~.*{user=ada}", false))
	require.False(t, f.isBlocked("c{user=ada}"))
	f.enter("e")
	require.True(t, f.isBlocked("c{user=ada}"))
	require.False(t, f.isBlocked("c{user=bob}"))
	require.Empty(t, f.blocks.Spans(&gts.Series{App: "other", Class: "c", Labels: gts.Labels{{Key: "user", Value: "ada"}}}))

	f.publish(&proto.Control{Lifted: new("e")})
	f.publish(blockRecord("e", "~.*{user=ada}", false)) // as an older backup brings it
	require.False(t, f.isBlocked("c{user=ada}"))
	version, _ := f.blocks.Version(app)
	require.Zero(t, version)
}

func TestEachNewBlockChangesTheVersion(t *testing.T) {
	f := newFixture(t)
	f.block("a", "a{}", false)
	first, _ := f.blocks.Version(app)
	// A backup may bring the block after the erasure.
	f.enter("b")
	f.publish(blockRecord("b", "b{}", false))
	second, _ := f.blocks.Version(app)
	require.Positive(t, first)
	require.Greater(t, second, first)
}

func TestOnlyABlockMadeByAttributeFollowsAttributes(t *testing.T) {
	f := newFixture(t)
	f.block("labels", "~.*{user=ada}", false)
	f.block("class", "secret{}", true)
	require.False(t, f.isBlocked("c{}", "user", "ada"))
	require.False(t, f.blocks.FollowsAny())

	f.block("attributes", "~.*{driver=D42,fleet~f.*}", true)
	_, follows := f.blocks.Version(app)
	require.True(t, follows)
	require.True(t, f.isBlocked("c{fleet=f1}", "driver", "D42"))
	require.False(t, f.isBlocked("c{fleet=f1}", "driver", "D43"))
	require.True(t, f.blocks.Follows(gts.Labels{{Key: "driver", Value: "D42"}}))
	require.True(t, f.blocks.Follows(gts.Labels{{Key: "fleet", Value: "any"}}))
	require.False(t, f.blocks.Follows(gts.Labels{{Key: "driver", Value: "D43"}}))

	f.publish(&proto.Control{Lifted: new("attributes")})
	_, follows = f.blocks.Version(app)
	require.False(t, follows)
	require.False(t, f.blocks.FollowsAny())
}

func TestAnnotationsAreBlockedWithTheirSeries(t *testing.T) {
	f := newFixture(t)
	f.block("exact", "cpu{}", false)
	f.block("pattern", "~mem.*{}", false)
	for class, blocked := range map[string]bool{"cpu": true, "memory": true, "disk": false} {
		companion := &gts.Series{App: app, Class: gts.CompanionPrefix + class}
		require.Equal(t, blocked, len(f.blocks.Spans(companion)) > 0, class)
	}
}

func TestBlocksThatDropTheSameAreOne(t *testing.T) {
	f := newFixture(t)
	f.block("a", "c{x=1,y=2}", false)
	f.block("b", "c{y=2,x=1}", false)
	f.block("c", "c{x=1,y=2}", true)
	require.Equal(t, 2, f.blocks.Len())
	require.Equal(t, "a", f.blocks.list(app, nil)[0].ID)
	require.Equal(t, []*block{f.blocks.get("b"), f.blocks.get("a")}, f.blocks.twins(f.blocks.get("a")))
	require.Empty(t, f.blocks.list(app, gts.Labels{{Key: "x", Value: "1"}}), "they reach further than that token")
}

func TestABlockFromTheFirstReleaseMayBacktrackAndHoldsByAttribute(t *testing.T) {
	f := newFixture(t)
	old := blockRecord("e", "c{user~(?!bob).*}", false)
	old.Block.LabelsOnly = nil
	f.publish(old)
	f.enter("e")
	require.True(t, f.isBlocked("c{}", "user", "ada"))
	require.False(t, f.isBlocked("c{user=bob}"))
}

func TestASeriesIsTestedOnlyAgainstTheBlocksThatMayHold(t *testing.T) {
	for selector, blocked := range map[string]string{
		"~.*{user~u%d-.*}":             "c{user=u7-phone}",
		"~.*{user~(?i)[a-z]*-%dX.*}":   "c{user=Ada-7x}",
		"~.*{user~a%[1]d|b%[1]d}":      "c{user=b7}",
		"~u%d-.*{}":                    "u7-phone{}",
		"c{user~tenant-.*-%d,zone=eu}": "c{user=tenant-a-7,zone=eu}",
		"c{user=u%d,zone=eu}":          "c{user=u7,zone=eu}",
	} {
		f := newFixture(t)
		const blocks = 30
		for i := range blocks {
			f.block(fmt.Sprint(i), fmt.Sprintf(selector, i), false)
		}
		require.True(t, f.isBlocked(blocked), selector)
		require.LessOrEqual(t, len(f.blocks.candidates(&f.Series(blocked).Series, 0)), 4, selector)

		f.publish(&proto.Control{Lifted: new("7")})
		require.False(t, f.isBlocked(blocked), selector)
		index := &f.blocks.apps[app].index
		for i := range blocks {
			f.publish(&proto.Control{Lifted: new(fmt.Sprint(i))})
		}
		require.Zero(t, len(index.all)+len(index.byAnchor)+len(index.anchors)+len(index.fragmentLengths), selector)
	}
}

func TestAKnownSeriesIsTestedOnlyAgainstNewerBlocks(t *testing.T) {
	f := newFixture(t)
	ada, bob := &f.Series("c{user=ada}").Series, &f.Series("c{user=bob}").Series
	f.block("unindexed", "~.*{user~.........}", true)
	first, _ := f.blocks.Version(app)
	require.Empty(t, f.blocks.candidates(ada, first))

	f.block("by name", "~.*{user~bo.*}", false)
	for i := range 2 * fewBlocks {
		require.False(t, f.blocks.Newer(app, first)(ada))
		require.True(t, f.blocks.Newer(app, first)(bob))
		f.block(fmt.Sprint(i), fmt.Sprintf("~.*{user=u%d}", i), false)
	}

	second, _ := f.blocks.Version(app)
	f.block("by attribute", "~.*{driver=D42}", true)
	require.True(t, f.blocks.Newer(app, second)(ada), "its attributes may match")
}

func TestABlockKnowsItsTwinsAndWhatMayOverlapIt(t *testing.T) {
	f := newFixture(t)
	for id, selector := range map[string]string{
		"ada": "~.*{user=ada}", "twin": "~.*{user=ada}", "bob": "~.*{user=bob}", "others": "~.*{user~b.*}", "car": "speed{car=1}", "a": "~.*{user~a.*}",
	} {
		f.block(id, selector, false)
	}
	var overlapping []string
	for _, other := range f.blocks.inContext(f.blocks.get("ada"), nil).Overlapping {
		overlapping = append(overlapping, other.ID)
	}
	require.ElementsMatch(t, []string{"car", "a"}, overlapping)
	hidden := f.blocks.inContext(f.blocks.get("ada"), gts.Labels{{Key: "site", Value: "a"}})
	require.Equal(t, 2, hidden.Overlaps)
	require.Empty(t, hidden.Overlapping)

	listed := f.blocks.list(app, nil)
	require.Len(t, listed, 5)
	require.Equal(t, []string{"ada", "twin"}, append([]string{listed[1].ID}, listed[1].Twins...))
}
