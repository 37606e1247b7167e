package suite

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/prompb"
	writev2 "github.com/prometheus/prometheus/prompb/io/prometheus/write/v2"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
)

// These scenarios use Prometheus's own code for its messages and its chunks.

func (u User) marshal(message interface{ Marshal() ([]byte, error) }) []byte {
	u.Helper()
	data, err := message.Marshal()
	require.NoError(u, err)
	return data
}

// histogramWrite returns a write of one series.
func (u User) histogramWrite(version prom.Version, name string, floats []prompb.Sample, all ...prompb.Histogram) []byte {
	if version == prom.V1 {
		series := prompb.TimeSeries{Labels: []prompb.Label{{Name: prom.NameLabel, Value: name}}, Samples: floats, Histograms: all}
		return u.marshal(&prompb.WriteRequest{Timeseries: []prompb.TimeSeries{series}})
	}
	series := writev2.TimeSeries{LabelsRefs: []uint32{1, 2}}
	for _, s := range floats {
		series.Samples = append(series.Samples, writev2.Sample{Timestamp: s.Timestamp, Value: s.Value})
	}
	for _, h := range all {
		if h.IsFloatHistogram() {
			series.Histograms = append(series.Histograms, writev2.FromFloatHistogram(0, h.Timestamp, h.ToFloatHistogram()))
		} else {
			series.Histograms = append(series.Histograms, writev2.FromIntHistogram(0, h.Timestamp, h.ToIntHistogram()))
		}
	}
	return u.marshal(&writev2.Request{Symbols: []string{"", prom.NameLabel, name}, Timeseries: []writev2.TimeSeries{series}})
}

// sentHistograms returns a counter that gains buckets and is reset, and then one histogram of each other sort.
func sentHistograms() (all []prompb.Histogram) {
	for i := range int64(300) {
		n := i % 130
		h := &histogram.Histogram{Schema: 3, Count: uint64(n), Sum: float64(n) / 10, ZeroThreshold: 0x1p-128}
		h.PositiveSpans = []histogram.Span{{Offset: -9, Length: uint32(1 + n/40)}}
		h.PositiveBuckets = []int64{n, -n, 0, 0}[:1+n/40]
		all = append(all, prompb.FromIntHistogram(i, h))
	}
	spans := []histogram.Span{{Offset: 1, Length: 1}, {Offset: 1, Length: 1}}
	return append(all,
		prompb.FromIntHistogram(400, &histogram.Histogram{
			Schema: -4, Count: 7, Sum: -3, ZeroCount: 1, ZeroThreshold: 0.5, NegativeSpans: spans, NegativeBuckets: []int64{4, -2},
			CounterResetHint: histogram.NotCounterReset,
		}),
		prompb.FromFloatHistogram(401, &histogram.FloatHistogram{
			Schema: histogram.CustomBucketsSchema, Count: 1.75, Sum: 2, CustomValues: []float64{1, 2, 5}, PositiveSpans: spans,
			PositiveBuckets: []float64{1.5, 0.25}, CounterResetHint: histogram.GaugeType,
		}),
		prompb.FromIntHistogram(402, &histogram.Histogram{Sum: math.Float64frombits(staleMarker)}))
}

// RemoteHistograms checks that remote write stores native histograms, and that remote read gives them back in both of its forms.
func RemoteHistograms(t *testing.T, d *Target) {
	for _, version := range []prom.Version{prom.V1, prom.V2} {
		u := d.User(t, "histograms-"+string(version))
		sent, floats := sentHistograms(), []prompb.Sample{{Timestamp: 350, Value: 5}}
		require.Equal(t, "204 1+303 ", u.remoteWrite(version, u.histogramWrite(version, "h", floats, sent...)))
		require.Contains(t, u.Fetch("h{}"), `H:count=0;sum=NaN(7ff0000000000002);schema=0
=401000// H:count=1.75;sum=2.0;schema=-53;bounds=1.0,2.0,5.0;positive=1(1.5)1(0.25);reset=gauge
=400000// H:count=7;sum=-3.0;schema=-4;zero=1;threshold=0.5;negative=1(4)1(2);reset=no
=350000// 5.0
`)

		sent[300].ResetHint = prompb.Histogram_UNKNOWN
		read := u.readSamples("h")
		require.Equal(t, u.histogramWrite(prom.V1, "h", floats, sent...), u.histogramWrite(prom.V1, "h", read.Samples, read.Histograms...))
		var want []string
		for _, h := range sent {
			want = append(want, shownHistogram(h.Timestamp, h.ToFloatHistogram()))
		}
		require.Equal(t, slices.Insert(want, 300, "350 5"), u.readChunks("h"))

		bad, late := prompb.FromIntHistogram(1, &histogram.Histogram{Count: 1}), prompb.FromIntHistogram(math.MaxInt64, &histogram.Histogram{})
		refusal := u.remoteWrite(version, u.histogramWrite(version, "bad", nil, bad, sent[0], late))
		for _, phrase := range []string{"400 0+1 partial write", "its buckets hold 0", "does not fit"} {
			require.Contains(t, refusal, phrase)
		}
		u.Erase(contract.ErasureRequest{Selector: "h{}", Block: true})
		require.Equal(t, "204 0 ", u.remoteWrite(version, u.histogramWrite(version, "h", floats, sent...)))
	}
}

