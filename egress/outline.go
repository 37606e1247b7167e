package egress

import (
	"strconv"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// outlinedAttribute tells how many points a series had before it was reduced.
const outlinedAttribute = ".outlined"

// outlineOf returns the most points that the request wants of each series, or 0 for all.
func (f *fetching) outlineOf(p *api.Params) int {
	most := p.Int("outline", 0)
	if p.Has("outline") && (most < sample.MinOutline || most > sample.MaxOutline) {
		p.Fail("Parameter 'outline' must be from %d to %d.", sample.MinOutline, sample.MaxOutline)
	} else if most > 0 && (f.unpack || f.options.Post > 0) {
		p.Fail("Parameter 'outline' cannot go with 'unpack' or 'boundary.post'.")
	}
	return int(most)
}

func (b *batch) writeOutline() {
	if points := b.outline.Reduced(); points > 0 {
		b.shown = new(*b.shown)
		b.shown.Attributes = b.shown.Attributes.With(gts.Label{Key: outlinedAttribute, Value: strconv.FormatInt(points, 10)})
	}
	b.outline.Finish(b.write)
}
