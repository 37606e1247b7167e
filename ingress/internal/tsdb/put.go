package tsdb

import (
	"io"
	"net/http"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// ServePut serves /api/put.
func (f *Front) ServePut(reply *api.Reply, r opentsdb.Request) error {
	b, err := f.openBatch(r.Context(), auth.TokenOf(r.Request), appender.OpenTSDBJSON)
	if err != nil {
		return err
	}
	defer b.write.Close()
	body, err := api.Body(r.Request, f.Appender.MaxRequest())
	if err != nil {
		return err
	}
	reader, ok := f.putReaders.Get().(*opentsdb.PutReader)
	if !ok {
		reader = new(opentsdb.PutReader)
	}
	defer f.putReaders.Put(reader)
	bad, err := b.storeDatapoints(reader, body)
	if err != nil {
		return err
	}

	if r.Params.Has("details") || r.Params.Has("summary") {
		return replyWithCounts(reply, r, b, bad)
	}
	if b.failed > 0 {
		reply.ErrorBody = func(status int, _ string) any { return opentsdb.PutFailure(status, b.failed, bad[0]) }
		return fault.Invalid.Errorf("some points are bad")
	}
	reply.Status = http.StatusNoContent
	return nil
}

func replyWithCounts(reply *api.Reply, r opentsdb.Request, b *batch, bad []opentsdb.PutError) error {
	counts := map[string]any{"success": b.success, "failed": b.failed}
	if r.Params.Has("details") {
		counts["errors"] = bad
	}
	if timeout := r.Params.Get("sync_timeout"); timeout != "" && timeout != "0" {
		counts["timeouts"] = 0 // a reply is sent only once the points are stored
	}
	if b.failed > 0 {
		reply.Status = http.StatusBadRequest
	}
	return reply.WriteJSON(counts)
}

// storeDatapoints stores the good points of a body of JSON, and returns the bad ones that the reply names.
func (b *batch) storeDatapoints(reader *opentsdb.PutReader, body io.Reader) ([]opentsdb.PutError, error) {
	b.held += opentsdb.PutReaderBytes
	if err := b.write.EndLine(b.held); err != nil {
		return nil, err
	}
	points := datapoints{batch: b, bad: []opentsdb.PutError{}}
	if err := reader.Each(body, &points); err != nil {
		return nil, err
	}

	bad := points.bad
	excess, err := b.commit()
	if err != nil || excess == nil {
		return bad, err
	}
	for _, example := range excess.Examples {
		datapoint := opentsdb.DatapointOf(&example.Series.Series, &example.Point)
		bad = append(bad, opentsdb.PutError{Datapoint: datapoint, Error: example.Reason})
	}
	return bad, nil
}

// datapoints adds the points of a body of JSON to a batch.
type datapoints struct {
	batch *batch
	// bad is the bad points that the reply names.
	bad  []opentsdb.PutError
	text []byte // a buffer
}

// VisitPlain decodes a point only if it is bad, or its names are not in the cache as they were written.
func (p *datapoints) VisitPlain(plain *opentsdb.Plain) error {
	text := appender.Text{Class: plain.Metric, Labels: plain.Tags}
	if series, known := p.batch.write.Lookup(text); known {
		if point, ok := plain.Point(); ok {
			return p.batch.add(series, &point)
		}
	}
	d, err := plain.Datapoint()
	if err != nil {
		return err
	}
	return p.add(d, d.Labels(), text)
}

// VisitDatapoint has the cache know the names by texts that start with a zero, as none of a Plain does.
func (p *datapoints) VisitDatapoint(d *opentsdb.Datapoint) error {
	tags := d.Labels()
	p.text = append(p.text[:0], 0)
	p.text = append(p.text, d.Metric...)
	classBytes := len(p.text)
	p.text = encoder.AppendLabels(p.text, "", tags)
	return p.add(d, tags, appender.Text{Class: p.text[:classBytes], Labels: p.text[classBytes:]})
}

// add adds a point, or notes that it is bad.
func (p *datapoints) add(d *opentsdb.Datapoint, tags gts.Labels, text appender.Text) error {
	refusal, err := p.batch.addDatapoint(d, tags, text)
	if refusal == nil {
		return err
	}
	named, err := p.batch.refuse(len(text.Class) + len(text.Labels) + len(d.Value))
	if named {
		p.bad = append(p.bad, opentsdb.PutError{Datapoint: d, Error: refusal.Detail()})
	}
	return err
}

// addDatapoint adds a point whose series the cache knows by text. Its results are those of addToNew.
func (b *batch) addDatapoint(d *opentsdb.Datapoint, tags gts.Labels, text appender.Text) (*opentsdb.Refusal, error) {
	point, refusal := d.Point()
	if refusal != nil {
		return refusal, nil
	}
	if series, known := b.write.Lookup(text); known {
		return nil, b.add(series, &point)
	}
	return b.addToNew(text, string(d.Metric), tags, &point)
}
