// Package promseries finds series as Prometheus sees them: the class is the label __name__, a label that is absent is empty,
// patterns are in RE2's syntax, and attributes do not count.
package promseries

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// maxProgram bounds the instructions and character ranges of all the regular expressions of a request.
	maxProgram = 2 << 20
	// instructionBytes is about what each of those takes.
	instructionBytes = 48
)

// Compiler compiles the matchers of one request.
type Compiler struct {
	// Lease is grown by what the regular expressions take.
	Lease *memory.Lease

	program int // their size so far
}

// Admit counts a regular expression that is about to be compiled. It fails with fault.Invalid if they are too large together.
func (c *Compiler) Admit(ctx context.Context, expression match.RE2) error {
	c.program += expression.Size()
	if c.program > maxProgram {
		return fault.Invalid.Errorf("the regular expressions are too large together")
	}
	return c.Lease.Grow(ctx, instructionBytes*int64(expression.Size()))
}

// Compile returns the selector of the series that meet every matcher. It fails with fault.Invalid on a regular expression that is none.
func (c *Compiler) Compile(ctx context.Context, matchers []gts.Matcher) (*Selector, error) {
	if len(matchers) > gts.MaxMatchers {
		return nil, fault.Invalid.Errorf("a selector has more matchers than the limit of %d", gts.MaxMatchers)
	}
	s := &Selector{narrowed: gts.Everything()}
	for _, m := range matchers {
		if err := c.add(ctx, s, m); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (c *Compiler) add(ctx context.Context, s *Selector, m gts.Matcher) error {
	if !m.Op.TakesPattern() {
		s.conditions = append(s.conditions, match.Condition{Matcher: m})
		if m.Op == gts.Equals {
			s.narrow(m)
		}
		return nil
	}
	expression, err := match.ParseRE2(m.Value)
	if err != nil {
		return badMatcher(m, err)
	}
	if err := c.Admit(ctx, expression); err != nil {
		return err
	}
	condition, err := expression.Condition(m.Key, m.Op)
	if err != nil {
		return badMatcher(m, err)
	}
	s.conditions = append(s.conditions, condition)
	if m.Op == gts.Matches {
		s.narrow(gts.Matcher{Key: m.Key, Op: gts.Matches, Value: expression.Narrowing()})
	}
	return nil
}

func badMatcher(m gts.Matcher, err error) error {
	return fault.Invalid.Errorf("the matcher of %q: %.200s", gts.Excerpt(m.Key), err)
}

// Selector picks series. It is safe for concurrent use.
type Selector struct {
	// narrowed picks at least the series that meet the conditions.
	narrowed   gts.Selector
	conditions []match.Condition
}

// narrow adds a matcher that every series of the selector meets. An empty value says nothing, since a series may lack the label.
func (s *Selector) narrow(m gts.Matcher) {
	switch {
	case m.Key == "" || m.Value == "":
	case m.Key != prom.NameLabel:
		s.narrowed.Matchers = append(s.narrowed.Matchers, m)
	case s.narrowed.Class.Op != gts.Equals:
		s.narrowed.Class = gts.Matcher{Op: m.Op, Value: m.Value}
	}
}

func (s *Selector) matches(series *gts.Series) bool {
	for i := range s.conditions {
		condition := &s.conditions[i]
		if accepted, _ := condition.Accepts(prom.ValueOf(series, condition.Key)); !accepted { // none backtracks, so none fails
			return false
		}
	}
	return true
}

// Each hands page the series that Prometheus can name, in row order. Some that have no point in the span are left out.
// Of a page only the ids and the strings may be kept.
func (s *Selector) Each(ctx context.Context, view query.View, span gts.Span, page func([]*record.Series) error) error {
	return s.each(ctx, view, query.Matching(s.narrowed).During(span).Lent(), page)
}

// EachUnordered is Each in any order, which costs less.
func (s *Selector) EachUnordered(ctx context.Context, view query.View, span gts.Span, page func([]*record.Series) error) error {
	return s.each(ctx, view, query.Matching(s.narrowed).During(span).Lent().Unordered(), page)
}

func (s *Selector) each(ctx context.Context, view query.View, selection query.Selection, page func([]*record.Series) error) error {
	var picked []*record.Series
	return view.Find(ctx, selection, func(found []*record.Series) error {
		picked = slices.Grow(picked[:0], len(found))
		for _, series := range found {
			if s.matches(&series.Series) && prom.CanName(&series.Series, false) {
				picked = append(picked, series)
			}
		}
		return page(picked)
	})
}

// Find returns what Each gives, and grows the lease by that. It tells count the size of each page, so that it can refuse.
// Series that differ only by empty labels are one to Prometheus, which gets that with the fewest.
func (s *Selector) Find(
	ctx context.Context, view query.View, span gts.Span, lease *memory.Lease, count func(series int) error,
) ([]*record.Series, error) {
	var all []*record.Series
	err := s.each(ctx, view, query.Matching(s.narrowed).During(span), func(page []*record.Series) error {
		if err := count(len(page)); err != nil {
			return err
		}
		all = append(all, page...)
		return lease.Grow(ctx, query.SeriesBytes(page...))
	})
	if err != nil {
		return nil, err
	}
	return withoutTwins(all), nil
}

// HasEmptyLabel reports whether a series may be one that Find leaves out and Each does not.
func HasEmptyLabel(s *record.Series) bool {
	return slices.ContainsFunc(s.Labels, func(l gts.Label) bool { return l.Value == "" })
}

func withoutTwins(all []*record.Series) []*record.Series {
	if !slices.ContainsFunc(all, HasEmptyLabel) {
		return all
	}
	nameOf := func(s *record.Series) string { return string(gts.AppendName(nil, "", prom.LabelsOf(&s.Series, false))) }
	shown := map[string]*record.Series{}
	for _, s := range all {
		name := nameOf(s)
		if twin := shown[name]; twin == nil || len(s.Labels) < len(twin.Labels) {
			shown[name] = s
		}
	}
	return slices.DeleteFunc(all, func(s *record.Series) bool { return shown[nameOf(s)] != s })
}
