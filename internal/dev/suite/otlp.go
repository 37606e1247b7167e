package suite

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/wire/otlp"
)

// otlpExport returns a request in JSON that has some metrics of one resource.
func otlpExport(metrics ...string) string {
	return `{"resourceMetrics":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}},
		{"key":"host.name","value":{"stringValue":"h"}}]},"scopeMetrics":[{"metrics":[` + strings.Join(metrics, ",") + `]}]}]}`
}

// postOTLP sends a body gzipped, and checks that the reply has its encoding.
func (u User) postOTLP(address string, encoding otlp.Encoding, body []byte) (Head, string) {
	u.Helper()
	r, err := http.NewRequestWithContext(u.Context(), http.MethodPost, address, bytes.NewReader(Gzip(u, body)))
	require.NoError(u, err)
	r.Header = http.Header{"Authorization": {"Bearer " + u.Token}, "Content-Encoding": {"gzip"}, "Content-Type": {string(encoding)}}
	head, reply := Exchange(u, http.DefaultTransport, r)
	require.Equal(u, string(encoding), head.Header.Get("Content-Type"), reply)
	return head, reply
}

// exportOTLP sends a request that is written in JSON, and returns the partial success, if any, of its 200.
func (u User) exportOTLP(address string, encoding otlp.Encoding, request string) *collectorpb.ExportMetricsPartialSuccess {
	u.Helper()
	body, unmarshal := []byte(request), protojson.Unmarshal
	if encoding == otlp.Protobuf {
		var message collectorpb.ExportMetricsServiceRequest
		require.NoError(u, protojson.Unmarshal(body, &message))
		var err error
		body, err = proto.Marshal(&message)
		require.NoError(u, err)
		unmarshal = proto.Unmarshal
	}
	head, reply := u.postOTLP(address, encoding, body)
	require.Equal(u, http.StatusOK, head.Status, reply)
	var response collectorpb.ExportMetricsServiceResponse
	require.NoError(u, unmarshal([]byte(reply), &response))
	return response.GetPartialSuccess()
}

const otlpGauge = `{"name":"load","gauge":{"dataPoints":[{"timeUnixNano":"1000001999","asDouble":0.5}]}}`

// OTLP checks OpenTelemetry's metrics in both encodings, at both paths, and through whatever takes reads.
func OTLP(t *testing.T, d *Target) {
	for app, c := range map[string]struct {
		address  string
		encoding otlp.Encoding
	}{
		"otlp-json":     {d.Writers[0] + "/v1/metrics", otlp.JSON},
		"otlp-protobuf": {d.Readers[0] + "/api/v1/otlp/v1/metrics", otlp.Protobuf},
	} {
		u := d.User(t, app)
		require.Nil(t, u.exportOTLP(c.address, c.encoding, `{}`))
		require.Nil(t, u.exportOTLP(c.address, c.encoding, otlpExport(otlpGauge,
			`{"name":"net.sent","unit":"By","description":"Sent.","sum":{"aggregationTemporality":2,"isMonotonic":true,"dataPoints":[
				{"timeUnixNano":1000000000,"asInt":9007199254740993},{"timeUnixNano":3000000000,"flags":1}]}}`,
			`{"name":"wait","unit":"s","histogram":{"aggregationTemporality":2,"dataPoints":[
				{"timeUnixNano":"1000000000","count":"4","sum":5,"explicitBounds":[1,2],"bucketCounts":["1","2","1"]}]}}`)))
		assert.Equal(t, "1000001// load{.app="+app+",job=shop} 0.5\n", u.Fetch("load{}"))
		assert.Contains(t, u.Fetch("net_sent_bytes_total{job=shop}"), "\n=1000000// 9007199254740993\n")
		u.answers(`{"resultType":"vector","result":[]}`, "query", "query", "net_sent_bytes_total", "time", "4")
		u.answers(`{"resultType":"vector","result":[{"metric":{"host_name":"h","job":"shop"},"value":[4,"1.5"]}]}`,
			"query", "query", "histogram_quantile(0.5, wait_seconds_bucket) * on (job) group_left (host_name) target_info", "time", "4")
		u.answers(`{"net_sent_bytes_total":[{"type":"counter","help":"Sent.","unit":"bytes"}]}`, "metadata", "metric", "net_sent_bytes_total")

		// At the scale 9, bucket 511 ends at 2. Halved, it takes in 510 and not 512.
		require.Nil(t, u.exportOTLP(c.address, c.encoding, otlpExport(`{"name":"size","exponentialHistogram":{"aggregationTemporality":2,"dataPoints":[
			{"timeUnixNano":"1000000000","scale":9,"count":"8","sum":9,"zeroCount":"1","negative":{"offset":-3,"bucketCounts":[1]},
			"positive":{"offset":510,"bucketCounts":[1,3,2]}},{"timeUnixNano":"3000000000","flags":1}]}}`)))
		u.answers(`{"resultType":"vector","result":[{"metric":{"job":"shop"},"value":[2,"0.5"]}]}`,
			"query", "query", "histogram_fraction(1, 2, size)", "time", "2")
		u.answers(`{"resultType":"vector","result":[]}`, "query", "query", "size", "time", "4")

		// Of the histogram, only the buckets' labels are past the limit.
		long := strings.Repeat("x", 2048-len(app+"job"+"shop"+"k"))
		partial := u.exportOTLP(c.address, c.encoding, otlpExport(
			`{"name":"bad.delta","sum":{"aggregationTemporality":1,"dataPoints":[{"timeUnixNano":"1","asInt":"1"},{"timeUnixNano":"2","asInt":"1"}]}}`,
			`{"name":"bad.long","histogram":{"aggregationTemporality":2,"dataPoints":[{"timeUnixNano":"1","attributes":[{"key":"k","value":{"stringValue":"`+long+`"}}]}]}}`,
			`{"name":"kept","gauge":{"dataPoints":[{"timeUnixNano":"5000","asInt":"-1"}]}}`))
		assert.EqualValues(t, 3, partial.GetRejectedDataPoints())
		assert.Regexp(t, `^metric "bad.delta": its temporality .*\nmetric "bad.long": the labels .* the limit is 2048$`, partial.GetErrorMessage())
		assert.Empty(t, u.Find("~bad.*{}"))
		assert.Equal(t, "5// kept{.app="+app+",job=shop} -1\n", u.Fetch("kept{}"))
	}
}

