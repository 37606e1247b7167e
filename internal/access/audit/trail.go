// Package audit records who has read, deleted or changed what, and finds the accesses that may have touched some series.
//
// A request notes what it does in an Access. Each server gathers those in memory, and Run writes them to the table every second,
// as the sealed and numbered pages of that run of the server. Now and then a mark on the control topic says how far a run has
// got. So a page that is altered does not open, and one that is dropped leaves a hole before the next page or the mark.
//
// The trail names nobody: of a series it keeps only keyed hashes.
package audit

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	writeInterval = time.Second
	// syncInterval is longer, since a sync costs a standalone server a file.
	syncInterval = 5 * time.Second
	markInterval = time.Hour
	// stopPatience is how long a server that stops waits for the table and the log.
	stopPatience = 3 * time.Second
	// pageAccesses is how many accesses a page holds.
	pageAccesses = 512
	// backlogBytes is how much may wait for the table before reads are refused.
	backlogBytes = 32 << 20
	runChars     = 16
)

// Parts is what a Trail works with.
type Parts struct {
	// Topic must not be running yet.
	Topic *control.Topic
	Table table.Table
	Ring  *keys.Ring
	// Format may be nil.
	Format   *format.InUse
	Logger   *slog.Logger
	Deadline time.Duration
	Now      func() time.Time
}

// Trail is safe for concurrent use. A nil Trail records nothing.
type Trail struct {
	config   Config
	topic    *control.Topic
	pages    pages
	ring     *keys.Ring
	format   *format.InUse
	logger   *slog.Logger
	deadline time.Duration
	now      func() time.Time
	marks    marks

	// queueMu guards queue, the accesses with something to write. It is taken after an Access's lock.
	queueMu sync.Mutex
	queue   []*Access

	// backlog is the bytes in unwritten, and failure why they are, or nil.
	backlog atomic.Int64
	failure atomic.Pointer[error]

	// writing guards the rest.
	writing *semaphore.Weighted
	// last is the place of this run's last page.
	last      proto.TrailPlace
	unwritten []table.Cell
}

// New returns a trail that writes nothing before Run or Flush.
func New(c Config, p Parts) *Trail {
	t := &Trail{
		config: c, topic: p.Topic, pages: pages{table: p.Table, ring: p.Ring}, ring: p.Ring, format: p.Format,
		logger: p.Logger, deadline: p.Deadline, now: p.Now,
		marks:   marks{byRun: map[string]*proto.TrailMark{}},
		writing: semaphore.NewWeighted(1),
		last:    proto.TrailPlace{Run: strings.ToLower(rand.Text()[:runChars])},
	}
	p.Topic.Subscribe(t.marks.apply)
	return t
}

