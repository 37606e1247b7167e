package locallog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftdb/weft/pkg/encoder"
)

// segment is one file: a header, then frames. docs/formats.md gives the layout.
type segment struct {
	header
	number uint32
	path   string
	size   int64 // of the header and the synced frames
	reader vfs.File
	writer vfs.File // nil once nothing more may be added
}

// location is where a record's value is.
type location struct{ segment, position, size uint32 }

const (
	segmentMagic  = "WEFTLOG"
	segmentFormat = 1
	frameHeader   = 12
)

type header struct {
	id           [16]byte
	previousSize int64   // how much of the segment before this one counts
	offsets      []int64 // of the first record of each stream
}

func (h *header) encode() []byte {
	b := append([]byte(segmentMagic), segmentFormat)
	b = append(b, h.id[:]...)
	b = binary.BigEndian.AppendUint64(b, uint64(h.previousSize))
	b = binary.AppendUvarint(b, uint64(len(h.offsets)))
	for _, offset := range h.offsets {
		b = binary.BigEndian.AppendUint64(b, uint64(offset))
	}
	return binary.BigEndian.AppendUint32(b, encoder.Checksum(b))
}

// decodeHeader reads the header that data starts with, and returns its size.
func decodeHeader(data []byte) (h header, size int, err error) {
	in := encoder.NewCursor(data) // which keeps its first failure
	if string(in.Take(len(segmentMagic))) != segmentMagic {
		in.Fail("not a log segment")
	}
	if format := in.Byte(); format != segmentFormat {
		in.Fail(fmt.Sprintf("the segment has format %d, which this release cannot read", format))
	}
	copy(h.id[:], in.Take(len(h.id)))
	h.previousSize = int64(in.Uint64())
	h.offsets = make([]int64, in.Count(in.Len()/8))
	for i := range h.offsets {
		h.offsets[i] = int64(in.Uint64())
	}
	encoded := h.encode()
	if !bytes.HasPrefix(data, encoded) {
		in.Fail("the header's checksum is wrong")
	}
	return h, len(encoded), in.Err()
}

// createSegment makes the file appear with its header whole, or not at all.
func createSegment(fs vfs.FS, dir, name string, number uint32, h header) (_ *segment, err error) {
	s := &segment{header: h, number: number, path: fs.PathJoin(dir, name)}
	temporary := s.path + ".tmp"
	s.writer, err = fs.Create(temporary, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.stopWriting()
		}
	}()
	if err := s.write(h.encode()); err != nil {
		return nil, err
	}
	if err := fs.Rename(temporary, s.path); err != nil {
		return nil, err
	}
	if err := syncDir(fs, dir); err != nil {
		return nil, err
	}
	s.reader, err = fs.Open(s.path)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// buildFrame lays a group out in buf as the segment's next frame, and says where each value will be.
func (s *segment) buildFrame(buf []byte, group []*request) (frame []byte, places []location) {
	frame = append(buf[:0], make([]byte, frameHeader)...)
	for _, r := range group {
		for _, e := range r.entries {
			frame = binary.AppendUvarint(frame, uint64(e.stream))
			frame = encoder.AppendField(frame, e.value)
			position := int(s.size) + len(frame) - len(e.value)
			places = append(places, location{segment: s.number, position: uint32(position), size: uint32(len(e.value))})
		}
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
	binary.BigEndian.PutUint32(frame[4:], encoder.Checksum(frame[frameHeader:]))
	binary.BigEndian.PutUint32(frame[8:], s.frameCheck(frame, int(s.size)))
	return frame, places
}

// frameCheck binds a frame's length and checksum to its place, so that stray bytes do not pass for a frame.
func (s *segment) frameCheck(frame []byte, position int) uint32 {
	return encoder.Checksum(frame[:8]) ^ binary.BigEndian.Uint32(s.id[:]) ^ (s.number<<20 + uint32(position))
}

// frameAt returns the body of the frame at a position of the segment's data, if a whole one is there.
func (s *segment) frameAt(data []byte, position int) ([]byte, bool) {
	frame := data[position:]
	if len(frame) < frameHeader || binary.BigEndian.Uint32(frame[8:]) != s.frameCheck(frame, position) {
		return nil, false
	}
	size := int64(binary.BigEndian.Uint32(frame))
	if size == 0 || size > int64(len(frame)-frameHeader) {
		return nil, false
	}
	body := frame[frameHeader:][:size]
	return body, binary.BigEndian.Uint32(frame[4:]) == encoder.Checksum(body)
}

// write appends and syncs. After a failure nobody knows what the file holds, so nothing more is written to it.
func (s *segment) write(b []byte) error {
	if _, err := s.writer.Write(b); err != nil {
		s.stopWriting()
		return err
	}
	if err := s.writer.SyncData(); err != nil {
		s.stopWriting()
		return err
	}
	s.size += int64(len(b))
	return nil
}

func (s *segment) read(at location) ([]byte, error) {
	value := make([]byte, at.size)
	if n, err := s.reader.ReadAt(value, int64(at.position)); n < len(value) {
		return nil, fmt.Errorf("%s at byte %d: %w", s.path, at.position, err)
	}
	return value, nil
}

func (s *segment) empty() bool { return s.size == int64(len(s.encode())) }

func (s *segment) stopWriting() {
	if s.writer != nil {
		_ = s.writer.Close() // what counts is synced
		s.writer = nil
	}
}

func (s *segment) close() error {
	s.stopWriting()
	return s.reader.Close()
}

func syncDir(fs vfs.FS, dir string) error {
	d, err := fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

func makeDir(fs vfs.FS, dir string) error {
	if err := fs.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(fs, fs.PathDir(dir))
}
