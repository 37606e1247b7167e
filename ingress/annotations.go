package ingress

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxBulkAnnotations bounds the annotations, or the series, of one request.
const maxBulkAnnotations = 10_000

// annotating is a request about annotations.
type annotating struct {
	in *Ingress
	opentsdb.Request
	catalog catalog.Catalog
	reply   *api.Reply
	caller  *auth.Caller
}

// annotation serves /api/annotation, /api/annotation/bulk and /api/annotations.
func (in *Ingress) annotation(reply *api.Reply, r opentsdb.Request) error {
	scope := cmp.Or(map[string]auth.Scope{http.MethodGet: auth.Read, http.MethodDelete: auth.Delete}[r.Verb], auth.Write)
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r.Request), scope)
	if err != nil {
		return err
	}
	a := annotating{in, r, catalog.New(in.Querier.For(caller), in.Ring), reply, caller}
	path := strings.TrimSuffix(r.URL.Path, "/")
	if strings.HasSuffix(path, "/bulk") {
		return a.bulk(scope)
	}
	asked, err := r.Annotation()
	if err != nil {
		return err
	}
	t, err := asked.Time()
	switch at := (gts.Span{First: t, Last: t}); {
	case err != nil:
		return err
	case scope == auth.Write:
		return a.saveOne(asked)
	case scope == auth.Delete:
		reply.Status = http.StatusNoContent
		_, err = a.remove(asked.TSUID, at)
		return err
	case strings.HasSuffix(path, "s"):
		if at.Last = time.Now().UnixMicro(); asked.EndTime > 0 {
			at.Last, _ = opentsdb.TimeOf(int64(asked.EndTime))
		}
		all, err := a.catalog.Global(r.Context(), at)
		return cmp.Or(err, reply.WriteJSON(append([]opentsdb.Annotation{}, all...)))
	default:
		_, found, err := a.find(asked.TSUID, at)
		if err != nil || len(found) == 0 {
			return cmp.Or(err, fault.NotFound.Errorf("Unable to locate annotation in storage"))
		}
		return reply.WriteJSON(found[0])
	}
}

// find returns the series that a tsuid stands for, or nil, and its annotations in a span.
func (a annotating) find(tsuid opentsdb.Text, span gts.Span) (*record.Series, []opentsdb.Annotation, error) {
	series, err := a.catalog.Annotated(a.Context(), tsuid)
	if series == nil || err != nil {
		return nil, nil, err
	}
	all, err := a.catalog.On(a.Context(), []*record.Series{series}, span)
	found := all[series.ID]
	for i := 0; i < len(found) && tsuid == ""; i++ {
		found[i].TSUID = ""
	}
	return series, found, err
}

func (a annotating) remove(tsuid opentsdb.Text, span gts.Span) (int, error) {
	series, found, err := a.find(tsuid, span)
	if len(found) == 0 || err != nil {
		return 0, err
	}
	return len(found), a.in.Deletes().Publish(a.Context(), []keys.ID{series.ID.Companion()}, span)
}

func (a annotating) saveOne(asked opentsdb.Annotation) error {
	saved, err := a.save([]opentsdb.Annotation{asked})
	if err != nil || len(saved) == 0 {
		a.reply.Status = http.StatusNotModified
		return err
	}
	return a.reply.WriteJSON(saved[0])
}

// save stores all of some annotations or none, and returns those that changed anything. A POST keeps the fields that it leaves out.
func (a annotating) save(asked []opentsdb.Annotation) ([]opentsdb.Annotation, error) {
	w := a.in.beginOwn(a.Request, a.caller)
	defer w.close()
	saved := []opentsdb.Annotation{}
	for _, one := range asked {
		t, err := one.Time()
		if err != nil {
			return nil, err
		} else if one.Empty() && a.Verb == http.MethodPost {
			continue
		}
		series, earlier, err := a.find(one.TSUID, gts.Span{First: t, Last: t})
		if series == nil || err != nil {
			return nil, cmp.Or(err, fault.NotFound.Errorf("No series has the tsuid %s", one.TSUID))
		}
		stored := one.Note
		if a.Verb == http.MethodPost && len(earlier) > 0 {
			stored = one.Over(earlier[0].Note)
		}
		if one.StartTime = opentsdb.Integer(t / 1e6); w.caller.Has(auth.Read) {
			one.Note = stored
		}
		if saved, err = append(saved, one), w.annotate(series, t, &stored); err != nil {
			return nil, err
		}
	}
	return saved, w.commit()
}

func (w *write) annotate(series *record.Series, t int64, note *opentsdb.Note) error {
	value, err := note.Value()
	if err != nil {
		return err
	}
	return w.addTo(gts.CompanionPrefix+series.Class, series.Labels, &gts.Point{Time: t, Value: value})
}

func (a annotating) bulk(scope auth.Scope) error {
	tooMany := fault.TooLarge.Errorf("The request has more than the limit of %d annotations or tsuids", maxBulkAnnotations)
	if scope == auth.Write {
		var asked []opentsdb.Annotation
		if err := a.Decode(&asked); err != nil || len(asked) > maxBulkAnnotations {
			return cmp.Or(err, tooMany)
		}
		saved, err := a.save(asked)
		return cmp.Or(err, a.reply.WriteJSON(saved))
	}
	asked, span, err := a.BulkDelete()
	if err != nil || len(asked.TSUIDs) > maxBulkAnnotations {
		return cmp.Or(err, tooMany)
	}
	tsuids := asked.TSUIDs
	if asked.Global {
		tsuids = append(tsuids, "")
	}
	for _, tsuid := range tsuids {
		n, err := a.remove(tsuid, span)
		if asked.TotalDeleted += n; err != nil {
			return err
		}
	}
	return a.reply.WriteJSON(asked)
}
