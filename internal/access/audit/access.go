package audit

import (
	"context"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Action is what an access does.
type Action string

// The actions.
const (
	Read      Action = "read"
	Delete    Action = "delete"
	Erase     Action = "erase"
	LiftBlock Action = "lift-block"
	Hold      Action = "hold"
	LiftHold  Action = "lift-hold"
	Retention Action = "retention"
	MakeToken Action = "make-token"
	Revoke    Action = "revoke"
	Backup    Action = "backup"
	Restore   Action = "restore"
	Audit     Action = "audit"
)

const (
	// exactSeries is how many series of one access are hashed. For the others it keeps what was asked, which costs nothing for each.
	exactSeries = 32
	// keptQuestions is how many searches of one access are told apart.
	keptQuestions = 16
	// An access is written once it has been quiet for restMillis, and while it goes on every stretchMillis.
	restMillis    = 500
	stretchMillis = 10_000
)

// Access gathers what one request does with one token. It needs no end: it is written when it comes to rest, and again if it
// goes on. It is safe for concurrent use, and a nil Access records nothing.
type Access struct {
	trail *Trail
	scope gts.Labels

	mu sync.Mutex // guards the rest
	// entry is what has not been written, but for its pairs.
	entry  proto.Access
	queued bool
	// found counts the series of all stretches.
	found int64
	// hashed is the series whose hashes are in pairs.
	hashed []keys.ID
	pairs  []int32
	// streams says that each stretch stands alone, so that its series can be forgotten once it is written.
	streams bool
}

// Begin returns the access of a request, which is a Read unless Did says otherwise. Nothing is recorded until it does something.
// Before format 2 it is nil: the daemons of format 1 record nothing, so the trail could not be relied on.
func (t *Trail) Begin(grant *auth.Grant) *Access {
	if t == nil || !t.config.On || t.format.Get() < format.Two {
		return nil
	}
	return &Access{trail: t, scope: grant.Labels, entry: proto.Access{Token: grant.ID, App: grant.App, Action: string(Read)}}
}

// Event is an action that needs no search.
type Event struct {
	Action Action
	// Subject is the id of what it is about, if that has one.
	Subject string
	// App is the one whose trail shows it. If it is empty, every app's does.
	App string
	// Selector, unless it is nil, is the series that it bears on.
	Selector       *gts.Selector
	Series, Points int64
}

// Note records an event of a caller's.
func (t *Trail) Note(ctx context.Context, caller *auth.Caller, e Event) {
	a := t.Begin(&caller.Grant)
	if a == nil {
		return
	}
	if e.App != caller.App { // where its labels narrow nothing
		a.scope = nil
	}
	a.entry.App = e.App
	a.found = e.Series
	if e.Selector != nil {
		a.ask(e.Selector)
	}
	a.Did(ctx, e.Action, e.Subject, e.Points)
}

// touch notes that the access is at work. a.mu must be held.
func (a *Access) touch(ctx context.Context) {
	a.entry.Ended = a.trail.now().UnixMilli()
	if a.entry.Via == "" {
		a.entry.Via = api.EndpointOf(ctx)
	}
	if !a.queued {
		a.queued = true
		a.entry.Began = a.entry.Ended
		a.trail.enqueue(a)
	}
}

// Searched notes that a search begins. It fails if the trail has no room, and the search must then not be made.
func (a *Access) Searched(ctx context.Context) error {
	if a == nil {
		return nil
	}
	if err := a.trail.checkRoom(); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	return nil
}

// Found notes series that a search has given, before they are used. Its selector is nil if it went by ids.
func (a *Access) Found(ctx context.Context, selector *gts.Selector, series []*record.Series) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	a.entry.Series += int64(len(series))
	a.found += int64(len(series))
	if len(series) > exactSeries || !a.hash(series) {
		a.ask(selector)
	}
}

// Sent notes that a subscription has given out points of some series, which may be named several times.
func (a *Access) Sent(ctx context.Context, series []*record.Series, points int) error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	a.streams = true
	a.entry.Points += int64(points)
	if len(a.entry.Questions) == 0 && !a.hash(series) {
		a.ask(nil)
	}
	a.entry.Series = int64(len(a.hashed))
	return a.trail.checkRoom()
}

