package appender

import (
	"context"
	"time"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/listing"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/ingress/internal/quota"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// seriesLimit finds the series that would add to an app's active ones, and has the quota that they need room in.
type seriesLimit struct {
	follower *listing.Follower
	querier  *query.Querier
	quota    *quota.Series
	now      func() time.Time
}

// inactive returns, in row order, the series of a chunk that are not active as of some end offsets, less those admitted.
// It asks the Directory only for those that this Ingress has not announced lately.
func (l *seriesLimit) inactive(ctx context.Context, c *chunk.Chunk, ends log.Offsets, admitted map[keys.ID]bool) ([]keys.ID, error) {
	active := quota.Active(l.now())
	var unknown []keys.ID
	for _, part := range c.Parts() {
		unannounced, _ := l.follower.Unannounced(part, active.First, listing.AnyTimes)
		for _, u := range names.Joined(unannounced) {
			for i := range u.Classes.IDs {
				if id := u.ID(i); !admitted[id] {
					unknown = append(unknown, id)
				}
			}
		}
	}

	view := l.querier.ForAllApps(ends)
	unknown = view.Sorted(unknown)
	selection := query.Among(unknown)
	selection.Active = active
	known, err := view.IDs(ctx, selection)
	if err != nil {
		return nil, err
	}
	return keys.Without(unknown, known), nil
}

// admitSeries refuses a chunk that would take the app past its limit of active series. A partial write loses only the new
// series that there is no room for.
func (w *Write) admitSeries() error {
	if w.limit.Series == 0 {
		return nil
	}
	a := w.appender
	blocked, err := a.screen.DropByName(&w.screened, w.chunk) // a blocked series needs no room
	if err != nil {
		return err
	}
	w.points -= blocked

	fresh, err := a.seriesLimit.inactive(w.ctx, w.chunk, w.caller.Ends, w.admitted)
	if err != nil || len(fresh) == 0 {
		return err
	}
	room, err := a.seriesLimit.quota.Reserve(w.ctx, quota.Claim{
		App: w.caller.App, Limit: w.limit.Series, New: int64(len(fresh)), Unlisted: int64(len(w.admitted)), Partial: w.options.Partial,
	})
	if err != nil {
		return err
	}
	if w.admitted == nil {
		w.admitted = map[keys.ID]bool{}
	}
	for _, id := range fresh[:room] {
		w.admitted[id] = true
	}
	return w.refuseSeries(fresh[room:])
}

// refuseSeries refuses the request if there are any series without room, or takes them out of a partial one.
func (w *Write) refuseSeries(ids []keys.ID) error {
	if len(ids) == 0 {
		return nil
	}
	w.appender.metrics.limited.Inc()
	if !w.options.Partial {
		// Telegraf's output for Warp 10 looks for these words.
		const over = "new series would exceed your Monthly Active Data Streams limit, which is %d series written to within %v"
		return fault.OverLimit.Errorf(over, w.limit.Series, limits.ActiveFor)
	}
	if w.excess == nil {
		w.excess = new(Excess)
	}
	w.excess.seriesLimit = w.limit.Series
	dropped, err := w.excess.takeFrom(w.chunk, ids)
	w.points -= dropped
	return err
}
