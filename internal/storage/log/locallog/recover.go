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
		Options: o, name: name,
		queue: make(chan *request), closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := l.recover(streams); err != nil {
		return nil, errors.Join(err, l.closeFiles())
	}
	go l.run()
	return l, nil
}

func (l *lane) recover(streams int) error {
	names, err := l.FS.List(l.Dir)
	if err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		var number uint32
		if _, err := fmt.Sscanf(name, l.name+"-%d.log", &number); err == nil && name == l.fileName(number) {
			if err := l.openSegment(number); err != nil {
				return err
			}
		}
	}
	if len(l.segments) == 0 {
		_, _ = rand.Read(l.id[:]) // never fails
		l.streams = make([]stream, streams)
		return l.roll()
	}

	l.id, l.streams = l.segments[0].id, make([]stream, len(l.segments[0].offsets))
	for i, offset := range l.segments[0].offsets {
		l.streams[i].start = offset
	}
	for i, s := range l.segments {
		if s.id != l.id || s.number != l.segments[0].number+uint32(i) || !slices.Equal(s.offsets, l.ends()) {
			return fault.Corrupt.Errorf("%s does not follow the segment before it; one may be missing", s.path)
		}
		if err := l.load(s); err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
	}
	// A killed process may have left its last frame whole but not synced. Readers are about to see it.
	return l.active().reader.Sync()
}

// maxHeaderBytes is enough for a header with 8,000 streams.
const maxHeaderBytes = 64 << 10

func (l *lane) openSegment(number uint32) (err error) {
	s := &segment{number: number, path: l.FS.PathJoin(l.Dir, l.fileName(number))}
	if s.reader, err = l.FS.Open(s.path); err != nil {
		return err
	}
	l.segments = append(l.segments, s)
	start, err := io.ReadAll(io.NewSectionReader(s.reader, 0, maxHeaderBytes))
	if err != nil {
		return err
	}
	var size int
	if s.header, size, err = decodeHeader(start); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	s.size = int64(size)
	return nil
}

// load indexes the frames of s. Only the last frame of the last segment may be torn.
func (l *lane) load(s *segment) error {
	info, err := s.reader.Stat()
	if err != nil {
		return err
	}
	size, last := info.Size(), s == l.active()
	if !last {
		if size = l.segment(s.number + 1).previousSize; size > info.Size() || size < s.size {
			return fault.Corrupt.Errorf("the file has %d bytes and should have %d", info.Size(), size)
		}
	}
	data := make([]byte, size)
	if n, err := s.reader.ReadAt(data, 0); n < len(data) {
		return err
	}
	for s.size < size {
		body, ok := s.frameAt(data, int(s.size))
		if !ok {
			if last && !s.frameAfter(data, int(s.size)) {
				return nil // the next segment's header will cut it off
			}
			return fault.Corrupt.Errorf("the frame at byte %d is damaged, and later ones were acknowledged", s.size)
		}
		end := s.size + frameHeader + int64(len(body))
		in := encoder.NewCursor(body)
		for in.Len() > 0 && len(l.streams) > 0 {
			stream, value := &l.streams[in.Count(len(l.streams)-1)], in.Field()
			stream.index = append(stream.index, location{s.number, uint32(int(end) - in.Len() - len(value)), uint32(len(value))})
		}
		if err := in.Finish(); err != nil {
			return fmt.Errorf("the frame at byte %d: %w", s.size, err)
		}
		s.size = end
	}
	return nil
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
