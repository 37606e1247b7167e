package plasma

import (
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestCommandsAreReadAheadInOrderAndWithinABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 2 * aheadBytes / queuedBytes
		frames, commands := make(chan []byte, count), make(chan string)
		for i := range count {
			frames <- []byte(strconv.Itoa(i))
		}
		go readAhead(frames, commands, t.Context().Done())
		synctest.Wait()
		require.InDelta(t, count/2, len(frames), count/20)
		for i := range count {
			require.Equal(t, strconv.Itoa(i), <-commands)
		}
	})
}
