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
	bad, err := b.storeDatapoints(body)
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
func (b *batch) storeDatapoints(body io.Reader) ([]opentsdb.PutError, error) {
	bad := []opentsdb.PutError{}
	var text []byte
	err := opentsdb.EachDatapoint(body, func(d *opentsdb.Datapoint) error {
		tags := d.Labels()
		text = encoder.AppendLabels(text[:0], "", tags)
		refusal, err := b.addDatapoint(d, tags, appender.Text{Class: []byte(d.Metric), Labels: text})
		if refusal == nil {
			return err
		}
		named, err := b.refuse(len(d.Metric) + len(text) + len(d.Value))
		if named {
			bad = append(bad, opentsdb.PutError{Datapoint: d, Error: refusal.Detail()})
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	excess, err := b.commit()
	if err != nil || excess == nil {
		return bad, err
	}
	for _, example := range excess.Examples {
		datapoint := opentsdb.DatapointOf(&example.Series.Series, &example.Point)
		bad = append(bad, opentsdb.PutError{Datapoint: datapoint, Error: excess.Reason()})
	}
	return bad, nil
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
