package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/otlptranslator"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// longestAttributes is more bytes than the attributes of a series that is within gts.MaxLabelChars take.
const longestAttributes = 8 * gts.MaxLabelChars

// labelsOf returns attributes as labels, with those of a target in the place of any that have their keys.
// The values of attributes whose keys become the same are joined by semicolons, in the order of those keys.
func labelsOf(attributes []*commonpb.KeyValue, target gts.Labels) (gts.Labels, error) {
	if err := checkSize(attributes); err != nil {
		return nil, err
	}
	type renamed struct {
		gts.Label
		original string
	}
	//nolint:staticcheck // it is deprecated, and still what Prometheus does by default
	namer := otlptranslator.LabelNamer{UnderscoreLabelSanitization: true, PreserveMultipleUnderscores: true}
	all := make([]renamed, len(attributes))
	for i, attribute := range attributes {
		key, err := namer.Build(attribute.GetKey())
		if err != nil {
			return nil, fmt.Errorf("the attribute %q has no letter or digit to name a label by", gts.Excerpt(attribute.GetKey()))
		}
		all[i] = renamed{Label: gts.Label{Key: key, Value: textOf(attribute.GetValue())}, original: attribute.GetKey()}
	}
	slices.SortStableFunc(all, func(a, b renamed) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.original, b.original))
	})

	labels := make(gts.Labels, 0, len(all)+len(target))
	for _, l := range all {
		last := len(labels) - 1
		switch {
		case last >= 0 && labels[last].Key == l.Key:
			labels[last].Value += ";" + l.Value
		case l.Value != "" && l.Key != prom.NameLabel:
			labels = append(labels, l.Label)
		}
	}
	return gts.NewLabels(append(labels, target...)...), nil
}

// checkSize refuses attributes that are too long to be worth translating.
func checkSize(attributes []*commonpb.KeyValue) error {
	size := 0
	for _, attribute := range attributes {
		size += len(attribute.GetKey())
		if text := attribute.GetValue().GetStringValue(); text != "" {
			size += len(text)
		} else {
			size += proto.Size(attribute.GetValue())
		}
	}
	if size > longestAttributes {
		return fmt.Errorf("its attributes have %d bytes; the limit for labels is %d characters", size, gts.MaxLabelChars)
	}
	return nil
}

// textOf returns a value as that of a label. Bytes are in base64, and lists and maps in JSON.
func textOf(value *commonpb.AnyValue) string {
	switch plain := plainOf(value).(type) {
	case nil:
		return ""
	case string:
		return plain
	case int64:
		return strconv.FormatInt(plain, 10)
	default:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(plain) // plainOf returns only what JSON can hold
		return strings.TrimSuffix(text.String(), "\n")
	}
}

// plainOf returns a value in Go's own types. Bytes, and the doubles that JSON lacks, become strings.
func plainOf(value *commonpb.AnyValue) any {
	switch v := value.GetValue().(type) {
	case *commonpb.AnyValue_StringValue:
		return v.StringValue
	case *commonpb.AnyValue_BoolValue:
		return v.BoolValue
	case *commonpb.AnyValue_IntValue:
		return v.IntValue
	case *commonpb.AnyValue_DoubleValue:
		return plainDouble(v.DoubleValue)
	case *commonpb.AnyValue_BytesValue:
		return base64.StdEncoding.EncodeToString(v.BytesValue)
	case *commonpb.AnyValue_ArrayValue:
		list := []any{}
		for _, element := range v.ArrayValue.GetValues() {
			list = append(list, plainOf(element))
		}
		return list
	case *commonpb.AnyValue_KvlistValue:
		members := map[string]any{}
		for _, member := range v.KvlistValue.GetValues() {
			members[member.GetKey()] = plainOf(member.GetValue())
		}
		return members
	default:
		return nil
	}
}

func plainDouble(v float64) any {
	switch {
	case math.IsNaN(v):
		return "NaN"
	case math.IsInf(v, 1):
		return "Infinity"
	case math.IsInf(v, -1):
		return "-Infinity"
	default:
		return v
	}
}
