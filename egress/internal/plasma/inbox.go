package plasma

import (
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// event is a record of points, or news of some series. Sockets share it, and only read it.
type event struct {
	offset  int64
	payload []byte
	ids     map[keys.ID]struct{} // of the payload

	// listed is series that were announced or changed, as they are now. deleted comes before it.
	listed  []*record.Series
	deleted []keys.ID
	ends    []int64 // of the records that brought the news, by partition

	bytes int
	// backlog, which may be nil, counts its bytes while any inbox has it. inboxes is how many do.
	backlog *memory.Holder
	inboxes atomic.Int32
}

func (e *event) enterInbox() {
	if e.inboxes.Add(1) == 1 && e.backlog != nil {
		e.backlog.Add(int64(e.bytes))
	}
}

func (e *event) leaveInbox() {
	if e.inboxes.Add(-1) == 0 && e.backlog != nil {
		e.backlog.Add(-int64(e.bytes))
	}
}

// inbox is the events that a socket has yet to handle. It is safe for concurrent use.
type inbox struct {
	backlog size.Bytes
	cutOff  prometheus.Counter
	// wake has a value while there may be something to take.
	wake chan struct{}

	// mu guards the fields below.
	mu     sync.Mutex
	events []*event
	bytes  int
	// err, once set, is why no more events come.
	err error
}

// newInbox returns one that fails, and counts that in cutOff, when an event finds it holding more than backlog.
func newInbox(backlog size.Bytes, cutOff prometheus.Counter) *inbox {
	return &inbox{backlog: backlog, cutOff: cutOff, wake: make(chan struct{}, 1)}
}

// take returns the next event. If there is none it returns nil, with an error if none will come.
func (in *inbox) take() (*event, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.events) == 0 {
		return nil, in.err
	}
	e := in.events[0]
	in.events[0] = nil
	in.events = in.events[1:]
	in.bytes -= e.bytes
	e.leaveInbox()
	if len(in.events) > 0 || in.err != nil {
		in.signal()
	}
	return e, nil
}

// put never waits.
func (in *inbox) put(e *event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case in.err != nil:
		return
	case in.bytes > int(in.backlog):
		in.discard()
		in.err = fault.TooSlow.Errorf("Too slow: more than %v behind (--plasma-backlog). Points were missed.", in.backlog)
		in.cutOff.Inc()
	default:
		in.events = append(in.events, e)
		in.bytes += e.bytes
		e.enterInbox()
	}
	in.signal()
}

// fail has take return an error once the events are taken, unless it has one already.
func (in *inbox) fail(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err == nil {
		in.err = err
	}
	in.signal()
}

// close discards the events of an inbox that is in no feed any more.
func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.discard()
}

// discard empties the inbox. in.mu must be held.
func (in *inbox) discard() {
	for _, e := range in.events {
		e.leaveInbox()
	}
	in.events = nil
	in.bytes = 0
}

func (in *inbox) signal() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}
