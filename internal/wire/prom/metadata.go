package prom

import (
	"bytes"
	"iter"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// The types of a metric, as Prometheus's API names them.
const (
	Unknown        = "unknown"
	Counter        = "counter"
	Gauge          = "gauge"
	Histogram      = "histogram"
	GaugeHistogram = "gaugehistogram"
	Summary        = "summary"
	Info           = "info"
	StateSet       = "stateset"
)

// typeOf returns the type that has a number in remote write.
func typeOf(number uint64) string {
	types := [...]string{Unknown, Counter, Gauge, Histogram, GaugeHistogram, Summary, Info, StateSet}
	if number >= uint64(len(types)) {
		return Unknown
	}
	return types[number]
}

// Metadata is what a sender says of a metric. It is kept as the name of a series without points, so it is encrypted, listed,
// erased and backed up as names are: the class is MetadataPrefix and the metric, and the rest is labels.
type Metadata struct {
	Metric     []byte
	Type       string
	Help, Unit []byte
}

// The parts of the name of such a series.
const (
	MetadataPrefix = gts.ReservedPrefix + "metadata:"
	TypeLabel      = "metric.type"
	HelpLabel      = "metric.help"
	UnitLabel      = "metric.unit"
)

// MaxHelpBytes is how much is kept of a metric's help, and of its unit.
const MaxHelpBytes = 1024

// Kept returns m with its help and its unit cut to the limit.
func (m Metadata) Kept() Metadata {
	m.Help = m.Help[:min(len(m.Help), MaxHelpBytes)]
	m.Unit = m.Unit[:min(len(m.Unit), MaxHelpBytes)]
	return m
}

// IsEmpty reports whether it says nothing.
func (m Metadata) IsEmpty() bool {
	return len(m.Metric) == 0 || (m.Type == Unknown && len(m.Help)+len(m.Unit) == 0)
}

// Name returns the class and the labels of its series, less any bytes that are not UTF-8.
func (m Metadata) Name() (class string, labels gts.Labels) {
	valid := func(text []byte) string { return strings.ToValidUTF8(string(text), "") }
	return MetadataPrefix + valid(m.Metric), gts.NewLabels(
		gts.Label{Key: TypeLabel, Value: m.Type}, gts.Label{Key: HelpLabel, Value: valid(m.Help)}, gts.Label{Key: UnitLabel, Value: valid(m.Unit)})
}

// Metadata yields that which a write of version 1 has beside its series. It must follow Groups.
func (w *Write) Metadata() iter.Seq[Metadata] {
	return func(yield func(Metadata) bool) {
		if w.version != V1 || !w.hasOtherFields {
			return
		}
		for t, v := range w.fields(w.message) {
			if t == 3*field+delimited && !yield(w.readMetadata(v.bytes)) {
				return
			}
		}
	}
}

func (w *Write) readMetadata(message []byte) Metadata {
	m := Metadata{Type: Unknown}
	for t, v := range w.fields(message) {
		switch t {
		case 1*field + varint:
			m.Type = typeOf(v.number)
		case 2*field + delimited:
			m.Metric = v.bytes
		case 4*field + delimited:
			m.Help = v.bytes
		case 5*field + delimited:
			m.Unit = v.bytes
		}
	}
	return m
}

// MetadataOf returns that which a series of version 2 carries. It reports false if there is none, or if it is that of the call before.
func (w *Write) MetadataOf(s *WriteSeries) (Metadata, bool) {
	if len(s.metadata) == 0 || (bytes.Equal(s.metadata, w.lastMetadata) && bytes.Equal(s.Class, w.lastDescribed)) {
		return Metadata{}, false
	}
	w.lastMetadata = s.metadata
	w.lastDescribed = append(w.lastDescribed[:0], s.Class...)
	m := Metadata{Metric: s.Class, Type: Unknown}
	for t, v := range w.fields(s.metadata) {
		switch t {
		case 1*field + varint:
			m.Type = typeOf(v.number)
		case 3*field + varint:
			m.Help = w.symbol(v.number)
		case 4*field + varint:
			m.Unit = w.symbol(v.number)
		}
	}
	if s.Histograms == 0 {
		m.Metric = familyOf(s.Class, m.Type)
	}
	return m, true
}

// familyOf returns the metric that a series of floats is part of: latency for latency_bucket.
func familyOf(class []byte, metricType string) []byte {
	if metricType != Histogram && metricType != GaugeHistogram && metricType != Summary {
		return class
	}
	for _, suffix := range [...]string{"_bucket", "_sum", "_count", "_gsum", "_gcount", "_created"} {
		if family, found := bytes.CutSuffix(class, []byte(suffix)); found {
			return family
		}
	}
	return class
}
