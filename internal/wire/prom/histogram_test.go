package prom

import (
	"testing"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
	"github.com/weftdb/weft/pkg/gts"
)

func validate(h *gts.Histogram) error {
	if h.Float {
		return FloatHistogram(h).Validate()
	}
	return integerHistogram(h).Validate()
}

// FuzzHistogram checks that what a write gives is valid to Prometheus, is the same once written and read again, and fits in chunks.
func FuzzHistogram(f *testing.F) {
	r := gtstest.Rand(1)
	for range 100 {
		var h gts.Histogram
		require.NoError(f, h.Decode(gtstest.Histogram(r).Bytes))
		f.Add(appendHistogram(nil, -5, &h))
	}
	require.EqualValues(f, histogram.CustomBucketsSchema, gts.CustomSchema)
	read := func(message []byte) (millis int64, v gts.Value, err error) {
		w := NewWrite(V1, promtest.Field(1, promtest.Field(4, message)))
		for s := range seriesOf(w) {
			millis, v, err = w.NextHistogram(s)
		}
		if w.Err() != nil {
			err = w.Err()
		}
		return millis, v, err
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		millis, v, err := read(message)
		if err != nil {
			return
		}
		var h gts.Histogram
		require.NoError(t, h.Decode(v.Bytes))
		require.NoError(t, validate(&h))
		sameMillis, same, err := read(appendHistogram(nil, millis, &h))
		require.NoError(t, err)
		require.Equal(t, millis, sameMillis)
		require.Equal(t, v, same)
		_, err = histogramChunks([]storedHistogram{{time: 1, bytes: v.Bytes}, {time: 2, bytes: v.Bytes}})
		require.NoError(t, err)
	})
}

func FuzzMetadata(f *testing.F) {
	described := promtest.Field(5, promtest.Number(1, 3), promtest.Number(3, 1))
	f.Add(append(promtest.Field(4, []byte("a")), promtest.Field(5, described)...))
	f.Add(promtest.Field(3, promtest.Number(1, 99), promtest.Field(2, []byte("m\xff")), promtest.Field(4, []byte("help"))))
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, version := range []Version{V1, V2} {
			w := NewWrite(version, message)
			for s := range seriesOf(w) {
				if m, found := w.MetadataOf(s); found {
					require.NotEmpty(t, m.Type)
				}
			}
			for m := range w.Metadata() {
				require.NotEmpty(t, m.Type)
			}
		}
	})
}
