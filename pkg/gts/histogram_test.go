package gts_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func parseValue(text string) (gts.Value, error) {
	var line gts.Line
	if err := new(gts.Parser).Parse([]byte("1// a{} "+text), &line); err != nil {
		return gts.Value{}, err
	}
	return line.Value, nil
}

func TestHistogramHasItsFields(t *testing.T) {
	const text = "H:count=12;sum=18.4;schema=-1;zero=2;threshold=0.001;positive=-3(1,2)0()1(3);negative=4(4);reset=gauge"
	fields := gts.Histogram{
		Count: 12, Sum: 18.4, Schema: -1, ZeroCount: 2, ZeroThreshold: 0.001, Reset: gts.ResetGauge,
		Positive: gts.Buckets{Spans: []gts.BucketSpan{{Offset: -3, Length: 2}, {}, {Offset: 1, Length: 1}}, Counts: []uint64{1, 2, 3}},
		Negative: gts.Buckets{Spans: []gts.BucketSpan{{Offset: 4, Length: 1}}, Counts: []uint64{4}},
	}
	v, err := fields.Value(nil)
	require.NoError(t, err)
	require.Equal(t, text, string(v.AppendText(nil)))
	require.Equal(t, `[1,{"histogram":"`+text+`"}]`, string((&gts.Point{Time: 1, Value: v}).AppendJSON(nil)))
	var decoded gts.Histogram
	require.NoError(t, decoded.Decode(v.Bytes))
	require.Equal(t, fields, decoded)

	v, err = parseValue("H:count=1.5;schema=-53;bounds=1,2;positive=2(1)")
	require.NoError(t, err)
	require.NoError(t, decoded.Decode(v.Bytes))
	require.Equal(t, []uint64{math.Float64bits(1)}, decoded.Positive.Counts)
	require.Equal(t, "H:count=1.5;sum=0.0;schema=-53;bounds=1.0,2.0;positive=2(1.0)", string(v.AppendText(nil)))
}

func TestStaleHistogram(t *testing.T) {
	var ps gts.Points
	for _, text := range []string{"H:count=0;sum=NaN(7ff0000000000002)", "H:count=0;sum=NaN"} {
		v, err := parseValue(text)
		require.NoError(t, err)
		ps.Append(&gts.Point{Time: int64(ps.Len()), Value: v})
	}
	require.Equal(t, []int64{1}, ps.WithoutStale().Times)
}

func TestBadHistograms(t *testing.T) {
	for text, cause := range map[string]string{
		"H:sum=1":                            "starts with H:count=",
		"H:count=0;count=0":                  "count twice",
		"H:count=0;mean=1":                   "the fields are",
		"H:count=0;reset=maybe":              "yes, no or gauge",
		"H:count=1;positive=0(1":             "in brackets",
		"H:count=1;positive=0(1.0)":          "not a count",
		"H:count=2;positive=0(1)":            "its buckets hold 1",
		"H:count=0;sum=NaN;zero=1":           "its buckets hold 1",
		"H:count=1.0;positive=0(-1)":         "negative",
		"H:count=2;negative=0(1)-1(1)":       "negative span 2",
		"H:count=0;schema=9":                 "schema is 9",
		"H:count=0;bounds=1":                 "need the schema -53",
		"H:count=0;schema=-53;bounds=2,1":    "must rise",
		"H:count=1;schema=-53;zero=1":        "no zero bucket",
		"[ H:count=0 ]":                      "multivalue cannot",
		"H:count=0;positive=2147483647(0,0)": "highest index",
		"H:count=1;schema=-53;positive=1(1)": "outside its 0 bounds",

		"H:count=0;positive=0(" + strings.Repeat("0,", gts.MaxValueBytes) + "0)": "the limit is 65536",
	} {
		_, err := parseValue(text)
		require.ErrorContains(t, err, cause)
	}
}

// FuzzHistogram checks that whatever is taken, as bytes or as text, has one form of bytes, which its text gives back.
func FuzzHistogram(f *testing.F) {
	r := gtstest.Rand(1)
	for range 200 {
		v := gtstest.Histogram(r)
		require.NoError(f, new(gts.Histogram).Decode(v.Bytes))
		f.Add(v.Bytes)
		f.Add(v.Bytes[:r.IntN(len(v.Bytes))])
		f.Add(v.AppendText(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var h gts.Histogram
		if v, err := gts.ParseHistogram(data); err == nil {
			data = v.Bytes
			require.NoError(t, h.Decode(data))
		}
		if h.Decode(data) != nil || len(data) > gts.MaxValueBytes {
			return
		}
		v, err := h.Value(nil)
		require.NoError(t, err)
		require.Equal(t, data, v.Bytes)
		again, err := parseValue(string(v.AppendText(nil)))
		require.NoError(t, err)
		require.Equal(t, v, again)
	})
}
