// Package choice reads which series a request to /api/v0 asks for, and pages over them.
package choice

import (
	"context"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxSelectors bounds the selectors of one request.
const maxSelectors = 10_000

// Filter narrows the matches of a request by their last activity, and pages over them. Its fields are query.Selection's.
type Filter struct {
	Active      gts.Span
	Skip, Count int64
}

// FilterOf reads gskip, gcount, activeafter and quietafter.
func FilterOf(p *api.Params) Filter {
	f := Filter{Active: gts.AllTime()}
	f.Skip = max(0, p.Int("gskip", 0))
	f.Count = p.Int("gcount", -1)
	f.Active.First = p.Int("activeafter", f.Active.First)
	if p.Has("quietafter") {
		f.Active = f.Active.Before(p.Int("quietafter", 0))
	}
	return f
}

// Apply returns a selection with the filter's conditions.
func (f Filter) Apply(s query.Selection) query.Selection {
	s.Active = f.Active
	s.Skip = f.Skip
	s.Count = f.Count
	return s
}

// Choice is the series that a request asks for: the matches of each of its selectors in turn, repeats included.
type Choice struct {
	// Filter pages over all the matches together.
	Filter Filter

	view       query.View
	selections []query.Selection
	// selectors has that of each selection, unless the series are asked for by id.
	selectors  []gts.Selector
	labelsOnly bool
}

// Of reads every selector, so that a bad one is refused before the first byte of a reply. It leaves its errors in p.
func Of(p *api.Params, view query.View) *Choice {
	c := &Choice{Filter: FilterOf(p), view: view}
	if p.Has("uuid") {
		c.selections = []query.Selection{query.Among(uuidsOf(p))}
		return c
	}
	texts := strings.FieldsFunc(p.String("selector"), func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	if len(texts) == 0 {
		texts = []string{""} // which is refused as missing
	}
	if len(texts) > maxSelectors {
		p.Fail("There are %d selectors; the limit is %d.", len(texts), maxSelectors)
	}
	for _, text := range texts {
		selector := p.Selector(text)
		c.selectors = append(c.selectors, selector)
		c.selections = append(c.selections, query.Matching(selector))
	}
	return c
}

// IsDistinct reports whether no series can come twice.
func (c *Choice) IsDistinct() bool { return len(c.selections) == 1 }

// uuidsOf reads series' ids as /find shows them. Unlike a selector, an id never stands for series with more labels too.
func uuidsOf(p *api.Params) []keys.ID {
	if p.Has("selector") {
		p.Fail("Cannot specify both 'selector' and 'uuid'.")
	}
	texts := slices.Sorted(strings.SplitSeq(p.String("uuid"), ","))
	var ids []keys.ID
	for _, text := range slices.Compact(texts) {
		raw, _ := hex.DecodeString(strings.ReplaceAll(text, "-", "")) // what is not hex fails the checks below
		id, err := keys.ParseID(raw)
		if err != nil || id.String() != text {
			p.Fail("Invalid parameter uuid='%s': want what /find shows with showuuid.", gts.Excerpt(text))
		}
		ids = append(ids, id)
	}
	return ids
}

// ReadLabelsOnly reads the parameter labelsonly, with which EachPage leaves out the series that match only by attribute.
// It leaves its errors in p.
func (c *Choice) ReadLabelsOnly(p *api.Params) {
	c.labelsOnly = p.Flag("labelsonly")
	if c.labelsOnly && (len(c.selectors) != 1 || c.Filter.Skip > 0 || c.Filter.Count >= 0) {
		p.Fail("Parameter 'labelsonly' needs one selector, and cannot go with 'gskip' or 'gcount'.")
	}
}

// withLabelsOnly returns a visitor that hands visit only the series which match by their labels.
func (c *Choice) withLabelsOnly(visit func([]*record.Series) error) func([]*record.Series) error {
	byAttribute := func(s *record.Series) bool { return !match.ByLabels(c.selectors[0], &s.Series) }
	return func(page []*record.Series) error {
		page = slices.DeleteFunc(slices.Clone(page), byAttribute)
		if len(page) == 0 {
			return nil
		}
		return visit(page)
	}
}

// Narrow lets the choice leave out series that have no point in a span, unless it is paged.
func (c *Choice) Narrow(span gts.Span) {
	if c.Filter.Skip > 0 || c.Filter.Count >= 0 {
		return
	}
	for i, selection := range c.selections {
		c.selections[i] = selection.During(span)
	}
}

// EachPage visits the series. A page is in row order, and is not empty.
func (c *Choice) EachPage(ctx context.Context, visit func([]*record.Series) error) error {
	if c.labelsOnly {
		visit = c.withLabelsOnly(visit)
	}
	if len(c.selections) == 1 {
		return c.view.Find(ctx, c.Filter.Apply(c.selections[0]), visit)
	}
	// A Directory does not say how many series it skipped, so across several selectors they are skipped here.
	toSkip := c.Filter.Skip
	toVisit := c.Filter.Count
	for _, selection := range c.selections {
		selection.Active = c.Filter.Active
		if c.Filter.Count >= 0 {
			selection.Count = toSkip + min(toVisit, math.MaxInt64-toSkip)
		}
		err := c.view.Find(ctx, selection, func(page []*record.Series) error {
			skipped := min(toSkip, int64(len(page)))
			toSkip -= skipped
			page = page[skipped:]
			if len(page) == 0 {
				return nil
			}
			toVisit -= int64(len(page))
			return visit(page)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Count returns the number of matches, without regard to paging.
func (c *Choice) Count(ctx context.Context) (int64, error) {
	var total int64
	for _, selection := range c.selections {
		count, err := c.view.Count(ctx, c.Filter.Apply(selection))
		if err != nil {
			return 0, err
		}
		if count > 0 {
			c.view.Access().Asked(ctx, selection.Selector())
		}
		total += count
	}
	return total, nil
}
