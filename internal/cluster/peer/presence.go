package peer

import (
	"context"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/proto"
)

const (
	beatEvery   = time.Second
	expireAfter = 5 * time.Second
	// stalledAfter is the gap between our own heartbeats that shows the log to have been away.
	stalledAfter = 3 * time.Second
	// leaveTimeout bounds the wait for the heartbeat that says that a daemon leaves.
	leaveTimeout = time.Second
)

// Self is what a daemon tells the others.
type Self struct {
	Role, URL string
	Shard     service.Shard
	Ready     func() error
	// Problems, which may be nil, says what is wrong. Unlike Ready, it does not sway which daemon the others call.
	Problems func() []string
	// Partitions, which may be nil, returns those it owns and a channel that closes when they change.
	Partitions func() ([]int32, <-chan struct{})
	// Written and Served are the points that it acknowledges, and reads for clients.
	Written, Served *meter.Meter
	// Far, which may be nil, counts the points that it has stored far from the present.
	Far func() *proto.FarPoints
}

func (s Self) partitions() (owned []int32, changed <-chan struct{}) {
	if s.Partitions == nil {
		return nil, nil
	}
	return s.Partitions()
}

// Run sends and reads heartbeats until ctx ends.
func (p *Peers) Run(ctx context.Context, self Self) {
	defer p.calls.CloseIdleConnections()
	defer p.writes.CloseIdleConnections()
	var tasks sync.WaitGroup
	tasks.Go(func() { p.keepBeating(ctx, self) })
	tasks.Go(func() {
		failed := func(err error) { p.logger.Warn("cannot follow the presence topic", "error", err) }
		wait.Restart(ctx, func() error { return p.follow(ctx, self) }, failed)
	})
	tasks.Wait()
}

// follow sends a heartbeat, and hears all from this daemon's first one on. The others answer a newcomer at once,
// so following from any later one could begin after their answers.
func (p *Peers) follow(ctx context.Context, self Self) error {
	if err := p.beat(ctx, self); err != nil {
		return err
	}
	offset := *p.firstBeat.Load()
	defer p.firstBeat.Store(nil) // the topic may have dropped it by the next time
	return log.Follow(ctx, p.log, log.Presence, map[int32]int64{0: offset}, func(r log.Record) error {
		heartbeat, err := p.open(r)
		if err != nil {
			p.logger.Warn("a heartbeat is skipped", "error", err)
			return nil
		}
		p.hear(ctx, heartbeat, r.Offset)
		return nil
	})
}

func (p *Peers) keepBeating(ctx context.Context, self Self) {
	for ctx.Err() == nil {
		_, partitionsChanged := self.partitions()
		if err := p.beat(ctx, self); err != nil {
			p.logger.Debug("cannot send a heartbeat", "error", err)
		}
		select {
		case <-partitionsChanged:
		case <-p.beatNow:
		case <-time.After(beatEvery):
		case <-ctx.Done():
		}
	}
}

// beat sends a heartbeat. One goes at a time, so that the last in the topic is the latest.
func (p *Peers) beat(ctx context.Context, self Self) error {
	p.beating.Lock()
	defer p.beating.Unlock()
	heartbeat := proto.Heartbeat{
		ID: p.id, Role: self.Role, URL: self.URL, Keys: p.ring.Summary(), Reads: new(int32(format.Latest)),
		Shard: self.Shard.Index, Shards: self.Shard.Of, Written: self.Written.Rate(), Fetched: self.Served.Rate(),
	}
	heartbeat.Partitions, _ = self.partitions()
	if err := self.Ready(); err != nil {
		heartbeat.Problem = err.Error()
	}
	if self.Far != nil {
		heartbeat.Far = self.Far()
	}
	if self.Problems != nil {
		heartbeat.Problems = self.Problems()
	}
	p.mu.Lock()
	heartbeat.Leaving = p.leaving
	p.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, p.deadline)
	defer cancel()
	records := []log.Record{record.SealMessage(p.ring, record.Heartbeat, 0, &heartbeat)}
	if err := p.log.Append(ctx, records); err != nil {
		return err
	}
	p.firstBeat.CompareAndSwap(nil, &records[0].Offset)
	return nil
}

// Announce sends a heartbeat without waiting for the next to be due.
func (p *Peers) Announce() {
	select {
	case p.beatNow <- struct{}{}:
	default:
	}
}

// Leave asks the others to send no more calls, and returns once that is in the topic or leaveTimeout has passed.
func (p *Peers) Leave(ctx context.Context) {
	p.mu.Lock()
	p.leaving = true
	p.mu.Unlock()
	p.Announce()

	ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
	defer cancel()
	isSelf := func(other *peer) bool { return other.ID == p.id }
	_ = p.changed.Until(ctx, func() bool { return len(p.list(isSelf)) == 0 }) // otherwise they notice when it expires
}

func (p *Peers) open(r log.Record) (*proto.Heartbeat, error) {
	opened, err := record.Open(p.ring, r)
	if err != nil {
		return nil, err
	}
	var heartbeat proto.Heartbeat
	return &heartbeat, opened.Decode(&heartbeat)
}

// hear takes in a heartbeat. Its daemon is present until it expires or ctx ends.
func (p *Peers) hear(ctx context.Context, heartbeat *proto.Heartbeat, offset int64) {
	defer p.changed.Notify()
	p.mu.Lock()
	defer p.mu.Unlock()
	heard := &peer{Heartbeat: heartbeat, offset: offset, heard: p.now()}
	before, known := p.byID[heard.ID]
	p.byID[heard.ID] = heard

	if !known {
		heard.present, heard.expire = context.WithCancel(ctx)
		// An earlier run at the newcomer's address is over.
		p.expire(func(other *peer) bool { return other.URL == heard.URL && other.ID != heard.ID && other.ID != p.id })
		p.Announce() // so that the newcomer need not wait to hear of us
		return
	}
	heard.present = before.present
	heard.expire = before.expire
	if heard.ID == p.id {
		p.expireSilent(before.heard, heard.heard)
	}
}

// expireSilent is given when our own last two heartbeats were heard. Silence counts only up to the first, so nobody expires while
// Kafka is down, and only from when ours came back, since the others may take longer to find a new broker. p.mu must be held.
func (p *Peers) expireSilent(previous, latest time.Time) {
	if latest.Sub(previous) > stalledAfter {
		p.resumed = latest
	}
	if previous.Sub(p.resumed) > expireAfter {
		p.expire(func(other *peer) bool { return previous.Sub(other.heard) > expireAfter })
	}
}

// expire forgets the chosen peers, and ends the calls to them. p.mu must be held.
func (p *Peers) expire(chosen func(*peer) bool) {
	for id, other := range p.byID {
		if chosen(other) {
			other.expire()
			delete(p.byID, id)
		}
	}
}
