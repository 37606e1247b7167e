package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRangesAndSelectorsAsPeopleTypeThem(t *testing.T) {
	s, u := served(t)
	u.Write("86399999999// a{user=42} 1\n=86400000000// 2\n=172799999999// 3\n=172800000000// 4")
	require.Equal(t, "172799999999// a{.app=app,user=42} 3\n=86400000000// 2\n", s.run("fetch", "a", "--start=1970-01-02", "--end=1970-01-02"))
	require.Equal(t, "86400000000// a{user=42} 2\n=172799999999// 3\n", s.run("export", "=a", "--start=1970-01-02", "--timespan=1d", "--format=text"))
	s.fails("~.*{room=a}", "erase", "user=42", "--yes")
}
