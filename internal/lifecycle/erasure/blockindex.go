package erasure

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
)

// anchor is something that a series may have, and under which blocks are indexed. Every series has the zero anchor.
type anchor struct {
	// key is that of a label or an attribute, or empty for the class.
	key string
	// text is its value or, if isFragment, a part of its value as match.Fold leaves it.
	text       string
	isFragment bool
}

// anchorLists returns some lists of anchors. A series that the block holds for has an anchor from each.
func (b *block) anchorLists() [][]anchor {
	var lists [][]anchor
	add := func(key string, texts []string, areFragments bool) {
		list := make([]anchor, len(texts))
		for i, text := range texts {
			list[i] = anchor{key: key, text: text, isFragment: areFragments}
		}
		lists = append(lists, list)
	}
	for _, c := range slices.Backward(b.conditions) {
		if values, listed := c.Literals(); listed {
			add(c.Key, values, false)
			continue
		}
		if c.Op != gts.Matches || c.Backtracks() {
			continue
		}
		for _, fragments := range match.Fragments(c.Value) {
			add(c.Key, fragments, true)
		}
	}
	for _, l := range b.scope {
		add(l.Key, []string{l.Value}, false)
	}
	return lists
}

// blockIndex finds the few of an app's blocks that may hold for a series, at a cost that does not grow with the others.
// It is not safe for concurrent use, but for candidates.
type blockIndex struct {
	// all, and each list of byAnchor, are in the order of the blocks' versions.
	all      []*block
	byAnchor map[anchor][]*block
	anchors  map[*block][]anchor
	// fragmentLengths counts the anchors that are fragments, by key and by length.
	fragmentLengths map[string]map[int]int
}

func newBlockIndex() blockIndex {
	return blockIndex{byAnchor: map[anchor][]*block{}, anchors: map[*block][]anchor{}, fragmentLengths: map[string]map[int]int{}}
}

func (x *blockIndex) isEmpty() bool { return len(x.all) == 0 }

// add takes a block whose version is as high as any so far. It goes under the anchors that the fewest others have,
// so that blocks which share a class, say, are told apart by the rest.
func (x *blockIndex) add(b *block) {
	anchors := []anchor{{}}
	if lists := b.anchorLists(); len(lists) > 0 {
		anchors = slices.MinFunc(lists, func(a, b []anchor) int { return x.crowding(a) - x.crowding(b) })
	}
	x.all = append(x.all, b)
	x.anchors[b] = anchors
	for _, a := range anchors {
		x.byAnchor[a] = append(x.byAnchor[a], b)
		x.countFragment(a, 1)
	}
}

// crowding returns how many entries some anchors would have with one more block.
func (x *blockIndex) crowding(anchors []anchor) (entries int) {
	for _, a := range anchors {
		entries += len(x.byAnchor[a]) + 1
	}
	return entries
}

func (x *blockIndex) remove(b *block) {
	for _, a := range x.anchors[b] {
		x.byAnchor[a] = without(x.byAnchor[a], b)
		if len(x.byAnchor[a]) == 0 {
			delete(x.byAnchor, a)
		}
		x.countFragment(a, -1)
	}
	delete(x.anchors, b)
	x.all = without(x.all, b)
}

func without(blocks []*block, b *block) []*block {
	return slices.DeleteFunc(blocks, func(other *block) bool { return other == b })
}

// above returns those of some blocks, which are in the order of their versions, that came after a version.
func above(blocks []*block, version int64) []*block {
	older := sort.Search(len(blocks), func(i int) bool { return blocks[i].version > version })
	return blocks[older:]
}

func (x *blockIndex) countFragment(a anchor, change int) {
	if !a.isFragment {
		return
	}
	lengths := x.fragmentLengths[a.key]
	if lengths == nil {
		lengths = map[int]int{}
		x.fragmentLengths[a.key] = lengths
	}
	lengths[len(a.text)] += change
	if lengths[len(a.text)] == 0 {
		delete(lengths, len(a.text))
	}
	if len(lengths) == 0 {
		delete(x.fragmentLengths, a.key)
	}
}

// candidates returns the blocks above a version of which a series has an anchor, each once.
func (x *blockIndex) candidates(s *gts.Series, version int64) []*block {
	var found []*block
	look := func(a anchor) { found = append(found, above(x.byAnchor[a], version)...) }
	look(anchor{})
	for _, labels := range [...]gts.Labels{conditions.ClassesOf(s), s.Labels, s.Attributes} {
		for _, l := range labels {
			look(anchor{key: l.Key, text: l.Value})
			x.eachFragment(l, look)
		}
	}
	slices.SortFunc(found, func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.version, b.version), cmp.Compare(a.shown.ID, b.shown.ID))
	})
	return slices.Compact(found)
}

// eachFragment visits the parts of a label's value that are as long as some fragment of its key.
func (x *blockIndex) eachFragment(l gts.Label, visit func(anchor)) {
	lengths := x.fragmentLengths[l.Key]
	if lengths == nil {
		return
	}
	folded := match.Fold(l.Value)
	for length := range lengths {
		for end := length; end <= len(folded); end++ {
			visit(anchor{key: l.Key, text: folded[end-length : end], isFragment: true})
		}
	}
}
