package erasure

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// Block drops later writes to the series that an erasure's selector matches.
type Block struct {
	// ID is that of its erasure.
	ID       string    `json:"id"`
	Selector string    `json:"selector"`
	Start    *int64    `json:"start,omitempty"`
	End      *int64    `json:"end,omitempty"`
	Created  time.Time `json:"created"`
	// Attributes says that it also holds for a series for as long as that matches by attribute.
	Attributes bool `json:"attributes,omitempty"`

	app        string
	scope      gts.Labels
	span       gts.Span
	selector   gts.Selector
	conditions []condition
	// effect is the same for blocks that drop the same. They are shown as one, and lifted together.
	effect string
}

func newBlock(p *proto.Block) (*Block, error) {
	selector, err := gts.ParseSelector(p.Selector)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(selector.Matchers, func(a, b gts.Matcher) int { return cmp.Compare(a.Key, b.Key) })
	b := &Block{
		ID: p.ID, Selector: p.Selector, Created: time.UnixMilli(p.Created).UTC(), Attributes: !p.GetLabelsOnly() && len(selector.Matchers) > 0,
		app: p.App, scope: gts.FromFlat(p.Scope), span: gts.Span{First: p.First, Last: p.Last}, selector: selector,
	}
	b.Start, b.End = boundsOf(b.span)
	b.effect = fmt.Sprintf("%q %q %#v %v %v", b.app, p.Scope, selector, b.span, b.Attributes)
	for _, m := range selector.All() {
		c, err := compileCondition(m)
		if err != nil {
			return nil, err
		}
		b.conditions = append(b.conditions, c)
	}
	return b, nil
}

// anchor returns a label or attribute, or under the empty key a class, that every match has. Blocks are indexed by it.
func (b *Block) anchor() gts.Label {
	for _, m := range slices.Backward(b.selector.All()) {
		if m.Op == gts.Equals {
			return gts.Label{Key: m.Key, Value: m.Value}
		}
	}
	return gts.Label{}
}

// followed returns the attributes by which a series can come to match. One without a value stands for any of its key.
func (b *Block) followed() (attributes gts.Labels) {
	for _, m := range b.selector.Matchers {
		switch {
		case !b.Attributes:
		case m.Op == gts.Equals:
			attributes = append(attributes, gts.Label{Key: m.Key, Value: m.Value})
		default:
			attributes = append(attributes, gts.Label{Key: m.Key})
		}
	}
	return attributes
}

// within reports whether the block reaches no further than a token of that app, with those labels.
func (b *Block) within(app string, labels gts.Labels) bool {
	return b.app == app && b.scope.Includes(labels)
}

// Blocks is the blocks in force. It is safe for concurrent use.
type Blocks struct {
	ledger *Ledger

	mu   sync.RWMutex
	byID map[string]*Block
	apps map[string]*appBlocks
	// pending holds the blocks whose erasures have not been entered, and may never be.
	pending map[string]*proto.Block
	lifted  map[string]bool
	// followed counts the blocks, of any app, that follow each attribute.
	followed map[gts.Label]int
}

type appBlocks struct {
	version  int64
	byAnchor map[gts.Label][]*Block
	// following is how many of them follow attributes.
	following int
}

// NewBlocks returns blocks that follow the topic, which the ledger follows already.
func NewBlocks(topic *control.Topic, ledger *Ledger) *Blocks {
	bs := &Blocks{
		ledger: ledger, byID: map[string]*Block{}, apps: map[string]*appBlocks{},
		pending: map[string]*proto.Block{}, lifted: map[string]bool{}, followed: map[gts.Label]int{},
	}
	topic.Subscribe(bs.apply)
	return bs
}

func (bs *Blocks) apply(offset int64, c *proto.Control) error {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	switch {
	case c.Block != nil && bs.byID[c.Block.ID] == nil && !bs.lifted[c.Block.ID]:
		bs.pending[c.Block.ID] = c.Block
		return bs.enforce(c.Block.ID, offset+1)
	case c.Entry != nil:
		return bs.enforce(bs.ledger.lastEntered(c.Entry.App), offset+1)
	case c.Lifted != nil:
		bs.remove(*c.Lifted)
	}
	return nil
}

