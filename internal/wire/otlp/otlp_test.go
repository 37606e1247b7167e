package otlp

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

func holdAny(int) error { return nil }

// export returns a request in JSON.
func export(resourceAttributes, metric string) string {
	return `{"resourceMetrics":[{"resource":{"attributes":[` + resourceAttributes + `]},"scopeMetrics":[{"metrics":[` + metric + `]}]}]}`
}

// attributes returns those of strings in JSON, from key, value, key, value.
func attributes(pairs ...string) string {
	var all []string
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, pairs[i], pairs[i+1]))
	}
	return strings.Join(all, ",")
}

func gauge(attributes string) string {
	return `{"name":"g","gauge":{"dataPoints":[{"timeUnixNano":"1000","asInt":"1","attributes":[` + attributes + `]}]}}`
}

func show(v gts.Value) string {
	if v.IsStale() {
		return "stale"
	}
	return string(v.AppendText(nil))
}

// lines returns a line for each sample, and for each rejected data point.
func lines(r *Request) (all []string) {
	for point := range r.DataPoints() {
		if point.Err != nil {
			all = append(all, gts.Excerpt(point.Metric.Name)+": "+point.Err.Error())
			continue
		}
		for _, sample := range point.Samples {
			labels := point.Labels
			if sample.Part.Key != "" {
				labels = labels.With(sample.Part)
			}
			all = append(all, fmt.Sprint(point.Time, " ", sample.Class, labels, " ", show(sample.Value)))
		}
	}
	return all
}

var translations = map[string]struct {
	resource, metric string
	want             []string
}{
	"suffixes": {"", `
		{"name":"a.total.b","unit":"By/s","sum":{"aggregationTemporality":2,"isMonotonic":true,"dataPoints":[{"timeUnixNano":"1999","asInt":"-9223372036854775808"}]}},
		{"name":"level","unit":"{thing}","sum":{"aggregationTemporality":2,"dataPoints":[{"timeUnixNano":1e3,"asInt":9007199254740993}]}},
		{"name":"1cpu","unit":"1","gauge":{"dataPoints":[{"timeUnixNano":"18446744073709551615","asDouble":"-Infinity"}]}}`,
		[]string{"1 a_b_bytes_per_second_total[] -9223372036854775808", "1 level[] 9007199254740993", "18446744073709551 _1cpu_ratio[] -Infinity"}},
	"unknown fields and hex ids": {"", `{"name":"g","later":{"a":[1]},"gauge":{"dataPoints":[{"timeUnixNano":"1000","asDouble":2,
		"exemplars":[{"traceId":"5B8EFFF798038103D269B633813FC60C","spanId":"eee19b7ec3c1b174","asInt":"1"}]}]}},{"name":"empty"}`,
		[]string{"1 g[] 2.0"}},
	"keys": {"", gauge(attributes("a_b", "3", "a/b", "2", "a.b", "1", "a-b", "", "0", "x", ".app", "y", "__name__", "z", "c..d", "w", "e", "")),
		[]string{"1 g[{a_b 1;2;3} {c__d w} {key_0 x} {key_app y}] 1"}},
	"values": {"", gauge(`{"key":"a","value":{"boolValue":true}},{"key":"b","value":{"doubleValue":1e-7}},{"key":"c","value":{"bytesValue":"AQI="}},
		{"key":"d","value":{"arrayValue":{"values":[{"intValue":"1"},{"kvlistValue":{"values":[` + attributes("k", "<") + `]}},{}]}}},{"key":"e"},
		{"key":"f","value":{"doubleValue":"NaN"}}`),
		[]string{`1 g[{a true} {b 1e-7} {c AQI=} {d [1,{"k":"<"},null]} {f NaN}] 1`}},
	"a target": {attributes("service.namespace", "n", "service.name", "s", "service.instance.id", "i", "os.type", "linux"), gauge(attributes("job", "mine")),
		[]string{"1 g[{instance i} {job n/s}] 1", "1 target_info[{instance i} {job n/s} {os_type linux}] 1"}},
	"a target without details":  {attributes("service.name", "s"), gauge(""), []string{"1 g[{job s}] 1"}},
	"a target without identity": {attributes("service.namespace", "n", "os.type", "linux"), gauge(""), []string{"1 g[] 1"}},
	"a target with long details": {attributes("service.name", "s", "k", strings.Repeat("x", 20_000)), gauge(""),
		[]string{"1 g[{job s}] 1", "target_info: its attributes have 20001 bytes; the limit for labels is 2048 characters"}},
	"a target with a long name": {attributes("service.name", strings.Repeat("x", 20_000)), gauge(""),
		[]string{"g: its attributes have 20012 bytes; the limit for labels is 2048 characters"}},
	"a target over centuries": {attributes("service.name", "s", "k", "v"), `{"name":"g","gauge":{"dataPoints":[
		{"timeUnixNano":"9000000000000005000","asInt":"1"},{"timeUnixNano":"1000","asInt":"1"},{"timeUnixNano":"2000","asInt":"1"}]}}`,
		[]string{"9000000000000005 g[{job s}] 1", "1 g[{job s}] 1", "2 g[{job s}] 1", "1 target_info[{job s} {k v}] 1",
			"9000000000000001 target_info[{job s} {k v}] 1", "9000000000000005 target_info[{job s} {k v}] 1"}},
	"histograms": {"", `{"name":"h","histogram":{"aggregationTemporality":2,"dataPoints":[
		{"timeUnixNano":"1000","count":"6","sum":0,"explicitBounds":[0.5,1e6,"Infinity"],"bucketCounts":[1,2,3,0],"attributes":[` + attributes("le", "x") + `]},
		{"timeUnixNano":"2000","flags":1,"explicitBounds":[1],"bucketCounts":[0,0]},
		{"timeUnixNano":"3000","explicitBounds":[1,2],"bucketCounts":["9223372036854775807",1,0]}]}}`,
		[]string{"1 h_sum[{le x}] 0.0", "1 h_count[{le x}] 6", "1 h_bucket[{le 0.5}] 1", "1 h_bucket[{le 1000000}] 3", "1 h_bucket[{le +Inf}] 6",
			"2 h_count[] stale", "2 h_bucket[{le 1}] stale", "2 h_bucket[{le +Inf}] stale", "h: a count does not fit in a signed 64-bit integer"}},
	"summaries": {"", `{"name":"s","summary":{"dataPoints":[{"timeUnixNano":"1000","count":"2","sum":3,"quantileValues":[{"quantile":0.99,"value":2}]},
		{"timeUnixNano":"1000","quantileValues":[` + strings.Repeat("{},", maxParts) + `{}]}]}}`,
		[]string{"1 s_sum[] 3.0", "1 s_count[] 2", "1 s[{quantile 0.99}] 2.0", "s: a data point has 4097 quantiles; the limit is 4096"}},
	"rejections": {"", `{"name":"g","gauge":{"dataPoints":[{"asInt":"1"},{"timeUnixNano":"1"}]}},{"name":"...","gauge":{"dataPoints":[{}]}},
		{"name":"h","histogram":{"dataPoints":[{}]}},` + gauge(attributes("..", "x")),
		[]string{"g: a data point has no time", "g: a data point has no value", "...: its name has no letter or digit",
			"h: its temporality is not cumulative; set OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE=cumulative",
			`g: the attribute ".." has no letter or digit to name a label by`}},
}

