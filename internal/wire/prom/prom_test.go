package prom

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/javare"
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
			a.Add(new(points.Slice(cut, points.Len())))
			a.Add(new(points.Slice(0, cut)))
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

func TestSelectorsNarrowTheSearch(t *testing.T) {
	for pattern, want := range map[string]string{
		"a|b":              "a|b",
		`node_(cpu|mem).*`: "(?s)(?:node_cpu|node_mem).*",
		`10\.0\.0\.[12]`:   `10\.0\.0\.1|10\.0\.0\.2`,
		"a|":               "(?s).*",
		"(?i)abc":          "(?s).*",
		".+":               "(?s).*",
	} {
		r, err := ParseRead(promtest.Query(math.MinInt64, math.MaxInt64, NameLabel, "=~", pattern))
		require.NoError(t, err)
		require.Equal(t, gts.Matcher{Op: gts.Matches, Value: want}, r.Queries[0].Selector.Class, pattern)
		require.Equal(t, gts.AllTime(), r.Queries[0].Span)
	}
}

func TestHugeExpressionsAreRefused(t *testing.T) {
	_, err := ParseRead(promtest.Query(0, 0, "a", "=~", strings.Repeat(".{1000}", 2000)))
	require.ErrorContains(t, err, "too large")
}

// FuzzNarrowing checks that the Directory is asked for every value that a matcher accepts.
func FuzzNarrowing(f *testing.F) {
	f.Add(`a(b|c)[0-2]\.x+`, "ac1.xx")
	f.Add("a&&[#-&] \n|é", "a&&$ \n")
	f.Add(`(?i)k|\Qa.`, "K")
	f.Fuzz(func(t *testing.T, pattern, value string) {
		r, err := ParseRead(promtest.Query(0, 0, NameLabel, "=~", pattern))
		if err != nil {
			return
		}
		re, err := javare.Compile(r.Queries[0].Selector.Class.Value)
		require.NoError(t, err)
		if utf8.ValidString(value) && r.Queries[0].Matches(gts.Labels{{Key: NameLabel, Value: value}}) {
			ok, err := re.Match(value)
			require.NoError(t, err)
			require.True(t, ok)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(slices.Concat(promtest.Query(1, 2, "a", "=", "b", NameLabel, "!~", "c.*"), promtest.AcceptChunks()))
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, err := ParseRead(message); err != nil {
			require.ErrorIs(t, err, fault.Invalid)
		}
	})
}

func FuzzWrite(f *testing.F) {
	s := promtest.Series{Labels: []string{NameLabel, "m", "a", "b"}, Samples: []promtest.Sample{{Time: 1, Bits: 2}}, Histogram: true}
	f.Add(promtest.V1(s, s))
	f.Add(promtest.V2(s, s))
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, version := range []Version{V1, V2} {
			w := NewWrite(version, message)
			for s := range w.Series() {
				if class, _, err := ParseName(s.Name); err == nil {
					require.NotEmpty(t, class)
				}
				require.NotEmpty(t, s.String())
				samples := 0
				for range w.Samples(s) {
					samples++
				}
				require.True(t, samples == s.Samples || w.Err() != nil)
			}
		}
	})
}
