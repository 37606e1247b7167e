package erasure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// sampleSeries is how many series each sample of a preview names.
const sampleSeries = 20

// survey is what a request would erase.
type survey struct {
	// ids holds the series that each part takes, in row order.
	ids [][]keys.ID
	// preview lacks its SelectorDigest, as do its parts.
	preview *contract.ErasurePreview

	// taken holds the spans to erase of each series.
	taken       map[keys.ID][]gts.Span
	byAttribute map[keys.ID]bool
	warnings    []string
}

// surveyOf looks at what some selections take of a view. In the totals, a series or a point that several take counts once.
func surveyOf(ctx context.Context, view query.View, selections []*selection) (*survey, error) {
	v := &survey{
		preview: &contract.ErasurePreview{Sample: []string{}, ByAttributeSample: []string{}},
		taken:   map[keys.ID][]gts.Span{}, byAttribute: map[keys.ID]bool{},
	}
	var total query.Tally
	for _, s := range selections {
		tally, err := v.add(ctx, view, s)
		if err != nil {
			return nil, err
		}
		total = tally
	}

	p := v.preview
	if len(selections) == 1 {
		p.Parts = nil
		p.Warning = v.warnings[0]
	} else {
		var err error
		total, err = v.tallyOnce(ctx, view)
		if err != nil {
			return nil, err
		}
		p.Warning = joinWarnings(v.warnings)
	}
	p.Series = int64(len(v.taken))
	p.ByAttribute = int64(len(v.byAttribute))
	p.WithPoints = int64(len(total.Series))
	p.Points = total.Points
	if total.Points > 0 {
		p.First = &total.Span.First
		p.Last = &total.Span.Last
	}
	for _, l := range view.Scope() {
		p.NarrowedBy = append(p.NarrowedBy, l.Key)
	}
	p.All = p.Wide != ""
	return v, nil
}

// add surveys the next part, and returns the points that it takes.
func (v *survey) add(ctx context.Context, view query.View, s *selection) (query.Tally, error) {
	p := v.preview
	var ids []keys.ID
	left := 0
	err := eachMatch(ctx, view, s.selector, func(series *record.Series) {
		if !match.ByLabels(s.selector, &series.Series) && !v.byAttribute[series.ID] {
			v.byAttribute[series.ID] = true
			p.ByAttributeSample = appendSample(p.ByAttributeSample, series)
		}
		if !s.takes(&series.Series) {
			left++
			return
		}
		if v.taken[series.ID] == nil {
			p.Sample = appendSample(p.Sample, series)
		}
		v.taken[series.ID] = append(v.taken[series.ID], s.span)
		ids = append(ids, series.ID)
	})
	if err != nil {
		return query.Tally{}, err
	}
	tally, err := view.Tally(ctx, ids, s.span)
	if err != nil {
		return query.Tally{}, err
	}
	wide, err := whyTooWide(ctx, view, s.selector, int64(len(ids)))
	if err != nil {
		return query.Tally{}, err
	}

	v.ids = append(v.ids, ids)
	v.warnings = append(v.warnings, warningOf(s, len(ids), left, tally.Points))
	p.Wide = cmp.Or(p.Wide, wide)
	p.Parts = append(p.Parts, receipt.Part{
		Times: receipt.TimesOf(s.span), Attributes: s.attributes, Series: int64(len(tally.Series)), Points: tally.Points,
	})
	return tally, nil
}

// tallyOnce counts the points that any part takes.
func (v *survey) tallyOnce(ctx context.Context, view query.View) (query.Tally, error) {
	bySpan := map[gts.Span][]keys.ID{}
	for id, spans := range v.taken {
		for _, span := range gts.Union(spans) {
			bySpan[span] = append(bySpan[span], id)
		}
	}
	total := query.Tally{Span: gts.Nothing()}
	for span, ids := range bySpan {
		tally, err := view.Tally(ctx, view.Sorted(ids), span)
		if err != nil {
			return query.Tally{}, err
		}
		total.Series = append(total.Series, tally.Series...)
		total.Points += tally.Points
		total.Span = total.Span.Join(tally.Span)
	}
	total.Series = view.Sorted(total.Series)
	return total, nil
}

// appendSample adds a series' name to a sample that is not full.
func appendSample(names []string, series *record.Series) []string {
	if len(names) == sampleSeries {
		return names
	}
	return append(names, string(series.AppendText(nil, true)))
}

// warningOf says how a part may miss what was meant, if it takes that many series and points, and leaves that many which match
// only by attribute. It goes into the receipt, so it names nothing.
func warningOf(s *selection, taken, left int, points int64) string {
	switch {
	case left > 0:
		return fmt.Sprintf("%d series match only by attribute, and are not erased", left)
	case taken == 0:
		return "no series matches; check the spelling and the letter case of the selector"
	case points == 0 && s.span != gts.AllTime():
		return "the series that match have no point in the range; check its dates and their unit"
	default:
		return ""
	}
}

// joinWarnings takes the warning of each part, which may be empty.
func joinWarnings(warnings []string) string {
	var numbered []string
	for i, warning := range warnings {
		if warning != "" {
			numbered = append(numbered, fmt.Sprintf("part %d: %s", i+1, warning))
		}
	}
	return strings.Join(numbered, ". ")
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
		accepted, _ := condition.Accepts(name) // as in conditions.Meets
		if !accepted {
			refused++
		}
	}
	return 2*refused > len(names)
}
