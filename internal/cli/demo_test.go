package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cli/demo"
)

func TestTheDemoIsSafeToRunTwiceAndErasesWhole(t *testing.T) {
	s, u := served(t)
	u.Write("1// demonstration{} 1")
	s.run("demo", "--vans=2", "--history=10m")
	first := u.Fetch(demo.Selector, "format", "fulltext")
	require.Equal(t, 21*(2*4+3), strings.Count(first, "\n"))
	s.run("demo", "--vans=2", "--history=20m")
	require.Subset(t, strings.Split(u.Fetch(demo.Selector, "format", "fulltext"), "\n"), strings.Split(first, "\n"))

	_, _, status := s.try("erase", demo.Selector, "--yes")
	require.Zero(t, status)
	require.Equal(t, "demonstration{.app=app}\n", u.Find("~.*{}"))
}
