package promql

import (
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/promql"
)

// histogram writes a sample with its count, its sum and those of its buckets that are not empty.
func (o *output) histogram(p promql.HPoint) {
	o.text("[")
	o.time(p.T)
	o.text(`,{"count":"`)
	o.number(p.H.Count)
	o.text(`","sum":"`)
	o.number(p.H.Sum)
	o.text(`"`)
	var filled []histogram.Bucket[float64]
	for buckets := p.H.AllBucketIterator(); buckets.Next(); {
		if b := buckets.At(); b.Count != 0 {
			filled = append(filled, b)
		}
	}
	if len(filled) > 0 {
		o.text(`,"buckets":`)
		writeList(o, filled, (*output).bucket)
	}
	o.text("}]")
}

// bucket writes which of its bounds are part of it, the bounds, and the count.
func (o *output) bucket(b histogram.Bucket[float64]) {
	switch {
	case b.LowerInclusive && b.UpperInclusive:
		o.text("[3")
	case b.LowerInclusive:
		o.text("[1")
	case b.UpperInclusive:
		o.text("[0")
	default:
		o.text("[2")
	}
	for _, v := range [...]float64{b.Lower, b.Upper, b.Count} {
		o.text(`,"`)
		o.number(v)
		o.text(`"`)
	}
	o.text("]")
}