// inProtobuf returns a request that is written in JSON.
func inProtobuf(tb testing.TB, text string) []byte {
	request, err := JSON.Decode(strings.NewReader(text), holdAny)
	require.NoError(tb, err)
	message, err := proto.Marshal(&request.message)
	require.NoError(tb, err)
	return message
}

func TestTranslation(t *testing.T) {
	for name, c := range translations {
		text := export(c.resource, c.metric)
		for encoding, body := range map[Encoding][]byte{JSON: []byte(text), Protobuf: inProtobuf(t, text)} {
			request, err := encoding.Decode(bytes.NewReader(body), holdAny)
			require.NoError(t, err, name)
			assert.Equal(t, c.want, lines(request), "%s in %s", name, encoding)
		}
	}
}

// within returns a message that has another at a path of fields.
func within(message []byte, path ...protowire.Number) []byte {
	for i := len(path) - 1; i >= 0; i-- {
		message = protowire.AppendBytes(protowire.AppendTag(nil, path[i], protowire.BytesType), message)
	}
	return message
}

func TestDeepNestingIsRefused(t *testing.T) {
	text := export(`{"key":"k","value":`+strings.Repeat(`{"arrayValue":{"values":[`, maxNesting)+strings.Repeat(`]}}`, maxNesting)+`}`, "")
	var value []byte
	for range maxNesting {
		value = within(value, 5, 1)
	}
	for encoding, body := range map[Encoding][]byte{JSON: []byte(text), Protobuf: within(value, 1, 1, 1, 2)} {
		_, err := encoding.Decode(bytes.NewReader(body), holdAny)
		require.ErrorIs(t, err, fault.Invalid)
		require.ErrorContains(t, err, "recursion")
	}
}

func TestMemoryIsHeldBeforeItIsTaken(t *testing.T) {
	const n = 30_000
	inUse := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, points := range []string{strings.Repeat("{},", n) + "{}", `{"positive":{"bucketCounts":[` + strings.Repeat("1,", 5*n) + `1]}}`} {
		text := export("", `{"exponentialHistogram":{"dataPoints":[`+points+`]}}`)
		for encoding, body := range map[Encoding][]byte{JSON: []byte(text), Protobuf: inProtobuf(t, text)} {
			before := inUse()
			request, err := encoding.Decode(bytes.NewReader(body), holdAny)
			require.NoError(t, err)
			taken := inUse() - before
			assert.LessOrEqual(t, taken, request.Size, encoding)
			runtime.KeepAlive(request)

			full := errors.New("full")
			_, err = encoding.Decode(bytes.NewReader(body), func(bytes int) error {
				if bytes >= taken {
					return full
				}
				return nil
			})
			assert.ErrorIs(t, err, full, encoding)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range translations {
		if text := export(c.resource, c.metric); len(text) < 2000 {
			f.Add([]byte(text))
			f.Add(inProtobuf(f, text))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, encoding := range []Encoding{JSON, Protobuf} {
			request, err := encoding.Decode(bytes.NewReader(body), holdAny)
			if err != nil {
				require.ErrorIs(t, err, fault.Invalid)
				continue
			}
			for point := range request.DataPoints() {
				if point.Err != nil {
					_, err := encoding.Response(1, []string{point.Err.Error()})
					require.NoError(t, err)
					continue
				}
				require.Equal(t, point.Labels.Flat(), gts.NewLabels(gts.FromFlat(point.Labels.Flat())...).Flat())
				require.NotEmpty(t, point.Samples)
				for _, sample := range point.Samples {
					require.Regexp(t, `^[a-zA-Z_:][a-zA-Z0-9_:]*$`, sample.Class)
				}
			}
		}
	})
}
