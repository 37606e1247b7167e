package locallog

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/weftdb/weft/internal/base/wait"
)

// groupBytes is about the most that one fsync covers.
const groupBytes = 16 << 20

// lane is a sequence of segment files that holds several streams, one per partition.
type lane struct {
	options Options
	name    string
	id      [16]byte

	// queue takes requests to the goroutine that writes. Closing closing stops it, and it then closes stopped.
	queue   chan *request
	closing chan struct{}
	stopped chan struct{}
	// synced is notified whenever records have become durable.
	synced wait.Signal

	// writing is held to add to the files or to change their list, and guards frame. It is taken before mu.
	writing sync.Mutex
	frame   []byte

	// mu guards segments and streams. They change only under writing too, so holding either is enough to read them.
	mu       sync.RWMutex
	segments []*segment // numbered in a row; the last is written to
	streams  []stream
}

// stream says where the records of one partition are.
type stream struct {
	start int64
	index []location
}

func (s *stream) end() int64 { return s.start + int64(len(s.index)) }

func (s *stream) trim(before int64) {
	before = min(before, s.end())
	if before > s.start {
		s.index = s.index[before-s.start:]
		s.start = before
	}
}

// entry is a record to append. Its offset is set once it is durable.
type entry struct {
	stream int
	value  []byte
	offset int64
}

type request struct {
	entries []entry
	done    chan error
}

func (l *lane) segment(number uint32) *segment { return l.segments[number-l.segments[0].number] }
func (l *lane) active() *segment               { return l.segments[len(l.segments)-1] }

// ends returns the offset that comes next in each stream.
func (l *lane) ends() []int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	ends := make([]int64, len(l.streams))
	for i := range l.streams {
		ends[i] = l.streams[i].end()
	}
	return ends
}

// starts returns the first offset of each stream that is in a file, trimmed or not.
func (l *lane) starts() []int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.segments[0].offsets
}

// size returns the bytes of its files.
func (l *lane) size() (bytes int64) {
	l.writing.Lock()
	defer l.writing.Unlock()
	for _, s := range l.segments {
		bytes += s.size
	}
	return bytes
}

// append returns once the entries are synced, and have their offsets.
func (l *lane) append(ctx context.Context, entries []entry) error {
	r := &request{entries: entries, done: make(chan error, 1)}
	select {
	case l.queue <- r:
	case <-l.closing:
		return errors.New("it is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// run writes whatever queued up during the last fsync as one frame.
func (l *lane) run() {
	defer close(l.stopped)
	for {
		select {
		case first := <-l.queue:
			group := l.gather(first)
			err := l.commit(group)
			for _, r := range group {
				r.done <- err
			}
		case <-l.closing:
			return
		}
	}
}

// gather returns a request and those that are waiting behind it, up to about groupBytes.
func (l *lane) gather(first *request) []*request {
	runtime.Gosched() // so that the writers who are ready to run join this group
	group := []*request{first}
	size := first.size()
	for size < groupBytes {
		select {
		case r := <-l.queue:
			group = append(group, r)
			size += r.size()
		default:
			return group
		}
	}
	return group
}

func (r *request) size() (n int) {
	for _, e := range r.entries {
		n += len(e.value)
	}
	return n
}

// commit writes a group as one frame, syncs it, and only then shows its records to readers.
func (l *lane) commit(group []*request) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if last := l.active(); last.writer == nil || last.size >= l.options.SegmentBytes {
		if err := l.roll(); err != nil {
			return err
		}
	}
	active := l.active()
	frame, places := active.buildFrame(l.frame, group)
	l.frame = frame
	if err := active.write(frame); err != nil {
		return err
	}

	l.mu.Lock()
	for _, r := range group {
		for i := range r.entries {
			s := &l.streams[r.entries[i].stream]
			r.entries[i].offset = s.end()
			s.index = append(s.index, places[0])
			places = places[1:]
		}
	}
	l.mu.Unlock()
	l.synced.Notify()
	return nil
}

// roll begins a new segment, whose header fixes where the one before it ends. l.writing must be held.
func (l *lane) roll() error {
	h := header{id: l.id, offsets: l.ends()}
	number := uint32(1)
	if len(l.segments) > 0 {
		last := l.active()
		last.stopWriting() // even if the rest fails, for the new header may be on disk all the same
		h.previousSize = last.size
		number = last.number + 1
	}
	next, err := createSegment(l.options.FS, l.options.Dir, l.fileName(number), number, h)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.segments = append(l.segments, next)
	return nil
}

// trim gives up a stream's records below an offset, and removes the files that no stream needs any more.
func (l *lane) trim(stream int, before int64) error {
	l.writing.Lock()
	defer l.writing.Unlock()

	l.mu.Lock()
	l.streams[stream].trim(before)
	l.mu.Unlock()

	active := l.active()
	oldestNeeded := active.number + 1
	activeHoldsTrimmed := false
	for i, s := range l.streams {
		if s.start > active.offsets[i] {
			activeHoldsTrimmed = true
		}
		if len(s.index) > 0 {
			oldestNeeded = min(oldestNeeded, s.index[0].segment)
		}
	}
	// Trimmed bytes in the active segment can go only once it is no longer active.
	if activeHoldsTrimmed && oldestNeeded >= active.number {
		if err := l.roll(); err != nil {
			return err
		}
	}
	for len(l.segments) > 1 && l.segments[0].number < oldestNeeded {
		if err := l.removeOldest(); err != nil {
			return err
		}
	}
	return nil
}

// removeOldest syncs the removal of each file, so that a crash leaves no gap in the numbers. l.writing must be held.
func (l *lane) removeOldest() error {
	oldest := l.segments[0]
	if err := l.options.FS.Remove(oldest.path); err != nil {
		return err
	}
	l.mu.Lock()
	l.segments = l.segments[1:]
	l.mu.Unlock()
	return errors.Join(oldest.close(), syncDir(l.options.FS, l.options.Dir))
}

// close ends on an empty segment, so that damage to the last frame cannot pass for a torn write.
func (l *lane) close() error {
	close(l.closing)
	<-l.stopped
	return errors.Join(l.cut(), l.closeFiles())
}

// cut begins a new segment unless the last is empty.
func (l *lane) cut() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if last := l.active(); last.empty() && last.writer != nil {
		return nil
	}
	return l.roll()
}

func (l *lane) closeFiles() (err error) {
	for _, s := range l.segments {
		err = errors.Join(err, s.close())
	}
	return err
}
