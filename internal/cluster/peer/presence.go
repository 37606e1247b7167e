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
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/proto"
)

const (
	beatEvery   = time.Second
	expireAfter = 5 * time.Second
)

// Self is what a daemon tells the others.
type Self struct {
	Role, URL string
	Shard     service.Shard
	Ready     func() error
	// Partitions, which may be nil, returns those it owns and a channel that closes when they change.
	Partitions func() ([]int32, <-chan struct{})
}

// Peers is the daemons that are up, this one included.
type Peers struct {
	*deploy.Deployment
	id        string
	started   time.Time
	transport *http.Transport
	changed   wait.Signal
	nudge     chan struct{}

	mu      sync.Mutex
	leaving bool
	byID    map[string]*peer
}

// peer is one run of a daemon. It is replaced at each heartbeat, never changed.
type peer struct {
	*proto.Heartbeat
	heard time.Time
	// present ends when it expires, and with it the calls that wait for it.
	present context.Context
	expire  context.CancelFunc
}

// New returns peers that must, where they serve TLS, be signed by those authorities.
func New(d *deploy.Deployment, authorities *certs.Source) *Peers {
	dialer := &net.Dialer{Timeout: 2 * time.Second}
	return &Peers{
		Deployment: d, id: rand.Text(), started: time.Now(), nudge: make(chan struct{}, 1), byID: map[string]*peer{},
		transport: &http.Transport{
			DialContext: dialer.DialContext, DialTLSContext: authorities.Dialer(dialer),
			MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true,
		},
	}
}

// Run sends and reads heartbeats until ctx ends.
func (p *Peers) Run(ctx context.Context, self Self) {
	var tasks sync.WaitGroup
	defer p.transport.CloseIdleConnections()
	defer tasks.Wait()
	tasks.Go(func() {
		wait.Restart(ctx, func() error {
			// The others answer a newcomer's heartbeat at once. Following from the end could begin after their answers.
			offset, err := p.beat(ctx, self)
			if err != nil {
				return err
			}
			return log.Follow(ctx, p.Log, log.Presence, map[int32]int64{0: offset}, func(r log.Record) error { return p.hear(ctx, r) })
		}, func(err error) { p.Logger.Warn("cannot follow the presence topic", "error", err) })
	})
	for ctx.Err() == nil {
		var changed <-chan struct{}
		if self.Partitions != nil {
			_, changed = self.Partitions()
		}
		if _, err := p.beat(ctx, self); err != nil {
			p.Logger.Debug("cannot send a heartbeat", "error", err)
		}
		select {
		case <-changed:
		case <-p.nudge:
		case <-time.After(beatEvery):
		case <-ctx.Done():
		}
	}
}

func (p *Peers) beat(ctx context.Context, self Self) (offset int64, err error) {
	p.mu.Lock()
	h := proto.Heartbeat{ID: p.id, Role: self.Role, URL: self.URL, Leaving: p.leaving, Keys: p.Ring.Summary(), Shard: self.Shard.Index, Shards: self.Shard.Of}
	p.mu.Unlock()
	h.Written, h.Fetched = p.Written.Rate(), p.Read.Rate()
	if self.Partitions != nil {
		h.Partitions, _ = self.Partitions()
	}
	if err := self.Ready(); err != nil {
		h.Problem = err.Error()
	}
	ctx, cancel := p.Within(ctx)
	defer cancel()
	records := []log.Record{record.SealMessage(p.Ring, record.Heartbeat, 0, &h)}
	err = p.Log.Append(ctx, records)
	return records[0].Offset, err
}

// Announce sends a heartbeat without waiting for the next to be due.
func (p *Peers) Announce() {
	select {
	case p.nudge <- struct{}{}:
	default:
	}
}

// Leave asks the others to send no more calls, and returns once that is in the topic or a second has passed.
func (p *Peers) Leave(ctx context.Context) {
	p.mu.Lock()
	p.leaving = true
	p.mu.Unlock()
	p.Announce()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = p.changed.Until(ctx, func() bool { // otherwise they notice when it expires
		return len(p.list(func(other *peer) bool { return other.ID == p.id })) == 0
	})
}

func (p *Peers) hear(ctx context.Context, r log.Record) error {
	heard := &peer{Heartbeat: new(proto.Heartbeat), heard: time.Now()}
	opened, err := record.Open(p.Ring, r)
	if err == nil {
		err = opened.Decode(heard.Heartbeat)
	}
	if err != nil {
		p.Logger.Warn("a heartbeat is skipped", "error", err)
		return nil
	}
	defer p.changed.Notify()
	p.mu.Lock()
	defer p.mu.Unlock()
	before, known := p.byID[heard.ID]
	if known {
		heard.present, heard.expire = before.present, before.expire
	} else {
		heard.present, heard.expire = context.WithCancel(ctx)
		p.Announce() // so that a newcomer need not wait to hear of us
	}
	p.byID[heard.ID] = heard

	// Silence counts only up to our own last heartbeat: while Kafka is down nobody expires.
	for id, other := range p.byID {
		silent := known && heard.ID == p.id && before.heard.Sub(other.heard) > expireAfter
		if silent || (!known && id != heard.ID && id != p.id && other.URL == heard.URL) {
			other.expire()
			delete(p.byID, id)
		}
	}
	return nil
}

// Count returns how many daemons of a role are up.
func (p *Peers) Count(role string) int {
	return len(p.list(func(other *peer) bool { return other.Role == role }))
}

// list returns the chosen peers that are not leaving, by role and address.
func (p *Peers) list(chosen func(*peer) bool) (all []*peer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, other := range p.byID {
		if !other.Leaving && chosen(other) {
			all = append(all, other)
		}
	}
	slices.SortFunc(all, func(a, b *peer) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.URL, b.URL)) })
	return all
}
