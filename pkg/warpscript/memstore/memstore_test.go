package memstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

func TestSelectorsStayWithinTheGrant(t *testing.T) {
	s := New(map[string]warpscript.Grant{
		"all":    {App: "app", Read: true, Write: true, Delete: true},
		"narrow": {App: "app", Read: true, Labels: gts.Labels{{Key: "room", Value: "a"}}},
		"other":  {App: "other", Read: true},
	})
	for _, room := range []string{"a", "b", "c"} {
		e := &warpscript.Encoder{Metadata: warpscript.Metadata{Class: room, Labels: gts.Labels{{Key: "room", Value: room}}}}
		e.Points.Append(&gts.Point{Time: 1})
		require.NoError(t, s.Update(t.Context(), "all", []*warpscript.Encoder{e}))
		e.Attributes = gts.Labels{{Key: "was", Value: room}}
		require.NoError(t, s.Meta(t.Context(), "all", []warpscript.Metadata{e.Metadata}, false))
	}
	find := func(token string, matchers ...gts.Matcher) string {
		selector := gts.Everything()
		selector.Matchers = matchers
		classes := ""
		require.NoError(t, s.Find(t.Context(), token, selector, func(m warpscript.Metadata) error {
			classes += m.Class
			return nil
		}))
		return classes
	}
	require.Equal(t, "abc", find("all"))
	require.Equal(t, "a", find("narrow"))
	require.Empty(t, find("other"))
	require.Equal(t, "ac", find("all", gts.Matcher{Key: "room", Op: gts.NotEquals, Value: "b"}))
	require.Equal(t, "c", find("all", gts.Matcher{Key: "was", Op: gts.NotMatches, Value: "a|b"}))
	require.Empty(t, find("all", gts.Matcher{Key: "was", Op: gts.Absent}))

	_, err := s.Delete(t.Context(), "narrow", "a{}", gts.AllTime())
	require.ErrorContains(t, err, "does not allow")
	deleted, err := s.Delete(t.Context(), "all", "~.*{was~[ab]}", gts.AllTime())
	require.NoError(t, err)
	require.Equal(t, 2, deleted)
	require.Equal(t, "c", find("all"))
}
