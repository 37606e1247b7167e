package ingress

import (
	"sync"
	"time"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// burst is how much unused rate an app may save up.
	burst = 10 * time.Second
	// The Directories' count of an app's active series is asked for again after recountAfter, or before a refusal after recountToRefuse.
	recountAfter    = 10 * time.Second
	recountToRefuse = time.Second
)

// usage is what this Ingress knows of one app that has limits.
type usage struct {
	rate sync.Mutex
	// paidUntil is when the points taken so far will have been paid for. A request is let in if that is past, whatever its size.
	paidUntil time.Time

	series    sync.Mutex
	active    int64 // as counted, and those admitted since
	countedAt time.Time
}

func (w *write) usage() *usage {
	u, ok := w.usages.Load(w.caller.App)
	if !ok {
		u, _ = w.usages.LoadOrStore(w.caller.App, new(usage))
	}
	return u.(*usage)
}

// charge takes points out of the app's rate, of which each Ingress has an equal share. With 0 it only checks.
func (w *write) charge(points int) error {
	if w.limit.Rate == 0 {
		return nil
	}
	u, now := w.usage(), time.Now()
	u.rate.Lock()
	defer u.rate.Unlock()
	if debt := u.paidUntil.Sub(now); debt > 0 {
		w.limited.Inc()
		return fault.Later{After: debt, Cause: fault.OverLimit.Errorf("this app is over its limit of %d points a second", w.limit.Rate)}
	}
	cost := time.Duration(float64(points*w.Ingresses()) / float64(w.limit.Rate) * float64(time.Second))
	u.paidUntil = now.Add(max(u.paidUntil.Sub(now), -burst) + cost)
	return nil
}

// admitSeries refuses a chunk that would take the app past its limit of active series. A partial write loses only the new ones.
func (w *write) admitSeries() error {
	if w.limit.Series == 0 {
		return nil
	}
	if err := w.dropBlocked(w.ctx, false); err != nil {
		return err
	}
	active := gts.AllTime().After(time.Now().Add(-limits.ActiveFor).UnixMilli())
	var unknown []keys.ID
	for _, partition := range w.chunk.touched {
		_, missing := w.listed.check(partition, w.chunk.partitions[partition].uses, active.First, nil, 0)
		for _, u := range distinct(missing) {
			for _, class := range u.classes.IDs {
				if id := (keys.ID{Class: class, Labels: u.name.id}); !w.admitted[id] {
					unknown = append(unknown, id)
				}
			}
		}
	}
	unknown = w.Layout.Sorted(unknown)
	known, err := w.roles.Listed(w.ctx, unknown, w.caller.Ends[log.Metadata], active)
	fresh := keys.Without(unknown, known)
	if err != nil || len(fresh) == 0 {
		return err
	}
	room, err := w.reserve(int64(len(fresh)), active)
	if err != nil {
		return err
	}
	if w.admitted == nil {
		w.admitted = map[keys.ID]bool{}
	}
	for _, id := range fresh[:room] {
		w.admitted[id] = true
	}
	if int(room) == len(fresh) {
		return nil
	}

	w.limited.Inc()
	if !w.partial {
		// Telegraf's output for Warp 10 looks for these words.
		return fault.OverLimit.Errorf("new series would exceed your Monthly Active Data Streams limit, which is %d series written to within %v", w.limit.Series, limits.ActiveFor)
	}
	return w.dropExcess(fresh[room:])
}

// reserve makes room for n more series, and returns for how many. Only a partial write gets a part.
func (w *write) reserve(n int64, active gts.Span) (int64, error) {
	u := w.usage()
	u.series.Lock()
	defer u.series.Unlock()
	if age := time.Since(u.countedAt); age > recountAfter || (u.active+n > w.limit.Series && age > recountToRefuse) {
		ends, err := w.Log.Ends(w.ctx)
		if err != nil {
			return 0, err
		}
		count, err := w.roles.Directory.Count(w.ctx, &service.Query{App: w.caller.App, Selector: gts.Everything(), Active: active, MetadataEnds: ends[log.Metadata]})
		if err != nil {
			return 0, err
		}
		u.active, u.countedAt = count+int64(len(w.admitted)), time.Now()
	}
	room := max(0, min(n, w.limit.Series-u.active))
	if room < n && !w.partial {
		room = 0
	}
	u.active += room
	return room, nil
}
