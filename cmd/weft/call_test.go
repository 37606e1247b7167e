package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatAProgramPrintsStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	programs, schedule := t.TempDir(), t.TempDir()
	const crashing = "#!/bin/sh\necho 1\nread -r line\necho \"cannot read $line\" >&2\n"
	require.NoError(t, os.WriteFile(filepath.Join(programs, "model"), []byte(crashing), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(schedule, "100ms"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(schedule, "100ms", "job.mc2"), []byte("'Alice' 'model' CALL"), 0o600))

	c := startChild(t, "--call-dir", programs, "--schedule-dir", schedule)
	log := ""
	for range 2 {
		log += c.readThrough("a scheduled script failed")
	}
	log += c.stop()
	require.NotContains(t, log, "Alice")
}
