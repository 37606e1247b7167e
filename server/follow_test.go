package server_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

func TestFollowingGoesThroughABacklogInPages(t *testing.T) {
	t.Parallel()
	u := suite.Standalone(t, suite.LazyStore()...).User(t, "a")
	_, header := u.Follow("n{}", "")
	const requests, each = 6, 50_000
	for request := range requests {
		lines := []byte("-1// n{} 0\n")
		for i := range each {
			lines = fmt.Appendf(lines, "=%d// 1\n", request*each+i)
		}
		u.Write(string(lines))
	}
	u.Write("-2// n{} 0")
	pages, points := 0, 0
	for more := true; more; more = header.Get("X-Weft-More") == "true" {
		var text string
		text, header = u.Follow("n{}", header.Get("X-Weft-Position"))
		points += strings.Count(text, " 1\n")
		pages++
	}
	require.Equal(t, requests*each, points)
	require.Greater(t, pages, 1)
}

// A follower that comes by now and then misses nothing, while the log is trimmed, cells are packed, the server restarts,
// and the partitions change.
func TestFollowingMissesNothing(t *testing.T) {
	t.Parallel()
	server := suite.Standalone(t, suite.EagerStore()...)
	u := server.User(t, "a")
	random := rand.New(rand.NewPCG(1, 19))
	_, header := u.Follow("n{}", "")
	latest := map[string]string{} // by time and series
	repeats := 0
	for round := range 60 {
		for range 1 + random.IntN(4) {
			var lines []byte
			for range random.IntN(300) {
				const hour = 3600_000_000
				lines = fmt.Appendf(lines, "%d// n{i=%d} %d\n", random.Int64N(1000)*hour, random.IntN(5), random.Int64())
			}
			u.Write(string(lines))
		}
		switch {
		case round == 30:
			server.Restart()
		case round == 20, round == 40:
			require.NoError(t, server.Stop())
			rebuild(t, server, int32(round/6))
		case round%10 == 5:
			u.Compact()
		}
		var text string
		text, header = u.Follow("n{}", header.Get("X-Weft-Position"))
		if header.Get("X-Weft-Repeats") == "true" {
			repeats++
		}
		for line := range strings.Lines(text) {
			latest[line[:strings.LastIndexByte(line, ' ')]] = line
		}
		stored := 0
		for line := range strings.Lines(u.Fetch("n{}", "format", "fulltext")) {
			if got := latest[line[:strings.LastIndexByte(line, ' ')]]; got != line {
				t.Fatalf("round %d: got %q, want %q", round, got, line)
			}
			stored++
		}
		require.Len(t, latest, stored)
	}
	require.NotZero(t, repeats)
}
