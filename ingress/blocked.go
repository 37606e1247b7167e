package ingress

import (
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// clearance says that none of a name's classes was blocked, as of a version of its app's blocks.
type clearance struct {
	version int64
	classes *record.Classes
	// attributesAsOf is the offset of the metadata partition at which their attributes were looked at, or -1.
	attributesAsOf int64
}

// screening is the search for blocked points in one part of a chunk.
type screening struct {
	*part
	// fresh is the clearance that a name gets now, but for its classes. One whose attributesAsOf is below suspect is out of date.
	fresh   clearance
	suspect int64
	// ahead is the steps that have not been taken yet.
	ahead []step
	// doubtful is the uses that have no clearance, and series their series.
	doubtful []use
	series   map[keys.ID]*screened
}

// screened is a series, with the attributes that it has so far.
type screened struct {
	gts.Series
	blocked []gts.Span
}

// dropBlocked takes out of the chunk what blocks forbid. The request succeeds all the same, or a device would send it for ever.
// byAttribute has it look at attributes too, which it can do only once the request's earlier chunks are published.
func (w *write) dropBlocked(ctx context.Context, byAttribute bool) error {
	version, followed := w.blocks.Version(w.caller.App)
	if version == 0 {
		return nil
	}
	byAttribute = byAttribute && followed
	ends := w.caller.Ends
	if byAttribute && w.spool != nil { // the request's earlier chunks may have changed attributes
		var err error
		if ends, err = w.guard.CatchUp(ctx); err != nil {
			return err
		}
	}

	screenings := map[int32]*screening{}
	for _, partition := range w.chunk.touched {
		s := &screening{part: &w.chunk.partitions[partition], fresh: clearance{version: version, attributesAsOf: -1}, suspect: math.MinInt64}
		if byAttribute {
			if err := w.listed.progress.Await(ctx, partition, ends[log.Metadata][partition]); err != nil {
				return err
			}
			s.fresh.attributesAsOf, s.suspect = w.listed.attributesAsOf(partition)
			s.ahead = s.steps
		}
		if err := w.findDoubtful(s); err != nil {
			return err
		}
		if len(s.doubtful) > 0 {
			screenings[partition] = s
		}
	}
	if byAttribute && len(screenings) > 0 {
		if err := w.lookUpAttributes(ctx, screenings); err != nil {
			return err
		}
	}
	for _, s := range screenings {
		dropped := w.screen(s)
		w.blockedPoints.Add(float64(dropped))
		w.count -= dropped
	}
	return nil
}

// findDoubtful sets s.doubtful and s.series.
func (w *write) findDoubtful(s *screening) error {
	suspects := map[uint64]bool{} // by labels id
	for id := range w.blockedAttributes {
		suspects[id.Labels] = true
	}
	for _, step := range s.ahead {
		if w.blocks.Follows(step.Attributes) {
			suspects[step.ID.Labels] = true
		}
	}
	for _, u := range s.uses {
		c := u.name.cleared.Load()
		current := c != nil && c.version == s.fresh.version && c.attributesAsOf >= s.suspect
		if !current || !includes(c.classes, u.classes) || suspects[u.name.id] {
			s.doubtful = append(s.doubtful, u)
		}
	}
	if len(s.doubtful) == 0 {
		return nil
	}

	s.doubtful, s.series = distinct(s.doubtful), map[keys.ID]*screened{}
	for _, u := range s.doubtful {
		all, err := new(u.announcement()).Series()
		if err != nil {
			return err
		}
		for _, series := range all {
			s.series[series.ID] = &screened{Series: series.Series}
		}
	}
	return nil
}

// lookUpAttributes gives the doubtful series the attributes that they have now. Annotations take those of their series.
func (w *write) lookUpAttributes(ctx context.Context, screenings map[int32]*screening) error {
	q := query.QueryOf(w.caller)
	q.MetadataEnds = make([]int64, w.Layout.Partitions)
	for partition, s := range screenings {
		q.MetadataEnds[partition] = s.fresh.attributesAsOf
		for id := range s.series {
			q.IDs = append(q.IDs, id.Principal())
		}
	}
	set := func(id keys.ID, attributes gts.Labels) {
		if s := screenings[w.Layout.Partition(id)]; s != nil && s.series[id] != nil {
			s.series[id].Attributes = attributes
		}
	}
	for id, attributes := range w.blockedAttributes {
		set(id, attributes)
	}
	return w.roles.Directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, listed := range page {
			set(listed.ID, listed.Attributes)
			set(listed.ID.Companion(), listed.Attributes)
		}
		return nil
	})
}

// screen clears the doubtful names that no block holds for, and drops the blocked points. It returns how many.
func (w *write) screen(s *screening) int {
	anyBlocked := false
	for _, u := range s.doubtful {
		free := true
		for _, class := range u.classes.IDs {
			series := s.series[keys.ID{Class: class, Labels: u.name.id}]
			series.blocked = w.blocks.Spans(&series.Series)
			free = free && len(series.blocked) == 0
		}
		if free {
			cleared := s.fresh
			cleared.classes = u.classes
			u.name.cleared.Store(&cleared)
		}
		anyBlocked = anyBlocked || !free
	}
	if !anyBlocked && len(s.ahead) == 0 {
		return 0
	}
	isBlocked := func(index int, p *record.PointsReader) bool {
		for ; len(s.ahead) > 0 && s.ahead[0].from <= index; s.ahead = s.ahead[1:] {
			w.takeStep(s, &s.ahead[0])
		}
		series := s.series[p.ID]
		return series != nil && gts.AnyContains(series.blocked, p.Time)
	}
	dropped := s.dropPoints(isBlocked, func(id keys.ID) bool { return s.series[id] != nil && len(s.series[id].blocked) > 0 })

	// A change is kept where only attributes block a series, since the block must follow them.
	s.changes = slices.DeleteFunc(s.changes, func(c record.Change) bool {
		series := s.series[c.ID]
		if series == nil {
			return false
		}
		bare := gts.Series{App: series.App, Class: series.Class, Labels: series.Labels}
		return slices.Contains(w.blocks.Spans(&bare), gts.AllTime())
	})
	return dropped
}

// takeStep has the points from here on judged by the attributes that a line gave their series.
func (w *write) takeStep(s *screening, next *step) {
	series := s.series[next.ID]
	if series == nil {
		return
	}
	series.Attributes = next.Applied(series.Attributes)
	series.blocked = w.blocks.Spans(&series.Series)
	if len(series.blocked) == 0 {
		delete(w.blockedAttributes, next.ID)
		return
	}
	if w.blockedAttributes == nil {
		w.blockedAttributes = map[keys.ID]gts.Labels{}
	}
	w.blockedAttributes[next.ID] = series.Attributes
}
