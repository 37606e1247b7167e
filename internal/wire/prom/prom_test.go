package prom

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
	"github.com/weftdb/weft/pkg/gts"
)

func TestAnswersKeepEveryBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		want := promtest.Series{Labels: []string{NameLabel, "m"}}
		var points gts.Points
		time, bits := -random.Int64N(1<<40), uint64(0)
		for range 1 + random.IntN(400) {
			edge := int64(1) << []int{0, 13, 16, 19, 33}[random.IntN(5)]
			time += 1<<34 + int64(random.IntN(2))*(edge+random.Int64N(3)-1)
			bits ^= random.Uint64() >> random.IntN(70) << random.IntN(round%64+1)
			points.Append(&gts.Point{Time: time * 1000, Value: gts.Value{Kind: gts.KindDouble, Bits: bits}})
			want.Samples = append(want.Samples, promtest.Sample{Time: time, Bits: bits})
		}
		answer := func(streamed bool) []byte {
			a, cut := Answer{Streamed: streamed}, random.IntN(points.Len())
			require.NoError(t, a.Add(new(points.Slice(cut, points.Len()))))
			require.NoError(t, a.Add(new(points.Slice(0, cut))))
			return a.Append(nil, gts.FromFlat(want.Labels), 3)
		}
		require.Equal(t, map[int][]promtest.Series{3: {want}}, promtest.Chunks(answer(true)))
		require.Equal(t, map[int][]promtest.Series{0: {want}}, promtest.Samples(AppendResult(nil, answer(false))))
	}
}

func TestUnpackRefusesBeforeItHolds(t *testing.T) {
	held := 0
	hold := func(bytes int) error { held = bytes; return nil }
	_, err := Unpack(bytes.NewReader(snappy.Encode(nil, make([]byte, 1001))), 1000, hold)
	require.ErrorIs(t, err, fault.TooLarge)
	require.Less(t, held, 100)
	_, err = Unpack(bytes.NewReader(make([]byte, 5000)), 1000, hold)
	require.ErrorIs(t, err, fault.TooLarge)
	_, err = Unpack(strings.NewReader("plain text"), 1000, hold)
	require.ErrorIs(t, err, fault.Invalid)
}

func FuzzRead(f *testing.F) {
	f.Add(slices.Concat(promtest.Query(1, 2, "a", "=", "b", NameLabel, "!~", "c.*"), promtest.AcceptChunks()))
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, err := ParseRead(message); err != nil {
			require.ErrorIs(t, err, fault.Invalid)
		}
	})
}
