package ingress

import (
	"context"
	"math"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// restore serves /api/v0/restore. The token may not write; the backup's seal is what allows that.
func (in *Ingress) restore(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	body, err := api.Body(r, math.MaxInt64)
	if err != nil {
		return err
	}
	sink := &restoreSink{in: in, writes: map[string]*write{}}
	defer sink.close()
	outcome, err := backup.Restore(r.Context(), body, in.guard.Topic, in.ledger, sink)
	if err != nil {
		return err
	}
	return reply.WriteJSON(outcome)
}

// restoreSink implements backup.Sink with a write for each app.
type restoreSink struct {
	in     *Ingress
	writes map[string]*write

	current *write
	id      keys.ID
	use     use
}

func (s *restoreSink) Series(ctx context.Context, series *record.Series) error {
	w := s.writes[series.App]
	if w == nil {
		ends, err := s.in.guard.CatchUp(ctx)
		if err != nil {
			return err
		}
		w = s.in.begin(ctx, &auth.Caller{Grant: auth.Grant{App: series.App}, Ends: ends}, 'r')
		w.restoring = true
		s.writes[series.App] = w
	}
	// The name stays out of the cache, which is for series that come again.
	n := &name{labels: string(encoder.AppendLabels(nil, series.App, series.Labels)), id: series.ID.Labels}
	s.current, s.id, s.use = w, series.ID, use{n, w.classesOf(series.Class, series.Class)}
	w.chunk.size += n.size()
	if w.use(n, s.use.classes); len(series.Attributes) > 0 {
		p := w.current
		p.changes = append(p.changes, record.Change{ID: series.ID, Attributes: series.Attributes})
		w.chunk.size += (&change{attributes: series.Attributes}).size()
	}
	return w.endLine()
}

func (s *restoreSink) Point(p *gts.Point) error {
	s.current.use(s.use.name, s.use.classes)
	s.current.addPoint(s.id, p)
	return s.current.endLine()
}

func (s *restoreSink) Flush() error {
	defer s.close()
	for _, w := range s.writes {
		if err := w.commit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *restoreSink) close() {
	for _, w := range s.writes {
		w.close()
	}
	clear(s.writes)
}
