package ingress

import (
	"errors"
	"io"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// putting is a write of OpenTSDB points. Its clients discard a batch that gets a 4xx, so the good points are kept.
type putting struct {
	*write
	body            io.Reader
	spelling        []byte
	known           map[string]bool // metrics, in strict mode
	success, failed int
}

func (in *Ingress) beginPut(r *http.Request, protocol byte) (*putting, error) {
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return nil, err
	}
	p := &putting{write: in.begin(r.Context(), caller, protocol), known: map[string]bool{}}
	p.partial = true
	if p.body, err = p.open(r); err != nil {
		p.close()
	}
	return p, err
}

// add adds a point to the series that p.spelling stands for. Only for a new spelling does it ask for the names.
func (p *putting) add(point *gts.Point, names func() (string, gts.Labels, *opentsdb.Refusal)) (*opentsdb.Refusal, error) {
	n := p.lookUp(p.spelling)
	if n == nil {
		metric, tags, refusal := names()
		if refusal == nil {
			refusal = p.config.OpenTSDB.CheckSeries(metric, tags)
		}
		if refusal != nil {
			return refusal, nil
		}
		series, err := gts.NewSeries(p.caller.App, metric, tags, p.caller.Labels)
		if err != nil {
			return opentsdb.Illegal("%v", err), nil
		} else if known, err := p.knows(metric); !known {
			return opentsdb.UnknownMetric(metric), err
		}
		n = p.remember(p.spelling, series.Labels, p.classesOf(metric, metric), 0)
	}
	p.use(n, n.classes.Load())
	p.addPoint(n.soleID(), point)
	p.success++
	return nil, p.endLine()
}

func (p *putting) knows(metric string) (bool, error) {
	if _, asked := p.known[metric]; p.config.OpenTSDB.Strict && !asked {
		unknown, err := catalog.New(p.Querier.For(p.caller), p.Ring).Unknown(p.ctx, opentsdb.Metrics, []string{metric})
		if err != nil {
			return false, err
		}
		p.known[metric], p.reading = len(unknown) == 0, p.reading+len(metric)+useBytes
	}
	return !p.config.OpenTSDB.Strict || p.known[metric], nil
}

// refuse counts a bad point, and reports whether the reply has room to name it, in about that many bytes.
func (p *putting) refuse(size int) (named bool, err error) {
	if p.failed++; p.failed <= opentsdb.MaxLineErrors && p.reading < chunkBytes {
		named, p.reading = true, p.reading+size
	}
	return named, p.endLine()
}

// finish is commitWhatFits, and counts the points that did not fit as failed.
func (p *putting) finish() (*excess, error) {
	excess, err := p.commitWhatFits()
	if excess != nil {
		p.success -= excess.points
		p.failed += excess.points
	}
	return excess, err
}

// put serves /api/put.
func (in *Ingress) put(reply *api.Reply, r opentsdb.Request) error {
	p, err := in.beginPut(r.Request, 'j')
	if err != nil {
		return err
	}
	defer p.close()
	bad := []opentsdb.PutError{}
	if err := opentsdb.EachDatapoint(p.body, func(d *opentsdb.Datapoint) (err error) {
		tags := d.Labels()
		p.spelling = encoder.AppendLabels(p.spelling[:0], string(d.Metric), tags)
		point, refusal := d.Point()
		if refusal == nil {
			refusal, err = p.add(&point, func() (string, gts.Labels, *opentsdb.Refusal) { return string(d.Metric), tags, nil })
		}
		if refusal == nil || err != nil {
			return err
		}
		named, err := p.refuse(len(p.spelling) + len(d.Value) + changeOverhead)
		if named {
			bad = append(bad, opentsdb.PutError{Datapoint: d, Error: refusal.Detail()})
		}
		return err
	}); err != nil {
		return err
	}
	excess, err := p.finish()
	if err != nil {
		return err
	}
	if excess != nil {
		for _, dropped := range excess.examples {
			datapoint := opentsdb.DatapointOf(&dropped.series, &dropped.point)
			bad = append(bad, opentsdb.PutError{Datapoint: datapoint, Error: excess.reason()})
		}
	}

	if !r.Params.Has("details") && !r.Params.Has("summary") {
		if reply.Status = http.StatusNoContent; p.failed == 0 {
			return nil
		}
		reply.ErrorBody = func(status int, _ string) any { return opentsdb.PutFailure(status, p.failed, bad[0]) }
		return fault.Invalid.Errorf("some points are bad")
	}
	counts := map[string]any{"success": p.success, "failed": p.failed}
	if r.Params.Has("details") {
		counts["errors"] = bad
	}
	if timeout := r.Params.Get("sync_timeout"); timeout != "" && timeout != "0" {
		counts["timeouts"] = 0 // a reply is sent only once the points are stored
	}
	if p.failed > 0 {
		reply.Status = http.StatusBadRequest
	}
	return reply.WriteJSON(counts)
}

// putLines serves opentsdb.LinesPath.
func (in *Ingress) putLines(reply *api.Reply, r opentsdb.Request) error {
	p, err := in.beginPut(r.Request, 't')
	if err != nil {
		return err
	}
	defer p.close()
	outcome := opentsdb.LinesReply{Errors: []opentsdb.LineError{}}
	var line opentsdb.Line
	names := func() (string, gts.Labels, *opentsdb.Refusal) {
		tags, refusal := opentsdb.ParseTags(line.Tags)
		return string(line.Metric), tags, refusal
	}
	lines := gts.NewLines(p.body, r.ContentLength)
	for err == nil && lines.Next() {
		refusal := line.Parse(lines.Text())
		if refusal == nil {
			p.spelling = append(append(append(p.spelling[:0], line.Metric...), ' '), line.Tags...)
			refusal, err = p.add(&line.Point, names)
		}
		if refusal != nil && err == nil {
			var named bool
			if named, err = p.refuse(len(refusal.Reason) + changeOverhead); named {
				outcome.Errors = append(outcome.Errors, opentsdb.LineError{Line: lines.Number(), Error: refusal.Error()})
			}
		}
	}
	if err = errors.Join(err, lines.Err()); err != nil {
		return err
	}
	excess, err := p.finish()
	if err != nil {
		return err
	}
	if excess != nil {
		outcome.OverLimit = excess.Error()
	}
	outcome.Success, outcome.Failed = p.success, p.failed
	return reply.WriteJSON(outcome)
}
