package peer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
)

func (p *peer) name() string { return fmt.Sprintf("the %s at %s", p.Role, p.URL) }

// Behind names the daemons that are up and cannot read a format. One that is draining still counts.
func (p *Peers) Behind(ctx context.Context, n format.Number) ([]string, error) {
	if _, err := p.hearEveryone(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return namesOf(p.byID, func(other *peer) bool { return other.reads() < n }), nil
}

// Unaccounted names the daemons that cannot read a format, and neither said that they stop nor were followed by another at their
// address. One that is not up may be frozen or cut off. It looks as far back as the presence topic goes, even past this server's start.
func (p *Peers) Unaccounted(ctx context.Context, n format.Number) ([]string, error) {
	end, err := p.hearEveryone(ctx)
	if err != nil {
		return nil, err
	}
	byID := map[string]*peer{}
	err = log.Replay(ctx, p.log, log.Presence, 0, log.Oldest, end, func(r log.Record) error {
		heartbeat, err := p.open(r)
		if err != nil {
			p.logger.Debug("a heartbeat is skipped", "error", err) // as one sealed with a key that has since been retired
			return nil
		}
		if byID[heartbeat.ID] == nil {
			maps.DeleteFunc(byID, func(_ string, earlier *peer) bool { return earlier.URL == heartbeat.URL })
		}
		byID[heartbeat.ID] = &peer{Heartbeat: heartbeat}
		return nil
	})
	if err != nil {
		return nil, fault.Unavailable.Errorf("reading the presence topic: %w", err)
	}
	return namesOf(byID, func(other *peer) bool { return other.reads() < n && !other.Leaving }), nil
}

// hearEveryone waits until every daemon that is up has had the time to be heard, as shown by a heartbeat of our own that comes
// after that time. It returns the offset after that heartbeat.
func (p *Peers) hearEveryone(ctx context.Context) (end int64, err error) {
	due := p.now().Add(beatEvery)
	err = p.changed.Until(ctx, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		self := p.byID[p.id]
		if self == nil || !self.heard.After(due) {
			return false
		}
		end = self.offset + 1
		return true
	})
	if err != nil {
		return 0, fault.Unavailable.Errorf("this server does not hear the daemons' heartbeats: %w", err)
	}
	return end, nil
}

// namesOf names the chosen peers, in order.
func namesOf(byID map[string]*peer, chosen func(*peer) bool) []string {
	var names []string
	for _, other := range byID {
		if chosen(other) {
			names = append(names, other.name())
		}
	}
	slices.Sort(names)
	return names
}
