package scripts

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheNextRun(t *testing.T) {
	now := time.Unix(130, 0)
	require.Equal(t, time.Unix(180, 0), nextRun(now, time.Minute, time.Time{}))
	require.Equal(t, time.Unix(140, 0), nextRun(now, 10*time.Second, time.Time{}))
	require.Equal(t, time.Unix(131, 0), nextRun(now, time.Minute, time.Unix(131, 0)))
	require.Equal(t, now.Add(leastPeriod), nextRun(now, time.Minute, time.Unix(5, 0)))
}

func TestHiddenDirectoriesAndOtherFilesAreNotScheduled(t *testing.T) {
	dir := fstest.MapFS{"a/1m/b.mc2": {}, "a/1m/notes.txt": {}, "..data/a/1m/b.mc2": {}}
	require.Equal(t, map[string]bool{"a/1m/b.mc2": true}, scriptsIn(dir))
}
