package prom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/pkg/gts"
)

// LabelsOf returns a series' labels as Prometheus sees them, or nil if it cannot name the series.
// With legacy, names are those that Prometheus 2 allows.
func LabelsOf(s *gts.Series, legacy bool) gts.Labels {
	names := model.UTF8Validation
	if legacy {
		names = model.LegacyValidation
	}
	if !names.IsValidMetricName(s.Class) || strings.HasPrefix(s.Class, gts.ReservedPrefix) {
		return nil
	}
	labels := append(make(gts.Labels, 0, len(s.Labels)+1), gts.Label{Key: NameLabel, Value: s.Class})
	for _, l := range s.Labels {
		if l.Value == "" {
			continue
		}
		if l.Key == NameLabel || !names.IsValidLabelName(l.Key) {
			return nil
		}
		labels = append(labels, l)
	}
	return gts.NewLabels(labels...)
}

// Compare gives the order in which Prometheus expects series.
func Compare(a, b gts.Labels) int {
	return slices.CompareFunc(a, b, func(a, b gts.Label) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
	})
}

func appendLabels(dst []byte, labels gts.Labels) []byte {
	for _, l := range labels {
		dst = appendHeader(dst, 1, sizeOf(len(l.Key))+sizeOf(len(l.Value)))
		dst = appendBytes(dst, 1, l.Key)
		dst = appendBytes(dst, 2, l.Value)
	}
	return dst
}
