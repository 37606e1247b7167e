package exporter

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStackSpillsAndGivesLinesBackInReverse(t *testing.T) {
	var s stack
	defer s.close()
	for _, n := range []int{10_000, 3, 5_000} {
		for i := range n {
			require.NoError(t, s.push(fmt.Appendf(nil, "%01000d", i)))
		}
		require.NoError(t, s.drain(func(line []byte) error {
			n--
			require.Equal(t, fmt.Sprintf("%01000d", n), string(line))
			return nil
		}))
		require.Zero(t, n)
	}
	require.NotNil(t, s.file)
}
