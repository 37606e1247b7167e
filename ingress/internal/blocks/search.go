package blocks

import (
	"slices"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// clearedClasses is how many classes a clearance grows to. Each addition copies it.
const clearedClasses = 1024

// search looks for the blocked points of one part of a chunk. Call findDoubtful, then drop.
type search struct {
	blocks  InForce
	request *Request
	part    *chunk.Part
	// fresh is the clearance that a name gets now, but for its classes.
	fresh names.Clearance
	// suspect is the offset of the metadata partition before which a look at attributes is out of date.
	suspect int64
	// ahead is the steps that have not been taken yet. It is empty if attributes do not count.
	ahead []chunk.Step

	// doubtful is the uses that have no clearance, and series their series.
	doubtful []names.Use
	series   map[keys.ID]*doubtfulSeries
	renewal  renewal
}

// renewal is what renewing one clearance leaves for the next, which is mostly alike.
type renewal struct {
	// mayHold tests a series against the blocks that came after the version from.
	from    int64
	mayHold func(*gts.Series) bool
	last    *names.Clearance
}

// doubtfulSeries is a series with the attributes that it has so far, and the times at which it is then blocked.
type doubtfulSeries struct {
	gts.Series
	blocked []gts.Span
}

// findDoubtful sets s.doubtful and s.series.
func (s *search) findDoubtful() error {
	changing := s.changingLabels()
	for _, u := range s.part.Uses {
		if changing[u.Name.LabelsID] || !s.isCleared(u) {
			s.doubtful = append(s.doubtful, u)
		}
	}
	if len(s.doubtful) == 0 {
		return nil
	}

	s.doubtful = names.Distinct(s.doubtful)
	s.series = map[keys.ID]*doubtfulSeries{}
	for _, u := range s.doubtful {
		all, err := u.Series()
		if err != nil {
			return err
		}
		for _, series := range all {
			s.series[series.ID] = &doubtfulSeries{Series: series.Series}
		}
	}
	return nil
}

// changingLabels returns the labels ids of the series that the request itself gives attributes which a block follows.
func (s *search) changingLabels() map[uint64]bool {
	if len(s.request.blockedAttributes) == 0 && len(s.ahead) == 0 {
		return nil
	}
	changing := map[uint64]bool{}
	for id := range s.request.blockedAttributes {
		changing[id.Labels] = true
	}
	for _, step := range s.ahead {
		if s.blocks.Follows(step.Change.Attributes) {
			changing[step.Change.ID.Labels] = true
		}
	}
	return changing
}

func (s *search) isCleared(u names.Use) bool {
	c := u.Name.Cleared.Load()
	if c == nil || c.AttributesAsOf < s.suspect || !names.Includes(c.Classes, u.Classes) {
		return false
	}
	return c.Version == s.fresh.Version || s.renew(u, c)
}

// renew brings up to date a clearance that lacks only the latest blocks, and reports false if one of them may hold.
func (s *search) renew(u names.Use, old *names.Clearance) bool {
	all, err := names.Use{Name: u.Name, Classes: old.Classes}.Series()
	if err != nil { // the search meets it again, and reports it
		return false
	}
	r := &s.renewal
	if r.mayHold == nil || r.from != old.Version {
		r.from = old.Version
		r.mayHold = s.blocks.Newer(s.request.Caller.App, old.Version)
	}
	for i := range all {
		if r.mayHold(&all[i].Series) {
			return false
		}
	}

	renewed := names.Clearance{Classes: old.Classes, Version: s.fresh.Version, AttributesAsOf: old.AttributesAsOf}
	if r.last == nil || *r.last != renewed {
		r.last = new(renewed)
	}
	u.Name.Cleared.Store(r.last)
	return true
}

// drop drops the blocked points and returns how many.
func (s *search) drop() int {
	if len(s.doubtful) == 0 {
		return 0
	}
	anyBlocked := s.clearFreeNames()
	if !anyBlocked && len(s.ahead) == 0 {
		return 0
	}
	dropped := s.part.DropPoints(s.isBlockedPoint, s.isBlockedSeries)
	s.part.Changes = slices.DeleteFunc(s.part.Changes, s.isBlockedChange)
	return dropped
}

// clearFreeNames gives a clearance to each doubtful use that no block holds for, and reports whether any is left without.
func (s *search) clearFreeNames() (anyBlocked bool) {
	var free []names.Use
	for _, u := range s.doubtful {
		blocked := false
		for i := range u.Classes.IDs {
			series := s.series[u.ID(i)]
			series.blocked = s.blocks.Spans(&series.Series)
			blocked = blocked || len(series.blocked) > 0
		}
		if blocked {
			anyBlocked = true
			continue
		}
		free = append(free, u)
	}
	for _, u := range names.Joined(free) {
		s.clear(u)
	}
	return anyBlocked
}

// clear adds a use's classes to the clearance of its name, if that still holds, or else replaces it.
func (s *search) clear(u names.Use) {
	clearance := s.fresh
	clearance.Classes = u.Classes
	if old := u.Name.Cleared.Load(); s.mayAddTo(old) && !names.Includes(u.Classes, old.Classes) {
		clearance.Classes = names.Union(old.Classes, u.Classes)
		clearance.AttributesAsOf = min(clearance.AttributesAsOf, old.AttributesAsOf)
	}
	u.Name.Cleared.Store(&clearance)
}

func (s *search) mayAddTo(c *names.Clearance) bool {
	return c != nil && c.Version == s.fresh.Version && c.AttributesAsOf >= s.suspect && len(c.Classes.IDs) < clearedClasses
}

// isBlockedPoint must be shown the part's points in order.
func (s *search) isBlockedPoint(index int, p *record.PointsReader) bool {
	for len(s.ahead) > 0 && s.ahead[0].From <= index {
		s.takeStep(&s.ahead[0].Change)
		s.ahead = s.ahead[1:]
	}
	series := s.series[p.ID]
	return series != nil && gts.AnyContains(series.blocked, p.Time)
}

func (s *search) isBlockedSeries(id keys.ID) bool {
	series := s.series[id]
	return series != nil && len(series.blocked) > 0
}

// isBlockedChange reports whether a series is blocked at all times by its name alone.
// Where only attributes block it a change is kept, since the block must follow them.
func (s *search) isBlockedChange(c record.Change) bool {
	series := s.series[c.ID]
	if series == nil {
		return false
	}
	bare := gts.Series{App: series.App, Class: series.Class, Labels: series.Labels}
	return slices.Contains(s.blocks.Spans(&bare), gts.AllTime())
}

// takeStep has the points from here on judged by the attributes that a line gave their series.
func (s *search) takeStep(change *record.Change) {
	series := s.series[change.ID]
	if series == nil {
		return
	}
	series.Attributes = change.Applied(series.Attributes)
	series.blocked = s.blocks.Spans(&series.Series)
	if len(series.blocked) == 0 {
		delete(s.request.blockedAttributes, change.ID)
		return
	}
	if s.request.blockedAttributes == nil {
		s.request.blockedAttributes = map[keys.ID]gts.Labels{}
	}
	s.request.blockedAttributes[change.ID] = series.Attributes
}