// Asked notes that the access may bear on any series that a selector matches, or with nil on any in its reach.
func (a *Access) Asked(ctx context.Context, selector *gts.Selector) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	a.ask(selector)
}

// Served notes points that were read.
func (a *Access) Served(ctx context.Context, points int) {
	if a == nil || points == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	a.entry.Points += int64(points)
	if len(a.hashed) == 0 && len(a.entry.Questions) == 0 { // its series were found by other means
		a.ask(nil)
	}
}

// Did says what the access does to the series that it has found, and to that many more points.
func (a *Access) Did(ctx context.Context, action Action, subject string, points int64) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.touch(ctx)
	if a.entry.Action != string(action) { // its search may have been written as a read by now
		a.entry.Series = a.found
	}
	a.entry.Action = string(action)
	a.entry.Subject = subject
	a.entry.Points += points
}

// hash adds the hashes of some series, and reports whether there was room for all. a.mu must be held.
func (a *Access) hash(series []*record.Series) bool {
	room := min(len(series), exactSeries-len(a.hashed))
	a.hashed = slices.Grow(a.hashed, room)
	a.pairs = slices.Grow(a.pairs, 2*room)
	var last *record.Series
	for _, s := range series {
		if slices.Contains(a.hashed, s.ID) {
			continue
		}
		if len(a.hashed) == exactSeries {
			return false
		}
		a.hashed = append(a.hashed, s.ID)
		a.pairs = appendPairs(a.pairs, a.trail.ring, s, last)
		last = s
	}
	return true
}

// ask adds the question of a selector, which may be nil, within the token's labels. a.mu must be held.
func (a *Access) ask(selector *gts.Selector) {
	q := questionOf(a.trail.ring, a.scope, selector)
	covers := func(other *proto.Question) bool { return len(other.Pairs) == 0 || slices.Equal(other.Pairs, q.Pairs) }
	switch {
	case slices.ContainsFunc(a.entry.Questions, covers):
	case len(a.entry.Questions) < keptQuestions:
		a.entry.Questions = append(slices.Clip(a.entry.Questions), q) // a new slice, since a page may hold the old one
	default:
		a.entry.Questions = []*proto.Question{questionOf(a.trail.ring, a.scope, nil)}
	}
}

// take returns what is to be written. Unless it is forced, it returns nil for an access that is still at work.
func (a *Access) take(now int64, force bool) *proto.Access {
	a.mu.Lock()
	defer a.mu.Unlock()
	quiet, age := now-a.entry.Ended, now-a.entry.Began
	atWork := 0 <= quiet && (quiet < restMillis || a.streams) && age < stretchMillis
	if atWork && !force {
		return nil
	}
	slices.Sort(a.pairs)
	a.pairs = slices.Compact(a.pairs)
	entry := new(a.entry)
	entry.Pairs = packPairs(a.pairs)

	a.queued = false
	a.entry.Series = 0
	a.entry.Points = 0
	if a.streams {
		a.hashed = nil
		a.pairs = nil
		a.entry.Questions = nil
	}
	return entry
}

// shared is the accesses of one run of a script, by the id of their token.
type shared struct {
	mu      sync.Mutex
	byToken map[string]*Access
}

type sharedKey struct{}

// Sharing returns a context within which BeginShared gives one access for each token. A script finds series in one call, and
// reads them in another.
func Sharing(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedKey{}, new(shared))
}

// BeginShared is Begin, but within Sharing it returns the same access each time.
func (t *Trail) BeginShared(ctx context.Context, grant *auth.Grant) *Access {
	s, isShared := ctx.Value(sharedKey{}).(*shared)
	if !isShared {
		return t.Begin(grant)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byToken == nil {
		s.byToken = map[string]*Access{}
	}
	if s.byToken[grant.ID] == nil {
		s.byToken[grant.ID] = t.Begin(grant)
	}
	return s.byToken[grant.ID]
}
