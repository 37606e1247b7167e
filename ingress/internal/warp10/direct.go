package warp10

import (
	"bytes"
	"context"
	"iter"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// pointBytes is what a point that comes without text counts for against the largest request, beside its string or binary.
const pointBytes = 16

// UpdateLines does what service.Ingress says of it.
func (f *Front) UpdateLines(ctx context.Context, token string, lines []byte, merge bool) error {
	caller, err := f.Guard.Admit(ctx, token, auth.Write)
	if err != nil {
		return err
	}
	parser := &gts.Parser{Now: stoppedAt(f.Now().UnixMicro())}
	return f.write(ctx, caller, appender.Options{Merge: merge}, func(w *appender.Write) error {
		size := requestSize{limit: f.Appender.MaxRequest()}
		if err := size.add(len(lines)); err != nil {
			return err
		}
		return addPointLines(w, gts.NewLines(bytes.NewReader(lines), int64(len(lines))), parser)
	})
}

// UpdateFrom does what service.StreamingIngress says of it.
func (f *Front) UpdateFrom(ctx context.Context, token string, all iter.Seq2[service.SeriesPoints, error]) error {
	caller, err := f.Guard.Admit(ctx, token, auth.Write)
	if err != nil {
		return err
	}
	return f.write(ctx, caller, appender.Options{}, func(w *appender.Write) error {
		update := typedUpdate{write: w, size: requestSize{limit: f.Appender.MaxRequest()}}
		for series, err := range all {
			if err != nil {
				return err
			}
			if err := update.add(series); err != nil {
				return err
			}
		}
		return nil
	})
}

// typedUpdate adds points that come without text. It words a refusal as if they had come as lines, one for each.
type typedUpdate struct {
	write *appender.Write
	size  requestSize
	// name is the current series as class{labels}, by which the cache knows it.
	name  []byte
	lines int
}

func (u *typedUpdate) add(s service.SeriesPoints) error {
	if s.Points.Len() == 0 {
		return nil
	}
	u.name = gts.AppendName(u.name[:0], s.Class, s.Labels)
	if err := u.size.add(len(u.name)); err != nil {
		return err
	}
	var point gts.Point
	series, err := u.write.Resolve(u.name)
	if err != nil {
		s.Points.Get(0, &point)
		line := printed(&point, u.name)
		return badPoint(line, u.lines+1, &gts.SyntaxError{Index: bytes.IndexByte(line, ' ') + 1, Cause: err})
	}

	for i := range s.Points.Len() {
		s.Points.Get(i, &point)
		u.lines++
		if err := appender.CheckValue(&point.Value); err != nil {
			line := printed(&point, u.name)
			return badPoint(line, u.lines, &gts.SyntaxError{Index: bytes.LastIndexByte(line, ' ') + 1, Cause: err})
		}
		if err := u.size.add(pointBytes + len(point.Bytes)); err != nil {
			return err
		}
		u.write.Add(series, &point)
		if err := u.write.EndLine(0); err != nil {
			return err
		}
	}
	return nil
}

// printed returns a point's line, without its end.
func printed(p *gts.Point, name []byte) []byte {
	return bytes.TrimSuffix(p.AppendExactLine(nil, name), []byte("\n"))
}

// SetAttributesFrom does what service.StreamingIngress says of it. Names and attributes are checked in their written form,
// so each series becomes a line of /api/v0/meta.
func (f *Front) SetAttributesFrom(ctx context.Context, token string, all iter.Seq2[service.SeriesAttributes, error], merge bool) error {
	caller, err := f.Guard.Admit(ctx, token, auth.Write)
	if err != nil {
		return err
	}
	return f.write(ctx, caller, appender.Options{Merge: merge, OnlyAttributes: true}, func(w *appender.Write) error {
		size := requestSize{limit: f.Appender.MaxRequest()}
		var line []byte
		number := 0
		for series, err := range all {
			if err != nil {
				return err
			}
			line = appendMetaLine(line[:0], series)
			number++
			if err := size.add(len(line) + len("\n")); err != nil {
				return err
			}
			if err := addMetaLine(w, line, number); err != nil {
				return err
			}
		}
		return nil
	})
}

func appendMetaLine(dst []byte, s service.SeriesAttributes) []byte {
	dst = gts.AppendName(dst, s.Class, s.Labels)
	dst = append(dst, '{')
	dst = s.Attributes.AppendText(dst)
	return append(dst, '}')
}

// requestSize holds a request that has no body to the limit on bodies.
type requestSize struct{ bytes, limit int64 }

func (s *requestSize) add(bytes int) error {
	s.bytes += int64(bytes)
	if s.bytes > s.limit {
		return api.TooLarge(s.limit)
	}
	return nil
}
