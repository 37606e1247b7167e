package erasure

import (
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
