package plasma

import (
	"sync"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
)

// feed hands events to the inboxes of some sockets. It is safe for concurrent use.
type feed struct {
	// stop ends what publishes to it, and waits for that.
	stop func()

	// mu guards the fields below. It is taken before an inbox's.
	mu sync.Mutex
	// inboxes holds the apps that each wants, and apps how many of them want each.
	inboxes map[*inbox]map[string]bool
	apps    map[string]int
	// closed says that it has failed, or that its last inbox has left.
	closed bool
}

func newFeed(stop func()) *feed {
	return &feed{stop: stop, inboxes: map[*inbox]map[string]bool{}, apps: map[string]int{}}
}

// add reports false, and does nothing, if the feed has closed.
func (f *feed) add(in *inbox) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		f.inboxes[in] = map[string]bool{}
	}
	return !f.closed
}

// remove reports whether the inbox was the last, which closes the feed.
func (f *feed) remove(in *inbox) (last bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for app := range f.inboxes[in] {
		f.apps[app]--
		if f.apps[app] == 0 {
			delete(f.apps, app)
		}
	}
	delete(f.inboxes, in)
	if len(f.inboxes) > 0 {
		return false
	}
	f.closed = true
	return true
}

// want has the series that an app announces described from here on, for as long as the inbox stays.
func (f *feed) want(in *inbox, app string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if apps := f.inboxes[in]; !apps[app] {
		apps[app] = true
		f.apps[app]++
	}
}

// appendWanted appends the series of a record that must be described: those changed, and those announced by an app that is wanted.
func (f *feed) appendWanted(ids []keys.ID, m *record.Metadata) []keys.ID {
	for _, change := range m.Changes {
		ids = append(ids, change.ID)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, announced := range m.Announced {
		app, _, _ := encoder.ParseLabels(announced.Labels) // a Directory reports labels that are corrupt
		if f.apps[app] == 0 {
			continue
		}
		for _, class := range announced.Classes.IDs {
			ids = append(ids, keys.ID{Class: class, Labels: announced.LabelsID})
		}
	}
	return ids
}

// size returns the number of inboxes.
func (f *feed) size() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.inboxes)
}

// publish never waits for a socket.
func (f *feed) publish(e *event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for in := range f.inboxes {
		in.put(e)
	}
}

// fail closes the feed and ends every subscription, since points may be missed from here on.
func (f *feed) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for in := range f.inboxes {
		in.fail(err)
	}
}
