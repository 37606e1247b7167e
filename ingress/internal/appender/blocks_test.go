package appender

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/pkg/gts"
)

var owner = gts.Label{Key: "owner", Value: "x"}

func TestABlockedSeriesIsNeitherStoredNorListed(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 1} // in which it takes no room
	f.blocks.block.Store(&fakeBlock{version: 1, class: "blocked", span: gts.AllTime()})
	outcome, err := f.send(t.Context(), Options{}, "1// blocked{}{k=v} 1", "1// free{} 1", "2// blocked{} 1")
	require.NoError(t, err)
	require.Equal(t, 1, outcome.Points)
	require.Equal(t, 2, f.metric("blocked_points_total"))
	require.Equal(t, []string{"free{}{}"}, f.listed())
	require.Equal(t, []string{"free@1"}, f.stored())
}

func TestABlockHoldsForItsSpanAndForNamesThatWereCleared(t *testing.T) {
	f := newFixture(t)
	f.blocks.block.Store(&fakeBlock{version: 1, class: "other", span: gts.AllTime()})
	f.write("1// a{} 1")
	f.blocks.block.Store(&fakeBlock{version: 2, class: "a", span: gts.Span{First: 3, Last: 4}})
	f.write("2// a{} 1", "3// a{} 1", "4// a{} 1", "5// a{} 1")
	f.blocks.block.Store(nil)
	f.write("3// a{} 1")
	require.Equal(t, []string{"a@1", "a@2", "a@5", "a@3"}, f.stored())
}

func TestClassesThatShareLabelsAreClearedApart(t *testing.T) {
	f := newFixture(t)
	f.blocks.block.Store(&fakeBlock{version: 1, class: "c", span: gts.AllTime()})
	f.write("1// a{} 1")
	f.write("2// b{} 1")
	f.write("3// a{} 1", "3// b{} 1", "3// c{} 1")
	f.blocks.block.Store(&fakeBlock{version: 2, class: "b", span: gts.AllTime()})
	f.write("4// a{} 1") // which must not renew the clearance of b
	f.write("5// b{} 1", "5// a{} 1")
	require.Equal(t, []string{"a@1", "b@2", "a@3", "b@3", "a@4", "a@5"}, f.stored())
}

func TestABlockFollowsAttributesLineByLine(t *testing.T) {
	f := newFixture(t)
	f.blocks.block.Store(&fakeBlock{version: 1, attribute: owner, span: gts.AllTime()})
	f.write("1// a{} 1")
	f.write("2// a{} 1", "3// a{}{owner=x} 1", "4// a{} 1")
	require.Equal(t, []string{"a{}{owner=x}"}, f.listed(), "the change is kept, for the block to follow")
	f.write("5// a{} 1")
	f.write("6// a{} 1", "7// a{}{owner=y} 1", "8// a{} 1")
	require.Equal(t, []string{"a@1", "a@2", "a@7", "a@8"}, f.stored())
}

func TestABlockFollowsAttributesFromChunkToChunk(t *testing.T) {
	f := newFixture(t)
	f.blocks.block.Store(&fakeBlock{version: 1, attribute: owner, span: gts.AllTime()})
	lines, points := bulky("free")
	f.write(slices.Concat([]string{"1// unlisted{}{owner=x} 1"}, lines, []string{"2// unlisted{} 1"})...)
	require.Equal(t, points, f.stored())
	require.Equal(t, []string{"free{}{}"}, f.listed())
}