// enforce puts an erasure's pending block in force, if it has one and has been entered. bs.mu must be held.
func (bs *Blocks) enforce(id string, version int64) error {
	if _, entered := bs.ledger.Get(id); !entered || bs.pending[id] == nil {
		return nil
	}
	b, err := newBlock(bs.pending[id])
	if err != nil {
		return err
	}
	delete(bs.pending, id)
	app := cmp.Or(bs.apps[b.app], &appBlocks{byAnchor: map[gts.Label][]*Block{}})
	bs.byID[b.ID], bs.apps[b.app] = b, app
	app.version = version
	app.byAnchor[b.anchor()] = append(app.byAnchor[b.anchor()], b)
	if b.Attributes {
		app.following++
	}
	for _, attribute := range b.followed() {
		bs.followed[attribute]++
	}
	return nil
}

// remove lifts a block for good. bs.mu must be held.
func (bs *Blocks) remove(id string) {
	bs.lifted[id] = true
	delete(bs.pending, id)
	b := bs.byID[id]
	if b == nil {
		return
	}
	delete(bs.byID, id)
	for _, attribute := range b.followed() {
		bs.followed[attribute]--
		if bs.followed[attribute] == 0 {
			delete(bs.followed, attribute)
		}
	}
	app := bs.apps[b.app]
	if b.Attributes {
		app.following--
	}
	app.byAnchor[b.anchor()] = slices.DeleteFunc(app.byAnchor[b.anchor()], func(other *Block) bool { return other == b })
	if len(app.byAnchor[b.anchor()]) == 0 {
		delete(app.byAnchor, b.anchor())
	}
	if len(app.byAnchor) == 0 {
		delete(bs.apps, b.app)
	}
}

// Version is 0 for an app without blocks. Otherwise a series that is not blocked stays so until the version
// changes or, if the app's blocks follow attributes, until the series is given attributes that Follows reports.
func (bs *Blocks) Version(app string) (version int64, followsAttributes bool) {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	if a := bs.apps[app]; a != nil {
		return a.version, a.following > 0
	}
	return 0, false
}

// FollowsAny reports whether any app's blocks follow attributes.
func (bs *Blocks) FollowsAny() bool {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return len(bs.followed) > 0
}

// Follows reports whether giving a series some attributes could make a block hold for it.
func (bs *Blocks) Follows(attributes gts.Labels) bool {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return slices.ContainsFunc(attributes, func(l gts.Label) bool { return bs.followed[l] > 0 || bs.followed[gts.Label{Key: l.Key}] > 0 })
}

// Spans returns the times at which a series may not be written, while it has those attributes.
func (bs *Blocks) Spans(s *gts.Series) (spans []gts.Span) {
	var candidates []*Block
	bs.mu.RLock()
	if app := bs.apps[s.App]; app != nil {
		for _, anchor := range slices.Concat(gts.Labels{{}}, classesOf(s), s.Labels, s.Attributes) {
			candidates = append(candidates, app.byAnchor[anchor]...)
		}
	}
	bs.mu.RUnlock()
	for _, b := range candidates {
		if s.Labels.Includes(b.scope) && allHold(b.conditions, s, b.Attributes) {
			spans = append(spans, b.span)
		}
	}
	return spans
}

// Len returns how many there are.
func (bs *Blocks) Len() int { return len(bs.distinct(func(*Block) bool { return true })) }

func (bs *Blocks) get(id string) *Block {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return bs.byID[id]
}

// chosen returns some blocks, oldest first.
func (bs *Blocks) chosen(choose func(*Block) bool) []*Block {
	all := []*Block{}
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	for _, b := range bs.byID {
		if choose(b) {
			all = append(all, b)
		}
	}
	slices.SortFunc(all, func(a, b *Block) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return all
}

// distinct is chosen with only the oldest of the blocks that drop the same.
func (bs *Blocks) distinct(choose func(*Block) bool) []*Block {
	seen := map[string]bool{}
	return slices.DeleteFunc(bs.chosen(choose), func(b *Block) bool {
		repeated := seen[b.effect]
		seen[b.effect] = true
		return repeated
	})
}

func (bs *Blocks) list(app string, labels gts.Labels) []*Block {
	return bs.distinct(func(b *Block) bool { return b.within(app, labels) })
}

// twins returns the blocks that drop the same as b. That one comes last, so that a lift which is cut off can be asked for again.
func (bs *Blocks) twins(b *Block) []*Block {
	return append(bs.chosen(func(other *Block) bool { return other != b && other.effect == b.effect }), b)
}
