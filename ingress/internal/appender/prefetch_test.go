package appender

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPrefetchLinesLooksAtNearlyEveryLineAndAtNoneTwice(t *testing.T) {
	f := newFixture(t)
	w, err := f.appender.Open(t.Context(), f.caller(), Options{})
	require.NoError(t, err)
	defer w.Close()
	var body []byte
	for i := range 3000 {
		name := fmt.Appendf(nil, "c{k=%d}", i)
		_, err := w.Resolve(name)
		require.NoError(t, err)
		body = fmt.Appendf(body, "%s\n", name)
	}
	require.True(t, f.appender.names.IsLarge())

	seen := map[string]bool{}
	for unread := body; len(unread) > 0; {
		_, unread, _ = bytes.Cut(unread, []byte("\n"))
		w.PrefetchLines(unread, func(line []byte) []byte {
			require.False(t, seen[string(line)])
			seen[string(line)] = true
			return line[1:]
		})
	}
	require.Len(t, seen, 2999)
}
