package directory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/javare"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/service"
)

// condition is a matcher being applied. A regular expression runs once per distinct value, and
// never under the lock, so that a slow one holds nobody else up.
type condition struct {
	gts.Matcher
	ctx     context.Context
	pattern *javare.Regexp
	seen    map[string]bool
}

func compile(ctx context.Context, selector gts.Selector) (conditions []*condition, err error) {
	for _, m := range append([]gts.Matcher{selector.Class}, selector.Matchers...) {
		c := &condition{Matcher: m, ctx: ctx}
		if m.Op == gts.Matches {
			if c.pattern, err = javare.Compile(m.Value); err != nil {
				return nil, err
			}
			c.seen = map[string]bool{}
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (c *condition) holdsFor(s *gts.Series) (bool, error) {
	value, present := s.Class, true
	if c.Key != "" {
		if value, present = s.Labels.Get(c.Key); !present {
			value, present = s.Attributes.Get(c.Key)
		}
	}
	switch {
	case c.Op == gts.Absent || !present:
		return c.Op == gts.Absent && !present, nil
	case c.Op == gts.Equals:
		return value == c.Value, nil
	default:
		return c.matches(value)
	}
}

func (c *condition) matches(value string) (ok bool, err error) {
	ok, known := c.seen[value]
	if known {
		return ok, nil
	} else if err := c.ctx.Err(); errors.Is(err, context.DeadlineExceeded) {
		return false, fault.Invalid.Errorf("the selector's regular expressions take too long; add an exact class or label")
	} else if err != nil {
		return false, err
	}
	ok, err = c.pattern.Match(value)
	c.seen[value] = ok
	return ok, err
}

func (s *state) lookUp(ids []keys.ID) (found []*record.Series) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, id := range ids {
		if series := s.index.get(id); series != nil {
			found = append(found, series)
		}
	}
	return found
}

// term is a key and the values that it may have.
type term struct {
	key    string
	values []string
}

// candidates returns the matching series and perhaps some more. It starts from the exact
// conditions, then turns each regular expression into the values it matches, as long as its key
// has fewer values than there are candidates left.
func (s *state) candidates(q *service.Query, conditions []*condition) ([]*record.Series, error) {
	var terms []term
	var patterns []*condition
	for _, l := range q.Scope {
		terms = append(terms, term{l.Key, []string{l.Value}})
	}
	for _, c := range conditions {
		switch c.Op {
		case gts.Equals:
			terms = append(terms, term{c.Key, []string{c.Value}})
		case gts.Matches:
			patterns = append(patterns, c)
		}
	}
	for {
		found, values := s.narrow(q.App, terms, patterns)
		if found != nil || len(patterns) == 0 {
			return found, nil
		}
		next := term{key: patterns[0].Key}
		for _, value := range values {
			if ok, err := patterns[0].matches(value); err != nil {
				return nil, err
			} else if ok {
				next.values = append(next.values, value)
			}
		}
		terms, patterns = append(terms, next), patterns[1:]
	}
}

// narrow returns the series that satisfy terms. If a pattern is worth resolving first, it moves
// that one to the front and returns the values of its key instead.
func (s *state) narrow(appName string, terms []term, patterns []*condition) (found []*record.Series, values []string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	app := s.index.apps[appName]
	if app == nil {
		return []*record.Series{}, nil
	}
	slots := &app.all
	if len(terms) > 0 {
		sets := make([]*roaring.Bitmap, len(terms))
		for i, t := range terms {
			sets[i] = app.union(t.key, t.values)
		}
		slices.SortFunc(sets, func(a, b *roaring.Bitmap) int { return cmp.Compare(a.GetCardinality(), b.GetCardinality()) })
		slots = sets[0]
		for _, set := range sets[1:] {
			slots = roaring.And(slots, set)
		}
	}
	slices.SortFunc(patterns, func(a, b *condition) int { return len(app.values(a.Key)) - len(app.values(b.Key)) })
	if len(patterns) > 0 && uint64(len(app.values(patterns[0].Key))) <= slots.GetCardinality() {
		return nil, slices.Collect(maps.Keys(app.values(patterns[0].Key)))
	}
	found = make([]*record.Series, 0, slots.GetCardinality())
	slots.Iterate(func(slot uint32) bool {
		found = append(found, s.index.slots[slot])
		return true
	})
	return found, nil
}
