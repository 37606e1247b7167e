// Package restore is the front for backups, whose series and points it writes as a client would.
package restore

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// Front is safe for concurrent use.
type Front struct {
	Appender *appender.Appender
	Trail    *audit.Trail
	// Restore reads a backup into a sink.
	Restore func(ctx context.Context, body io.Reader, sink backup.Sink, options backup.Options) (contract.RestoreOutcome, error)
}

// ServeRestore serves /api/v0/restore to an administrator. That token need not allow writes: the backup's seal does.
func (f *Front) ServeRestore(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	params := api.AddressParamsOf(r)
	options := backup.Options{NoLedger: params.Has("ledger")}
	if options.NoLedger && params.String("ledger") != "none" {
		params.Fail("Parameter 'ledger' can only be none. A ledger is sent as a backup is, and before it.")
	}
	params.RefuseOthers()
	if err := params.Err(); err != nil {
		return err
	}
	body, err := api.Body(r, math.MaxInt64)
	if err != nil {
		return err
	}
	s := &sink{appender: f.Appender, writes: map[string]*appender.Write{}}
	defer s.close()
	outcome, err := f.Restore(r.Context(), body, s, options)
	if !errors.Is(err, fault.Conflict) && outcome.Time != 0 { // one that has failed later may have written something
		f.Trail.Note(r.Context(), caller, audit.Event{
			Action: audit.Restore, Selector: new(gts.Everything()), Series: outcome.Series, Points: outcome.Points,
		})
	}
	if err != nil {
		return err
	}
	return reply.WriteJSON(outcome)
}

// sink implements backup.Sink with a write for each app.
type sink struct {
	appender *appender.Appender
	writes   map[string]*appender.Write

	// Where Point adds.
	write  *appender.Write
	series appender.Series
}

func (s *sink) Series(ctx context.Context, series *record.Series) error {
	if s.writes[series.App] == nil {
		w, err := s.appender.OpenRestore(ctx, series.App)
		if err != nil {
			return err
		}
		s.writes[series.App] = w
	}
	s.write = s.writes[series.App]
	s.series = s.write.Restored(series)
	return s.write.EndLine(0)
}

func (s *sink) Point(p *gts.Point) error {
	s.write.Add(s.series, p)
	return s.write.EndLine(0)
}

func (s *sink) Flush() error {
	defer s.close()
	for _, w := range s.writes {
		if _, err := w.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) close() {
	for _, w := range s.writes {
		w.Close()
	}
	clear(s.writes)
}
