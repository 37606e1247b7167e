package erasure

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const sampleSeries = 20

// selection is what a request asks to erase.
type selection struct {
	selector gts.Selector
	span     gts.Span
	// attributes says to take the series that match only by attribute too.
	attributes bool
}

// byLabels reports whether a series that the selector matches does so without its attributes.
func (s *selection) byLabels(series *gts.Series) bool {
	return !slices.ContainsFunc(s.selector.Matchers, func(m gts.Matcher) bool {
		_, isLabel := series.Labels.Get(m.Key)
		return m.Op != gts.Absent && !isLabel
	})
}

// find returns the series to erase, in row order, with a preview that lacks their points.
func (e *Eraser) find(ctx context.Context, q service.Query, s *selection) ([]keys.ID, Preview, error) {
	var ids []keys.ID
	p := Preview{Sample: []string{}, ByAttributeSample: []string{}}
	sample := func(names *[]string, series *record.Series) {
		if len(*names) < sampleSeries {
			*names = append(*names, string(series.AppendText(nil, true)))
		}
	}
	q.Selector = s.selector
	err := e.Directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, series := range page {
			byLabels := s.byLabels(&series.Series)
			if !byLabels {
				p.ByAttribute++
				sample(&p.ByAttributeSample, series)
			}
			if byLabels || s.attributes {
				ids = append(ids, series.ID)
				sample(&p.Sample, series)
			}
		}
		return nil
	})
	p.Series = int64(len(ids))
	return ids, p, err
}

// match is find with the whole preview.
func (e *Eraser) match(ctx context.Context, caller *auth.Caller, s *selection) ([]keys.ID, Preview, error) {
	ids, p, err := e.find(ctx, query.QueryOf(caller), s)
	if err != nil {
		return nil, p, err
	}
	tally, err := e.Count(ctx, caller.Ends, ids, s.span)
	if err != nil {
		return nil, p, err
	}
	p.Points = tally.Points
	if tally.Points > 0 {
		p.First, p.Last = &tally.Span.First, &tally.Span.Last
	}
	p.Warning = warningOf(&p, s)
	p.Wide, err = e.tooWide(ctx, caller, s, p.Series)
	p.All = p.Wide != ""
	return ids, p, err
}

// warningOf says how an erasure may miss what was meant. It goes into the receipt, so it names nothing.
func warningOf(p *Preview, s *selection) string {
	switch {
	case p.ByAttribute > 0 && !s.attributes:
		return fmt.Sprintf("%d series match only by attribute, and are not erased", p.ByAttribute)
	case p.Series == 0:
		return "no series matches; check the spelling and the letter case of the selector"
	case p.Points == 0 && s.span != gts.AllTime():
		return "the series that match have no point in the range; check its dates and their unit"
	default:
		return ""
	}
}

// tooWide says why a selector that matches that many series must be confirmed, or returns "".
func (e *Eraser) tooWide(ctx context.Context, caller *auth.Caller, s *selection, matched int64) (string, error) {
	const everything = "this selector matches everything"
	exact := slices.ContainsFunc(s.selector.All(), func(m gts.Matcher) bool { return m.Op == gts.Equals })
	if !exact && !slices.ContainsFunc(s.selector.All(), tellsNamesApart) {
		return everything, nil
	}
	if key, absent := s.selector.AbsentKey(); absent {
		return fmt.Sprintf("the condition %s= has no value, so it matches every series that lacks that key", gts.Excerpt(key)), nil
	}
	lone := matched == 1 && slices.ContainsFunc(s.selector.Matchers, tellsNamesApart) // an app's last series, asked for by its labels
	if exact || matched == 0 || lone {
		return "", nil
	}
	q := query.QueryOf(caller)
	q.Selector = gts.Everything()
	total, err := e.Directory.Count(ctx, &q)
	if err != nil || matched < total {
		return "", err
	}
	return everything, nil
}

// tellsNamesApart reports whether a condition is a pattern that turns most ordinary names away.
func tellsNamesApart(m gts.Matcher) bool {
	if m.Op != gts.Matches {
		return false
	}
	c, err := compileCondition(m)
	if err != nil {
		return true
	}
	names := []string{"temperature", "zebra", "jq", "cpu", "flow", "disk", "x"}
	refused := slices.DeleteFunc(slices.Clone(names), c.accepts)
	return 2*len(refused) > len(names)
}

// findAgain returns the series that a selection takes as of now.
func (e *Eraser) findAgain(ctx context.Context, app string, scope gts.Labels, s *selection) ([]keys.ID, log.Offsets, error) {
	ends, err := e.Guard.CatchUp(ctx)
	if err != nil {
		return nil, ends, err
	}
	ids, _, err := e.find(ctx, service.Query{App: app, Scope: scope, Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]}, s)
	return ids, ends, err
}

// findBlocked returns the series that a block holds for by their labels, by testing every series of its app.
func (e *Eraser) findBlocked(ctx context.Context, b *Block) (ids []keys.ID, ends log.Offsets, err error) {
	if ends, err = e.Guard.CatchUp(ctx); err != nil {
		return nil, ends, err
	}
	err = e.eachSeries(ctx, b.app, ends, func(s *record.Series) {
		if s.Labels.Includes(b.scope) && allHold(b.conditions, &s.Series, false) {
			ids = append(ids, s.ID)
		}
	})
	return ids, ends, err
}

// eachSeries visits every series of an app, in row order.
func (e *Eraser) eachSeries(ctx context.Context, app string, ends log.Offsets, visit func(*record.Series)) error {
	q := service.Query{App: app, Selector: gts.Everything(), Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]}
	return e.Directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, s := range page {
			visit(s)
		}
		return nil
	})
}
