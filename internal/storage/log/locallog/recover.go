package locallog

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/encoder"
)

func (l *lane) fileName(number uint32) string { return fmt.Sprintf("%s-%010d.log", l.name, number) }

// openLane reads a lane's segments into its index, or creates it with that many streams.
func openLane(o Options, name string, streams int) (*lane, error) {
	l := &lane{
		options: o, name: name,
		queue: make(chan *request), closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := l.recover(streams); err != nil {
		return nil, errors.Join(err, l.closeFiles())
	}
	go l.run()
	return l, nil
}

func (l *lane) recover(streams int) error {
	if err := l.openSegments(); err != nil {
		return err
	}
	if len(l.segments) == 0 {
		_, _ = rand.Read(l.id[:]) // never fails
		l.streams = make([]stream, streams)
		return l.roll()
	}

	first := l.segments[0]
	l.id = first.id
	for _, offset := range first.offsets {
		l.streams = append(l.streams, stream{start: offset})
	}
	for i, s := range l.segments {
		follows := s.id == l.id && s.number == first.number+uint32(i) && slices.Equal(s.offsets, l.ends())
		if !follows {
			return fault.Corrupt.Errorf("%s does not follow the segment before it; one may be missing", s.path)
		}
		if err := l.load(s); err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
	}
	// A killed process may have left its last frame whole but not synced. Readers are about to see it.
	return l.active().reader.Sync()
}

// openSegments opens the lane's files in order, and reads their headers.
func (l *lane) openSegments() error {
	names, err := l.options.FS.List(l.options.Dir)
	if err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		var number uint32
		_, err := fmt.Sscanf(name, l.name+"-%d.log", &number)
		if err != nil || name != l.fileName(number) {
			continue
		}
		if err := l.openSegment(number); err != nil {
			return err
		}
	}
	return nil
}

// maxHeaderBytes is enough for a header with 8,000 streams.
const maxHeaderBytes = 64 << 10

func (l *lane) openSegment(number uint32) error {
	path := l.options.FS.PathJoin(l.options.Dir, l.fileName(number))
	file, err := l.options.FS.Open(path)
	if err != nil {
		return err
	}
	s := &segment{number: number, path: path, reader: file}
	l.segments = append(l.segments, s) // so that it is closed if the rest fails

	start, err := io.ReadAll(io.NewSectionReader(file, 0, maxHeaderBytes))
	if err != nil {
		return err
	}
	h, size, err := decodeHeader(start)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.header = h
	s.size = int64(size)
	return nil
}

// load indexes the frames of s. Only the last frame of the last segment may be torn.
func (l *lane) load(s *segment) error {
	data, err := l.contentOf(s)
	if err != nil {
		return err
	}
	for s.size < int64(len(data)) {
		body, whole := s.frameAt(data, int(s.size))
		if !whole {
			if s == l.active() && !s.frameAfter(data, int(s.size)) {
				return nil // the next segment's header will cut it off
			}
			return fault.Corrupt.Errorf("the frame at byte %d is damaged, and later ones were acknowledged", s.size)
		}
		end := s.size + frameHeader + int64(len(body))
		if err := l.index(body, s.number, end); err != nil {
			return fmt.Errorf("the frame at byte %d: %w", s.size, err)
		}
		s.size = end
	}
	return nil
}

// contentOf reads as much of a segment as counts: all of the last, and of another what the next one's header says.
func (l *lane) contentOf(s *segment) ([]byte, error) {
	info, err := s.reader.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	if s != l.active() {
		size = l.segment(s.number + 1).previousSize
	}
	if size > info.Size() || size < s.size {
		return nil, fault.Corrupt.Errorf("the file has %d bytes and should have %d", info.Size(), size)
	}
	data := make([]byte, size)
	if n, err := s.reader.ReadAt(data, 0); n < len(data) {
		return nil, err
	}
	return data, nil
}

// index adds the records in the body of a frame, which ends at that byte of a segment, to their streams.
func (l *lane) index(body []byte, segment uint32, end int64) error {
	in := encoder.NewCursor(body)
	for in.Len() > 0 && len(l.streams) > 0 {
		stream := &l.streams[in.Count(len(l.streams)-1)]
		size := len(in.Field())
		position := int(end) - in.Len() - size
		stream.index = append(stream.index, location{segment: segment, position: uint32(position), size: uint32(size)})
	}
	return in.Finish()
}

// frameAfter reports whether a whole frame starts anywhere past position.
func (s *segment) frameAfter(data []byte, position int) bool {
	for position++; position < len(data); position++ {
		if _, ok := s.frameAt(data, position); ok {
			return true
		}
	}
	return false
}
