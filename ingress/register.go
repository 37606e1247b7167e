package ingress

import (
	"encoding/hex"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// addTo adds a point to a series that Weft keeps for itself.
func (w *write) addTo(class string, labels gts.Labels, p *gts.Point) error {
	text := encoder.AppendLabels(nil, class, labels)
	n := w.lookUp(text)
	if n == nil {
		n = w.remember(text, labels, w.classesOf(class, class), 0)
	}
	w.use(n, n.classes.Load())
	w.addPoint(n.soleID(), p)
	return w.endLine()
}

// beginOwn starts a write of such points, which must be closed.
func (in *Ingress) beginOwn(r opentsdb.Request, caller *auth.Caller) *write {
	w := in.begin(r.Context(), caller, 'o')
	w.limit = w.Limits.Of(caller.App)
	return w
}

// assign serves /api/uid/assign. Weft has no ids to hand out: it registers the names, and answers with a hash of each.
func (in *Ingress) assign(reply *api.Reply, r opentsdb.Request) error {
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r.Request), auth.Write)
	if err != nil {
		return err
	}
	asked := struct{ Metric, Tagk, Tagv []opentsdb.Text }{r.List("metric"), r.List("tagk"), r.List("tagv")}
	if r.HasBody() {
		err = r.Decode(&asked)
	}
	if err != nil {
		return err
	} else if len(asked.Metric)+len(asked.Tagk)+len(asked.Tagv) == 0 {
		return fault.Invalid.Errorf("Missing values to assign UIDs: give metric, tagk or tagv")
	}
	w := in.beginOwn(r, caller)
	defer w.close()
	answer := map[string]map[string]string{}
	for kind, names := range map[opentsdb.NameKind][]opentsdb.Text{opentsdb.Metrics: asked.Metric, opentsdb.TagKeys: asked.Tagk, opentsdb.TagValues: asked.Tagv} {
		assigned, refused, err := w.register(kind, names)
		if err != nil {
			return err
		}
		field := strings.TrimSuffix(string(kind), "s")
		if len(names) > 0 {
			answer[field] = assigned
		}
		if len(refused) > 0 {
			answer[field+"_errors"], reply.Status = refused, http.StatusBadRequest
		}
	}
	if err := w.commit(); err != nil {
		return err
	}
	return reply.WriteJSON(answer)
}

// register gives each new name's series a point at the end of time, which no retention rule expires.
func (w *write) register(kind opentsdb.NameKind, texts []opentsdb.Text) (assigned, refused map[string]string, err error) {
	assigned, refused = map[string]string{}, map[string]string{}
	var names []string
	for _, text := range texts {
		if refusal := w.config.OpenTSDB.CheckName(string(kind), string(text)); refusal != nil {
			refused[string(text)] = refusal.Reason
		} else if _, err := gts.NewSeries(w.caller.App, string(text), nil, nil); err != nil {
			refused[string(text)] = err.Error()
		} else {
			names = append(names, string(text))
		}
	}
	slices.Sort(names)
	unknown, err := catalog.New(w.Querier.For(w.caller), w.Ring).Unknown(w.ctx, kind, names)
	for i := 0; i < len(names) && err == nil; i++ {
		class := opentsdb.RegisteredClass(kind, names[i])
		uid := strings.ToUpper(hex.EncodeToString(w.Ring.Digest("uid", append(encoder.AppendField(nil, w.caller.App), class...))[:8]))
		if _, fresh := slices.BinarySearch(unknown, names[i]); !fresh {
			refused[names[i]] = "Name already exists with UID: " + uid
			continue
		}
		assigned[names[i]], err = uid, w.addTo(class, w.caller.Labels, &gts.Point{Time: math.MaxInt64, Value: gts.Bool(true)})
	}
	return assigned, refused, err
}
