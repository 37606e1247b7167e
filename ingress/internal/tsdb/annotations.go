package tsdb

import (
	"context"
	"net/http"
	"slices"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// annotations reads and changes the annotations that one caller reaches. An empty tsuid stands for the global ones.
type annotations struct {
	appender *appender.Appender
	catalog  catalog.Catalog
	caller   *auth.Caller
}

func instant(t int64) gts.Span { return gts.Span{First: t, Last: t} }

// find returns the series that a tsuid stands for, or nil, and its annotations that start in a span.
func (a annotations) find(ctx context.Context, tsuid opentsdb.Text, span gts.Span) (*record.Series, []opentsdb.Annotation, error) {
	series, err := a.catalog.Annotated(ctx, tsuid)
	if err != nil || series == nil {
		return nil, nil, err
	}
	all, err := a.catalog.On(ctx, []*record.Series{series}, span)
	if err != nil {
		return nil, nil, err
	}
	found := all[series.ID]
	if tsuid == "" {
		for i := range found {
			found[i].TSUID = ""
		}
	}
	return series, found, nil
}

// remove deletes the annotations of some tsuids that start in a span, and returns how many they were.
func (a annotations) remove(ctx context.Context, tsuids []opentsdb.Text, span gts.Span) (removed int, err error) {
	var annotated []keys.ID
	for _, tsuid := range tsuids {
		series, found, err := a.find(ctx, tsuid, span)
		if err != nil {
			return 0, err
		}
		if len(found) > 0 && !slices.Contains(annotated, series.ID) {
			annotated = append(annotated, series.ID)
			removed += len(found)
		}
	}
	if len(annotated) == 0 {
		return 0, nil
	}
	return removed, a.appender.DeleteAnnotations(ctx, a.caller, annotated, span)
}

// save stores all of some annotations or none, and returns those that changed anything, as the reply shows them.
// With the verb POST an annotation keeps the fields that are left out.
func (a annotations) save(ctx context.Context, asked []opentsdb.Annotation, verb string) ([]opentsdb.Annotation, error) {
	w := a.appender.OpenReserved(ctx, a.caller)
	defer w.Close()
	merge := verb == http.MethodPost
	saved := []opentsdb.Annotation{}
	for _, one := range asked {
		t, err := one.Time()
		if err != nil {
			return nil, err
		}
		if merge && one.Empty() {
			continue
		}
		stored, err := a.add(ctx, w, &one, t, merge)
		if err != nil {
			return nil, err
		}
		one.StartTime = opentsdb.Integer(t / 1e6)
		if a.caller.Has(auth.Read) { // others must not see the fields that were kept
			one.Note = stored
		}
		saved = append(saved, one)
	}
	if _, err := w.Commit(); err != nil {
		return nil, err
	}
	return saved, nil
}

// add adds an annotation that starts at t to a write, and returns the note that it will have.
func (a annotations) add(ctx context.Context, w *appender.Write, one *opentsdb.Annotation, t int64, merge bool) (opentsdb.Note, error) {
	series, earlier, err := a.find(ctx, one.TSUID, instant(t))
	if err != nil {
		return opentsdb.Note{}, err
	}
	if series == nil {
		return opentsdb.Note{}, fault.NotFound.Errorf("No series has the tsuid %s", one.TSUID)
	}
	note := one.Note
	if merge && len(earlier) > 0 {
		note = one.Over(earlier[0].Note)
	}
	value, err := note.Value()
	if err != nil {
		return opentsdb.Note{}, err
	}
	companion := w.Reserved(gts.CompanionPrefix+series.Class, series.Labels)
	w.Add(companion, &gts.Point{Time: t, Value: value})
	return note, w.EndLine(0)
}
