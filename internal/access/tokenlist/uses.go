package tokenlist

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/proto"
)

const (
	// flushInterval is how far the table may lag behind a token's last use.
	flushInterval = 5 * time.Minute
	// gatherTime is the pause after a write, in which the first uses of a fleet that starts add up.
	gatherTime = 50 * time.Millisecond
	// stopPatience is how long a server that stops waits for the table.
	stopPatience = time.Second
)

// use is a token's last one at this server. Its times are in milliseconds, and List.mu guards them.
type use struct {
	grant         auth.Grant
	last, written int64
}

// Used notes that a token is used now.
func (l *List) Used(grant *auth.Grant) {
	now := l.now().UnixMilli()
	l.mu.Lock()
	defer l.mu.Unlock()
	if u := l.recent[grant.ID]; u != nil {
		u.last = max(u.last, now)
		return
	}
	u := &use{grant: *grant, last: now}
	l.recent[grant.ID] = u
	l.fresh = append(l.fresh, u)
	select {
	case l.firstUse <- struct{}{}:
	default:
	}
}

// Run writes the uses until ctx ends, and then once more.
func (l *List) Run(ctx context.Context) {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-l.firstUse:
			l.report(l.write(ctx, l.takeFresh()))
			wait.Sleep(ctx, gatherTime)
		case <-ticker.C:
			l.forgetIdle()
			l.report(l.Flush(ctx))
		case <-ctx.Done():
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	l.report(l.Flush(last))
}

func (l *List) report(err error) {
	if err != nil {
		l.logger.Debug("the last uses of some tokens are not written yet", "error", err)
	}
}

// Flush writes every use that the table lacks.
func (l *List) Flush(ctx context.Context) error { return l.write(ctx, l.unwritten()) }

func (l *List) takeFresh() []*use {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := l.fresh
	l.fresh = nil
	return fresh
}

func (l *List) unwritten() []*use {
	l.mu.Lock()
	defer l.mu.Unlock()
	var unwritten []*use
	for _, u := range l.recent {
		if u.written < u.last {
			unwritten = append(unwritten, u)
		}
	}
	return unwritten
}

// forgetIdle drops the tokens that have not been used since they were written.
func (l *List) forgetIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, u := range l.recent {
		if u.written == u.last {
			delete(l.recent, id)
		}
	}
}

// write puts some uses in the table. Those that it does not, as none before format 2, stay for a later Flush.
func (l *List) write(ctx context.Context, uses []*use) error {
	if l.format.Get() < format.Two {
		return nil
	}
	for some := range slices.Chunk(uses, batchTokens) {
		times := l.lastOf(some)
		entries := make([]*proto.ListedToken, len(some))
		for i, u := range some {
			entries[i] = l.entryOf(u.grant, times[i])
		}
		if err := l.put(ctx, entries); err != nil {
			return err
		}
		l.markWritten(some, times)
	}
	return nil
}

func (l *List) lastOf(uses []*use) []int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	times := make([]int64, len(uses))
	for i, u := range uses {
		times[i] = u.last
	}
	return times
}

func (l *List) markWritten(uses []*use, times []int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, u := range uses {
		u.written = max(u.written, times[i])
	}
}
