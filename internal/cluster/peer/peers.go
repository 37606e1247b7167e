// Package peer lets the daemons of a cluster find and call one another.
//
// Each daemon writes heartbeats to the presence topic and reads everyone's. Calls go over HTTP,
// sealed with the key ring in both directions, so they are private and authenticated with or without TLS.
//
// Call Run once. Everything else is safe for concurrent use.
package peer

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Parts is what Peers work on.
type Parts struct {
	Log    log.Log
	Ring   *keys.Ring
	Layout keys.Layout
	// Format is the deployment's. A daemon that cannot read it gets no calls.
	Format *format.InUse
	// Authorities must have signed the certificates of the daemons that serve TLS.
	Authorities *certs.Source
	Logger      *slog.Logger
	// Deadline is how long a call looks for a daemon that answers.
	Deadline time.Duration
	Now      func() time.Time
}

// Peers is the daemons that are up, this one included.
type Peers struct {
	log      log.Log
	ring     *keys.Ring
	layout   keys.Layout
	format   *format.InUse
	logger   *slog.Logger
	deadline time.Duration
	now      func() time.Time
	// calls carries requests that are read at once, and writes those that an Ingress may leave waiting.
	calls, writes *http.Transport

	// id stands for this run of this daemon.
	id      string
	started time.Time
	// beatNow asks for a heartbeat before the next is due, and changed is notified of each that is heard.
	beatNow chan struct{}
	changed wait.Signal
	// firstBeat is the offset of the first heartbeat sent since the start, or since following the topic last failed.
	firstBeat atomic.Pointer[int64]

	// beating is held while a heartbeat is made and sent, and is taken before mu.
	beating sync.Mutex
	// mu guards the rest.
	mu      sync.Mutex
	leaving bool
	byID    map[string]*peer
	// resumed is when our own heartbeats last came back after a stall.
	resumed time.Time
}

// peer is one run of a daemon. It is replaced at each heartbeat, never changed.
type peer struct {
	*proto.Heartbeat
	// offset is the heartbeat's.
	offset int64
	heard  time.Time
	// present ends when it expires, and with it the calls that wait for it.
	present context.Context
	expire  context.CancelFunc
}

// New returns peers of which none is known yet.
func New(p Parts) *Peers {
	return &Peers{
		log:      p.Log,
		ring:     p.Ring,
		layout:   p.Layout,
		format:   p.Format,
		logger:   p.Logger,
		deadline: p.Deadline,
		now:      p.Now,
		calls:    newTransport(p.Authorities, silence),
		writes:   newTransport(p.Authorities, patience(p.Deadline)),
		id:       rand.Text(),
		started:  p.Now(),
		beatNow:  make(chan struct{}, 1),
		byID:     map[string]*peer{},
	}
}

// Count returns how many daemons of a role are up.
func (p *Peers) Count(role string) int {
	return len(p.list(func(other *peer) bool { return other.Role == role }))
}

// list returns the chosen peers that are not leaving, by role and address.
func (p *Peers) list(chosen func(*peer) bool) []*peer {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []*peer
	for _, other := range p.byID {
		if !other.Leaving && chosen(other) {
			all = append(all, other)
		}
	}
	slices.SortFunc(all, func(a, b *peer) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.URL, b.URL)) })
	return all
}