// Run writes the accesses until ctx ends, and then those that are left.
func (t *Trail) Run(ctx context.Context) {
	var synced, marked progress
	for wait.Sleep(ctx, writeInterval) {
		place, err := t.write(ctx, false)
		if err == nil && synced.isDue(place, syncInterval) {
			err = t.secure(ctx, place, &synced, &marked)
		}
		if ctx.Err() == nil {
			t.report(err)
		}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if err := t.close(ctx); err != nil {
		t.logger.Warn("the audit trail may lack this server's last accesses", "error", err)
	}
}

// progress is the last page for which something was done, and when.
type progress struct {
	number int64
	at     time.Time
}

func (p *progress) isDue(place proto.TrailPlace, interval time.Duration) bool {
	return place.Number > p.number && time.Since(p.at) >= interval
}

// secure makes the pages up to a place durable and, if it is time, marks them. A mark must never get ahead of what a crash keeps.
func (t *Trail) secure(ctx context.Context, place proto.TrailPlace, synced, marked *progress) error {
	if err := t.pages.table.Sync(ctx); err != nil {
		return err
	}
	*synced = progress{number: place.Number, at: time.Now()}
	if !marked.isDue(place, markInterval) {
		return nil
	}
	if err := t.topic.Publish(ctx, &proto.Control{TrailMark: &proto.TrailMark{Place: &place}}); err != nil {
		t.logger.Debug("the audit trail is not marked yet", "error", err) // the log's own problem is reported elsewhere
		return nil
	}
	*marked = *synced
	return nil
}

// close writes what is left, and marks the run as over.
func (t *Trail) close(ctx context.Context) error {
	place, err := t.write(ctx, true)
	if err != nil || place.Number == 0 {
		return err
	}
	if err := t.pages.table.Sync(ctx); err != nil {
		return err
	}
	return t.topic.Publish(ctx, &proto.Control{TrailMark: &proto.TrailMark{Place: &place, Last: true}})
}

func (t *Trail) report(err error) {
	if err == nil {
		t.failure.Store(nil)
		return
	}
	if t.failure.Swap(&err) == nil {
		t.logger.Warn("the audit trail waits in memory", "error", err)
	}
}

// Problems says why reads are refused, if the trail has waited for the table until there is no room.
func (t *Trail) Problems() []error {
	if err := t.checkRoom(); err != nil {
		return []error{err}
	}
	return nil
}

func (t *Trail) checkRoom() error {
	if t.backlog.Load() < backlogBytes {
		return nil
	}
	const full = "reads are refused, since the audit trail cannot be written"
	if failure := t.failure.Load(); failure != nil {
		return fault.Unavailable.Errorf(full+": %w", *failure)
	}
	return fault.Unavailable.Errorf(full)
}

// Flush returns once all that this server has recorded so far is in the table.
func (t *Trail) Flush(ctx context.Context) (*proto.TrailState, error) {
	place, err := t.write(ctx, true)
	return &proto.TrailState{Run: place.Run, Off: !t.config.On}, err
}

// write puts in the table the accesses that have come to rest, or all, and returns the place of the last page.
func (t *Trail) write(ctx context.Context, all bool) (proto.TrailPlace, error) {
	ctx, cancel := context.WithTimeout(ctx, t.deadline)
	defer cancel()
	if err := t.writing.Acquire(ctx, 1); err != nil {
		return proto.TrailPlace{}, fault.Unavailable.Errorf("waiting to write the audit trail: %w", err)
	}
	defer t.writing.Release(1)

	for accesses := range slices.Chunk(t.take(all), pageAccesses) {
		page := &proto.TrailPage{PreviousTime: t.last.Time, Accesses: accesses}
		t.last.Number++
		t.last.Time = max(t.last.Time, t.now().UnixMilli())
		page.Place = new(t.last)
		cell := t.pages.seal(page)
		t.unwritten = append(t.unwritten, cell)
		t.backlog.Add(int64(len(cell.Value)))
	}
	// One at a time, so that a crash leaves no hole.
	for len(t.unwritten) > 0 {
		if err := t.pages.table.Put(ctx, table.Meta, t.unwritten[:1]); err != nil {
			return proto.TrailPlace{}, fmt.Errorf("writing the audit trail: %w", err)
		}
		t.backlog.Add(-int64(len(t.unwritten[0].Value)))
		t.unwritten = slices.Delete(t.unwritten, 0, 1)
	}
	return t.last, nil
}

func (t *Trail) enqueue(a *Access) {
	t.queueMu.Lock()
	defer t.queueMu.Unlock()
	t.queue = append(t.queue, a)
}

// take returns the entries of the queued accesses that have come to rest, or of all.
func (t *Trail) take(all bool) []*proto.Access {
	t.queueMu.Lock()
	queue := t.queue
	t.queue = nil
	t.queueMu.Unlock()

	now := t.now().UnixMilli()
	var entries []*proto.Access
	for _, a := range queue {
		if entry := a.take(now, all); entry != nil {
			entries = append(entries, entry)
		} else {
			t.enqueue(a)
		}
	}
	return entries
}
