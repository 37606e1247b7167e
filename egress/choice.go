package egress

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxSelectors bounds the selectors of one request.
const maxSelectors = 10_000

// choice is the series that a request asks for.
type choice struct {
	directory service.Directory
	query     service.Query
	selectors []gts.Selector
}

// choose reads every selector, so that a bad one is refused before the first byte of a reply.
func (e *Egress) choose(p *api.Params, caller *auth.Caller) *choice {
	c := &choice{directory: e.directory, query: query.ParamsQuery(p, caller)}
	if p.Has("uuid") {
		c.query.IDs, c.selectors = uuidsOf(p), []gts.Selector{gts.Everything()}
		return c
	}
	texts := strings.FieldsFunc(p.String("selector"), func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	if len(texts) == 0 {
		texts = []string{""}
	} else if len(texts) > maxSelectors {
		p.Fail("There are %d selectors; the limit is %d.", len(texts), maxSelectors)
	}
	for _, text := range texts {
		c.selectors = append(c.selectors, p.Selector(text))
	}
	return c
}

// uuidsOf reads series' ids as /find shows them. Unlike a selector, an id never stands for series with more labels too.
func uuidsOf(p *api.Params) (ids []keys.ID) {
	if p.Has("selector") {
		p.Fail("Cannot specify both 'selector' and 'uuid'.")
	}
	for _, text := range slices.Compact(slices.Sorted(strings.SplitSeq(p.String("uuid"), ","))) {
		raw, _ := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
		id, err := keys.ParseID(raw)
		if err != nil || id.String() != text {
			p.Fail("Invalid parameter uuid='%s': want what /find shows with showuuid.", gts.Excerpt(text))
		}
		ids = append(ids, id)
	}
	return ids
}

// eachPage asks with each selector in turn. Skip and Count page over all the matches together.
func (c *choice) eachPage(ctx context.Context, visit func([]*record.Series) error) error {
	q := c.query
	skip, left := int64(0), q.Count
	if len(c.selectors) > 1 { // a Directory does not say how many it skipped
		skip, q.Skip = q.Skip, 0
	}
	for _, q.Selector = range c.selectors {
		if q.Count >= 0 {
			q.Count, _ = gts.AddTime(skip, left)
		}
		if err := c.directory.Find(ctx, &q, func(page []*record.Series) error {
			skipped := min(skip, int64(len(page)))
			page = page[skipped:]
			skip, left = skip-skipped, left-int64(len(page))
			return visit(page)
		}); err != nil {
			return err
		}
	}
	return nil
}

// count returns the number of matches, without regard to paging.
func (c *choice) count(ctx context.Context) (total int64, err error) {
	q := c.query
	for _, q.Selector = range c.selectors {
		n, err := c.directory.Count(ctx, &q)
		if total += n; err != nil {
			return 0, err
		}
	}
	return total, nil
}
