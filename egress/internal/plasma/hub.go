package plasma

import (
	"context"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/storage/log"
)

// hub runs a feed from the first subscription of a server's sockets to the end of the last. It is safe for concurrent use.
type hub struct {
	// follow publishes to a feed all that comes after some offsets, until ctx ends or it fails.
	follow      func(ctx context.Context, from log.Offsets, to *feed) error
	backlog     size.Bytes
	logger      *slog.Logger
	subscribers prometheus.Gauge
	cutOff      prometheus.Counter

	// mu guards current. It is taken before a feed's.
	mu sync.Mutex
	// current is the feed that was started last, which may have closed. It is nil at first.
	current *feed
}

// member is a socket's place in a feed.
type member struct {
	feed  *feed
	inbox *inbox
}

// join returns a member whose inbox gets every record past end offsets taken after the call. ends were taken before it.
func (h *hub) join(ends log.Offsets) *member {
	h.subscribers.Inc()
	in := newInbox(h.backlog, h.cutOff)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.current == nil || !h.current.add(in) {
		h.current = h.startFeed(ends, in)
	}
	return &member{feed: h.current, inbox: in}
}

func (h *hub) startFeed(from log.Offsets, first *inbox) *feed {
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	f := newFeed(func() {
		cancel()
		following.Wait()
	})
	f.add(first)
	following.Go(func() {
		err := h.follow(ctx, from, f)
		if ctx.Err() == nil {
			h.logger.Warn("plasma cannot follow the log, and ends its subscriptions", "error", err)
			f.fail(fault.Unavailable.Errorf("Points may be missed; subscribe again: %w", err))
		}
	})
	return f
}

// leave gives a member's place up. The last to leave a feed waits for it to stop.
func (h *hub) leave(m *member) {
	if last := m.feed.remove(m.inbox); last {
		m.feed.stop()
	}
	m.inbox.close()
	h.subscribers.Dec()
}
