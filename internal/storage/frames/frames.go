// Package frames seals a stream in pieces. Each is bound to its stream and to its place in it, so
// none can be replayed, dropped or moved. That the last one is the last is for the caller to say.
package frames

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/keys"
)

// maxBytes is above the largest frame that Weft writes: a page of series with the longest attributes.
const maxBytes = 768 << 20

// lengthBytes is the size of the length that starts a frame.
const lengthBytes = 4

// Stream writes or reads the frames of one stream. It is for one goroutine.
type Stream struct {
	Ring    *keys.Ring
	Purpose keys.Purpose
	ID      []byte
	// Frames and Bytes count what is behind it.
	Frames, Bytes int64
}

// place returns what binds the next frame to its stream and its number.
func (s *Stream) place() []byte {
	return binary.BigEndian.AppendUint64(slices.Clip(s.ID), uint64(s.Frames+1))
}

// Write writes a frame.
func (s *Stream) Write(w io.Writer, kind byte, payload []byte) error {
	plain := append([]byte{kind}, payload...)
	frame := s.Ring.Seal(make([]byte, lengthBytes), s.Purpose, plain, s.place())
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthBytes))
	s.Frames++
	s.Bytes += int64(len(frame))
	_, err := w.Write(frame)
	return err
}

// Read reads a frame. The end of r is an error, of kind Corrupt as for damage.
func (s *Stream) Read(r io.Reader) (kind byte, payload []byte, err error) {
	sealed, err := readSealed(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, nil, fault.Corrupt.Errorf("it is cut short")
	}
	if err != nil {
		return 0, nil, err
	}
	plain, err := s.Ring.Open(nil, s.Purpose, sealed, s.place())
	if err != nil {
		return 0, nil, err
	}
	if len(plain) == 0 {
		return 0, nil, fault.Corrupt.Errorf("it is empty")
	}
	s.Frames++
	s.Bytes += int64(lengthBytes + len(sealed))
	return plain[0], plain[1:], nil
}

// readSealed reads a length, and that many bytes. Its memory grows with what arrives, whatever the length claims.
func readSealed(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxBytes {
		return nil, fault.Corrupt.Errorf("its length is damaged")
	}
	var sealed bytes.Buffer
	_, err := io.CopyN(&sealed, r, int64(size))
	return sealed.Bytes(), err
}
