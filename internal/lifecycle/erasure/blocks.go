package erasure

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// fewBlocks is how many blocks are tested sooner than they are looked up.
const fewBlocks = 4

// Blocks is the blocks in force. One is in force from its erasure's first entry until it is lifted, so a request that fails
// before that entry drops nothing. It is safe for concurrent use.
type Blocks struct {
	ledger *Ledger

	mu   sync.RWMutex // guards all that follows, and is taken before the ledger's
	byID map[string]*block
	apps map[string]*appBlocks
	// pending holds the blocks whose erasures have not been entered, and may never be, by erasure and then by id.
	pending map[string]map[string]*proto.Block
	// lifted is kept for good, so that a backup does not bring a block back.
	lifted map[string]bool
	// followed counts the blocks, of any app, that follow each attribute.
	followed map[gts.Label]int
}

// appBlocks is the blocks of one app, which has at least one.
type appBlocks struct {
	// version is that of the latest, and followingVersion that of the latest which follows attributes.
	version, followingVersion int64
	index                     blockIndex
	// following is how many of them follow attributes.
	following int
}

// NewBlocks returns blocks that follow the topic. The ledger must follow it already, so that it gets each record first.
func NewBlocks(topic *control.Topic, ledger *Ledger) *Blocks {
	bs := &Blocks{
		ledger:   ledger,
		byID:     map[string]*block{},
		apps:     map[string]*appBlocks{},
		pending:  map[string]map[string]*proto.Block{},
		lifted:   map[string]bool{},
		followed: map[gts.Label]int{},
	}
	topic.Subscribe(bs.apply)
	return bs
}

func (bs *Blocks) apply(offset int64, c *proto.Control) error {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	switch {
	case c.Block != nil:
		id := c.Block.ID
		if bs.byID[id] != nil || bs.lifted[id] {
			return nil
		}
		erasure := erasureOfBlock(id)
		if bs.pending[erasure] == nil {
			bs.pending[erasure] = map[string]*proto.Block{}
		}
		bs.pending[erasure][id] = c.Block
		return bs.enforce(erasure, offset+1)
	case c.Entry != nil:
		return bs.enforce(bs.ledger.lastEntered(c.Entry.App), offset+1)
	case c.Settled != nil:
		return bs.enforce(c.Settled.Erasure, offset+1)
	case c.Lifted != nil:
		bs.lift(*c.Lifted)
	}
	return nil
}

// Redact is the control.Redactor that puts a lift in the place of a block which is lifted, or whose erasure was withdrawn.
func (bs *Blocks) Redact(c *proto.Control) *proto.Control {
	if c.Block == nil {
		return nil
	}
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	if bs.lifted[c.Block.ID] || bs.ledger.isWithdrawn(erasureOfBlock(c.Block.ID)) {
		return &proto.Control{Lifted: &c.Block.ID}
	}
	return nil
}

// enforce puts an erasure's pending blocks in force, if it has been entered. bs.mu must be held.
func (bs *Blocks) enforce(erasure string, version int64) error {
	if _, entered := bs.ledger.Get(erasure); !entered {
		return nil
	}
	for id, pending := range bs.pending[erasure] {
		b, err := newBlock(pending, version)
		if err != nil {
			return fmt.Errorf("compiling block %s: %w", id, err)
		}
		delete(bs.pending[erasure], id)
		bs.add(b)
	}
	delete(bs.pending, erasure)
	return nil
}

// add needs bs.mu held.
func (bs *Blocks) add(b *block) {
	bs.byID[b.shown.ID] = b
	for _, attribute := range b.followed() {
		bs.followed[attribute]++
	}

	app := bs.apps[b.app]
	if app == nil {
		app = &appBlocks{index: newBlockIndex()}
		bs.apps[b.app] = app
	}
	app.add(b)
}

// lift ends a block for good, whether or not it has come yet. bs.mu must be held.
func (bs *Blocks) lift(id string) {
	bs.lifted[id] = true
	delete(bs.pending[erasureOfBlock(id)], id)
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
	app.remove(b)
	if app.index.isEmpty() {
		delete(bs.apps, b.app)
	}
}

func (a *appBlocks) add(b *block) {
	a.version = b.version
	a.index.add(b)
	if b.reach == match.LabelsAndAttributes {
		a.followingVersion = b.version
		a.following++
	}
}

