// Package otlp speaks OpenTelemetry's protocol for metrics over HTTP, in protobuf and in JSON. It decodes a request, translates
// its data points to the samples that Prometheus's receiver makes of them by default, and encodes the reply.
//
// Nothing here is safe for concurrent use unless it is only read.
package otlp

import (
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// Encoding is the media type of a request, and so of its reply.
type Encoding string

// The encodings.
const (
	Protobuf Encoding = "application/x-protobuf"
	JSON     Encoding = api.JSON
)

// EncodingOf returns the encoding that a request says it has.
func EncodingOf(r *http.Request) (Encoding, error) {
	contentType := r.Header.Get("Content-Type")
	mediaType, _, _ := mime.ParseMediaType(contentType)
	encoding := Encoding(mediaType)
	if encoding != Protobuf && encoding != JSON {
		return "", fault.Unsupported.Errorf("Content-Type %q is not supported; use %s or %s", gts.Excerpt(contentType), Protobuf, JSON)
	}
	return encoding, nil
}

// Speak has a handler's errors sent as a google.rpc.Status: in the request's encoding, or in JSON if it has neither.
func Speak(h api.Handler) api.Handler {
	return func(reply *api.Reply, r *http.Request) error {
		encoding, err := EncodingOf(r)
		if err != nil {
			encoding = JSON
		}
		reply.EncodeError = func(message string) (string, []byte) { return string(encoding), encoding.status(message) }
		return h(reply, r)
	}
}

// status returns a google.rpc.Status. It has no code, which OTLP does not use.
func (e Encoding) status(message string) []byte {
	if e == JSON {
		body, _ := json.Marshal(map[string]string{"message": message}) // any string can be encoded
		return body
	}
	const messageField = 2
	body := protowire.AppendTag(nil, messageField, protowire.BytesType)
	return protowire.AppendString(body, strings.ToValidUTF8(message, "\uFFFD"))
}

// Response returns the body of a 200. With complaints, which are UTF-8, it is a partial success that has rejected that many data points.
func (e Encoding) Response(rejected int, complaints []string) ([]byte, error) {
	var response collectorpb.ExportMetricsServiceResponse
	if len(complaints) > 0 {
		response.PartialSuccess = &collectorpb.ExportMetricsPartialSuccess{
			RejectedDataPoints: int64(rejected),
			ErrorMessage:       strings.Join(complaints, "\n"),
		}
	}
	if e == JSON {
		return protojson.Marshal(&response)
	}
	return proto.Marshal(&response)
}
