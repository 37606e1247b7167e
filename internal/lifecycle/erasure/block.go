package erasure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// block drops later writes to the series that an erasure's selector matches. It is never changed.
type block struct {
	// shown is what clients see of it. Its ID is from blockID.
	shown contract.Block

	// version is the offset after the record that put it in force.
	version int64

	app        string
	scope      gts.Labels
	span       gts.Span
	selector   gts.Selector
	conditions match.Selector
	reach      match.Reach
	// effect is the same for blocks that drop the same. They are shown as one, and lifted together.
	effect string
}

// blockID returns the id of the block that a part of an erasure makes.
func blockID(erasure string, part int) string {
	if part == 0 {
		return erasure
	}
	return fmt.Sprintf("%s-%d", erasure, part+1)
}

// erasureOfBlock is the inverse of blockID, but for the part.
func erasureOfBlock(id string) string {
	erasure, _, _ := strings.Cut(id, "-")
	return erasure
}

func newBlock(p *proto.Block, version int64) (*block, error) {
	selector, err := gts.ParseSelector(p.Selector)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(selector.Matchers, func(a, b gts.Matcher) int { return cmp.Compare(a.Key, b.Key) })
	compiled, err := match.Compile(selector)
	if err != nil {
		return nil, err
	}

	span := gts.Span{First: p.First, Last: p.Last}
	attributes := !p.GetLabelsOnly() && len(selector.Matchers) > 0
	shown := contract.Block{ID: p.ID, Selector: p.Selector, Created: time.UnixMilli(p.Created).UTC(), Attributes: attributes}
	times := receipt.TimesOf(span)
	shown.Start = times.Start
	shown.End = times.End
	return &block{
		shown:      shown,
		version:    version,
		app:        p.App,
		scope:      gts.FromFlat(p.Scope),
		span:       span,
		selector:   selector,
		conditions: compiled,
		reach:      conditions.ReachOf(attributes),
		effect:     fmt.Sprintf("%q %q %#v %v %v", p.App, p.Scope, selector, span, attributes),
	}, nil
}

// holdsFor reports whether a series of the block's app is within its scope and meets its conditions.
func (b *block) holdsFor(s *gts.Series, reach match.Reach) bool {
	return s.Labels.Includes(b.scope) && conditions.Meets(s, b.conditions, reach)
}

// followed returns the attributes by which a series can come to match. One without a value stands for any of its key.
func (b *block) followed() gts.Labels {
	if b.reach == match.LabelsOnly {
		return nil
	}
	var attributes gts.Labels
	for _, m := range b.selector.Matchers {
		attribute := gts.Label{Key: m.Key}
		if m.Op == gts.Equals {
			attribute.Value = m.Value
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

// within reports whether the block reaches no further than a token of that app, with those labels.
func (b *block) within(app string, labels gts.Labels) bool {
	return b.app == app && b.scope.Includes(labels)
}

// mayOverlap is false only if no point can be dropped by both blocks.
func (b *block) mayOverlap(other *block) bool {
	if b.span.First > other.span.Last || other.span.First > b.span.Last {
		return false
	}
	for _, l := range b.scope {
		if value, has := other.scope.Get(l.Key); has && value != l.Value {
			return false
		}
	}
	for _, ours := range b.conditions {
		for _, theirs := range other.conditions {
			if ours.Key == theirs.Key && (excludes(&ours, &theirs) || excludes(&theirs, &ours)) {
				return false
			}
		}
	}
	return true
}

// excludes reports whether a condition lists its values, and another on the same key accepts none of them.
func excludes(listing, other *match.Condition) bool {
	values, isListed := listing.Literals()
	return isListed && !slices.ContainsFunc(values, func(value string) bool {
		accepted, err := other.Accepts(value)
		return accepted || err != nil
	})
}
