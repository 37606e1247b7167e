package conditions

import (
	"slices"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Index finds, among many conditions that were kept under one key ring, those that a series meets. Each stands for a T.
// Once all are added it is safe for concurrent use.
type Index[T any] struct {
	ring *keys.Ring
	// byDigest holds each under its last digest, or if it has none under its app's name.
	byDigest map[string][]compiled[T]
}

// compiled is kept conditions, with those that are not digests ready to be tested.
type compiled[T any] struct {
	app    string
	kept   *proto.Conditions
	others match.Selector
	value  T
}

// NewIndex returns an empty index.
func NewIndex[T any](ring *keys.Ring) *Index[T] {
	return &Index[T]{ring: ring, byDigest: map[string][]compiled[T]{}}
}

// Add adds conditions on the series of an app.
func (x *Index[T]) Add(app string, kept *proto.Conditions, value T) error {
	var matchers []gts.Matcher
	for _, m := range kept.Others {
		matchers = append(matchers, gts.Matcher{Key: m.Key, Op: gts.Op(m.Op), Value: m.Value})
	}
	others, err := match.CompileAll(matchers)
	if err != nil {
		return err
	}
	key := app
	if len(kept.Digests) > 0 {
		key = string(kept.Digests[len(kept.Digests)-1])
	}
	x.byDigest[key] = append(x.byDigest[key], compiled[T]{app: app, kept: kept, others: others, value: value})
	return nil
}

// MetBy returns the values of the conditions that a series meets, in any order.
func (x *Index[T]) MetBy(s *gts.Series) []T {
	if len(x.byDigest) == 0 {
		return nil
	}
	var met []T
	has := digestsOf(x.ring, s)
	collect := func(key string) {
		for _, c := range x.byDigest[key] {
			if c.isMetBy(s, has) {
				met = append(met, c.value)
			}
		}
	}
	collect(s.App)
	for digest := range has {
		collect(digest)
	}
	return met
}

// isMetBy reports whether a series, which has those digests, meets all the conditions.
func (c compiled[T]) isMetBy(s *gts.Series, has digests) bool {
	reach := ReachOf(!c.kept.GetLabelsOnly())
	if c.app != s.App || !has.all(c.kept.Scope, match.LabelsOnly) {
		return false
	}
	return has.all(c.kept.Digests, reach) && Meets(s, c.others, reach)
}

// digests holds the digests of a series' classes, labels and attributes, each with the reach that it takes to see it.
type digests map[string]match.Reach

func digestsOf(ring *keys.Ring, s *gts.Series) digests {
	has := digests{}
	for _, l := range slices.Concat(ClassesOf(s), s.Labels) {
		has[string(digestOf(ring, s.App, l))] = match.LabelsOnly
	}
	for _, l := range s.Attributes {
		has[string(digestOf(ring, s.App, l))] = match.LabelsAndAttributes
	}
	return has
}

// all reports whether the series has every wanted digest within reach.
func (d digests) all(wanted [][]byte, reach match.Reach) bool {
	for _, digest := range wanted {
		needs, has := d[string(digest)]
		if !has || (needs == match.LabelsAndAttributes && reach == match.LabelsOnly) {
			return false
		}
	}
	return true
}
