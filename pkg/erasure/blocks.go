package erasure

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/control"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/javare"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/proto"
)

// Block drops later writes to what an erasure erased: to the series it matched then, whatever they are
// matched by, and to any whose class and labels match.
type Block struct {
	// ID is that of its erasure.
	ID       string    `json:"id"`
	Selector string    `json:"selector"`
	Start    *int64    `json:"start,omitempty"`
	End      *int64    `json:"end,omitempty"`
	Created  time.Time `json:"created"`

	app      string
	scope    gts.Labels
	span     gts.Span
	selector gts.Selector
	patterns map[string]*javare.Regexp
	ids      []keys.ID
}

func newBlock(p *proto.Block) (b *Block, err error) {
	b = &Block{
		ID: p.ID, Selector: p.Selector, Created: time.UnixMilli(p.Created).UTC(),
		app: p.App, scope: gts.FromFlat(p.Scope), span: gts.Span{First: p.First, Last: p.Last}, patterns: map[string]*javare.Regexp{},
	}
	b.Start, b.End = boundsOf(b.span)
	b.selector, err = gts.ParseSelector(p.Selector)
	for _, m := range b.selector.All() {
		if m.Op == gts.Matches && err == nil {
			b.patterns[m.Key], err = javare.Compile(m.Value)
		}
	}
	return b, err
}

// anchor returns a label, or under the empty key a class, that every match has. Blocks are indexed by it.
func (b *Block) anchor() gts.Label {
	for _, m := range slices.Backward(b.selector.All()) {
		if m.Op == gts.Equals {
			return gts.Label{Key: m.Key, Value: m.Value}
		}
	}
	return gts.Label{}
}

func (b *Block) matches(s *gts.Series) (bool, error) {
	for _, m := range b.selector.All() {
		value, ok := s.Class, true
		if m.Key != "" {
			value, ok = s.Labels.Get(m.Key)
		}
		var err error
		if ok && m.Op == gts.Matches {
			ok, err = b.patterns[m.Key].Match(value)
		} else {
			ok = ok && value == m.Value
		}
		if !ok {
			return false, err
		}
	}
	return s.Labels.Includes(b.scope), nil
}

// Blocks is the blocks in force. It is safe for concurrent use.
type Blocks struct {
	mu       sync.RWMutex
	byID     map[string]*Block
	bySeries map[keys.ID][]*Block
	apps     map[string]*appBlocks
}

type appBlocks struct {
	version  int64
	byAnchor map[gts.Label][]*Block
}

// NewBlocks returns blocks that follow the topic.
func NewBlocks(topic *control.Topic) *Blocks {
	bs := &Blocks{byID: map[string]*Block{}, bySeries: map[keys.ID][]*Block{}, apps: map[string]*appBlocks{}}
	topic.Subscribe(bs.apply)
	return bs
}

func (bs *Blocks) apply(offset int64, c *proto.Control) error {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	switch {
	case c.Block != nil && bs.byID[c.Block.ID] == nil:
		b, err := newBlock(c.Block)
		if err != nil {
			return err
		}
		app := cmp.Or(bs.apps[b.app], &appBlocks{byAnchor: map[gts.Label][]*Block{}})
		bs.byID[b.ID], bs.apps[b.app] = b, app
		app.version, app.byAnchor[b.anchor()] = offset+1, append(app.byAnchor[b.anchor()], b)
	case c.Erased != nil && bs.byID[c.Erased.Erasure] != nil:
		b := bs.byID[c.Erased.Erasure]
		ids, err := keys.ParseIDs(c.Erased.Ids)
		for _, id := range ids {
			bs.bySeries[id] = append(bs.bySeries[id], b)
		}
		b.ids, bs.apps[b.app].version = append(b.ids, ids...), offset+1
		return err
	case c.Lifted != nil && bs.byID[*c.Lifted] != nil:
		b := bs.byID[*c.Lifted]
		delete(bs.byID, b.ID)
		for _, id := range b.ids {
			drop(bs.bySeries, id, b)
		}
		if drop(bs.apps[b.app].byAnchor, b.anchor(), b); len(bs.apps[b.app].byAnchor) == 0 {
			delete(bs.apps, b.app)
		}
	}
	return nil
}

func drop[K comparable](index map[K][]*Block, key K, b *Block) {
	if index[key] = slices.DeleteFunc(index[key], func(other *Block) bool { return other == b }); len(index[key]) == 0 {
		delete(index, key)
	}
}

// Version is 0 for an app without blocks. Otherwise a series that is not blocked stays so until it changes.
func (bs *Blocks) Version(app string) int64 {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	if a := bs.apps[app]; a != nil {
		return a.version
	}
	return 0
}

// Spans returns the times at which a series may not be written.
func (bs *Blocks) Spans(s *record.Series) (spans []gts.Span, err error) {
	var candidates []*Block
	bs.mu.RLock()
	for _, b := range bs.bySeries[s.ID] {
		spans = append(spans, b.span)
	}
	if app := bs.apps[s.App]; app != nil {
		for _, anchor := range append(gts.Labels{{}, {Value: s.Class}}, s.Labels...) {
			candidates = append(candidates, app.byAnchor[anchor]...)
		}
	}
	bs.mu.RUnlock()
	for _, b := range candidates {
		if ok, err := b.matches(&s.Series); err != nil {
			return nil, err
		} else if ok {
			spans = append(spans, b.span)
		}
	}
	return spans, nil
}

// Len returns how many there are.
func (bs *Blocks) Len() int {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return len(bs.byID)
}

func (bs *Blocks) get(id string) *Block {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return bs.byID[id]
}

// within reports whether the block reaches no further than a token of that app, with those labels.
func (b *Block) within(app string, labels gts.Labels) bool {
	return b.app == app && b.scope.Includes(labels)
}

func (bs *Blocks) list(app string, labels gts.Labels) []*Block {
	all := []*Block{}
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	for _, b := range bs.byID {
		if b.within(app, labels) {
			all = append(all, b)
		}
	}
	slices.SortFunc(all, func(a, b *Block) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return all
}