func (a *appBlocks) remove(b *block) {
	a.index.remove(b)
	if b.reach == match.LabelsAndAttributes {
		a.following--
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
func (bs *Blocks) Spans(s *gts.Series) []gts.Span {
	var spans []gts.Span
	// No lock is held while patterns run, so a slow one does not hold up the control topic.
	for _, b := range bs.candidates(s, 0) {
		if b.holdsFor(s, b.reach) {
			spans = append(spans, b.span)
		}
	}
	return spans
}

// Newer returns a test of whether a block that came after a version may hold for a series of an app, which it is given without
// its attributes. The test knows of the blocks that are in force now.
func (bs *Blocks) Newer(app string, version int64) (mayHold func(*gts.Series) bool) {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	var newer []*block
	if a := bs.apps[app]; a != nil {
		if a.followingVersion > version {
			return func(*gts.Series) bool { return true }
		}
		newer = above(a.index.all, version)
	}
	anyHolds := func(blocks []*block, s *gts.Series) bool {
		return slices.ContainsFunc(blocks, func(b *block) bool { return b.holdsFor(s, b.reach) })
	}
	if len(newer) > fewBlocks {
		return func(s *gts.Series) bool { return anyHolds(bs.candidates(s, version), s) }
	}
	newer = slices.Clone(newer)
	return func(s *gts.Series) bool { return anyHolds(newer, s) }
}

// candidates returns those blocks of a series' app, above a version, that may hold for it.
func (bs *Blocks) candidates(s *gts.Series, version int64) []*block {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	app := bs.apps[s.App]
	if app == nil {
		return nil
	}
	return app.index.candidates(s, version)
}

// Len returns how many there are. Those that drop the same count as one.
func (bs *Blocks) Len() int { return len(bs.distinct(func(*block) bool { return true })) }

// InForce reports whether the block with an id is.
func (bs *Blocks) InForce(id string) bool { return bs.get(id) != nil }

// get returns a block if it is in force, or nil.
func (bs *Blocks) get(id string) *block {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return bs.byID[id]
}

// chosen returns some blocks, oldest first.
func (bs *Blocks) chosen(choose func(*block) bool) []*block {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	var chosen []*block
	for _, b := range bs.byID {
		if choose(b) {
			chosen = append(chosen, b)
		}
	}
	slices.SortFunc(chosen, func(a, b *block) int {
		return cmp.Or(a.shown.Created.Compare(b.shown.Created), cmp.Compare(a.shown.ID, b.shown.ID))
	})
	return chosen
}

// distinct is chosen with only the oldest of the blocks that drop the same.
func (bs *Blocks) distinct(choose func(*block) bool) []*block {
	var distinct []*block
	seen := map[string]bool{}
	for _, b := range bs.chosen(choose) {
		if !seen[b.effect] {
			seen[b.effect] = true
			distinct = append(distinct, b)
		}
	}
	return distinct
}

// list returns what a token of an app, with those labels, is shown.
func (bs *Blocks) list(app string, labels gts.Labels) []contract.Block {
	shown := []contract.Block{}
	placeOf := map[string]int{}
	for _, b := range bs.chosen(func(b *block) bool { return b.within(app, labels) }) {
		if place, isTwin := placeOf[b.effect]; isTwin {
			shown[place].Twins = append(shown[place].Twins, b.shown.ID)
			continue
		}
		placeOf[b.effect] = len(shown)
		shown = append(shown, b.shown)
	}
	return shown
}

// inContext returns a block with those that may go on dropping some of its points once it is lifted, for a token with those labels.
func (bs *Blocks) inContext(b *block, labels gts.Labels) contract.BlockInContext {
	described := contract.BlockInContext{Block: b.shown, Overlapping: []contract.Block{}}
	for _, other := range bs.distinct(func(other *block) bool { return other.app == b.app && other.effect != b.effect }) {
		if !b.mayOverlap(other) {
			continue
		}
		described.Overlaps++
		if other.within(b.app, labels) && len(described.Overlapping) < sampleSeries {
			described.Overlapping = append(described.Overlapping, other.shown)
		}
	}
	return described
}

// twins returns the blocks that drop the same as b. That one comes last, so that a lift which is cut off can be asked for again.
func (bs *Blocks) twins(b *block) []*block {
	others := bs.chosen(func(other *block) bool { return other != b && other.effect == b.effect })
	return append(others, b)
}
