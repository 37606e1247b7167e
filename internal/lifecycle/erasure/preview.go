package erasure

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// sampleSeries is how many series each sample of a preview names.
const sampleSeries = 20

// previewOf returns the series of a view that a selection takes, in row order, and their preview but for its SelectorDigest.
func previewOf(ctx context.Context, view query.View, s *selection) ([]keys.ID, *contract.ErasurePreview, error) {
	var ids []keys.ID
	p := &contract.ErasurePreview{Sample: []string{}, ByAttributeSample: []string{}}
	err := eachMatch(ctx, view, s.selector, func(series *record.Series) {
		if !s.byLabels(&series.Series) {
			p.ByAttribute++
			p.ByAttributeSample = appendSample(p.ByAttributeSample, series)
		}
		if s.takes(&series.Series) {
			ids = append(ids, series.ID)
			p.Sample = appendSample(p.Sample, series)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	p.Series = int64(len(ids))

	tally, err := view.Tally(ctx, ids, s.span)
	if err != nil {
		return nil, nil, err
	}
	p.Points = tally.Points
	if tally.Points > 0 {
		p.First = &tally.Span.First
		p.Last = &tally.Span.Last
	}
	p.Warning = warningOf(p, s)

	p.Wide, err = whyTooWide(ctx, view, s.selector, p.Series)
	if err != nil {
		return nil, nil, err
	}
	p.All = p.Wide != ""
	return ids, p, nil
}

// appendSample adds a series' name to a sample that is not full.
func appendSample(names []string, series *record.Series) []string {
	if len(names) == sampleSeries {
		return names
	}
	return append(names, string(series.AppendText(nil, true)))
}

// warningOf says how an erasure may miss what was meant. It goes into the receipt, so it names nothing.
func warningOf(p *contract.ErasurePreview, s *selection) string {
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

// whyTooWide says why a selector that takes that many of a view's series must be confirmed, or returns "".
func whyTooWide(ctx context.Context, view query.View, selector gts.Selector, taken int64) (string, error) {
	const everything = "this selector matches everything"
	exact := slices.ContainsFunc(selector.All(), func(m gts.Matcher) bool { return m.Op == gts.Equals })
	if !exact && !slices.ContainsFunc(selector.All(), tellsNamesApart) {
		return everything, nil
	}
	if key, absent := selector.AbsentKey(); absent {
		return contract.WithoutValue(key), nil
	}
	// An app's last series, asked for by its labels, is everything only by chance.
	lone := taken == 1 && slices.ContainsFunc(selector.Matchers, tellsNamesApart)
	if exact || taken == 0 || lone {
		return "", nil
	}
	total, err := view.Count(ctx, query.Matching(gts.Everything()))
	if err != nil || taken < total {
		return "", err
	}
	return everything, nil
}

// tellsNamesApart reports whether a condition is a pattern that turns most ordinary names away.
func tellsNamesApart(m gts.Matcher) bool {
	if m.Op != gts.Matches {
		return false
	}
	condition, err := match.CompileCondition(m)
	if err != nil {
		return true
	}
	names := []string{"temperature", "zebra", "jq", "cpu", "flow", "disk", "x"}
	refused := 0
	for _, name := range names {
		accepted, _ := condition.Accepts(name) // as in meets
		if !accepted {
			refused++
		}
	}
	return 2*refused > len(names)
}
