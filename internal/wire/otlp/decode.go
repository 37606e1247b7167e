package otlp

import (
	"bytes"
	"errors"
	"io"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// MaxRequestBytes bounds a body, after gunzip.
	MaxRequestBytes = 32 << 20
	// maxNesting bounds messages within messages. The value of a data point's attribute is the eighth.
	maxNesting = 64

	// messageBytes is the most memory that a decoded message takes beside its strings and lists, with its place in a list.
	messageBytes = 224
	// elementBytes is that of a number or a string in a list that may have grown to twice its length.
	elementBytes = 32
)

// Request is a decoded export of metrics.
type Request struct {
	// Size is at least the memory that it takes.
	Size int

	message collectorpb.ExportMetricsServiceRequest
}

// Decode reads a body, whose length the caller bounds. It asks hold before it holds that many bytes in all.
//
// OTLP's JSON differs from protobuf's in writing the ids of traces and spans in hex. Those pass for base64, and only
// exemplars have them, which are not kept.
func (e Encoding) Decode(body io.Reader, hold func(bytes int) error) (*Request, error) {
	text, err := readAll(body, hold)
	if err != nil {
		return nil, err
	}
	request := new(Request)
	unmarshal := proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxNesting}.Unmarshal
	if e == JSON {
		unmarshal = protojson.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxNesting}.Unmarshal
		request.Size = decodedSizeOfJSON(text)
	} else {
		request.Size = decodedSize(text, request.message.ProtoReflect().Descriptor(), maxNesting)
	}
	if err := hold(cap(text) + request.Size); err != nil {
		return nil, err
	}
	if err := unmarshal(text, &request.message); err != nil {
		return nil, fault.Invalid.Errorf("the body is not an ExportMetricsServiceRequest in %s: %s", e, gts.Excerpt(err.Error()))
	}
	return request, nil
}

func readAll(body io.Reader, hold func(bytes int) error) ([]byte, error) {
	var text []byte
	for {
		if len(text) == cap(text) {
			room := max(8<<10, 2*len(text))
			if err := hold(len(text) + room); err != nil {
				return nil, err
			}
			text = append(make([]byte, 0, room), text...)
		}
		n, err := body.Read(text[len(text):cap(text)])
		text = text[:len(text)+n]
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// decodedSize returns at least the memory that a message takes once decoded, which may be a hundred times its length.
// It stops counting where the decoder stops: at a malformed field, or past a depth.
func decodedSize(message []byte, kind protoreflect.MessageDescriptor, depth int) int {
	size := messageBytes
	for len(message) > 0 && depth >= 0 {
		number, wireType, tagLen := protowire.ConsumeTag(message)
		if tagLen < 0 {
			break
		}
		valueLen := protowire.ConsumeFieldValue(number, wireType, message[tagLen:])
		if valueLen < 0 {
			break
		}
		value := message[tagLen : tagLen+valueLen]
		message = message[tagLen+valueLen:]

		switch field := kind.Fields().ByNumber(number); {
		case field == nil:
		case field.Message() != nil && wireType == protowire.BytesType:
			content, _ := protowire.ConsumeBytes(value)
			size += decodedSize(content, field.Message(), depth-1)
		case field.IsList() && field.Kind() != protoreflect.Fixed64Kind && field.Kind() != protoreflect.DoubleKind:
			size += elementBytes * len(value) // each byte may be an element
		default:
			size += 2 * len(value)
		}
	}
	return size
}

// decodedSizeOfJSON is decodedSize for JSON, in which a message starts with a brace and a further element with a comma.
func decodedSizeOfJSON(text []byte) int {
	return len(text) + messageBytes*bytes.Count(text, []byte("{")) + elementBytes*bytes.Count(text, []byte(","))
}
