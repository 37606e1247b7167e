package tsdb

import (
	"context"
	"net/http"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// maxBulkAnnotations bounds the annotations, or the series, of one request.
const maxBulkAnnotations = 10_000

// annotationsFor admits a request with the scope that its verb needs.
func (f *Front) annotationsFor(r opentsdb.Request) (annotations, error) {
	scope := auth.Write
	switch r.Verb {
	case http.MethodGet:
		scope = auth.Read
	case http.MethodDelete:
		scope = auth.Delete
	}
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r.Request), scope)
	if err != nil {
		return annotations{}, err
	}
	return annotations{appender: f.Appender, catalog: f.catalogFor(caller), caller: caller}, nil
}

// ServeAnnotation serves /api/annotation and /api/annotations.
func (f *Front) ServeAnnotation(reply *api.Reply, r opentsdb.Request) error {
	a, err := f.annotationsFor(r)
	if err != nil {
		return err
	}
	asked, err := r.Annotation()
	if err != nil {
		return err
	}
	start, err := asked.Time()
	if err != nil {
		return err
	}

	plural := strings.HasSuffix(strings.TrimSuffix(r.URL.Path, "/"), "s")
	switch {
	case r.Verb == http.MethodDelete:
		reply.Status = http.StatusNoContent
		_, err := a.remove(r.Context(), []opentsdb.Text{asked.TSUID}, instant(start))
		return err
	case r.Verb != http.MethodGet:
		return serveSave(r.Context(), reply, a, asked, r.Verb)
	case plural:
		return serveGlobal(r.Context(), reply, a, gts.Span{First: start, Last: f.endOf(&asked)})
	default:
		return serveFind(r.Context(), reply, a, asked.TSUID, start)
	}
}

// endOf returns the end of the span that a request asks for, which by default is now.
func (f *Front) endOf(asked *opentsdb.Annotation) int64 {
	if asked.EndTime <= 0 {
		return f.Now().UnixMicro()
	}
	end, _ := opentsdb.TimeOf(int64(asked.EndTime)) // a time that is none finds nothing
	return end
}

func serveSave(ctx context.Context, reply *api.Reply, a annotations, asked opentsdb.Annotation, verb string) error {
	saved, err := a.save(ctx, []opentsdb.Annotation{asked}, verb)
	if err != nil {
		return err
	}
	if len(saved) == 0 {
		reply.Status = http.StatusNotModified
		return nil
	}
	return reply.WriteJSON(saved[0])
}

func serveGlobal(ctx context.Context, reply *api.Reply, a annotations, span gts.Span) error {
	all, err := a.catalog.Global(ctx, span)
	if err != nil {
		return err
	}
	return reply.WriteJSON(append([]opentsdb.Annotation{}, all...)) // never null
}

func serveFind(ctx context.Context, reply *api.Reply, a annotations, tsuid opentsdb.Text, start int64) error {
	_, found, err := a.find(ctx, tsuid, instant(start))
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fault.NotFound.Errorf("Unable to locate annotation in storage")
	}
	return reply.WriteJSON(found[0])
}

// ServeBulk serves /api/annotation/bulk, for any verb but GET.
func (f *Front) ServeBulk(reply *api.Reply, r opentsdb.Request) error {
	a, err := f.annotationsFor(r)
	if err != nil {
		return err
	}
	if r.Verb == http.MethodDelete {
		return serveBulkDelete(reply, r, a)
	}
	var asked []opentsdb.Annotation
	if err := r.Decode(&asked); err != nil {
		return err
	}
	if err := checkBulk(len(asked)); err != nil {
		return err
	}
	saved, err := a.save(r.Context(), asked, r.Verb)
	if err != nil {
		return err
	}
	return reply.WriteJSON(saved)
}

func serveBulkDelete(reply *api.Reply, r opentsdb.Request, a annotations) error {
	asked, span, err := r.BulkDelete()
	if err != nil {
		return err
	}
	if err := checkBulk(len(asked.TSUIDs)); err != nil {
		return err
	}
	tsuids := asked.TSUIDs
	if asked.Global {
		tsuids = append(tsuids, "")
	}
	removed, err := a.remove(r.Context(), tsuids, span)
	if err != nil {
		return err
	}
	asked.TotalDeleted += removed
	return reply.WriteJSON(asked)
}

func checkBulk(n int) error {
	if n > maxBulkAnnotations {
		return fault.TooLarge.Errorf("The request has more than the limit of %d annotations or tsuids", maxBulkAnnotations)
	}
	return nil
}
