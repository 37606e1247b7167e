package control_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// sums are loops that add up twice each number from 1 to some n.
func sums() []struct{ name, script string } {
	return []struct{ name, script string }{
		{"stack", "0 1 %d <%% 2 * + %%> FOR"},
		{"variables", "0 'sum' STORE 1 %d <%% 'i' STORE $sum $i 2 * + 'sum' STORE %%> FOR $sum"},
		{"registers", "0 POPR0 1 %d <%% POPR1 PUSHR0 PUSHR1 2 * + POPR0 %%> FOR PUSHR0"},
		{"branches", "0 1 %d <%% DUP 0 > <%% 2 * + %%> <%% DROP %%> IFTE %%> FOR"},
		{"while", "0 0 <%% DUP %d < %%> <%% 1 + SWAP 2 PICK 2 * + SWAP %%> WHILE DROP"},
	}
}

func summer(tb testing.TB, script string, n int64) func() {
	env, script := &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()}, fmt.Sprintf(script, n)
	return func() {
		s := ws.NewStack(tb.Context(), env)
		require.NoError(tb, s.Run(script))
		require.Equal(tb, n*(n+1), s.Peek(0))
	}
}

func TestLoopsDoNotAllocateForEachTurn(t *testing.T) {
	for _, loop := range sums() {
		require.Less(t, testing.AllocsPerRun(1, summer(t, loop.script, 20_000)), 500.0, loop.name)
	}
}

func BenchmarkThreeMillionTurns(b *testing.B) {
	for _, loop := range sums() {
		b.Run(loop.name, func(b *testing.B) {
			run := summer(b, loop.script, 3_000_000)
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
