// Package otlp is the front for OpenTelemetry's metrics. The good data points of a request are kept, and its reply, a partial
// success, counts the others. A request that gets a 4xx has stored nothing.
package otlp

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/otlp"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// maxNameBytes bounds the names of a request's samples together. Each repeats the labels of its resource and of its data point,
// so a small request can stand for gigabytes.
const maxNameBytes = 256 << 20

// Front is safe for concurrent use.
type Front struct {
	Appender *appender.Appender
	Guard    *auth.Guard
}

// ServeMetrics serves /v1/metrics.
func (f *Front) ServeMetrics(reply *api.Reply, r *http.Request) error {
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return err
	}
	encoding, err := otlp.EncodingOf(r)
	if err != nil {
		return err
	}
	w, err := f.Appender.Open(r.Context(), caller, appender.Options{Protocol: appender.OpenTelemetry, Partial: true})
	if err != nil {
		return err
	}
	defer w.Close()
	body, err := api.Body(r, min(otlp.MaxRequestBytes, f.Appender.MaxRequest()))
	if err != nil {
		return err
	}
	request, err := encoding.Decode(body, w.EndLine)
	if err != nil {
		return err
	}
	b := batch{write: w, request: request}
	if err := b.store(); err != nil {
		return err
	}

	response, err := encoding.Response(b.rejected, b.complaints)
	if err != nil {
		return err
	}
	reply.Header().Set("Content-Type", string(encoding))
	_, err = reply.Write(response)
	return err
}

// batch is the data points of one request.
type batch struct {
	write   *appender.Write
	request *otlp.Request

	nameBytes          int // of the samples so far
	accepted, rejected int // data points that the sender sent
	complaints         []string
	complainedOf       *otlp.Metric
	described          *otlp.Metric

	// These are for one data point at a time.
	class, labels []byte
	series        []appender.Series
}

// store stores the good data points, and notes the others as rejected.
func (b *batch) store() error {
	for point := range b.request.DataPoints() {
		if err := b.add(point); err != nil {
			return err
		}
	}
	outcome, err := b.write.Commit()
	if err != nil {
		return err
	}
	if outcome.Excess != nil {
		// The Appender counts samples, of which a data point may have several.
		b.rejected += min(outcome.Excess.Points, b.accepted)
		b.complaints = append(b.complaints, outcome.Excess.Summary())
	}
	return nil
}

// add adds all the samples of a data point, or rejects it. An error refuses the request.
func (b *batch) add(point *otlp.DataPoint) error {
	if point.Err != nil {
		b.reject(point.Metric, point.Err)
		return nil
	}
	if point.Samples[0].Value.Kind == gts.KindHistogram {
		if err := b.write.TakesHistograms(); err != nil {
			b.reject(point.Metric, err)
			return nil
		}
	}
	b.labels = encoder.AppendLabels(b.labels[:0], "", point.Labels)
	if err := b.countNames(point); err != nil {
		return err
	}
	if err := b.findSeries(point); err != nil {
		b.reject(point.Metric, err)
		return b.write.EndLine(b.request.Size)
	}
	for i, series := range b.series {
		b.write.Add(series, &gts.Point{Time: point.Time, Value: point.Samples[i].Value})
	}
	if !point.Metric.Derived {
		b.accepted++
	}
	b.describe(point.Metric)
	return b.write.EndLine(b.request.Size)
}

// describe keeps a metric's type, help and unit, once for all of its data points.
func (b *batch) describe(m *otlp.Metric) {
	if m != b.described {
		b.described = m
		b.write.Describe(prom.Metadata{Metric: []byte(m.Class), Type: string(m.Type), Help: []byte(m.Help), Unit: []byte(m.Unit)})
	}
}

// countNames charges the names of a data point's samples to the request's limit, and has the write's lease cover them.
func (b *batch) countNames(point *otlp.DataPoint) error {
	size := 0
	for _, sample := range point.Samples {
		size += len(sample.Class) + len(b.labels) + len(sample.Part.Value)
	}
	b.nameBytes += size
	if b.nameBytes > maxNameBytes {
		const tooLarge = "with their labels, the request's samples are larger than the limit of %s; send it in several"
		return fault.TooLarge.Errorf(tooLarge, humanize.IBytes(maxNameBytes))
	}
	return b.write.EndLine(b.request.Size + size)
}

// findSeries sets b.series to those of a data point's samples. Its errors say what is wrong with a name.
func (b *batch) findSeries(point *otlp.DataPoint) error {
	b.series = b.series[:0]
	for i := range point.Samples {
		series, err := b.seriesOf(point, &point.Samples[i])
		if err != nil {
			return err
		}
		b.series = append(b.series, series)
	}
	return nil
}

// seriesOf returns the series of a sample. b.labels must hold the labels of its data point.
func (b *batch) seriesOf(point *otlp.DataPoint, sample *otlp.Sample) (appender.Series, error) {
	b.class = append(b.class[:0], sample.Class...)
	text := appender.Text{Class: b.class, Labels: b.labels}
	hasPart := sample.Part.Key != ""
	if hasPart {
		text.Labels = encoder.AppendField(encoder.AppendField(b.labels, sample.Part.Key), sample.Part.Value)
		b.labels = text.Labels[:len(b.labels)] // keeps the room for the next part
	}
	if series, known := b.write.Lookup(text); known {
		return series, nil
	}
	labels := slices.Clone(point.Labels)
	if hasPart {
		labels = labels.With(sample.Part)
	}
	return b.write.Remember(text, sample.Class, labels)
}

// reject notes that a data point is not stored. Only the first of a metric is named.
func (b *batch) reject(metric *otlp.Metric, cause error) {
	if !metric.Derived {
		b.rejected++
	}
	if metric != b.complainedOf && len(b.complaints) < appender.ShownRefusals {
		b.complainedOf = metric
		b.complaints = append(b.complaints, fmt.Sprintf("metric %q: %v", gts.Excerpt(metric.Name), cause))
	}
}
