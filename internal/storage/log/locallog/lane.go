package locallog

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

// groupBytes is about the most that one fsync covers.
const groupBytes = 16 << 20

// lane is a sequence of segment files that holds several streams, one per partition.
type lane struct {
	Options
	name string
	id   [16]byte

	queue   chan *request
	closing chan struct{}
	stopped chan struct{}
	synced  wait.Signal

	// writing is held to add to the files or to change their list, and is taken before mu.
	writing sync.Mutex
	frame   []byte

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

func (l *lane) ends() []int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	ends := make([]int64, len(l.streams))
	for i := range l.streams {
		ends[i] = l.streams[i].end()
	}
	return ends
}

func (l *lane) starts() []int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.segments[0].offsets
}

// append sets the offsets of entries once they are synced.
func (l *lane) append(ctx context.Context, entries []entry) error {
	r := &request{entries, make(chan error, 1)}
	var err error
	select {
	case l.queue <- r:
		select {
		case err = <-r.done:
		case <-ctx.Done():
			err = ctx.Err()
		}
	case <-l.closing:
		err = errors.New("it is closed")
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return fault.Unavailable.Errorf("cannot write the local log: %w", err)
	}
	return nil
}

// run writes whatever queued up during the last fsync as one frame.
func (l *lane) run() {
	defer close(l.stopped)
	for {
		var group []*request
		select {
		case r := <-l.queue:
			group = append(group, r)
		case <-l.closing:
			return
		}
		runtime.Gosched() // so that the writers who are ready to run join this group
		for size, more := group[0].size(), true; more && size < groupBytes; {
			select {
			case r := <-l.queue:
				group, size = append(group, r), size+r.size()
			default:
				more = false
			}
		}
		err := l.commit(group)
		for _, r := range group {
			r.done <- err
		}
	}
}

func (r *request) size() (n int) {
	for _, e := range r.entries {
		n += len(e.value)
	}
	return n
}

func (l *lane) commit(group []*request) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if last := l.active(); last.writer == nil || last.size >= l.SegmentBytes {
		if err := l.roll(); err != nil {
			return err
		}
	}
	var places []location
	active := l.active()
	l.frame, places = active.buildFrame(l.frame, group)
	if err := active.write(l.frame); err != nil {
		return err
	}

	l.mu.Lock()
	for _, r := range group {
		for i := range r.entries {
			s := &l.streams[r.entries[i].stream]
			r.entries[i].offset = s.end()
			s.index, places = append(s.index, places[0]), places[1:]
		}
	}
	l.mu.Unlock()
	l.synced.Notify()
	return nil
}

// roll begins a new segment, whose header fixes where the one before it ends.
func (l *lane) roll() error {
	h := header{id: l.id, offsets: l.ends()}
	number := uint32(1)
	if len(l.segments) > 0 {
		last := l.active()
		last.seal() // even if the rest fails, for the new header may be on disk all the same
		h.previousSize, number = last.size, last.number+1
	}
	next, err := createSegment(l.FS, l.Dir, l.fileName(number), number, h)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.segments = append(l.segments, next)
	return nil
}

func (l *lane) trim(stream int, before int64) error {
	l.writing.Lock()
	defer l.writing.Unlock()

	l.mu.Lock()
	if s := &l.streams[stream]; before > s.start {
		before = min(before, s.end())
		s.start, s.index = before, s.index[before-s.start:]
	}
	active := l.active()
	needed, holdsTrimmed := active.number+1, false
	for i, s := range l.streams {
		if holdsTrimmed = holdsTrimmed || s.start > active.offsets[i]; len(s.index) > 0 {
			needed = min(needed, s.index[0].segment)
		}
	}
	l.mu.Unlock()

	// Trimmed bytes in the active segment can go only once it is no longer active.
	if needed >= active.number && holdsTrimmed {
		if err := l.roll(); err != nil {
			return err
		}
	}
	for len(l.segments) > 1 && l.segments[0].number < needed {
		oldest := l.segments[0]
		if err := l.FS.Remove(oldest.path); err != nil {
			return err
		}
		l.mu.Lock()
		l.segments = l.segments[1:]
		l.mu.Unlock()
		// One at a time, so that a crash leaves no gap in the numbers.
		if err := errors.Join(oldest.close(), syncDir(l.FS, l.Dir)); err != nil {
			return err
		}
	}
	return nil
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