func shownHistogram(millis int64, h *histogram.FloatHistogram) string {
	return fmt.Sprint(millis, " ", h, h.CounterResetHint == histogram.GaugeType, math.Float64bits(h.Sum))
}

func (u User) readSamples(name string) *prompb.TimeSeries {
	message, err := snappy.Decode(nil, []byte(u.must(u.tryRemoteRead("", allTime(prom.NameLabel, "=", name)))))
	require.NoError(u, err)
	var response prompb.ReadResponse
	require.NoError(u, response.Unmarshal(message))
	return response.Results[0].Timeseries[0]
}

// readChunks returns the samples of one series as text.
func (u User) readChunks(name string) (shown []string) {
	stream := []byte(u.must(u.tryRemoteRead("", allTime(prom.NameLabel, "=", name), promtest.AcceptChunks())))
	_, sizeBytes := binary.Uvarint(stream)
	var response prompb.ChunkedReadResponse
	require.NoError(u, response.Unmarshal(stream[sizeBytes+4:]))
	for _, sent := range response.ChunkedSeries[0].Chunks {
		chunk, err := chunkenc.FromData(chunkenc.Encoding(sent.Type), sent.Data)
		require.NoError(u, err)
		var times []int64
		samples := chunk.Iterator(nil)
		for kind := samples.Next(); kind != chunkenc.ValNone; kind = samples.Next() {
			times = append(times, samples.AtT())
			if kind == chunkenc.ValFloat {
				shown = append(shown, fmt.Sprint(samples.At()))
			} else {
				shown = append(shown, shownHistogram(samples.AtFloatHistogram(nil)))
			}
		}
		require.NoError(u, samples.Err())
		require.Equal(u, []int64{times[0], times[len(times)-1]}, []int64{sent.MinTimeMs, sent.MaxTimeMs})
	}
	return shown
}

// MetricMetadata checks that types, help and units are kept, shown within a token's reach, backed up and erased.
func MetricMetadata(t *testing.T, d *Target) {
	u := d.User(t, "described")
	narrow := u.With(d.Token(t, "described", "read,write", "team", "a"))
	first := u.marshal(&prompb.WriteRequest{Metadata: []prompb.MetricMetadata{
		{MetricFamilyName: "jobs_total", Type: prompb.MetricMetadata_COUNTER, Help: "Jobs of Zebulon, done."},
		{MetricFamilyName: "long", Help: "x" + strings.Repeat("é", 600)},
		{MetricFamilyName: "silent"},
	}})
	require.Equal(t, "204 0 ", u.remoteWrite(prom.V1, first))
	one := []writev2.Sample{{Timestamp: 1, Value: 1}}
	latency := writev2.Metadata{Type: writev2.Metadata_METRIC_TYPE_HISTOGRAM, HelpRef: 5, UnitRef: 6}
	require.Equal(t, "204 3 ", narrow.remoteWrite(prom.V2, u.marshal(&writev2.Request{
		Symbols: []string{"", prom.NameLabel, "latency_sum", "latency_count", "jobs_total", "Waits.", "seconds"},
		Timeseries: []writev2.TimeSeries{
			{LabelsRefs: []uint32{1, 2}, Samples: one, Metadata: latency},
			{LabelsRefs: []uint32{1, 3}, Samples: one, Metadata: latency},
			{LabelsRefs: []uint32{1, 4}, Samples: one, Metadata: writev2.Metadata{Type: writev2.Metadata_METRIC_TYPE_GAUGE}},
		},
	})))

	const (
		counter   = `{"type":"counter","help":"Jobs of Zebulon, done.","unit":""}`
		gauge     = `{"type":"gauge","help":"","unit":""}`
		latencies = `"latency":[{"type":"histogram","help":"Waits.","unit":"seconds"}]`
	)
	narrow.answers(`{"jobs_total":[`+gauge+`],`+latencies+`}`, "metadata")
	narrow.answers(`{"jobs_total":[`+gauge+`]}`, "metadata", "limit", "1")
	u.answers(`{"long":[{"type":"unknown","help":"x`+strings.Repeat("é", 511)+`","unit":""}]}`, "metadata", "metric", "long")
	u.answers(`{}`, "metadata", "metric", "silent")
	jobs := func(params ...string) string {
		return u.must(u.TryPromQL(http.MethodGet, "metadata", append(params, "metric", "jobs_total")...))
	}
	require.Contains(t, jobs(), counter)
	require.Contains(t, jobs(), gauge)
	require.Equal(t, 1, strings.Count(jobs("limit_per_metric", "1"), `"type"`))
	d.User(t, "undescribed").answers(`{}`, "metadata")
	u.answers(`["__name__","team"]`, "labels")
	require.Empty(t, d.FilesHolding(t, "Zebulon"))
	u.Sound()

	// What is deleted comes back with a backup, or once it is sent again.
	backup := u.Backup()
	for _, bringBack := range []func(){func() { u.Restore(backup) }, func() { u.remoteWrite(prom.V1, first) }} {
		u.must(u.Try("delete", prom.MetadataPrefix+"jobs_total{}", "deleteall", "true"))
		require.NotContains(t, jobs(), counter)
		bringBack()
		require.Contains(t, jobs(), counter)
	}
	u.Erase(contract.ErasureRequest{Selector: "~.*{team=a}"})
	narrow.answers(`{}`, "metadata")
}
