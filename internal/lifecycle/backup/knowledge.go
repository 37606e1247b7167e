package backup

import (
	"context"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// knowsLater reports whether the deployment knows what was decided after a backup, as far as anyone can tell.
func (r *Restorer) knowsLater(ctx context.Context, run *restore) (bool, error) {
	origin := run.source.Origin
	if origin == r.origin {
		return true, nil
	}
	if origin == "" {
		return r.mayBeOwn(ctx, run)
	}
	if err := r.follow(ctx, run); err != nil {
		return false, err
	}
	// A ledger that a server keeps is as old as its last change, so its time says nothing against it.
	return run.ours.knownAsOf(origin, true) > 0 || run.ours.knownAsOf(origin, false) >= run.outcome.Time, nil
}

// mayBeOwn is knowsLater for a backup of the first release, which does not say where it is from. It is taken to be this
// deployment's if that has the same key ring, and has a series or an erasure.
func (r *Restorer) mayBeOwn(ctx context.Context, run *restore) (bool, error) {
	if err := r.follow(ctx, run); err != nil {
		return false, err
	}
	if run.ours.knownAsOf(run.fingerprint, true) > 0 {
		return true, nil
	}
	if !run.sameRing {
		return false, nil
	}
	ends, err := r.topic.CatchUp(ctx)
	if err != nil {
		return false, err
	}
	first := query.Matching(gts.Everything())
	first.Count = 1
	ids, err := r.querier.ForAllApps(ends).IDs(ctx, first)
	return len(ids) > 0 || run.ours.history.Len() > 0, err
}

// knowledge returns the records which say that the deployment knows what the stream does. A ledger also stands for the backups
// of its key ring that do not say where they are from.
func (r *Restorer) knowledge(run *restore) []*proto.Control {
	var origins []string
	if run.source.Origin != "" && run.source.Origin != r.origin {
		origins = append(origins, run.source.Origin)
	}
	if run.outcome.Ledger {
		origins = append(origins, run.fingerprint)
	}
	var records []*proto.Control
	for _, origin := range origins {
		if run.ours.knownAsOf(origin, run.outcome.Ledger) < run.outcome.Time {
			known := &proto.Knowledge{Origin: origin, AsOf: run.outcome.Time, ByLedger: run.outcome.Ledger}
			records = append(records, &proto.Control{Knowledge: known})
		}
	}
	return records
}