// OTLPRefusals checks that what refuses a request comes as a Status, and stores nothing; and what the app's limits do.
func OTLPRefusals(t *testing.T, d *Target) {
	u := d.User(t, "otlp-refusals")
	address := d.Readers[0] + "/v1/metrics"
	refused := func(u User, request string, status int, phrase string) Head {
		t.Helper()
		head, reply := u.postOTLP(address, otlp.JSON, []byte(request))
		assert.Equal(t, status, head.Status, reply)
		assert.Regexp(t, `^\{"message":".*`+phrase+`.*"\}$`, reply)
		return head
	}
	refused(u.With(d.Token(t, "otlp-refusals", "read")), otlpExport(otlpGauge), http.StatusForbidden, "write")
	refused(u, otlpExport(otlpGauge, `{"name":1}`), http.StatusBadRequest, "line 2:")
	refused(u, otlpExport(otlpGauge, strings.Repeat("{},", 1_200_000)+"{}"), http.StatusRequestEntityTooLarge, "--write-buffer")
	wide := fmt.Sprintf(`{"timeUnixNano":"1","attributes":[{"key":"k","value":{"stringValue":%q}}],"quantileValues":[%s{}]}`,
		strings.Repeat("x", 16_000), strings.Repeat("{},", 4000))
	multiplied := `{"name":"wide","summary":{"dataPoints":[` + strings.Repeat(wide+",", 4) + wide + `]}}`
	refused(u, otlpExport(otlpGauge, multiplied), http.StatusRequestEntityTooLarge, "with their labels")
	_, err := Text(u.Reader().Do(t.Context(), http.MethodPost, "/v1/metrics", "text/plain", strings.NewReader("{}")))
	Refused(t, err, http.StatusUnsupportedMediaType, "application/x-protobuf")

	head, reply := u.postOTLP(address, otlp.Protobuf, []byte("\x0a\x7f"))
	assert.Equal(t, http.StatusBadRequest, head.Status)
	require.True(t, strings.HasPrefix(reply, "\x12"), reply)
	message, n := protowire.ConsumeString([]byte(reply[1:]))
	assert.Equal(t, len(reply)-1, n)
	assert.Contains(t, message, "not an ExportMetricsServiceRequest")
	assert.Empty(t, u.Find("~.*{}"))

	// Each Ingress counts for itself, and an Egress passes a write on to any of them.
	ingress := slices.IndexFunc(d.Writers, func(writer string) bool { return !slices.Contains(d.Readers, writer) })
	address = d.Writers[max(0, ingress)] + "/v1/metrics"
	require.Nil(t, u.exportOTLP(address, otlp.JSON, otlpExport(otlpGauge)))
	u.must(u.Call(http.MethodPost, "limits", `{"app":"otlp-refusals","series":2}`))
	defer func() { u.must(u.Call(http.MethodPost, "limits", `{"app":"otlp-refusals"}`)) }() // other scenarios list every app's limits
	partial := u.exportOTLP(address, otlp.JSON, otlpExport(strings.Replace(otlpGauge, "0.5", "1.5", 1), strings.Replace(otlpGauge, "load", "new", 1)))
	assert.EqualValues(t, 1, partial.GetRejectedDataPoints())
	assert.Regexp(t, `limit.*new\{job=shop\}`, partial.GetErrorMessage())
	assert.Equal(t, "1000001// load{.app=otlp-refusals,job=shop} 1.5\n", u.Fetch("~load|new{}"))

	u.must(u.Call(http.MethodPost, "limits", `{"app":"otlp-refusals","rate":1}`))
	burst := otlpExport(strings.Repeat(otlpGauge+",", 500) + otlpGauge)
	u.postOTLP(address, otlp.JSON, []byte(burst)) // which puts the app in debt
	assert.NotEmpty(t, refused(u, burst, http.StatusTooManyRequests, "").Header.Get("Retry-After"))
}
