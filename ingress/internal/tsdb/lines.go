package tsdb

import (
	"bytes"
	"context"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// ServeLines serves opentsdb.LinesPath.
func (f *Front) ServeLines(reply *api.Reply, r opentsdb.Request) error {
	b, err := f.openBatch(r.Context(), auth.TokenOf(r.Request), appender.OpenTSDBLines)
	if err != nil {
		return err
	}
	defer b.write.Close()
	body, err := api.Body(r.Request, f.Appender.MaxRequest())
	if err != nil {
		return err
	}
	outcome, err := b.storeLines(gts.NewLines(body, r.ContentLength))
	if err != nil {
		return err
	}
	return reply.WriteJSON(outcome)
}

// PutLines does what service.Ingress says of it.
func (f *Front) PutLines(ctx context.Context, token string, lines []byte) (service.PutOutcome, error) {
	b, err := f.openBatch(ctx, token, appender.OpenTSDBLines)
	if err != nil {
		return service.PutOutcome{}, err
	}
	defer b.write.Close()
	size := int64(len(lines))
	if limit := f.Appender.MaxRequest(); size > limit {
		return service.PutOutcome{}, api.TooLarge(limit)
	}
	stored, err := b.storeLines(gts.NewLines(bytes.NewReader(lines), size))
	if err != nil {
		return service.PutOutcome{}, err
	}
	outcome := service.PutOutcome{OverLimit: stored.OverLimit}
	for _, bad := range stored.Errors {
		outcome.Refusals = append(outcome.Refusals, bad.Error)
	}
	return outcome, nil
}

// storeLines stores the good lines, and describes the others.
func (b *batch) storeLines(lines *gts.Lines) (opentsdb.LinesReply, error) {
	bad, err := b.addLines(lines)
	if err != nil {
		return opentsdb.LinesReply{}, err
	}
	excess, err := b.commit()
	if err != nil {
		return opentsdb.LinesReply{}, err
	}
	outcome := opentsdb.LinesReply{Success: b.success, Failed: b.failed, Errors: bad}
	if excess != nil {
		outcome.OverLimit = excess.Summary()
	}
	return outcome, nil
}

// addLines adds the good lines, and returns the bad ones that the reply names.
func (b *batch) addLines(lines *gts.Lines) ([]opentsdb.LineError, error) {
	bad := []opentsdb.LineError{}
	for lines.Next() {
		b.write.PrefetchLines(lines.Unread(), guessTags)
		refusal, err := b.addLine(lines.Text())
		if err != nil {
			return nil, err
		}
		if refusal == nil {
			continue
		}
		named, err := b.refuse(len(refusal.Reason))
		if err != nil {
			return nil, err
		}
		if named {
			bad = append(bad, opentsdb.LineError{Line: lines.Number(), Error: refusal.Error()})
		}
	}
	return bad, lines.Err()
}

// guessTags returns the Tags of a line whose words have one space between them.
func guessTags(line []byte) []byte {
	for range 3 {
		line = line[bytes.IndexByte(line, ' ')+1:]
	}
	return line
}

// addLine adds the point of a line. Its results are those of addToNew.
func (b *batch) addLine(text []byte) (*opentsdb.Refusal, error) {
	var line opentsdb.Line
	if refusal := line.Parse(text); refusal != nil {
		return refusal, nil
	}
	name := appender.Text{Class: line.Metric, Labels: line.Tags}
	if series, known := b.write.Lookup(name); known {
		return nil, b.add(series, &line.Point)
	}
	tags, refusal := opentsdb.ParseTags(line.Tags)
	if refusal != nil {
		return refusal, nil
	}
	return b.addToNew(name, string(line.Metric), tags, &line.Point)
}
