package prom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/pkg/gts"
)

// CanName reports whether Prometheus can name a series. With legacy, names are those that Prometheus 2 allows.
// Otherwise any will do that is not empty, since Weft's are all UTF-8.
func CanName(s *gts.Series, legacy bool) bool {
	if s.Class == "" || strings.HasPrefix(s.Class, gts.ReservedPrefix) || (legacy && !model.LegacyValidation.IsValidMetricName(s.Class)) {
		return false
	}
	for i := range s.Labels {
		l := &s.Labels[i]
		if l.Value != "" && (l.Key == "" || l.Key == NameLabel || (legacy && !model.LegacyValidation.IsValidLabelName(l.Key))) {
			return false
		}
	}
	return true
}

// LabelsOf returns a series' labels as Prometheus sees them, or nil if it cannot name the series.
func LabelsOf(s *gts.Series, legacy bool) gts.Labels {
	if !CanName(s, legacy) {
		return nil
	}
	return AppendLabelsOf(make(gts.Labels, 0, len(s.Labels)+1), s)
}

// AppendLabelsOf appends, in order, the labels of a series that Prometheus can name.
func AppendLabelsOf(dst gts.Labels, s *gts.Series) gts.Labels {
	nameAt := len(dst)
	for _, l := range s.Labels {
		if l.Value == "" {
			continue
		}
		dst = append(dst, l)
		if l.Key < NameLabel {
			nameAt++
		}
	}
	return slices.Insert(dst, nameAt, gts.Label{Key: NameLabel, Value: s.Class})
}

// ValueOf returns the value that one of those labels has, which is empty if the series lacks it.
func ValueOf(s *gts.Series, key string) string {
	if key == NameLabel {
		return s.Class
	}
	value, _ := s.Labels.Get(key)
	return value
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
