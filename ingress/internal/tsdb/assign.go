package tsdb

import (
	"context"
	"encoding/hex"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// ServeAssign serves /api/uid/assign. Weft has no ids to hand out: it registers the names, and answers with a hash of each.
func (f *Front) ServeAssign(reply *api.Reply, r opentsdb.Request) error {
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r.Request), auth.Write)
	if err != nil {
		return err
	}
	asked, err := namesToAssign(r)
	if err != nil {
		return err
	}

	w := f.Appender.OpenReserved(r.Context(), caller)
	defer w.Close()
	answer := map[string]map[string]string{}
	for kind, texts := range asked {
		if len(texts) == 0 {
			continue
		}
		names, refused := f.checkNames(caller.App, kind, texts)
		assigned, err := f.register(r.Context(), w, caller, kind, names, refused)
		if err != nil {
			return err
		}
		field := strings.TrimSuffix(string(kind), "s")
		answer[field] = assigned
		if len(refused) > 0 {
			answer[field+"_errors"] = refused
			reply.Status = http.StatusBadRequest
		}
	}
	if _, err := w.Commit(); err != nil {
		return err
	}
	return reply.WriteJSON(answer)
}

// namesToAssign returns the names in a request's address or body, of which there must be some.
func namesToAssign(r opentsdb.Request) (map[opentsdb.NameKind][]opentsdb.Text, error) {
	asked := struct{ Metric, Tagk, Tagv []opentsdb.Text }{Metric: r.List("metric"), Tagk: r.List("tagk"), Tagv: r.List("tagv")}
	if r.HasBody() {
		if err := r.Decode(&asked); err != nil {
			return nil, err
		}
	}
	if len(asked.Metric)+len(asked.Tagk)+len(asked.Tagv) == 0 {
		return nil, fault.Invalid.Errorf("Missing values to assign UIDs: give metric, tagk or tagv")
	}
	return map[opentsdb.NameKind][]opentsdb.Text{
		opentsdb.Metrics:   asked.Metric,
		opentsdb.TagKeys:   asked.Tagk,
		opentsdb.TagValues: asked.Tagv,
	}, nil
}

// checkNames returns the good names, sorted, and why each of the others is refused.
func (f *Front) checkNames(app string, kind opentsdb.NameKind, texts []opentsdb.Text) (names []string, refused map[string]string) {
	refused = map[string]string{}
	for _, text := range texts {
		name := string(text)
		if refusal := f.Rules.CheckName(string(kind), name); refusal != nil {
			refused[name] = refusal.Reason
			continue
		}
		if _, err := gts.NewSeries(app, name, nil, nil); err != nil {
			refused[name] = err.Error()
			continue
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names, refused
}

// register gives the series of each new name a point at the end of time, which no retention rule expires.
// It returns the ids of those names, and adds the others to refused. The names must be sorted.
func (f *Front) register(
	ctx context.Context, w *appender.Write, caller *auth.Caller, kind opentsdb.NameKind, names []string, refused map[string]string,
) (map[string]string, error) {
	unknown, err := f.catalogFor(caller).Unknown(ctx, kind, names)
	if err != nil {
		return nil, err
	}
	assigned := map[string]string{}
	for _, name := range names {
		class := opentsdb.RegisteredClass(kind, name)
		uid := f.uidOf(caller.App, class)
		if _, isNew := slices.BinarySearch(unknown, name); !isNew {
			refused[name] = "Name already exists with UID: " + uid
			continue
		}
		assigned[name] = uid
		w.Add(w.Reserved(class, caller.Labels), &gts.Point{Time: math.MaxInt64, Value: gts.Bool(true)})
		if err := w.EndLine(0); err != nil {
			return nil, err
		}
	}
	return assigned, nil
}

func (f *Front) uidOf(app, class string) string {
	digest := f.Ring.Digest("uid", append(encoder.AppendField(nil, app), class...))
	return strings.ToUpper(hex.EncodeToString(digest[:8]))
}
